package github

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/testkit"
)

func TestOnlyListedRequestsLeave(t *testing.T) {
	var arrived atomic.Int32
	count := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) })
	server, other := httptest.NewServer(count), httptest.NewServer(count)
	defer server.Close()
	defer other.Close()
	c, err := New(Options{URL: server.URL + "/api/v3", Token: "secret"})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []struct {
		method, url string
		body        map[string]any
		listed      bool
	}{
		{"GET", "repos/o/r/contents/.github/CODEOWNERS", nil, true},
		{"POST", "repos/o/r/pulls/1/reviews", map[string]any{"event": "COMMENT"}, true},
		{"POST", server.URL + "/api/graphql", map[string]any{"query": closingQuery}, true},
		{"POST", "repos/o/r/pulls/1/reviews", map[string]any{"event": "APPROVE"}, false},
		{"POST", "repos/o/r/pulls/1/reviews", map[string]any{"body": "pending"}, false},
		{"POST", "repos/o/r/pulls/1/reviews/2/events", map[string]any{"event": "APPROVE"}, false},
		{"POST", server.URL + "/api/graphql", map[string]any{"query": "mutation { mergePullRequest }"}, false},
		{"PUT", "repos/o/r/pulls/1/merge", nil, false},
		{"PATCH", "repos/o/r/pulls/1", nil, false},
		{"PUT", "repos/o/r/contents/main.go", nil, false},
		{"POST", "repos/o/r/actions/runs/1/rerun", nil, false},
		{"GET", "repos/o/r/contents/%2e%2e/hooks", nil, false},
		{"GET", server.URL + "/repos/o/r/pulls/1", nil, false},
		{"GET", other.URL + "/api/v3/repos/o/r/pulls/1", nil, false},
	} {
		req, err := c.api.NewRequest(r.method, r.url, r.body)
		if err != nil {
			t.Fatal(err)
		}
		_, err = c.api.Do(t.Context(), req, nil)
		if left := arrived.Swap(0) > 0; left != r.listed || errors.Is(err, ErrRefused) == r.listed {
			t.Errorf("%s %s %v: left the client: %v; error: %v", r.method, r.url, r.body, left, err)
		}
	}
}

func newPull(t *testing.T, options Options) (*fake.Server, *fake.Repo, *fake.Pull, *Repo) {
	t.Parallel()
	git, server := testkit.NewRepo(t, "-- a --\n"), fake.New(t)
	repo := server.AddRepo("o/r", git.Dir)
	options.URL, options.Token, options.Backoff = server.URL, server.Token(fake.ReadWrite()), time.Millisecond
	c, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return server, repo, repo.OpenPull(fake.PullSpec{Author: "author", Head: "change"}), c.Repo("o/r")
}

func TestAServerErrorNeitherLosesNorDoublesAPost(t *testing.T) {
	server, repo, pull, client := newPull(t, Options{})
	var writes atomic.Int32
	server.Use(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				next.ServeHTTP(w, r)
				return
			}
			// Each write fails once before it is stored, and once after.
			if writes.Add(1)%2 == 0 {
				next.ServeHTTP(httptest.NewRecorder(), r)
			}
			w.WriteHeader(http.StatusBadGateway)
		})
	})
	want := checks.Run{Conclusion: "failure", Title: "t", Summary: "s"}
	for line := range 120 {
		want.Annotations = append(want.Annotations, checks.Annotation{Path: "a", Line: line + 1, Level: "failure", Message: "m"})
	}
	_, err := client.CreateCheckRun(t.Context(), pull.Head(), "1", want)
	_, unposted := client.AddComment(t.Context(), 1, "hello")
	err = errors.Join(err, unposted, client.AddReview(t.Context(), 1, pull.Head(), checks.Review{Body: "b"}))
	if err != nil {
		t.Fatal(err)
	}
	runs := repo.CheckRuns(pull.Head())
	if len(runs) != 1 || len(runs[0].Annotations) != 120 || runs[0].Annotations[119].Line != 120 || runs[0].Conclusion != "failure" {
		t.Errorf("the check runs are %+v", runs)
	}
	if len(pull.Comments()) != 1 || len(pull.Reviews()) != 1 {
		t.Errorf("there are %d comments and %d reviews", len(pull.Comments()), len(pull.Reviews()))
	}
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	in := func(d time.Duration) string { return strconv.FormatInt(time.Now().Add(d).Unix(), 10) }
	for name, c := range map[string]struct {
		status  int
		header  http.Header
		limited bool
	}{
		"primary":        {403, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {in(time.Second)}}, false},
		"primary as 429": {429, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {in(time.Second)}}, false},
		"secondary":      {403, http.Header{"Retry-After": {"1"}}, false},
		"too long":       {403, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {in(time.Hour)}}, true},
		"no time given":  {429, nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			server, _, pull, client := newPull(t, Options{MaxWait: 30 * time.Second})
			var refused atomic.Bool
			server.Use(func(next http.Handler) http.Handler {
				return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if refused.Swap(true) {
						next.ServeHTTP(w, r)
						return
					}
					for name, values := range c.header {
						w.Header()[name] = values
					}
					w.WriteHeader(c.status)
				})
			})
			_, err := client.AddComment(t.Context(), 1, "hello")
			limit, limited := errors.AsType[*Limited](err)
			if limited != c.limited || limited && time.Until(limit.Until) < 30*time.Second || !limited && len(pull.Comments()) != 1 {
				t.Errorf("the error is %v, and the comments are %+v", err, pull.Comments())
			}
		})
	}
}

func TestEveryPageIsRead(t *testing.T) {
	_, _, pull, client := newPull(t, Options{})
	for i := range 205 {
		pull.Say("someone", strconv.Itoa(i))
	}
	if comments, err := client.Comments(t.Context(), 1); err != nil || len(comments) != 205 || comments[204].Body != "204" {
		t.Errorf("%d comments, and the error %v", len(comments), err)
	}
}

func TestGitHubsOwnPayloads(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "github/webhooks"), "*.json"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		e, err := ParseEvent(name, data)
		understood, checked := map[string]bool{
			"pull_request":  e.Pull != nil && e.Number > 0 && len(e.Head) == 40 && e.Pull.BaseRef != "" && !e.Pull.Fork,
			"issue_comment": e.Comment != nil && (e.Number > 0) == strings.Contains(file, "on-pull-request"),
			"merge_group":   e.Number == 104 && e.Group != nil && e.Group.BaseRef == "main",
			"workflow_run":  e.Workflow != nil && e.Workflow.Path != "" && e.Workflow.Branch != "",
			"check_run":     e.Head != "" && (e.Button != "") == (e.Action == "requested_action"),
		}[name]
		if err != nil || checked && !understood {
			t.Errorf("%s reads as %+v, with the error %v", filepath.Base(file), e, err)
		}
	}
}
