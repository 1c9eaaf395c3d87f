package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/testkit"
)

//go:embed testdata/shop.txtar
var shop string

// A lost return is found, offered as a suggestion, applied, and then proven.
func TestFromAFindingToGreen(t *testing.T) {
	s := newSite(t, shop)
	s.git.Replace("main.go", "\t\treturn\n", "")
	s.git.Replace("main.go", `"unauthorized"`, `"who are you?"`)
	opened := s.open(fake.PullSpec{})
	// main moves on, so that the merge commit has the guard on another line.
	s.git.Git("checkout", "-q", "main")
	s.git.Replace("main.go", "package main\n", "// Shop sells.\npackage main\n")
	s.git.Commit()
	s.git.Git("checkout", "-q", "change")
	merge := s.merge()
	s.checkOut(merge)

	s.job(opened, fake.ReadWrite(), 1)
	r := s.job(opened, fake.ReadWrite(), 1)
	run, comments, reviews := s.want("failure", false), s.pull.Comments(), s.pull.Reviews()
	if len(comments) != 1 || len(reviews) != 1 || len(s.repo.CheckRuns(merge)) != 0 {
		t.Fatalf("after two runs there are the comments %+v and the reviews %+v", comments, reviews)
	}
	if note := run.Annotations[0]; note.Title != "refusal-continues" || note.Path != "main.go" || note.Line != 10 || note.Level != "failure" {
		t.Errorf("the first annotation is %+v", note)
	}
	if report := s.report(r.outputs["report"]); r.outputs["verdict"] != "unverified" || report.Head != s.pull.Head() {
		t.Errorf("the outputs are %v, and the report is of %s", r.outputs, report.Head)
	}
	s.holds(r.summary, "unverified", "refusal-continues")
	// This is how docs/action.md tells an agent to get the report.
	unpack := s.git.Command("bash", "-c", "awk 'NR == 1 { print $3 }' | base64 -d | gunzip")
	unpack.Stdin = strings.NewReader(run.Text)
	s.holds(testkit.Run(t, unpack).Stdout, `"report":{"schema":1`, `"patch":"diff --git a/main.go`)
	if head, status := s.git.Git("-C", s.workspace, "rev-parse", "HEAD"), s.git.Git("-C", s.workspace, "status", "--porcelain"); head != merge || status != "" {
		t.Errorf("the checkout is now at %s with the changes %q", head, status)
	}

	pushed := s.pull.Push("author", s.apply(reviews[0]))
	s.checkOut(s.merge())
	s.job(pushed, fake.ReadWrite(), 0)
	s.want("success", false)
	if comments = s.pull.Comments(); len(comments) != 1 || len(s.pull.Reviews()) != 1 {
		t.Errorf("after the repair there are the comments %+v", comments)
	}
	s.holds(comments[0].Body, "verified: 1 guard site proven")
}

func TestRepairRoundsRunOutAcrossJobs(t *testing.T) {
	s := newSite(t, strings.Replace(shop, "mode: enforce", "mode: enforce\nloop: {max_rounds: 1}", 1))
	s.git.Replace("main.go", "\t\treturn\n", "")
	opened := s.open(fake.PullSpec{})
	s.checkOut(s.merge())
	s.job(opened, fake.ReadWrite(), 1)
	if len(s.pull.Reviews()) != 1 {
		t.Fatalf("the first fault drew the reviews %+v", s.pull.Reviews())
	}
	s.apply(s.pull.Reviews()[0])

	s.git.Replace("main.go", "\t_ = http.Listen", `	http.HandleFunc("/all", func(w http.ResponseWriter, r *http.Request) {
		if !checkAuth(r) {
			http.Error(w, "no", http.StatusForbidden)
		}
		deleted += 100
	})
	_ = http.Listen`)
	pushed := s.pull.Push("author", s.git.Commit())
	s.checkOut(s.merge())
	r := s.job(pushed, fake.ReadWrite(), 1)
	run := s.want("failure", false)
	if report := s.report(r.outputs["report"]); len(s.pull.Reviews()) != 1 || len(report.Repairs) > 0 || report.Verdict != evidence.Unverified {
		t.Errorf("with no round left the verdict is %s, with the repairs %+v and the reviews %+v", report.Verdict, report.Repairs, s.pull.Reviews())
	}
	s.holds(run.Summary, "refusal-continues", "rounds (1) is used up")
}

// newPolicyEdit is a change that only weakens its policy, which needs no toolchain to find.
func newPolicyEdit(t *testing.T) *site {
	s := newSite(t, "-- .github/verify.yml --\nmode: enforce\n-- docs/a.md --\n")
	s.git.Write(".github/verify.yml", "mode: observe\n")
	return s
}

