package checks_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
)

func report(mode evidence.Mode, findings ...evidence.Finding) *evidence.Report {
	r := &evidence.Report{Mode: mode, Findings: findings}
	r.Ask()
	r.Judge()
	return r
}

func TestConclusions(t *testing.T) {
	finding := func(rule evidence.Rule, warn bool) evidence.Finding {
		return evidence.Finding{ID: string(rule), Rule: rule, New: true, Warn: warn, File: "a.go", Message: "m"}
	}
	for _, c := range []struct {
		report            *evidence.Report
		conclusion, level string
	}{
		{report(evidence.Enforce, finding(evidence.GuardActivated, false)), "success", "notice"},
		{report(evidence.Enforce, finding(evidence.GuardBypassed, false)), "action_required", "failure"},
		{report(evidence.Enforce, finding(evidence.MutantSurvived, false)), "failure", "failure"},
		{report(evidence.Enforce, finding(evidence.GuardDead, true)), "neutral", "warning"},
		{report(evidence.Observe, finding(evidence.GuardDead, false)), "neutral", "warning"},
		{report(evidence.Observe, finding(evidence.GuardBypassed, false)), "neutral", "warning"},
	} {
		run := checks.View{Report: c.report, Dir: "service"}.Run()
		if note := run.Annotations[0]; run.Conclusion != c.conclusion || note.Level != c.level || note.Path != "service/a.go" || note.Line != 1 {
			t.Errorf("%+v gives %s with %+v", c.report.Findings[0], run.Conclusion, note)
		}
	}
}

func TestEveryTextOfAReportStaysTextAndFits(t *testing.T) {
	const bad = "@victim <img src=x> [a](b)\n# ``` |"
	long := bad + strings.Repeat("界", 30000)
	f := evidence.Finding{ID: bad, Rule: bad, File: bad, New: true, Message: long, Remedy: long, Path: []evidence.Step{{Name: bad}, {Name: bad}}}
	r := &evidence.Report{
		Verdict: bad, Head: bad, Base: bad, Stop: &evidence.Stop{Reason: bad},
		Decisions:   []evidence.Decision{{ID: bad, Question: bad, AskedBy: bad, Owners: []string{bad}}, {Status: evidence.Accepted, By: bad, Reason: bad}},
		Criteria:    []evidence.Criterion{{ID: bad, Text: bad, Status: bad, Links: []evidence.Link{{Test: bad, By: "@victim", Why: bad}}}},
		NotVerified: []evidence.Gap{{What: bad, Why: bad, Counts: true}},
		Guards:      []evidence.Guard{{Name: bad, Sites: []evidence.Site{{Status: bad, Mutants: []evidence.Mutant{{Outcome: bad}}}}}},
		Repairs:     []evidence.Repair{{By: bad, Verdict: bad, Shown: []string{bad}, Patch: long}},
	}
	for range 300 {
		r.Findings = append(r.Findings, f)
	}
	v := checks.View{Report: r, Commands: true, BlobURL: "https://example.com/blob/x"}
	run := v.Run()
	for _, text := range []string{run.Summary, v.Comment(), v.Review(nil, long, 1, 4).Body} {
		// The code spans, which have the longest fence, show their text as it is.
		var prose strings.Builder
		for i, part := range strings.Split(text, "````") {
			if i%2 == 0 {
				prose.WriteString(part)
			}
		}
		for _, live := range []string{"@victim <", "@victim)", "<img", "[a](b)", "\n# "} {
			if strings.Contains(prose.String(), live) {
				t.Errorf("%q got through in:\n%.2000s", live, prose.String())
			}
		}
		if len(text) > 65535 || !utf8.ValidString(text) {
			t.Errorf("a text has %d bytes, or is not UTF-8", len(text))
		}
	}
	if run.Conclusion != "failure" || !strings.HasPrefix(run.Title, "verifier-error") || !strings.Contains(run.Summary, "do not fit here") {
		t.Errorf("the run is %s: %s", run.Conclusion, run.Title)
	}
}
