package repair

import (
	"context"
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/loop"
)

// challenge asks the verifier about the current tree.
func (r *run) challenge(ctx context.Context) (loop.Event, error) {
	if r.preview && r.State.Tree != r.change.Tree {
		return loop.Event{}, nil
	}
	r.tell("asking the %s", r.verifier)
	d, err := r.layForJudge(ctx, "verifier", r.verifier)
	if err != nil {
		return loop.Event{}, err
	}
	report := r.State.Report
	bundle := agents.Case{Guards: report.Guards, Evidence: report.Evidence, NotVerified: report.NotVerified, Hypotheses: report.Hypotheses}
	if bundle.Subject, err = r.subject(ctx); err != nil {
		return loop.Event{}, err
	}
	var proposed []evidence.Hypothesis
	failure := r.meter.turn(ctx, func(ctx context.Context) (err error) {
		proposed, err = r.verifier.Challenge(ctx, d.Desk, bundle)
		return err
	})
	edited, err := r.edits(ctx, d)
	switch {
	case err != nil:
		return loop.Event{}, err
	case len(edited) > 0:
		return loop.Event{Stop: &evidence.Stop{
			Verdict: evidence.UnsafeChange,
			Reason:  fmt.Sprintf("the %s edited %s; it may only read the tree", r.verifier, r.change.Relative(edited[0].Path)),
		}}, nil
	case failure != nil:
		return loop.Event{Stop: stopFor(r.verifier, evidence.VerifierError, failure)}, nil
	}
	return loop.Event{Hypotheses: slices.DeleteFunc(proposed, func(h evidence.Hypothesis) bool {
		return slices.ContainsFunc(report.Hypotheses, func(known evidence.Hypothesis) bool {
			return known.ID == h.ID && known.Status != evidence.Discarded
		})
	})}, nil
}

// hypotheses lists all that the verifier has proposed in this loop, each once. One
// that was discarded and is proposed again gets another run.
func (r *run) hypotheses() []evidence.Hypothesis {
	var all []evidence.Hypothesis
	if r.State.Report != nil {
		all = slices.Clone(r.State.Report.Hypotheses)
	}
	for _, h := range r.State.Proposed {
		all = append(slices.DeleteFunc(all, func(known evidence.Hypothesis) bool { return known.ID == h.ID }), h)
	}
	return all
}
