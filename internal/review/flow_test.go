package review_test

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github/fake"
)

func TestAPushTakesTwelveCallsAtMost(t *testing.T) {
	w := newWorld(t, "")
	w.flow.Files = func(context.Context, string, string) ([]byte, error) { return nil, fs.ErrNotExist }
	issue := w.repo.OpenIssue("owner", "## Acceptance criteria\n- one")
	w.open(fake.PullSpec{Body: "Closes #1"})
	w.pull.Link(issue)
	w.findings = []evidence.Finding{bypass("v1")}
	before := len(w.server.Calls())
	w.push("author")
	w.want("action_required", true)
	if calls := w.server.Calls()[before:]; len(calls) > 12 {
		t.Errorf("%d calls:\n%s", len(calls), strings.Join(calls, "\n"))
	}
}

func TestOnlyTheDifferenceIsWritten(t *testing.T) {
	w := newWorld(t, "")
	w.open(fake.PullSpec{})
	if w.want("success", false); len(w.pull.Comments()) != 0 {
		t.Error("there is a comment, with nothing to verify")
	}
	w.findings = []evidence.Finding{bypass("v1")}
	pushed := w.pull.Push("author", w.git.Commit())
	w.handle(pushed)
	writes := w.writes(func() {
		w.handle(pushed)
		w.handle(w.pull.Edit("author", "A better description"))
		w.finish(w.jobs[1])
	})
	if runs := w.repo.CheckRuns(w.pull.Head()); writes != 0 || len(runs) != 1 || len(runs[0].Annotations) != 1 {
		t.Errorf("%d writes, and the runs are %+v", writes, runs)
	}
}

func TestAnOldResultNeverLandsOnANewHead(t *testing.T) {
	w := newWorld(t, "").asking()
	old := w.begin(w.pull.Push("author", w.git.Commit()))
	w.push("author")
	w.findings = nil
	w.finish(old)
	w.want("action_required", true)
	if runs := w.repo.CheckRuns(old.Head); len(runs) != 1 || runs[0].Conclusion != "cancelled" {
		t.Errorf("the old head has the runs %+v", runs)
	}
}

func TestRerunAndCancel(t *testing.T) {
	w := newWorld(t, "").asking()
	w.say("stranger", "/verify rerun")
	w.handle(w.run().Press("stranger", ""))
	if len(w.jobs) != 1 || len(w.posted("reply")) != 2 {
		t.Fatalf("after a stranger's attempts: %d checks, %d notes", len(w.jobs), len(w.posted("reply")))
	}

	job := w.begin(w.pull.Say("author", " /Verify   RERUN."))
	if job == nil || !job.NoCache {
		t.Fatalf("the job is %+v", job)
	}
	if w.say("author", "/verify cancel"); !w.out.Cancel {
		t.Error("the caller was not told to stop")
	}
	w.finish(job)
	w.handle(w.pull.Event("edited", "author"))
	w.want("cancelled", true)

	w.handle(w.run().Press("writer", "repair"))
	if w.want("action_required", true); !w.jobs[len(w.jobs)-1].Repair {
		t.Error("the button asked for no repair")
	}
	w.say("writer", "/verify rerun")
	ran := len(w.jobs)
	if w.say("writer", "/verify rerun"); len(w.jobs) != ran {
		t.Error("a fourth check ran within ten minutes")
	}
	w.holds(w.note(), "at most 3 checks")
}

