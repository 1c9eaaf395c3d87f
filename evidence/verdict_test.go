package evidence

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestJudge(t *testing.T) {
	site := func(status SiteStatus) List[Guard] {
		return List[Guard]{{Sites: List[Site]{{File: "a", Line: 1, Status: status}}}}
	}
	proven, accepted := site(SiteProven), &Dismissal{By: "@owner"}
	for name, c := range map[string]struct {
		report Report
		want   Verdict
		blocks bool
	}{
		"nothing ran":      {Report{}, NothingToVerify, false},
		"proven":           {Report{Guards: proven}, Verified, false},
		"inconclusive":     {Report{Guards: append(site(SiteInconclusive), proven...)}, ShallowProof, true},
		"accepted gap":     {Report{Guards: site(SiteInconclusive), NotVerified: List[Gap]{{File: "a", Line: 1, Counts: true, Dismissed: accepted}}}, NothingToVerify, false},
		"gap that counts":  {Report{Guards: proven, NotVerified: List[Gap]{{Counts: true}}}, ShallowProof, true},
		"other gap":        {Report{Guards: proven, NotVerified: List[Gap]{{}}}, Verified, false},
		"old finding":      {Report{Guards: proven, Findings: List[Finding]{{Rule: GuardDead}}}, Verified, false},
		"old under all":    {Report{All: true, Findings: List[Finding]{{Rule: GuardDead}}}, Unverified, true},
		"warning":          {Report{Findings: List[Finding]{{Rule: GuardDead, New: true, Warn: true}}}, Unverified, false},
		"warned question":  {Report{Findings: List[Finding]{{ID: "f", Rule: GuardRemoved, New: true, Warn: true}}}, NeedsHuman, false},
		"observing":        {Report{Mode: Observe, Findings: List[Finding]{{Rule: GuardDead, New: true}}}, Unverified, false},
		"reported only":    {Report{Findings: List[Finding]{{Rule: GuardActivated, New: true}}}, NothingToVerify, false},
		"unknown rule":     {Report{Findings: List[Finding]{{Rule: "later", New: true}}}, Unverified, true},
		"dismissed":        {Report{Findings: List[Finding]{{Rule: GuardDead, New: true, Dismissed: accepted}}}, NothingToVerify, false},
		"nobody to ask":    {Report{Guards: proven, Decisions: List[Decision]{{Status: Unavailable}}}, NeedsHuman, true},
		"rejected":         {Report{Guards: proven, Decisions: List[Decision]{{Status: Rejected}}}, Unverified, true},
		"outage":           {Report{Guards: proven, Stop: &Stop{Verdict: VerifierError}}, VerifierError, true},
		"fault and outage": {Report{Stop: &Stop{Verdict: VerifierError}, Findings: List[Finding]{{Rule: GuardDead, New: true}}}, Unverified, true},
		"stop as a pass":   {Report{Stop: &Stop{Verdict: Verified}}, VerifierError, true},
	} {
		c.report.Ask()
		if got := c.report.Judge(); got != c.want || c.report.Blocks() != c.blocks {
			t.Errorf("%s: got %s, blocks %t", name, got, c.report.Blocks())
		}
	}
}

func TestArraysArePresentWhenEmpty(t *testing.T) {
	data, err := json.Marshal(Report{Guards: List[Guard]{{Sites: List[Site]{{}}}, {}}, Findings: List[Finding]{{}}, Criteria: List[Criterion]{{}}})
	if err != nil || strings.Contains(string(data), "null") {
		t.Errorf("got %s, %v", data, err)
	}
}
