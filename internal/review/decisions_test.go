package review_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github/fake"
)

func TestAnAnswerHoldsForThatCode(t *testing.T) {
	w := newWorld(t, "").asking()
	w.holds(w.comment().Body, "needs-human", "GET requests go round auth.Check", "Anyone with write access", "/verify accept b1b1b1b1b1b1b1b1")

	w.say("stranger", accept)
	w.want("action_required", true)
	w.holds(w.note(), "@stranger", "no write access")

	w.say("owner", accept)
	w.want("success", false)
	w.holds(w.comment().Body, "**accepted** by @owner on "+time.Now().UTC().Format("2006"), "reads are public", "Question: GET requests")
	if comments := w.pull.Comments(); len(w.jobs) != 1 || comments[len(comments)-1].Reactions[0] != "+1" {
		t.Errorf("%d checks ran, and the last comment is %+v", len(w.jobs), comments[len(comments)-1])
	}

	w.push("author")
	w.want("success", false)

	w.findings = []evidence.Finding{bypass("v2")}
	w.push("author")
	w.want("action_required", true)

	w.say("owner", "/verify reject b1b1b1 no")
	w.want("failure", false)
	w.holds(w.comment().Body, "**rejected** by @owner")
}

func TestOnlyAnOwnerDecides(t *testing.T) {
	const policy, codeowners = "-- .github/verify.yml --\n", "-- .github/CODEOWNERS --\n"
	for name, c := range map[string]struct{ base, refused, why, owner string }{
		"no write access":  {"", "triager", "no write access", "writer"},
		"the author":       {"", "author", "wrote or pushed", "owner"},
		"a commit's name":  {"", "test", "wrote or pushed", "owner"},
		"a bot":            {"", "helper[bot]", "only a person", "owner"},
		"an agent":         {policy + "decisions: {agents: [Writer]}", "writer", "only a person", "owner"},
		"self-approval":    {policy + "decisions: {self_approval: true}", "stranger", "no write access", "author"},
		"policy owners":    {policy + "owners: ['@owner']\n" + codeowners + "* @writer", "writer", "only an owner", "owner"},
		"a team":           {policy + "owners: ['@acme/security']", "boss", "only an owner", "owner"},
		"last owners line": {codeowners + "* @writer\n[bad @x\n/api/ @owner # these\n-- CODEOWNERS --\n* @writer", "writer", "only an owner", "owner"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.base)
			w.repo.SetRole("test", "write")
			w.repo.SetRole("helper[bot]", "admin")
			w.server.AddTeam("acme/security", "owner")
			// The change's own files name nobody.
			w.git.Unpack("-- .github/CODEOWNERS --\n* @" + c.refused)
			w.git.Commit()
			w.asking().say(c.refused, accept)
			w.want("action_required", true)
			w.holds(w.note(), c.why)
			w.say(c.owner, accept)
			w.want("success", false)
		})
	}
}

func TestWhoeverPushedDecidesOnlyAsAnAdmin(t *testing.T) {
	w := newWorld(t, "").asking()
	w.push("boss")
	pushed := w.pull.Push("owner", w.git.Commit())
	job := w.begin(w.pull.Event("edited", "author")) // overtakes the push's own event
	if again := w.begin(pushed); again.Key != job.Key {
		t.Errorf("the late event superseded the job")
	}
	w.finish(job)
	w.say("owner", accept)
	w.want("action_required", true)
	w.say("boss", accept)
	w.want("success", false)
}

func TestAFailedLookUpRefuses(t *testing.T) {
	w := newWorld(t, "").asking()
	w.server.Use(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/permission") {
				rw.WriteHeader(http.StatusBadGateway)
				return
			}
			next.ServeHTTP(rw, r)
		})
	})
	w.say("owner", accept)
	w.want("action_required", true)
	w.holds(w.note(), "could not be looked up")
}

func TestTheLabel(t *testing.T) {
	w := newWorld(t, "").asking()
	for actor, why := range map[string]string{"triager": "no write access", "": "does not say who"} {
		w.handle(w.pull.Unlabel(actor, checks.Label))
		w.want("action_required", true)
		w.holds(w.note(), "goes back on", why)
	}
	removal := w.pull.Unlabel("owner", checks.Label)
	w.handle(removal)
	w.want("success", false)

	w.handle(w.pull.Label("triager", "Needs-Decision"))
	w.holds(w.comment().Body, "May this change go ahead?", "Asked by @triager")
	w.handle(removal) // delivered again, late
	if got := w.run().Conclusion; got != "action_required" {
		t.Fatalf("the conclusion is %s", got)
	}
	w.handle(w.pull.Unlabel("owner", checks.Label))
	w.want("success", false)
}

