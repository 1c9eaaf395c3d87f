package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gate"
	"github.com/org/verify-action/loop"
)

const (
	builtInAgent = "built-in"
	// maxSingles bounds the fixes that are tried alone once all together have failed.
	maxSingles = 3
)

// builtIn tries the analyzers' own fixes, all together and then one by one, and
// gives the first attempt that a full check shows to help. With none there is no round.
func (r *run) builtIn(ctx context.Context) (loop.Event, error) {
	n := r.newRound(builtInAgent)
	fixes := n.fixes()
	var attempts [][]evidence.Edit
	if len(fixes) > 1 {
		attempts = append(attempts, slices.Concat(fixes...))
	}
	for _, edits := range append(attempts, fixes[:min(len(fixes), maxSingles)]...) {
		r.tell("trying a built-in repair")
		seen := maps.Clone(r.Seen)
		helps, err := n.attempt(ctx, edits)
		if refusal, ok := errors.AsType[*gate.Refusal](err); ok && refusal.Verdict == evidence.Stuck {
			continue
		}
		if helps || err != nil {
			return n.event(err)
		}
		// The builder may yet come to the same tree, on its way to a better one.
		clear(r.Seen)
		maps.Copy(r.Seen, seen)
	}
	return loop.Event{}, nil
}

// fixes gives the fix of each finding that counts, where it is within the loop's
// scope and touches no code that an earlier one does.
func (n *round) fixes() [][]evidence.Edit {
	var fixes [][]evidence.Edit
	var taken []evidence.Edit
	barred := func(e evidence.Edit) bool {
		return !n.gates.Allows(e.File) || n.gates.Protects(e.File) != "" || slices.ContainsFunc(taken, func(t evidence.Edit) bool {
			return t.File == e.File && t.Start <= e.End && e.Start <= t.End
		})
	}
	for _, f := range n.State.Report.Findings {
		if n.State.Report.Counts(f) && len(f.Fix) > 0 && !slices.ContainsFunc(f.Fix, barred) {
			fixes, taken = append(fixes, f.Fix), append(taken, f.Fix...)
		}
	}
	return fixes
}

func (n *round) attempt(ctx context.Context, fix []evidence.Edit) (helps bool, err error) {
	// The offsets are of files as they are checked out, which git's filters may alter.
	d, err := n.lay(ctx, "builder", n.State.Tree)
	if err != nil {
		return false, err
	}
	if err := rewrite(d.Dir, fix); err != nil {
		n.tell("a built-in repair does not fit: %v", err)
		return false, nil
	}
	edits, err := n.edits(ctx, d)
	if err == nil {
		err = n.submit(ctx, d.tree, edits)
	}
	if err != nil {
		return false, err
	}
	after, err := n.assess(ctx, n.record.Tree, n.hypotheses())
	return err == nil && after.Stop == nil && len(loop.Fixes(n.State.Report, after)) > 0, err
}

// rewrite makes edits to the files in dir. Insertions at one place keep their order.
func rewrite(dir string, edits []evidence.Edit) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b evidence.Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	for _, e := range slices.Backward(edits) {
		data, err := root.ReadFile(e.File)
		if err != nil {
			return err
		}
		if e.Start < 0 || e.End < e.Start || e.End > len(data) {
			return fmt.Errorf("%s has no bytes %d to %d", e.File, e.Start, e.End)
		}
		if err := root.WriteFile(e.File, slices.Replace(data, e.Start, e.End, []byte(e.Text)...), 0o644); err != nil {
			return err
		}
	}
	return nil
}
