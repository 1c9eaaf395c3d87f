package repair

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/lab"
)

// outcome is a hypothesis with the run that settled it.
type outcome struct {
	evidence.Hypothesis
	result lab.TriedTest
	tree   string
}

// assess gives the full report on a tree: the engine's check, and what the tests
// of the hypotheses show on it.
func (r *run) assess(ctx context.Context, tree string, hypotheses []evidence.Hypothesis) (*evidence.Report, error) {
	checked, err := r.check(ctx, tree)
	if err != nil {
		return nil, err
	}
	report := editable(checked)
	var outcomes []outcome
	for _, h := range hypotheses {
		o := outcome{Hypothesis: h}
		if h.Status != evidence.Discarded {
			t, err := r.try(ctx, r.bare(tree), h)
			if err != nil {
				return nil, err
			}
			if t.failure != "" {
				report.Stop = &evidence.Stop{Verdict: evidence.VerifierError, Reason: "the verifier's test could not be run: " + t.failure}
			}
			o.Hypothesis, o.result = t.settle(h)
			o.tree = t.tree
		}
		outcomes = append(outcomes, o)
	}
	if err := r.credit(ctx, report, outcomes); err != nil {
		return nil, err
	}
	for _, o := range outcomes {
		if o.Status == evidence.Confirmed {
			confirm(report, o)
		}
		report.Hypotheses = append(report.Hypotheses, o.Hypothesis)
	}
	r.dismiss(report)
	report.Ask()
	report.Judge()
	return report, nil
}

// editable copies a report far enough for its lists to be edited.
func editable(report *evidence.Report) *evidence.Report {
	r := *report
	r.Criteria, r.Findings, r.Decisions = slices.Clone(r.Criteria), slices.Clone(r.Findings), slices.Clone(r.Decisions)
	r.Evidence, r.NotVerified, r.Hypotheses = slices.Clone(r.Evidence), slices.Clone(r.NotVerified), slices.Clone(r.Hypotheses)
	return &r
}

// credit lets a passing test of the verifier's prove a criterion that nothing else
// does. The engine holds it to the same standard as any other traced test.
func (r *run) credit(ctx context.Context, report *evidence.Report, outcomes []outcome) error {
	for _, o := range outcomes {
		c, err := criteria.Resolve(report.Criteria, o.Criterion)
		passes := o.Status == evidence.Refuted || o.Status == evidence.Repaired
		if err != nil || !passes || c.Status != evidence.StatusUntraced && c.Status != evidence.StatusShallow {
			continue
		}
		inputs := r.options.Criteria
		inputs.Claims = slices.Clone(inputs.Claims)
		for _, rival := range outcomes {
			if rival.tree == o.tree && rival.Test == o.Test {
				inputs.Claims = append(inputs.Claims, criteria.Claim{Criterion: rival.Criterion, Test: cmp.Or(rival.File, rival.Test), By: criteria.Agent})
			}
		}
		linked, err := r.change.Check(ctx, engine.Inputs{Tree: o.tree, Criteria: inputs})
		if err != nil {
			return err
		}
		adoptCriteria(report, linked, c)
	}
	return nil
}

// adoptCriteria takes a criterion over from a check with a link, if it is verified
// there. Other sources may repeat its text.
func adoptCriteria(report, linked *evidence.Report, c evidence.Criterion) {
	for i, proven := range linked.Criteria {
		if proven.Hash != c.Hash || proven.Status != evidence.StatusVerified {
			continue
		}
		report.Criteria[i] = proven
		report.Findings = slices.DeleteFunc(report.Findings, func(f evidence.Finding) bool { return f.ID == c.Finding })
		report.Evidence = slices.DeleteFunc(report.Evidence, func(e evidence.Evidence) bool { return slices.Contains(proven.Evidence, e.ID) })
		report.Evidence = append(report.Evidence, cited(linked, proven.Evidence)...)
	}
}

// confirm adds the finding of a confirmed hypothesis, unless the check has one for its test.
func confirm(report *evidence.Report, o outcome) {
	if slices.Contains(failingTests(report), o.Test) {
		return
	}
	e := evidence.Evidence{
		ID: evidence.Digest(o.tree, o.ID), Kind: evidence.TestRun, Tree: o.tree, File: o.File,
		Claim: fmt.Sprintf("%s, which the verifier chose: %s", o.Test, o.Why), Test: o.Test, Command: o.result.Command, Output: o.result.Output,
	}
	f := evidence.Finding{
		ID: o.ID, Hash: o.ID, Rule: evidence.TestsFailed, New: true, Evidence: []string{e.ID},
		Message: fmt.Sprintf("the verifier's test %s fails; its claim: %s", o.Test, o.Claim),
		Remedy:  "Make the change pass this test, which the report's hypotheses hold. If the test is wrong, an owner can accept this finding.",
	}
	if c, err := criteria.Resolve(report.Criteria, o.Criterion); err == nil {
		f.Rule, f.Criterion = evidence.CriterionFailed, c.Ref()
		f.Message = fmt.Sprintf("%s of %s is not met: %s", c.ID, c.Source, f.Message)
	}
	report.Evidence = append(report.Evidence, e)
	report.Findings = slices.Insert(report.Findings, 0, f)
}

// failingTests names the tests that a report has seen fail.
func failingTests(report *evidence.Report) []string {
	var tests []string
	for _, f := range report.Findings {
		for _, e := range cited(report, f.Evidence) {
			if f.Rule == evidence.TestsFailed {
				tests = append(tests, e.Test)
			}
		}
	}
	for _, c := range report.Criteria {
		for _, link := range c.Links {
			if link.Status == evidence.StatusFailed {
				tests = append(tests, link.Test)
			}
		}
	}
	return tests
}

// dismiss applies the policy and the owners' answers, and then fails the criteria
// of the confirmed hypotheses that still stand.
func (r *run) dismiss(report *evidence.Report) {
	r.change.Policy.Apply(report, time.Now())
	for i, f := range report.Findings {
		for _, d := range r.options.Accepted {
			if d.ID == f.ID && (d.Hash == "" || d.Hash == f.Hash) {
				report.Findings[i].Dismissed = &evidence.Dismissal{By: d.By, Reason: d.Reason}
			}
		}
		if h := slices.IndexFunc(report.Hypotheses, func(h evidence.Hypothesis) bool { return h.ID == f.ID }); h >= 0 {
			stand(report, &report.Findings[i], &report.Hypotheses[h])
		}
	}
	criteria.Waive(report)
}

func stand(report *evidence.Report, f *evidence.Finding, h *evidence.Hypothesis) {
	i := slices.IndexFunc(report.Criteria, func(c evidence.Criterion) bool { return c.Ref() == f.Criterion })
	if i >= 0 {
		f.Criterion = report.Criteria[i].ID
	}
	if f.Dismissed != nil {
		h.Status, h.Why = evidence.Dismissed, fmt.Sprintf("its test fails, but %s dismissed it: %s", f.Dismissed.By, f.Dismissed.Reason)
	} else if i >= 0 {
		c := &report.Criteria[i]
		c.Status, c.Later, c.Why = evidence.StatusFailed, false, "the verifier's test "+h.Test+" fails"
		c.Evidence = slices.Concat(c.Evidence, f.Evidence)
		c.Links = append(slices.Clone(c.Links), evidence.Link{
			Test: h.Test, Route: evidence.RouteAgent, By: criteria.Agent, Status: evidence.StatusFailed, Why: "fails on the head",
		})
	}
}