func TestCommandsAreReadAsPeopleWriteThem(t *testing.T) {
	w := newWorld(t, "").asking()
	for _, example := range []string{
		"> " + accept, "```\n" + accept + "\n```", "~~~md\n" + accept, "Try:\n\n    " + accept, "`" + accept + "`", "Say " + accept,
		"<!--\n" + accept + "\n-->", "Try `\n" + accept + "\n`", "- " + accept, "/verifying accept b1b1b1b1b1b1b1b1 x",
	} {
		w.pull.Say("owner", example)
	}
	if w.handle(w.pull.Event("edited", "author")); w.note() != "" {
		t.Errorf("an example got the reply %s", w.note())
	}
	w.want("action_required", true)

	w.say("stranger", "/verify acept b1b1b1b1b1b1b1b1 x")
	w.holds(w.note(), `the nearest is "accept"`, "/verify link CRITERION TEST")
	w.say("author", "/verify ask Is @everyone [sure](http://example.com)?")
	w.holds(w.comment().Body, `Is @&#8203;everyone \[sure\]`)
	question := w.out.View.Report.Waiting()[0].ID
	w.say("owner", "Thanks!\r\n/VERIFY\u00a0 Accept `b1b1b1b1b1b1b1b1`: fine\r\n/verify accept "+question+" yes")
	w.want("success", false)
}

func TestAHugeReportFitsAndStillBlocks(t *testing.T) {
	w := newWorld(t, "")
	for i := range 3000 {
		id := evidence.Digest(fmt.Sprint(i))
		w.findings = append(w.findings, evidence.Finding{
			ID: id, Hash: evidence.Digest(id), Rule: evidence.GuardDead, File: "api/api.go", Line: i + 1, New: true,
			Message: strings.Repeat("界", 20) + evidence.Digest(id, id),
		})
	}
	w.open(fake.PullSpec{})
	w.want("failure", false)
	if run := w.run(); len(run.Annotations) != 200 || strings.Count(w.comment().Body, "\n") > 40 {
		t.Errorf("%d annotations, and the comment:\n%s", len(run.Annotations), w.comment().Body)
	}
	w.say("owner", "/verify accept "+w.findings[0].ID+" known")
	w.want("failure", false)
	w.holds(w.comment().Body, "**accepted** by @owner")
}

// offer makes the next check find a fault, and a repair that writes a line and a new test.
func (w *world) offer(line string) {
	head := w.git.Git("rev-parse", "HEAD")
	lines := strings.Split(w.git.Read("api/api.go"), "\n")
	lines[1] = line
	w.git.Write("api/api.go", strings.Join(lines, "\n"))
	w.git.Write("api/"+line+"_test.go", "a test\n")
	w.git.Commit()
	w.findings = []evidence.Finding{bypass(line)}
	w.findings[0].Rule = evidence.RefusalContinues
	w.repairs = []evidence.Repair{{Fixes: []string{w.findings[0].ID}, Patch: w.git.Git("diff", head, "HEAD") + "\n", Verdict: evidence.Verified, Rounds: 1}}
	w.git.Git("reset", "-q", "--hard", head)
}

func TestRepairRoundsAreCountedAcrossPushes(t *testing.T) {
	w := newWorld(t, "-- .github/verify.yml --\nloop: {max_rounds: 2}")
	w.offer("first")
	w.open(fake.PullSpec{})
	w.push("author")
	reviews := w.pull.Reviews()
	if len(reviews) != 1 || len(reviews[0].Comments) != 1 {
		t.Fatalf("after two checks with one repair, the reviews are %+v", reviews)
	}
	w.holds(reviews[0].Body, "round 1 of at most 2", "belong together", "+++ b/api/first_test.go")
	w.holds(reviews[0].Comments[0].Body, "```suggestion\nfirst\n```")

	for _, step := range [][3]string{{"2", "first", "second"}, {"first", "second", "third"}} {
		w.git.Replace("api/api.go", step[0], step[1])
		w.git.Commit()
		w.offer(step[2])
		w.push("author")
	}
	if reviews := w.pull.Reviews(); len(reviews) != 2 || w.jobs[len(w.jobs)-1].Rounds != 2 {
		t.Errorf("past the limit there are %d reviews and %d rounds", len(reviews), w.jobs[len(w.jobs)-1].Rounds)
	}
	w.say("owner", "/verify repair")
	w.holds(w.note(), "all its 2 repair rounds")
}
