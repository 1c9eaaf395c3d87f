package repair

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/gate"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/loop"
)

// build has the builder work on the current tree. Its edits are read from its
// folder, also when it fails or runs out of budget.
func (r *run) build(ctx context.Context) (loop.Event, error) {
	n := r.newRound(r.builder.String())
	if err := n.gates.Waiting(); err != nil {
		return n.event(err)
	}
	if edits, err := r.released(ctx); err != nil {
		return loop.Event{}, err
	} else if len(edits) > 0 {
		return n.event(n.submit(ctx, r.bare(r.State.Tree), edits))
	}
	r.tell("round %d: asking the %s", r.State.Used, r.builder)
	d, job, err := n.brief(ctx)
	if err != nil {
		return loop.Event{}, err
	}
	failure := r.meter.turn(ctx, func(ctx context.Context) error { return r.builder.Build(ctx, d.Desk, job) })
	if refusal, ok := errors.AsType[*gate.Refusal](failure); ok && refusal.Verdict != evidence.BudgetExhausted {
		return n.event(failure)
	}
	edits, err := r.edits(ctx, d)
	if err != nil {
		failure = fmt.Errorf("its edits cannot be read: %w", err)
	}
	var refused error
	if failure == nil || len(edits) > 0 {
		refused = n.submit(ctx, d.tree, edits)
	}
	event, err := n.event(refused)
	if failure != nil && (event.Stop == nil || event.Stop.Verdict != evidence.UnsafeChange) {
		event.Stop = stopFor(r.builder, evidence.BuilderError, failure)
	}
	return event, err
}

// brief lays the tree out with the verifier's failing tests in it, and writes the bundle.
func (n *round) brief(ctx context.Context) (*desk, agents.Job, error) {
	tree := n.State.Tree
	for _, h := range n.upheld() {
		changes, _, err := n.testChange(ctx, tree, h)
		if err == nil {
			tree, err = n.change.Store.With(ctx, tree, changes)
		}
		if err != nil {
			return nil, agents.Job{}, err
		}
	}
	d, err := n.lay(ctx, "builder", tree)
	if err != nil {
		return nil, agents.Job{}, err
	}
	d.Propose = func(ctx context.Context, argv []string) (string, error) { return n.command(ctx, d, argv) }
	job, err := n.job(ctx)
	return d, job, err
}

func (n *round) job(ctx context.Context) (job agents.Job, err error) {
	if job.Subject, err = n.subject(ctx); err != nil {
		return job, err
	}
	var ids []string
	for _, f := range job.Findings {
		ids = append(ids, f.Evidence...)
	}
	job.Round, job.Evidence = n.State.Used, cited(n.State.Report, ids)
	job.Hypotheses = slices.DeleteFunc(n.hypotheses(), func(h evidence.Hypothesis) bool { return h.Status != evidence.Confirmed })
	for _, earlier := range n.State.Rounds {
		if earlier.Dropped != "" {
			job.Dropped = append(job.Dropped, fmt.Sprintf("round %d: %s", earlier.Number, earlier.Dropped))
		}
	}
	rules := n.change.Policy.Loop
	job.Limits = agents.Limits{MaxChangedFiles: rules.MaxChangedFiles, Commands: []string(rules.Commands), Protect: slices.Sorted(maps.Keys(n.gates.Sealed))}
	for _, glob := range rules.Allow {
		job.Limits.Allow = append(job.Limits.Allow, string(glob))
	}
	for _, glob := range rules.Protect {
		job.Limits.Protect = append(job.Limits.Protect, string(glob))
	}
	return job, nil
}

// command runs what a model proposed, if the gates let it, and gives what to tell
// the model. The panel also sees the edits that the command would execute.
func (n *round) command(ctx context.Context, d *desk, argv []string) (string, error) {
	edits, err := n.edits(ctx, d)
	if err != nil {
		return "", err
	}
	a, err := n.proposal(ctx, d.tree, edits)
	if err != nil {
		return "", err
	}
	a.Argv, a.Files = argv, nil
	var output proc.Tail
	ending := "exit status 0"
	err = n.gates.Dispatch(ctx, a, func() error {
		err := d.Launch(ctx, argv, nil, nil, &output, &output)
		if _, spent := errors.AsType[*gate.Refusal](err); err == nil || spent || ctx.Err() != nil {
			return err
		}
		ending = err.Error()
		return nil
	})
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok && refusal.Verdict == "" {
		return "not run: " + refusal.Reason, nil
	}
	return output.String() + "\n" + ending, err
}