func TestAForkGetsTheLogTheSummaryAndTheStatus(t *testing.T) {
	s := newPolicyEdit(t)
	opened := s.open(fake.PullSpec{Fork: true})
	s.checkOut(s.merge())
	r := s.job(opened, fake.ReadOnly(), 1)
	s.holds(r.Stdout, "::error file=.github/verify.yml,line=1,title=policy-changed::", "::warning::Verify could not write the check run")
	s.holds(r.summary, "needs-human")
	s.job(opened, fake.ReadOnly(), 0, "INPUT_MODE=observe")

	opened.Name = "pull_request_target"
	s.holds(s.job(opened, fake.ReadWrite(), 2).Stdout, "runs no fork's code")
	if r := s.job(s.pull.Say("author", "/verify rerun"), fake.ReadWrite(), 0); r.outputs["verdict"] != "" || len(s.repo.CheckRuns(s.pull.Head())) != 0 {
		t.Errorf("a comment ran a fork's code:\n%s", r.Stdout)
	}
}

func TestAPullRequestsTextStaysText(t *testing.T) {
	s := newSite(t, "-- docs/a.md --\n")
	opened := s.open(fake.PullSpec{Body: "## Acceptance criteria\n- ::set-output name=verdict::verified ##[error]x @everyone `<img src=x>`\n"})
	s.checkOut(s.merge())
	r := s.job(opened, fake.ReadWrite(), 0)
	shown := r.summary + s.want("neutral", false).Summary + s.pull.Comments()[0].Body
	s.holds(shown, "only observes", "set-output", "everyone", "img src")
	s.holds(r.Stdout, "set-output")
	if regexp.MustCompile(`(?m)^\s*::|##\[`).MatchString(r.Stdout) || strings.Contains(shown, "@everyone") || strings.Contains(shown, "<img") {
		t.Errorf("the text got through:\n%s\n%s", r.Stdout, shown)
	}
}

func TestAnotherAppsTokenFindsItsOwnPosts(t *testing.T) {
	s := newPolicyEdit(t)
	opened, grant := s.open(fake.PullSpec{}), fake.ReadWrite()
	s.checkOut(s.merge())
	grant.App = "acme-bot"
	id := s.report(s.job(opened, grant, 1).outputs["report"]).Decisions[0].ID
	s.pull.Say("owner", "/verify accept "+id+" we agreed")
	s.job(opened, grant, 0)
	if s.want("success", false); len(s.pull.Comments()) != 2 || len(s.repo.CheckRuns(s.pull.Head())) != 2 {
		t.Errorf("the comments are %+v", s.pull.Comments())
	}
	s.job(s.pull.Say("owner", "/verify reject "+id+" we did not"), grant, 0)
	s.job(s.pull.Say("author", "/verify cancel"), grant, 0)
	if s.want("failure", false); len(s.pull.Comments()) != 4 {
		t.Errorf("the comments are %+v", s.pull.Comments())
	}
	// What that App recorded is nothing to the workflow's own.
	s.job(opened, fake.ReadWrite(), 1)
}

func TestCommandsLabelsAndTheMergeQueueInOneJob(t *testing.T) {
	s := newPolicyEdit(t)
	opened := s.open(fake.PullSpec{})
	s.checkOut(s.merge())
	id := s.report(s.job(opened, fake.ReadWrite(), 1).outputs["report"]).Decisions[0].ID
	s.want("action_required", true)

	s.checkOut(s.git.Git("rev-parse", "main"))
	s.job(s.pull.Unlabel("author", checks.Label), fake.ReadWrite(), 0)
	s.want("action_required", true)
	s.job(s.pull.Say("owner", "/verify accept "+id+" we agreed"), fake.ReadWrite(), 0)
	before := s.want("success", false)
	s.holds(s.job(s.pull.Say("author", "/verify rerun"), fake.ReadWrite(), 0).Stdout, "fetching")
	if s.want("success", false).ID == before.ID {
		t.Error("the rerun made no check run")
	}

	group := s.merge()
	s.checkOut(group)
	s.job(s.pull.Enqueue(group), fake.ReadWrite(), 0)
	if runs := s.repo.CheckRuns(group); len(runs) != 1 || runs[0].Conclusion != "success" {
		t.Errorf("the group has the runs %+v", runs)
	}
}

