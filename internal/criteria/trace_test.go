package criteria_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

func source(name string, kind criteria.Kind, items ...string) criteria.Source {
	return criteria.Source{Name: name, Kind: kind, Text: "## Acceptance criteria\n- " + strings.Join(items, "\n- ")}
}

func tagged(name, tag string) wiring.Test {
	return wiring.Test{
		ID: "p." + name, Name: name, File: name + "_test.go", Line: 5, EndLine: 9, Hash: name,
		Comments: []wiring.Comment{{Line: 4, Text: tag}},
	}
}

// settle traces the tests, and settles as if each of them told the difference.
func settle(in criteria.Inputs, tests criteria.Tests) *evidence.Report {
	tests.Changed = map[string][]mutation.Lines{}
	for _, test := range tests.Head {
		tests.Changed[test.File] = []mutation.Lines{{First: 1, Last: 9}}
	}
	agenda := criteria.Read(in)
	seen := criteria.Observations{Tracing: agenda.Trace(tests), Experiments: map[string]criteria.Experiment{}}
	for _, trace := range seen.Traces {
		seen.Experiments[trace.Test] = criteria.Experiment{Head: mutation.Passed, RanChanged: true, Base: mutation.Failed}
	}
	r := &evidence.Report{}
	agenda.Settle(r, seen)
	r.Judge()
	return r
}

// want checks which texts are verified, and a part of the one report about a tag ("" for none).
func want(t *testing.T, r *evidence.Report, stray string, verified ...string) {
	t.Helper()
	var got, strays []string
	for _, c := range r.Criteria {
		if c.Status == evidence.StatusVerified {
			got = append(got, c.Text)
		}
	}
	for _, f := range r.Findings {
		if f.Rule == evidence.TagUnresolved {
			strays = append(strays, f.Message)
		}
	}
	if !slices.Equal(got, verified) || len(strays) != min(len(stray), 1) || !strings.Contains(fmt.Sprint(strays), stray) {
		t.Errorf("verified %q with reports %q; want %q and %q", got, strays, verified, stray)
	}
}

func TestTags(t *testing.T) {
	in := criteria.Inputs{Sources: []criteria.Source{
		source("#12", criteria.Closes, "Doors open", "Bells ring", "Lights dim"),
		source("#13", criteria.PullRequest, "Fans spin", "Bells ring"),
		source("org/repo#7", criteria.Closes, "FR-007: Music plays"),
		source("docs/lift.md", criteria.File, "Ropes hold"),
	}}
	for _, c := range []struct {
		tag, stray string
		old        bool
		verified   []string
	}{
		{tag: "// verifies: AC-3", verified: []string{"Lights dim"}},
		{tag: "/* Verifies: ac3 (at night) */", verified: []string{"Lights dim"}},
		{tag: "# verifies：fr-7.", verified: []string{"Music plays"}},
		{tag: "verifies: AC-2", verified: []string{"Bells ring", "Bells ring"}},
		{tag: "verifies: #12 AC-1 and AC-3, #13/AC-1", verified: []string{"Doors open", "Lights dim", "Fans spin"}},
		{tag: "verifies: https://github.com/org/repo/issues/7 FR-007", verified: []string{"Music plays"}},
		{tag: "verifies: lift.md AC-1", verified: []string{"Ropes hold"}},
		{tag: "verifies: ./docs/lift.md#AC-1", verified: []string{"Ropes hold"}},
		{tag: "verifies: Doors open", verified: []string{"Doors open"}},
		{tag: `verifies: AC-1 "Fans"`, verified: []string{"Fans spin"}},
		{tag: `verifies: #12 AC-1 "Lights dim"`, verified: []string{"Lights dim"}, stray: "is now #12 AC-3"},
		{tag: `verifies: #12 AC-1 "Gone"`, stray: "no criterion has the words"},
		{tag: "verifies: AC-1", stray: `ambiguous between #12 AC-1 "Doors open" and #13 AC-1`},
		{tag: "verifies: AC-30", stray: "there is no criterion AC-30"},
		{tag: "verifies: #1 AC-3", stray: "there is no criterion #1 AC-3"},
		{tag: "verifies: #12", stray: "names no criterion"},
		{tag: "This test verifies: that nothing else is broken by it"},
		{tag: "verifies: AC-3", old: true},
		{tag: "verifies: #99 AC-3", old: true},
		{tag: "verifies: #12 AC-9", old: true, stray: "there is no criterion #12 AC-9"},
		{tag: "verifies: #12 AC-3", old: true, verified: []string{"Lights dim"}},
	} {
		t.Run(c.tag, func(t *testing.T) {
			tests := criteria.Tests{Head: []wiring.Test{tagged("TestX", c.tag)}}
			if c.old {
				tests.Base = tests.Head
			}
			want(t, settle(in, tests), c.stray, c.verified...)
		})
	}
}

func TestATagAddedToAnOldTestCounts(t *testing.T) {
	in := criteria.Inputs{Author: "@ana", Sources: []criteria.Source{source("#1", criteria.Closes, "Doors open")}}
	r := settle(in, criteria.Tests{Head: []wiring.Test{tagged("TestX", "verifies: AC-1")}, Base: []wiring.Test{tagged("TestX", "")}})
	if want(t, r, "", "Doors open"); r.Criteria[0].Links[0].By != "@ana" {
		t.Errorf("the link is %+v", r.Criteria[0].Links[0])
	}
}

