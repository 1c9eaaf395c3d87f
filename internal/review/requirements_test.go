package review_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/org/verify-action/internal/github/fake"
)

const twoCriteria = "## Acceptance criteria\n- Strangers get 401\n- Admins can delete\n"

func TestLinkedIssuesAreRead(t *testing.T) {
	w := newWorld(t, "")
	w.repo.OpenIssue("owner", twoCriteria)
	w.repo.OpenIssue("owner", "")
	w.repo.OpenIssue("owner", twoCriteria).Delete()
	byHand := w.repo.OpenIssue("owner", "by hand")
	w.server.AddRepo("acme/specs", "").OpenIssue("owner", "elsewhere")
	secrets := w.server.AddRepo("acme/secrets", "")
	secrets.Private = true
	secrets.OpenIssue("owner", twoCriteria)
	w.pull = w.repo.OpenPull(fake.PullSpec{Author: "author", Head: "change",
		Body: "Fixes acme/shop#1, part of #2, closes #3, closes acme/specs#1, closes acme/secrets#1. See #9."})
	w.pull.Link(byHand)
	w.handle(w.pull.Event("opened", "author"))

	var got []string
	for _, s := range w.jobs[0].Inputs.Sources[1:] {
		got = append(got, fmt.Sprintf("%s %s %.9s|%.16s", s.Name, s.Kind, s.Text, s.Unreadable))
	}
	want := []string{
		"#1 closes ## Accept|", "#2 part-of |", "#3 closes |it was deleted", "acme/specs#1 closes elsewhere|",
		"acme/secrets#1 closes |it is in a priva", "#4 closes by hand|",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the sources are %q", got)
	}
	w.want("failure", false)
	w.holds(w.comment().Body, "shallow-proof", "it was deleted")
}

func TestTheAuthorCannotQuietlyChangeACriterion(t *testing.T) {
	const oneCriterion = "## Acceptance criteria\n- Strangers get 401\n"
	for name, c := range map[string]struct {
		edit  func(*fake.Issue, *fake.Pull) fake.Event
		asked bool
	}{
		"removes one":      {func(i *fake.Issue, _ *fake.Pull) fake.Event { return i.Edit("author", oneCriterion) }, true},
		"unlinks":          {func(_ *fake.Issue, p *fake.Pull) fake.Event { return p.Edit("author", "See #1") }, true},
		"makes it partial": {func(_ *fake.Issue, p *fake.Pull) fake.Event { return p.Edit("author", "Part of #1") }, true},
		"adds one":         {func(i *fake.Issue, _ *fake.Pull) fake.Event { return i.Edit("author", twoCriteria+"- More") }, false},
		"someone else":     {func(i *fake.Issue, _ *fake.Pull) fake.Event { return i.Edit("owner", oneCriterion) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			issue := w.repo.OpenIssue("owner", twoCriteria)
			w.open(fake.PullSpec{Body: "Closes #1"})
			w.want("success", false)
			if w.handle(c.edit(issue, w.pull)); len(w.jobs) != 2 {
				t.Error("the edit started no check")
			}
			if !c.asked {
				w.want("success", false)
				return
			}
			w.push("author")
			w.want("action_required", true)
			w.holds(w.comment().Body, "author edited or dropped", "Admins can delete")

			issue.Edit("author", twoCriteria)
			w.handle(w.pull.Edit("author", "Closes #1"))
			w.want("success", false)
		})
	}
}

func TestAnOwnerLinksATest(t *testing.T) {
	w := newWorld(t, "")
	w.open(fake.PullSpec{Body: twoCriteria})
	w.say("author", "/verify link AC-2 TestDelete")
	w.say("owner", "/verify link AC-7 TestDelete")
	w.holds(w.note(), "no criterion AC-7")
	w.say("owner", "/verify link #1 AC-2 `TestDelete/as admin`")
	w.push("author")
	claims := w.jobs[len(w.jobs)-1].Inputs.Claims
	if len(w.jobs) != 3 || len(claims) != 1 || claims[0].Test != "TestDelete/as admin" || claims[0].By != "@owner" || claims[0].Hash == "" {
		t.Errorf("after %d checks the claims are %+v", len(w.jobs), claims)
	}
}
