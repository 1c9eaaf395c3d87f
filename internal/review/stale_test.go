package review_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/review"
)

// republish handles an event as a job does that cannot run a check.
func (w *world) republish(e fake.Event) {
	w.t.Helper()
	event, err := github.ParseEvent(e.Name, e.Payload)
	w.must(err)
	_, err = w.flow.Begin(w.t.Context(), review.Trigger{Event: event, Recheck: review.Never})
	w.must(err)
}

// rewrite lets edit change the answer to each request whose path ends with suffix.
func (w *world) rewrite(suffix string, edit func(*httptest.ResponseRecorder)) {
	w.server.Use(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, suffix) {
				next.ServeHTTP(rw, r)
				return
			}
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, r)
			edit(answer)
			rw.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(rw)
		})
	})
}

func TestAReportHoldsForItsOwnBase(t *testing.T) {
	w := newWorld(t, "")
	w.git.Git("branch", "stack")
	w.git.Commit()
	w.open(fake.PullSpec{Base: "stack"})
	w.want("success", false)
	w.republish(w.pull.Retarget("author", "main"))
	w.want("failure", false)
	w.holds(w.comment().Body, "held it against stack")
	w.say("author", "/verify rerun")
	w.want("success", false)
}

func TestACriterionLeftForLaterIsUnprovenOnceItBinds(t *testing.T) {
	w := newWorld(t, "")
	w.repo.OpenIssue("owner", twoCriteria)
	w.later = true
	w.open(fake.PullSpec{Body: "Part of #1"})
	w.want("success", false)
	w.republish(w.pull.Edit("author", "Closes #1"))
	w.want("failure", false)
}

func TestASecondPullRequestCannotPassTheSameCommit(t *testing.T) {
	w := newWorld(t, "").asking()
	first := w.pull
	w.findings = nil
	w.open(fake.PullSpec{})
	w.holds(w.run().Summary, "also the head of #1")
	w.want("failure", false)
	w.pull = first
	w.say("owner", accept)
	if got := w.repo.CheckRuns(first.Head())[0].Conclusion; got != "success" {
		t.Errorf("once it is settled, the first concludes %s", got)
	}
}

func TestAnAnswerToAQuestionLapsesWithTheChangesCode(t *testing.T) {
	w := newWorld(t, "")
	w.open(fake.PullSpec{})
	w.say("writer", "/verify ask Is the 2 meant?")
	w.handle(w.pull.Unlabel("owner", checks.Label))
	w.push("author")
	w.want("success", false)
	w.git.Replace("api/api.go", "2", "4")
	w.handle(w.pull.Push("author", w.git.Commit()))
	w.want("action_required", true)
}

func TestAnAcceptedGapHoldsUntilTheChangesCodeIsEdited(t *testing.T) {
	w := newWorld(t, "")
	w.gaps = []evidence.Gap{{ID: "a1a1a1a1", What: "contract bank", Why: "its probes did not run", Counts: true}}
	w.open(fake.PullSpec{})
	w.say("owner", "/verify accept a1a1a1a1 the bank is down")
	w.push("author")
	w.want("success", false)
	group := w.git.Commit()
	if w.handle(w.pull.Enqueue(group)); w.repo.CheckRuns(group)[0].Conclusion != "success" {
		t.Error("the merge group did not inherit the answer")
	}
	w.git.Replace("api/api.go", "2", "4")
	w.handle(w.pull.Push("author", w.git.Commit()))
	w.want("failure", false)
}

func TestAReportThatContradictsItselfBlocks(t *testing.T) {
	w := newWorld(t, "-- .github/verify.yml --\nmode: enforce")
	w.open(fake.PullSpec{})
	old := evidence.Finding{ID: "c1", Rule: evidence.CriterionFailed}
	weak := evidence.Site{Status: evidence.SiteProven, Mutants: []evidence.Mutant{{Outcome: evidence.Survived}}}
	for _, forged := range []evidence.Report{
		{Criteria: []evidence.Criterion{{ID: "AC-1", Status: evidence.StatusFailed, Finding: old.ID}}, Findings: []evidence.Finding{old}},
		{Guards: []evidence.Guard{{Sites: []evidence.Site{weak}}}},
	} {
		forged.Schema = evidence.Schema
		report, err := w.flow.Distrust(t.Context(), w.jobs[0], &forged, nil)
		if w.must(err); !report.Blocks() {
			t.Errorf("this passed: %+v", forged)
		}
	}
}

func TestAnOwnerCanRejectAFindingThatDoesNotCount(t *testing.T) {
	w := newWorld(t, "")
	w.findings = []evidence.Finding{bypass("v1")}
	w.findings[0].Rule = evidence.GuardActivated
	w.open(fake.PullSpec{})
	w.want("success", false)
	w.say("owner", "/verify reject b1b1b1 that route is public")
	w.want("failure", false)
}

func TestAnOldRemovalOfTheLabelIsNotHeardTwice(t *testing.T) {
	w := newWorld(t, "").asking()
	var timeline []byte
	w.rewrite("/timeline", func(answer *httptest.ResponseRecorder) {
		if timeline == nil {
			timeline = bytes.Clone(answer.Body.Bytes())
		}
		answer.Body = bytes.NewBuffer(timeline)
	})
	w.handle(w.pull.Unlabel("owner", checks.Label))
	w.want("success", false)
	w.findings[0].Hash = "v2"
	w.push("author")
	w.handle(w.pull.Unlabel("triager", checks.Label))
	w.want("action_required", true)
	w.holds(w.note(), "triager has no write access")
}

func TestAnEditThatLeavesNoTimeIsNotObeyed(t *testing.T) {
	w := newWorld(t, "").asking()
	w.rewrite("/comments", func(answer *httptest.ResponseRecorder) {
		answer.Body = bytes.NewBufferString(strings.ReplaceAll(answer.Body.String(), "reject b1b1b1 ", "accept b1b1b1 "))
	})
	w.say("owner", "/verify reject b1b1b1 no")
	w.want("action_required", true)
	w.holds(w.note(), "edited comment")
}

func TestAnOutageDoesNotHideAnIssueLinkedByHand(t *testing.T) {
	w := newWorld(t, "")
	w.rewrite("/graphql", func(answer *httptest.ResponseRecorder) { answer.Code = http.StatusBadGateway })
	w.open(fake.PullSpec{})
	w.want("failure", false)
	w.say("owner", "/verify accept linked-by-hand there is none")
	w.want("success", false)
}

func TestTheCommentIsFoundWhateverItsAuthorIsCalled(t *testing.T) {
	w := newWorld(t, "")
	w.rewrite("/comments", func(answer *httptest.ResponseRecorder) {
		answer.Body = bytes.NewBufferString(strings.ReplaceAll(answer.Body.String(), "verify[bot]", "renamed[bot]"))
	})
	w.asking().say("owner", accept)
	w.holds(w.comment().Body, "**accepted**")
}