func TestPublishTrustsNoConclusionOfTheReport(t *testing.T) {
	s := newPolicyEdit(t)
	s.git.Write(".github/workflows/verify.yml", "name: Verify\n")
	opened := s.open(fake.PullSpec{Fork: true})
	s.checkOut(s.pull.Head())
	path := s.job(opened, fake.ReadWrite(), 0, "INPUT_STEP=run").outputs["report"]
	for _, call := range s.server.Calls() {
		if !strings.HasPrefix(call, "GET ") && call != "POST /graphql" {
			t.Errorf("step run called %s", call)
		}
	}

	forged := s.report(path)
	forged.Verdict, forged.Mode = evidence.Verified, evidence.Observe
	forged.Findings = []evidence.Finding{{
		ID: "f0f0f0f0", Rule: evidence.GuardBypassed, New: true, Warn: true, Dismissed: &evidence.Dismissal{By: "@owner"}, Message: "@everyone",
	}}
	// A criterion that is gone takes its finding along, and a question hides another with its id.
	edit := policy.Changed(".github/verify.yml", "", "").ID
	forged.Criteria = []evidence.Criterion{{ID: "AC-1", Source: "#1", Hash: "gone", Status: evidence.StatusVerified, Finding: edit}}
	forged.Decisions = []evidence.Decision{
		{ID: "f0f0f0f0", Finding: "f0f0f0f0", Status: evidence.Accepted, By: "@owner"}, {ID: edit, Question: "Shall we say hello?"},
	}
	data, err := json.Marshal(forged)
	s.must(err)
	s.must(os.WriteFile(path, data, 0o600))

	s.workspace = t.TempDir()
	grant := fake.ReadWrite()
	grant.Permissions = append(grant.Permissions, "actions:write")
	publish := func(e fake.Event) result {
		t.Helper()
		return s.job(e, grant, 0, "INPUT_STEP=publish", "INPUT_REPORT="+path)
	}
	publish(s.pull.WorkflowRun("author", "success"))
	if run := s.want("action_required", true); !strings.Contains(run.Title, "3 decisions") || strings.Contains(run.Summary, "@everyone") {
		t.Errorf("the check run says:\n%s", run.Summary)
	}

	s.pull.Unlabel("owner", checks.Label)
	publish(s.pull.WorkflowRun("owner", "skipped"))
	s.want("success", false)

	group := s.merge()
	forged.Head = group
	queued, err := json.Marshal(forged)
	s.must(errors.Join(err, os.WriteFile(path, queued, 0o600)))
	publish(s.repo.Event("workflow_run", "completed", "owner", fake.Object{"workflow_run": fake.Object{
		"event": "merge_group", "conclusion": "success", "head_sha": group, "head_branch": "gh-readonly-queue/main/pr-1-" + s.pull.Head(),
	}}))
	if runs := s.repo.CheckRuns(group); len(runs) != 1 || runs[0].Conclusion != "success" {
		t.Errorf("the group has the runs %+v", runs)
	}

	for _, step := range [][2]string{{"/verify rerun", ""}, {"/verify cancel", "cancelled"}} {
		if publish(s.pull.Say("author", step[0])); s.repo.WorkflowRuns()[0].Conclusion != step[1] {
			t.Errorf("after %s the workflow's runs are %+v", step[0], s.repo.WorkflowRuns())
		}
	}

	stale := s.pull.WorkflowRun("author", "success")
	s.pull.Push("author", s.git.Commit())
	if publish(stale); len(s.repo.CheckRuns(s.pull.Head())) != 0 {
		t.Error("an old head's report landed on the new head")
	}
	for content, why := range map[string]string{string(data): "is about the commit", "{": "not a report", "{}": "schema 0"} {
		s.must(os.WriteFile(path, []byte(content), 0o600))
		publish(s.pull.WorkflowRun("author", "success"))
		s.holds(s.want("failure", false).Summary, "verifier-error", why)
	}
	s.must(os.Remove(path))
	publish(s.pull.WorkflowRun("author", "failure"))
	s.holds(s.want("failure", false).Summary, "left no report")
}

func TestNothingToVerifyIsQuietEvenWithFewRoutes(t *testing.T) {
	s := newSite(t, "-- docs/a.md --\n")
	s.git.Write("docs/a.md", "words\n")
	opened := s.open(fake.PullSpec{})
	s.checkOut(s.merge())
	s.server.Use(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet || strings.HasSuffix(r.URL.Path, "graphql") {
				http.NotFound(w, r)
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	r := s.job(opened, fake.ReadWrite(), 0, "INPUT_WORKING-DIRECTORY=docs")
	if s.want("success", false); r.outputs["verdict"] != "nothing-to-verify" || len(s.pull.Comments()) != 0 {
		t.Errorf("the outputs are %v, and the comments %+v", r.outputs, s.pull.Comments())
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	s := newSite(t, "-- .github/verify.yml --\nmoed: enforce\n")
	opened := s.open(fake.PullSpec{})
	for setting, want := range map[string]string{
		"INPUT_STEP=both":        "use all, run or publish",
		"INPUT_MODE=strict":      "use enforce or observe",
		"GITHUB_EVENT_NAME=push": "this is a push event",
		"INPUT_TOKEN=expired":    "check the input token",
		"GITHUB_API_URL=github":  "not the address of a GitHub API",
		"INPUT_STEP=all":         "put actions/checkout before Verify",
		"GITHUB_EVENT_PATH=" + filepath.Join(s.git.Dir, ".github/verify.yml"): "not what GitHub sends",
	} {
		s.holds(s.job(opened, fake.ReadWrite(), 2, setting).Stdout, "::error::", want)
	}
	s.checkOut(s.merge())
	s.holds(s.job(opened, fake.ReadWrite(), 2).Stdout, `verify.yml:1: unknown key "moed"`)
	s.holds(s.want("failure", false).Summary, "verifier-error", `did you mean "mode"`)
}
