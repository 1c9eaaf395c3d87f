package repair

import (
	"context"
	"errors"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gate"
	"github.com/org/verify-action/internal/git"
	"github.com/org/verify-action/loop"
)

// round is one repair on its way through the gates.
type round struct {
	*run
	gates  *gate.Chain
	record evidence.Round
}

func (r *run) newRound(agent string) *round {
	n := &round{run: r, gates: r.chain(), record: evidence.Round{Agent: agent}}
	for _, file := range r.testFiles() {
		n.gates.Sealed[file] = "the verifier's test"
	}
	return n
}

// upheld lists the hypotheses whose own tests have shown a fault, mended or not.
func (r *run) upheld() []evidence.Hypothesis {
	return slices.DeleteFunc(r.hypotheses(), func(h evidence.Hypothesis) bool {
		return h.File == "" || h.Status != evidence.Confirmed && h.Status != evidence.Repaired
	})
}

func (r *run) testFiles() []string {
	var files []string
	for _, h := range r.upheld() {
		files = append(files, h.File)
	}
	return files
}

// submit sends edits that were made to the tree "from" through the gates. If they
// pass, the round's Tree is set.
func (n *round) submit(ctx context.Context, from string, edits []git.Change) error {
	n.record.Tree, n.record.Changed = "", nil
	for _, edit := range edits {
		n.record.Changed = append(n.record.Changed, n.change.Relative(edit.Path))
	}
	a, err := n.proposal(ctx, from, edits)
	if err != nil {
		return err
	}
	err = n.gates.Dispatch(ctx, a, func() (err error) {
		n.record.Tree, err = n.adopt(ctx, a.Tree)
		return err
	})
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok && refusal.Decision != nil {
		if err := save(folder(n.change), heldFile(*refusal.Decision), held{Start: n.change.Tree, Tree: a.Tree}); err != nil {
			return err
		}
	}
	return err
}

// adopt adds to a bare tree the verifier's tests that it has made pass, so that
// the patch keeps the fault from coming back and holds no failing test.
func (n *round) adopt(ctx context.Context, bare string) (string, error) {
	tree := bare
	for _, h := range n.upheld() {
		if !n.gates.Allows(h.File) {
			continue
		}
		t, err := n.try(ctx, tree, h)
		if err != nil {
			return "", err
		}
		if t.green() {
			tree = t.tree
		}
	}
	n.Bare[tree] = bare
	return tree, nil
}

// event reports the round to the machine. A refusal becomes its reason to stop.
func (n *round) event(err error) (loop.Event, error) {
	n.record.Actions = n.gates.Log
	event := loop.Event{Round: &n.record}
	refusal, ok := errors.AsType[*gate.Refusal](err)
	if !ok {
		return event, err
	}
	event.Stop = &evidence.Stop{Verdict: refusal.Verdict, Reason: refusal.Reason}
	if n.record.Tree == "" {
		n.record.Dropped = refusal.Reason
	}
	if refusal.Decision != nil {
		event.Decisions = append(event.Decisions, *refusal.Decision)
	}
	return event, nil
}

// held is a patch that waits for an owner's decision, as the bare tree that it gives.
type held struct{ Start, Tree string }

func heldFile(d evidence.Decision) string { return "held-" + evidence.Digest(d.ID) + ".json" }

// released gives the edits of a held patch that an owner has now accepted, if
// there is one. Asking the builder again would give another patch.
func (r *run) released(ctx context.Context) ([]git.Change, error) {
	for _, d := range r.options.Accepted {
		var h held
		if load(folder(r.change), heldFile(d), &h) == nil && h.Start == r.change.Tree && r.Seen[h.Tree] == 0 && r.holds(ctx, h.Tree) {
			return r.change.Store.Diff(ctx, r.bare(r.State.Tree), h.Tree)
		}
	}
	return nil, nil
}