func TestCommentsAreNotState(t *testing.T) {
	w := newWorld(t, "").asking()
	w.pull.Say("owner", "Looks fine")
	said := w.pull.Comments()
	w.handle(w.pull.EditComment("author", said[len(said)-1].ID, accept))
	w.want("action_required", true)
	w.holds(w.note(), "edited comment")

	own := w.comment()
	w.pull.Say("author", own.Body)
	w.handle(w.pull.EditComment("author", own.ID, strings.ReplaceAll(own.Body, "needs-human", "verified")+"\n\n"+accept))
	w.want("action_required", true)
	if w.comment().Body != own.Body {
		t.Errorf("the comment was not restored:\n%s", w.comment().Body)
	}

	w.say("owner", accept)
	w.pull.DeleteComment(own.ID)
	w.push("author")
	w.want("success", false)
}

func TestAnAnswerIsAboutWhatWasShown(t *testing.T) {
	w := newWorld(t, "").asking()
	w.findings = []evidence.Finding{bypass("v2")}
	job := w.begin(w.pull.Push("author", w.git.Commit()))
	if again := w.begin(w.pull.Say("owner", accept)); again.Key != job.Key {
		t.Error("an answer superseded the running job")
	}
	w.finish(job)
	w.want("action_required", true)
}

func TestAnswersDuringACheckAreHeardAtItsEnd(t *testing.T) {
	w := newWorld(t, "").asking()
	during := func(who string) {
		job := w.begin(w.pull.Push("author", w.git.Commit()))
		w.pull.Say(who, accept)
		w.finish(job)
	}
	during("stranger")
	w.want("action_required", true)
	during("owner")
	w.want("success", false)
}

func TestAStackedBaseCannotNameItsOwnOwners(t *testing.T) {
	w := newWorld(t, "-- CODEOWNERS --\n* @owner")
	w.git.Write("CODEOWNERS", "* @writer")
	w.git.Git("branch", "stack", w.git.Commit())
	w.git.Commit()
	w.findings = []evidence.Finding{bypass("v1")}
	w.open(fake.PullSpec{Base: "stack"})
	w.say("writer", accept)
	w.want("action_required", true)
	w.say("owner", accept)
	w.want("success", false)
}

func TestOutcomesStayDistinct(t *testing.T) {
	w := newWorld(t, "-- .github/verify.yml --\nowners: ['@acme/security']")
	w.flow.Teams = nil
	w.asking()
	w.holds(w.comment().Body, "Unavailable: nobody can be asked", "owners-token")

	w.findings = nil
	w.push("author")
	w.want("success", false)
	if body := w.comment().Body; !strings.Contains(body, "**cancelled**") || strings.Contains(body, "rejected") {
		t.Errorf("the comment is:\n%s", body)
	}
}

func TestAnyFindingCanBeDismissed(t *testing.T) {
	w := newWorld(t, "")
	w.findings = []evidence.Finding{bypass("v1")}
	w.findings[0].Rule = evidence.MutantSurvived
	w.open(fake.PullSpec{})
	w.want("failure", false)
	w.say("owner", "/verify accept b1b1b1b1b1b1b1b1")
	w.holds(w.note(), "a reason")
	w.say("owner", "/verify accept b1b1b1b1b1b1b1b1\nthe gateway tests cover it")
	w.want("success", false)
}

func TestARefreshAcceptsTheBrokenContractsAndOffersTheLock(t *testing.T) {
	w := newWorld(t, "")
	w.offer("lock")
	lock := w.repairs
	w.findings[0].Rule, w.repairs = evidence.ContractBroken, nil
	w.open(fake.PullSpec{})
	w.repairs = lock
	w.say("author", "/verify refresh")
	w.want("failure", false)
	w.say("owner", "/verify refresh")
	if w.want("success", false); len(w.jobs) != 2 || !w.jobs[1].Refresh || len(w.pull.Reviews()) != 1 {
		t.Errorf("there were %d checks and %d reviews", len(w.jobs), len(w.pull.Reviews()))
	}
}

func TestAMergeGroupInheritsDecisions(t *testing.T) {
	w := newWorld(t, "").asking()
	w.say("owner", accept)
	comment := w.comment()
	for hash, want := range map[string]string{"v1": "success", "v2": "action_required"} {
		w.findings = []evidence.Finding{bypass(hash)}
		group := w.git.Commit()
		w.handle(w.pull.Enqueue(group))
		w.handle(w.pull.Enqueue(group))
		if runs := w.repo.CheckRuns(group); len(runs) != 1 || runs[0].Conclusion != want {
			t.Errorf("with the code %s the group has the runs %+v", hash, runs)
		}
	}
	if w.want("success", false); w.comment().Edits != comment.Edits {
		t.Error("the group edited the pull request's comment")
	}
}

func TestADraftGetsNoLabel(t *testing.T) {
	w := newWorld(t, "")
	w.findings = []evidence.Finding{bypass("v1")}
	w.open(fake.PullSpec{Draft: true})
	w.want("action_required", false)
	w.handle(w.pull.Event("ready_for_review", "author"))
	w.want("action_required", true)
}
