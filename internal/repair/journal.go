package repair

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/atomicfile"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/release"
	"github.com/org/verify-action/internal/workspace"
	"github.com/org/verify-action/loop"
)

// The files of a loop's folder.
const (
	// AuditFile gains a line of JSON for each round, and one for each end of a loop.
	AuditFile = workspace.AuditFile
	stateFile = "state.json"
	spentFile = "spent.json"
)

// folder is out of the sandbox's sight, and the same for every run on the checked folder.
func folder(change *engine.Change) string {
	return filepath.Join(change.Home, "loop-"+evidence.Digest(change.Checkout.Prefix))
}

// journal keeps a loop on disk. A nil journal keeps nothing.
type journal struct{ dir string }

// auditVersion is the format of an audit line. One with no version has format 1.
const auditVersion = 1

type auditLine struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Start is the tree at which the loop started.
	Start   string           `json:"start"`
	Round   *evidence.Round  `json:"round,omitempty"`
	Verdict evidence.Verdict `json:"verdict,omitempty"`
	Tree    string           `json:"tree,omitempty"`
	Stop    *evidence.Stop   `json:"stop,omitempty"`
	Spent   *evidence.Spent  `json:"spent,omitempty"`
}

// record adds what a transition finished to the audit, then saves the state.
func (j *journal) record(p progress, actions []loop.Action) error {
	if j == nil {
		return nil
	}
	var lines []auditLine
	for _, action := range actions {
		if action.Kind == loop.Record {
			lines = append(lines, auditLine{Round: action.Round})
		}
	}
	if s := p.State; s.Phase == loop.Verdict {
		lines = append(lines, auditLine{Verdict: s.Report.Verdict, Tree: s.Report.Tree, Stop: s.Report.Stop, Spent: &s.Spent})
	}
	for _, line := range lines {
		line.Version, line.Time, line.Start = auditVersion, time.Now().UTC(), p.State.First.Tree
		if err := j.audit(line); err != nil {
			return fmt.Errorf("writing the loop's audit: %w", err)
		}
	}
	return save(j.dir, stateFile, p)
}

func (j *journal) audit(line auditLine) error {
	f, err := os.OpenFile(filepath.Join(j.dir, AuditFile), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(f).Encode(line), f.Close())
}

func (j *journal) saveSpent(spent evidence.Spent) {
	if j != nil {
		_ = save(j.dir, spentFile, spent) // record reports a disk that cannot be written
	}
}

// save replaces a file in one step, so that a kill leaves the old one or the new.
func save(dir, name string, value any) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, name), append(data, '\n'), 0o600)
}

func load(dir, name string, into any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// begin starts the machine, or takes a saved one up. What was spent stays spent
// whatever has changed since; what was found out is kept only if nothing has.
func (r *run) begin(ctx context.Context) (actions []loop.Action, err error) {
	if r.Key, err = r.key(); err != nil {
		return nil, err
	}
	used := r.options.RoundsSpent
	if r.journal != nil && r.options.Resume {
		var saved progress
		err := errors.Join(load(r.journal.dir, stateFile, &saved), load(r.journal.dir, spentFile, &r.meter.spent))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			r.tell("there is no loop to resume, so this one starts afresh")
		case err != nil:
			return nil, engine.Usagef("the saved loop in %s cannot be read (%w); run without --resume to start afresh", r.journal.dir, err)
		case saved.Key == r.Key && r.holds(ctx, saved.State.Tree):
			return r.resume(saved)
		default:
			r.tell("the tree or the settings have changed, so the loop starts over with what is left of its budgets")
			used, r.Resumes = saved.State.Used, saved.Resumes+1
		}
	}
	r.State, actions = loop.Start(r.config(), r.change.Tree, used)
	return actions, nil
}

func (r *run) resume(saved progress) (actions []loop.Action, err error) {
	r.progress = saved
	r.Resumes++
	r.State.Config = r.config()
	r.tell("resuming at the phase %s", r.State.Phase)
	r.State, actions, err = loop.Step(r.State, loop.Event{Resumed: true, Spent: r.meter.spent})
	return actions, err
}

func (r *run) holds(ctx context.Context, tree string) bool {
	_, err := r.change.Store.Tree(ctx, tree)
	return err == nil
}

// key leaves the budgets out, so that one can be raised without losing the work done.
func (r *run) key() (string, error) {
	c, o, rules := r.change, r.options, *r.change.Policy
	rules.Loop = policy.Loop{Allow: rules.Loop.Allow, Protect: rules.Loop.Protect, Hold: rules.Loop.Hold}
	data, err := json.Marshal([]any{
		loop.Version, release.Version(), c.Tree, c.Base, rules, c.Options.All, c.Options.Sites, c.Options.Observe,
		o.Criteria, o.Task, o.Accepted,
	})
	return evidence.Digest(string(data)), err
}
