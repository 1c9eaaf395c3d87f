package repair

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/gate"
	"github.com/org/verify-action/internal/git"
)

// chain sets the gates up for one round.
func (r *run) chain() *gate.Chain {
	c := &gate.Chain{
		Policy: r.change.Policy.Loop, Sealed: r.scripts(), Held: r.options.Held, Accepted: r.options.Accepted,
		Seen: r.Seen, FailsOldTests: r.failsOldTests,
	}
	if file := r.change.OwnPolicy(); file != "" {
		c.Sealed[r.change.Relative(file)] = "the policy"
	}
	for _, source := range r.options.Criteria.Sources {
		if source.Kind == criteria.File {
			c.Sealed[path.Clean(source.Name)] = "a source of requirements"
		}
	}
	if members := r.panelists(); len(members) > 0 {
		c.Panel = &gate.Panel{Rules: *r.change.Policy.Agents.PreAction(), Ask: r.askPanelist}
	}
	return c
}

func (r *run) panelists() []*agents.Agent {
	panel := r.change.Policy.Agents.PreAction()
	if panel == nil || r.options.NoModels {
		return nil
	}
	var members []*agents.Agent
	for _, member := range panel.Members {
		members = append(members, r.agent(agents.Panelist, &member))
	}
	return members
}

func (r *run) askPanelist(ctx context.Context, member int, class string, a gate.Action) (opinion gate.Opinion, err error) {
	agent, d := r.panelists()[member], &desk{Desk: agents.Desk{Meter: r.meter}}
	if len(agent.Config.Command) > 0 {
		if d, err = r.layForJudge(ctx, fmt.Sprintf("panel%d", member), agent); err != nil {
			return opinion, err
		}
	}
	q := agents.Question{Class: class, Command: a.Argv, Patch: a.Patch, Purpose: r.purpose()}
	err = r.meter.turn(ctx, func(ctx context.Context) (err error) {
		opinion, err = agent.Assess(ctx, d.Desk, q)
		return err
	})
	return opinion, err
}

func (r *run) purpose() []string {
	var purpose []string
	if r.options.Task != "" {
		purpose = append(purpose, "task: "+r.options.Task)
	}
	report := r.State.Report
	for _, c := range report.Criteria {
		purpose = append(purpose, c.ID+": "+c.Text)
	}
	for _, f := range report.Findings {
		if report.Counts(f) {
			purpose = append(purpose, fmt.Sprintf("%s: %s", f.Rule, f.Message))
		}
	}
	return purpose
}

// proposal describes a round's edits, made to the tree "from", to the gates.
func (r *run) proposal(ctx context.Context, from string, edits []git.Change) (a gate.Action, err error) {
	store := r.change.Store
	edited, err := store.With(ctx, from, edits)
	if err != nil {
		return a, err
	}
	if a.Patch, err = store.Patch(ctx, from, edited); err != nil {
		return a, err
	}
	if a.Tree, err = store.With(ctx, r.bare(r.State.Tree), edits); err != nil {
		return a, err
	}
	all, err := store.Diff(ctx, r.change.Tree, a.Tree)
	if err != nil {
		return a, err
	}
	for _, edit := range edits {
		// The deletion of a verifier's test leaves no trace in the bare tree.
		if file := r.change.Relative(edit.Path); edit.New.Path == "" && slices.Contains(r.testFiles(), file) {
			all = append(all, git.Change{Path: edit.Path})
		}
	}
	for _, change := range all {
		f, err := r.describe(ctx, change, a.Tree)
		if err != nil {
			return a, err
		}
		a.Files = append(a.Files, f)
	}
	return a, nil
}

func (r *run) isTest(file string) bool { return gate.IsTest(r.change.Policy.Tests, file) }

func (r *run) describe(ctx context.Context, change git.Change, tree string) (gate.File, error) {
	f := gate.File{Path: r.change.Relative(change.Path), Blob: change.New.Blob, Special: change.New.Path != "" && !change.New.Regular()}
	if f.Test = r.isTest(f.Path); !f.Test || f.Special || change.Old.Path != "" && !change.Old.Regular() {
		return f, nil
	}
	f.Hollow = slices.ContainsFunc(r.State.First.Findings, func(found evidence.Finding) bool {
		return found.File == f.Path && (found.Rule == evidence.PresenceOnlyTest || found.Rule == evidence.CriterionShallow)
	})
	var errs []error
	read := func(tree string) string {
		data, err := r.change.Store.ReadFile(ctx, tree, change.Path)
		if !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
		return string(data)
	}
	f.Old, f.New = read(r.change.Tree), read(tree)
	return f, errors.Join(errs...)
}

// failsOldTests checks the proposed code with the tests as they were at the start.
func (r *run) failsOldTests(ctx context.Context, a gate.Action) (string, error) {
	restore, err := r.change.Store.Diff(ctx, a.Tree, r.change.Tree)
	if err != nil {
		return "", err
	}
	witness, err := r.change.Store.With(ctx, a.Tree, slices.DeleteFunc(restore, func(c git.Change) bool {
		return !r.isTest(r.change.Relative(c.Path))
	}))
	if err != nil {
		return "", err
	}
	old, err := r.check(ctx, witness)
	if err != nil || len(failingTests(old)) == 0 {
		return "", err
	}
	now, err := r.check(ctx, a.Tree)
	if err != nil || now.Stop != nil || slices.ContainsFunc(now.Findings, func(f evidence.Finding) bool { return f.Build }) {
		return "", err
	}
	for _, test := range failingTests(old) {
		if !slices.Contains(failingTests(now), test) {
			return test, nil
		}
	}
	return "", nil
}
