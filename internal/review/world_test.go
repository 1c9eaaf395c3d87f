package review_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/review"
	"github.com/org/verify-action/internal/testkit"
)

// world is one pull request by "author" on the fake GitHub, and a flow that
// reviews it as an App does. Its checks find whatever findings holds.
type world struct {
	t      *testing.T
	git    *testkit.Repo
	server *fake.Server
	repo   *fake.Repo
	pull   *fake.Pull
	flow   *review.Flow

	findings []evidence.Finding
	repairs  []evidence.Repair
	gaps     []evidence.Gap
	// later leaves each criterion for later; otherwise all are verified.
	later bool
	jobs  []*review.Job
	out   review.Outcome
}

func newWorld(t *testing.T, base string) *world {
	t.Parallel()
	w := &world{t: t, git: testkit.NewRepo(t, base+"\n-- api/api.go --\none\ntwo\nthree\n"), server: fake.New(t)}
	w.repo = w.server.AddRepo("acme/shop", w.git.Dir)
	for login, role := range map[string]string{"author": "write", "owner": "write", "writer": "maintain", "boss": "admin", "triager": "triage"} {
		w.repo.SetRole(login, role)
	}
	grant := fake.ReadWrite()
	grant.App, grant.Permissions = "verify", append(grant.Permissions, "members:read")
	client, err := github.New(github.Options{URL: w.server.URL, Token: w.server.Token(grant), Backoff: time.Millisecond})
	w.must(err)
	w.flow = &review.Flow{Repo: client.Repo("acme/shop"), App: "verify", Teams: client}
	w.git.Replace("api/api.go", "two", "2")
	w.git.Commit()
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func bypass(hash string) evidence.Finding {
	return evidence.Finding{
		ID: "b1b1b1b1b1b1b1b1", Hash: hash, Rule: evidence.GuardBypassed, File: "api/api.go", Line: 2, New: true,
		Message: "GET requests go round auth.Check", Remedy: "check them too",
	}
}

const accept = "/verify accept b1b1b1b1b1b1b1b1 reads are public"

// asking opens the pull request with one decision waiting.
func (w *world) asking() *world {
	w.t.Helper()
	w.findings = []evidence.Finding{bypass("v1")}
	w.open(fake.PullSpec{})
	w.want("action_required", true)
	return w
}

func (w *world) open(spec fake.PullSpec) {
	w.t.Helper()
	spec.Author, spec.Head = "author", "change"
	w.pull = w.repo.OpenPull(spec)
	w.handle(w.pull.Event("opened", "author"))
}

func (w *world) push(sender string) {
	w.t.Helper()
	w.git.Write("pushes", w.pull.Head())
	w.handle(w.pull.Push(sender, w.git.Commit()))
}

func (w *world) say(who, text string) {
	w.t.Helper()
	w.handle(w.pull.Say(who, text))
}

func (w *world) begin(e fake.Event) *review.Job {
	w.t.Helper()
	event, err := github.ParseEvent(e.Name, e.Payload)
	w.must(err)
	if event.Number == 0 {
		event.Number = int(w.pull.Number)
	}
	w.out, err = w.flow.Begin(w.t.Context(), review.Trigger{Event: event})
	w.must(err)
	if w.out.Job == nil {
		return nil
	}
	var stored review.Job
	data, err := json.Marshal(w.out.Job)
	w.must(err)
	w.must(json.Unmarshal(data, &stored))
	return &stored
}

func (w *world) finish(job *review.Job) {
	w.t.Helper()
	report := &evidence.Report{
		Schema: evidence.Schema, Mode: evidence.Enforce, Base: job.Base, Tree: job.Head, Findings: w.findings, Repairs: w.repairs,
		NotVerified: w.gaps,
	}
	for _, c := range criteria.List(job.Inputs.Sources) {
		if c.Status, c.Later = evidence.StatusVerified, w.later; w.later {
			c.Status = evidence.StatusUntraced
		}
		report.Criteria = append(report.Criteria, c)
	}
	report.Ask()
	report.Judge()
	var err error
	w.jobs = append(w.jobs, job)
	w.out, err = w.flow.Finish(w.t.Context(), job, report, "")
	w.must(err)
}

func (w *world) handle(e fake.Event) {
	w.t.Helper()
	if job := w.begin(e); job != nil {
		w.finish(job)
	}
}

func (w *world) run() fake.CheckRun {
	w.t.Helper()
	runs := w.repo.CheckRuns(w.pull.Head())
	if len(runs) == 0 {
		w.t.Fatal("the head has no check run")
	}
	return runs[len(runs)-1]
}

// want stops the test unless the head's last check run and the label are so.
func (w *world) want(conclusion string, labelled bool) {
	w.t.Helper()
	run := w.run()
	if on := slices.Contains(w.pull.Labels(), checks.Label); run.Conclusion != conclusion || on != labelled {
		w.t.Fatalf("conclusion %q, label %v; want %q, %v\n%s\nlast note: %s", run.Conclusion, on, conclusion, labelled, run.Summary, w.note())
	}
}

func (w *world) posted(kind string) []fake.Comment {
	return slices.DeleteFunc(w.pull.Comments(), func(c fake.Comment) bool {
		return c.Author != "verify[bot]" || !strings.HasPrefix(c.Body, "<!-- verify:"+kind+" ")
	})
}

// comment gives the flow's one comment.
func (w *world) comment() fake.Comment {
	w.t.Helper()
	comments := w.posted("comment")
	if len(comments) != 1 {
		w.t.Fatalf("there are %d comments, want 1", len(comments))
	}
	return comments[0]
}

// note gives the flow's last reply.
func (w *world) note() string {
	if notes := w.posted("reply"); len(notes) > 0 {
		return notes[len(notes)-1].Body
	}
	return ""
}

func (w *world) holds(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// writes counts the calls that change something, of those that do makes.
func (w *world) writes(do func()) int {
	before := len(w.server.Calls())
	do()
	return len(slices.DeleteFunc(w.server.Calls()[before:], func(call string) bool {
		return strings.HasPrefix(call, "GET ") || call == "POST /graphql"
	}))
}