func TestATagKeepsItsMeaningFromPushToPush(t *testing.T) {
	tests := criteria.Tests{Head: []wiring.Test{tagged("TestX", "verifies: AC-1")}}
	var earlier []evidence.Criterion
	push := func(items ...string) *evidence.Report {
		r := settle(criteria.Inputs{Sources: []criteria.Source{source("#1", criteria.Closes, items...)}, Earlier: earlier}, tests)
		earlier = r.Criteria
		return r
	}
	want(t, push("Doors opn", "Bells ring"), "", "Doors opn")
	want(t, push("Doors open", "Bells ring"), "", "Doors open")
	for range 2 {
		want(t, push("Fans spin", "Doors open", "Bells ring"), "is now #1 AC-2", "Doors open")
	}
	for range 2 {
		want(t, push("Fans spin", "Bells ring"), "has been removed")
	}
	tests.Head[0] = tagged("TestX", `verifies: #1 AC-1 "Fans spin"`)
	want(t, push("Fans spin", "Bells ring"), "", "Fans spin")
}

func TestATagKeepsItsMeaningInAFile(t *testing.T) {
	old := []wiring.Test{tagged("TestX", "verifies: lift.md AC-1")}
	r := settle(
		criteria.Inputs{Sources: []criteria.Source{source("lift.md", criteria.File, "Fans spin", "Doors open")}},
		criteria.Tests{Head: old, Base: old, BaseFiles: fstest.MapFS{"lift.md": {Data: []byte(source("", "", "Doors open").Text)}}},
	)
	want(t, r, "is now lift.md AC-2", "Doors open")
}

func TestClaims(t *testing.T) {
	sources := []criteria.Source{source("#1", criteria.Closes, "Doors open", "Bells ring")}
	old := []wiring.Test{tagged("TestX", "")}
	tests := criteria.Tests{Head: append(old, tagged("TestY", "")), Base: old}
	claim := func(c criteria.Claim) *evidence.Report {
		return settle(criteria.Inputs{Sources: sources, Claims: []criteria.Claim{c}}, tests)
	}
	r := claim(criteria.Claim{Criterion: "AC-1", Hash: criteria.List(sources)[1].Hash, Test: "TestX", By: "@bo"})
	if want(t, r, "", "Bells ring"); r.Criteria[1].Links[0].Route != evidence.RouteOwner || r.Criteria[1].Links[0].By != "@bo" {
		t.Errorf("the link is %+v", r.Criteria[1].Links)
	}
	want(t, claim(criteria.Claim{Criterion: "#1 AC-1", Test: "TestY_test.go", By: criteria.Agent}), "", "Doors open")
	want(t, claim(criteria.Claim{Criterion: "AC-1", Hash: "older", Test: "TestX", By: "@bo"}), "edited or removed since")
	want(t, claim(criteria.Claim{Criterion: "AC-1", Test: "X", By: "@bo"}), "there is no test X")
}

func TestAHintsTagLinksOncePasted(t *testing.T) {
	for _, name := range []string{"#1", "org/repo#1", "my notes.md", "SPEC", "/tmp/a/req.md", "../req.md"} {
		in := criteria.Inputs{Sources: []criteria.Source{source(name, criteria.Closes, "Fans spin", `The "front" doors open on arrival`)}}
		r := settle(in, criteria.Tests{Head: []wiring.Test{tagged("TestDoorOpens", "")}})
		if want(t, r, ""); r.Criteria[0].Hint != nil || r.Criteria[1].Hint == nil {
			t.Fatalf("hints: %+v", r.Criteria)
		}
		r = settle(in, criteria.Tests{Head: []wiring.Test{tagged("TestDoorOpens", r.Criteria[1].Hint.Tag)}})
		want(t, r, "", `The "front" doors open on arrival`)
	}
}

func TestVerdicts(t *testing.T) {
	old := []wiring.Test{tagged("TestOld", "verifies: #1 AC-2")}
	tests := criteria.Tests{Head: append(old, tagged("TestDoorsOpen", "")), Base: old}
	epic := source("#1", criteria.PartOf, "Doors open", "Bells ring")
	if r := settle(criteria.Inputs{Sources: []criteria.Source{epic}}, tests); r.Verdict != evidence.Verified || r.Criteria[1].Standing() != "left for later" {
		t.Errorf("part of an issue gave %s, %+v", r.Verdict, r.Criteria)
	}
	unreadable := criteria.Source{Name: "#2", Kind: criteria.Closes, Unreadable: "404"}
	if r := settle(criteria.Inputs{Sources: []criteria.Source{epic, unreadable}}, tests); r.Verdict != evidence.ShallowProof {
		t.Errorf("an unreadable issue gave %s", r.Verdict)
	}
	r := settle(criteria.Inputs{Sources: []criteria.Source{source("#3", criteria.Closes, "It looks calm")}}, tests)
	if r.Verdict != evidence.Unverified {
		t.Fatalf("an untraced criterion gave %s", r.Verdict)
	}
	r.Findings[0].Dismissed = &evidence.Dismissal{By: "@bo", Reason: "design"}
	if criteria.Waive(r); r.Criteria[0].Standing() != "waived by @bo" || r.Judge() != evidence.NothingToVerify {
		t.Errorf("a waiver gave %s, %+v", r.Verdict, r.Criteria)
	}
}
