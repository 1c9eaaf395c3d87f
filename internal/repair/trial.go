package repair

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/git"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/mutation"
)

// trial is one run of a hypothesis's tests.
type trial struct {
	lab.Tried
	// tree is the tree that was run, the test included.
	tree string
	// failure, if set, says why the lab could not work.
	failure string
}

// testChange gives the change that adds a hypothesis's test to a tree: none if the
// test is there already. unfit, if set, says why the test cannot go there.
func (r *run) testChange(ctx context.Context, tree string, h evidence.Hypothesis) (changes []git.Change, unfit string, err error) {
	switch {
	case h.File == "":
		return nil, "", nil
	case !filepath.IsLocal(h.File) || h.File != path.Clean(h.File) || strings.ContainsAny(h.File, "\\\x00\n") || r.chain().Protects(h.File) != "":
		return nil, "its path is outside the tree, or protected", nil
	case !r.change.Policy.Tests.Holds(h.File):
		return nil, "its path is not that of a test file", nil
	}
	entry := git.Entry{Path: r.path(h.File), Mode: "100644"}
	if entry.Blob, err = r.change.Store.Blob(ctx, h.Content); err != nil {
		return nil, "", err
	}
	entries, err := r.change.Store.List(ctx, tree)
	if err != nil || slices.Contains(entries, entry) {
		return nil, "", err
	}
	if slices.ContainsFunc(entries, func(e git.Entry) bool { return overlap(e.Path, entry.Path) }) {
		return nil, "its path is taken, and a proposed test may replace no file", nil
	}
	return []git.Change{{Path: entry.Path, New: entry}}, "", nil
}

// try runs a hypothesis's tests on a tree, once in a run.
func (r *run) try(ctx context.Context, tree string, h evidence.Hypothesis) (t trial, err error) {
	changes, unfit, err := r.testChange(ctx, tree, h)
	if err != nil || unfit != "" {
		return trial{Tried: lab.Tried{Why: unfit}, tree: tree}, err
	}
	if t.tree, err = r.change.Store.With(ctx, tree, changes); err != nil {
		return t, err
	}
	name := cmp.Or(h.File, h.Run)
	key := [2]string{t.tree, name}
	if known, ok := r.trials[key]; ok {
		return known, nil
	}
	r.tell("trying the verifier's test %s", name)
	t.Tried, t.failure, err = r.change.Try(ctx, t.tree, name)
	r.trials[key] = t
	return t, err
}

func (t trial) find(match func(lab.TriedTest) bool) (lab.TriedTest, bool) {
	if i := slices.IndexFunc(t.Results, match); i >= 0 {
		return t.Results[i], true
	}
	return lab.TriedTest{}, false
}

// green reports whether the tests ran and none is red.
func (t trial) green() bool {
	_, red := t.find(func(r lab.TriedTest) bool { return r.Status != mutation.Passed && r.Status != mutation.Skipped })
	return len(t.Results) > 0 && !red
}

// settle gives the hypothesis as the trial leaves it, and the result that decided.
// Once confirmed, it stays so until the very test that failed passes.
func (t trial) settle(h evidence.Hypothesis) (evidence.Hypothesis, lab.TriedTest) {
	wasConfirmed := h.Status == evidence.Confirmed || h.Status == evidence.Repaired || h.Status == evidence.Dismissed
	failed, fails := t.find(func(r lab.TriedTest) bool { return r.Fails() && (r.RanChanged || wasConfirmed) })
	passed, passes := t.find(func(r lab.TriedTest) bool {
		return r.Status == mutation.Passed && (wasConfirmed && r.Test == h.Test || !wasConfirmed && r.RanChanged)
	})
	switch {
	case fails:
		h.Status, h.Test, h.Why = evidence.Confirmed, failed.Test, "its test fails"
		return h, failed
	case passes && wasConfirmed:
		h.Status, h.Why = evidence.Repaired, "its test failed, and passes now"
	case passes && t.green():
		h.Status, h.Test, h.Why = evidence.Refuted, passed.Test, "its test executes the changed code and passes"
	case wasConfirmed:
		h.Status, h.Why = evidence.Confirmed, "its test failed before, and now "+t.silence()
	default:
		h.Status, h.Why = evidence.Discarded, t.silence()
	}
	return h, passed
}

// silence says why a trial settles nothing.
func (t trial) silence() string {
	result, ok := t.find(func(r lab.TriedTest) bool { return r.Status != mutation.Passed })
	switch {
	case len(t.Results) == 0:
		return cmp.Or(t.failure, t.Why)
	case !ok || result.Fails():
		return "it never executes the changed code"
	case result.Flaky:
		return "it is flaky"
	case result.Faulty:
		return "it crashes outside the changed code: " + complaint(result.Output)
	case result.Status == mutation.Skipped:
		return "it is skipped"
	case result.Status == mutation.TimedOut:
		return "it times out"
	}
	return "it does not compile or start: " + complaint(result.Output)
}

var errorLine = regexp.MustCompile(`(?m)^.*(Error\b|panic:).*$`)

// complaint picks the line of a test's output that names an error, or else all of it, cut short.
func complaint(output string) string {
	return phrase.Brief(cmp.Or(errorLine.FindString(output), output), 200)
}
