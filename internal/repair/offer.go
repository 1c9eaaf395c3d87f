package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/loop"
)

// maxPatch is the largest patch that a report carries.
const maxPatch = 1 << 20

// headReport gives the report on the change as it is, with what the loop did to
// it. How the repairs ended is no part of that tree's verdict.
func (r *run) headReport() *evidence.Report {
	first, final := r.State.First, r.State.Report
	report := editable(first)
	if stop := report.Stop; stop != nil && stop.Verdict == evidence.BudgetExhausted {
		report.Stop = &evidence.Stop{Verdict: evidence.VerifierError, Reason: stop.Reason}
	}
	report.Decisions = slices.DeleteFunc(report.Decisions, func(d evidence.Decision) bool { return d.Finding == "" })
	if !r.preview {
		report.Rounds = final.Rounds
		for _, d := range final.Decisions {
			if d.Finding == "" {
				report.Decisions = append(report.Decisions, d)
			}
		}
	}
	switch {
	case final.Stop != nil && first.Stop == nil:
		note(report, "a repair", fmt.Sprintf("it stopped (%s): %s", final.Stop.Verdict, final.Stop.Reason))
	case r.options.Repair && r.builder == nil && !final.Verdict.Good():
		note(report, "a repair", "only built-in repairs were tried; a builder needs agents.builder in the policy, and does not work on a draft")
	}
	if r.options.NoModels && r.change.Policy.Agents.Verifier != nil {
		note(report, "the verifier's challenge", "no agent runs on a draft")
	}
	report.Judge()
	return report
}

func note(report *evidence.Report, what, why string) {
	report.NotVerified = append(report.NotVerified, evidence.Gap{ID: evidence.Digest("gap", what), What: what, Why: why})
}

// offer attaches the loop's whole patch to a report, and reports whether it is
// fit for that: the result of a task, or shown to remove a finding and to add
// none as bad. After an unsafe change, nothing of the loop's is offered.
func (r *run) offer(ctx context.Context, report *evidence.Report) (bool, error) {
	first, final := r.State.First, r.State.Report
	fixed := loop.Fixes(first, final)
	if final.Tree == first.Tree || final.Verdict == evidence.UnsafeChange || len(fixed) == 0 && r.options.Task == "" {
		return false, nil
	}
	patch, err := r.change.Store.Patch(ctx, first.Tree, final.Tree)
	if err != nil {
		return false, err
	}
	if len(patch) > maxPatch || !utf8.ValidString(patch) {
		note(report, "the tested repair", fmt.Sprintf("a report cannot carry it: it is over %d MiB, or not UTF-8; verify loop --patch writes it", maxPatch>>20))
		return true, nil
	}
	// The patch is judged by its tree, not by why the loop went no further.
	tree := *final
	if tree.Stop != nil && tree.Stop.Verdict != evidence.VerifierError {
		tree.Stop = nil
	}
	repair := evidence.Repair{Fixes: fixed, Patch: patch, Tree: final.Tree, Verdict: tree.Judge(), Rounds: 1, Shown: shown(first, final, fixed)}
	if !r.preview {
		repair.Rounds = len(final.Rounds)
	}
	var by []string
	for _, round := range final.Rounds {
		if round.Tree != "" && round.Dropped == "" && !slices.Contains(by, round.Agent) {
			by = append(by, round.Agent)
		}
	}
	repair.By = strings.Join(by, " and ")
	report.Repairs = append(report.Repairs, repair)
	return true, nil
}

// shown says what is different in the check of the patched tree.
func shown(first, final *evidence.Report, fixed []string) []string {
	var lines []string
	for _, f := range first.Findings {
		if slices.Contains(fixed, f.ID) {
			lines = append(lines, fmt.Sprintf("Gone (%s): %s.", f.Rule, f.Message))
		}
	}
	for _, g := range final.Guards {
		for _, s := range g.Sites {
			if s.Status == evidence.SiteProven && statusIn(first, g.Name, s.Seam) != s.Status {
				lines = append(lines, fmt.Sprintf("%s is now proven at %s.", g.Name, s.Seam))
			}
		}
	}
	for i, c := range final.Criteria {
		if c.Status == evidence.StatusVerified && i < len(first.Criteria) && first.Criteria[i].Status != c.Status {
			lines = append(lines, fmt.Sprintf("%s is now verified: %s.", c.ID, c.Why))
		}
	}
	for _, f := range final.Findings {
		if final.Counts(f) {
			lines = append(lines, fmt.Sprintf("Left (%s): %s.", f.Rule, f.Message))
		}
	}
	return lines
}
