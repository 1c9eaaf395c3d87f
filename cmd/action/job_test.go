package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/testkit"
)

// site is a repository on the fake GitHub, with a runner to run the built Action on.
type site struct {
	t      *testing.T
	git    *testkit.Repo
	server *fake.Server
	repo   *fake.Repo
	pull   *fake.Pull
	// workspace is the job's folder; it starts as an empty one.
	workspace string
}

func newSite(t *testing.T, archive string) *site {
	t.Parallel()
	s := &site{t: t, git: testkit.NewRepo(t, archive), server: fake.New(t), workspace: t.TempDir()}
	s.repo = s.server.AddRepo("acme/shop", s.git.Dir)
	s.repo.SetRole("owner", "write")
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) open(spec fake.PullSpec) fake.Event {
	s.git.Commit()
	spec.Author, spec.Head = "author", "change"
	s.pull = s.repo.OpenPull(spec)
	return s.pull.Event("opened", "author")
}

// merge gives a commit that merges the change into main.
func (s *site) merge() string {
	tree := s.git.Git("merge-tree", "--write-tree", "main", "change")
	return s.git.Git("commit-tree", "-p", "main", "-p", "change", "-m", "merge", tree)
}

// checkOut does what actions/checkout does by default: one commit, with no history.
func (s *site) checkOut(commit string) {
	s.workspace = s.t.TempDir()
	s.git.Git("update-ref", "refs/pull/0/merge", commit)
	for _, args := range [][]string{
		{"init", "-q"}, {"remote", "add", "origin", "file://" + s.git.Dir},
		{"fetch", "-q", "--depth=1", "origin", "refs/pull/0/merge"}, {"checkout", "-q", "--detach", commit},
	} {
		s.git.Git(append([]string{"-C", s.workspace}, args...)...)
	}
}

// result is what a job left with the runner.
type result struct {
	testkit.Output
	summary string
	outputs map[string]string
}

var outputEntry = regexp.MustCompile(`(?m)^(\w+)(?:=(.*)|<<.*\n(.*))$`)

func readOutputs(path string) map[string]string {
	data, _ := os.ReadFile(path) // a step need not write any
	outputs := map[string]string{}
	for _, m := range outputEntry.FindAllStringSubmatch(string(data), -1) {
		outputs[m[1]] = m[2] + m[3]
	}
	return outputs
}

// runnerEnv gives the variables that a runner sets for an event, with its files in temp.
func (s *site) runnerEnv(e fake.Event, temp string) []string {
	s.must(os.WriteFile(filepath.Join(temp, "event.json"), e.Payload, 0o600))
	return []string{
		"GITHUB_EVENT_NAME=" + e.Name, "GITHUB_EVENT_PATH=" + filepath.Join(temp, "event.json"), "GITHUB_REPOSITORY=acme/shop",
		"GITHUB_API_URL=" + s.server.URL + "/api/v3", "GITHUB_GRAPHQL_URL=" + s.server.URL + "/api/graphql", "GITHUB_SERVER_URL=" + s.server.URL,
		"GITHUB_WORKSPACE=" + s.workspace, "RUNNER_TEMP=" + temp, "GITHUB_WORKFLOW_REF=",
		"GITHUB_OUTPUT=" + filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY=" + filepath.Join(temp, "summary"),
	}
}

// job runs the Action on an event, and stops the test unless it exits with status.
func (s *site) job(e fake.Event, grant fake.Grant, status int, env ...string) result {
	s.t.Helper()
	temp := s.t.TempDir()
	cmd := s.git.Command(testkit.Binary(s.t, "action"))
	cmd.Dir = s.workspace
	cmd.Env = slices.Concat(cmd.Env, s.runnerEnv(e, temp), []string{"INPUT_TOKEN=" + s.server.Token(grant)}, env)
	r := result{Output: testkit.Run(s.t, cmd), outputs: readOutputs(filepath.Join(temp, "output"))}
	summary, _ := os.ReadFile(filepath.Join(temp, "summary")) // not every job has a result
	if r.summary = string(summary); r.Status != status {
		s.t.Fatalf("exit status %d, want %d\n%s%s", r.Status, status, r.Stdout, r.Stderr)
	}
	return r
}

func (s *site) report(path string) *evidence.Report {
	data, err := os.ReadFile(path)
	s.must(err)
	var report evidence.Report
	s.must(json.Unmarshal(data, &report))
	return &report
}

// want stops the test unless the head's last check run and the label are so.
func (s *site) want(conclusion string, labelled bool) fake.CheckRun {
	s.t.Helper()
	runs := s.repo.CheckRuns(s.pull.Head())
	if len(runs) == 0 {
		s.t.Fatal("the head has no check run")
	}
	run := runs[len(runs)-1]
	if on := slices.Contains(s.pull.Labels(), checks.Label); run.Name != "verify" || run.Conclusion != conclusion || on != labelled {
		s.t.Fatalf("%s concluded %q, label %v; want %q, %v\n%s", run.Name, run.Conclusion, on, conclusion, labelled, run.Summary)
	}
	return run
}

func (s *site) holds(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// apply commits a review's suggestions as GitHub's web page does.
func (s *site) apply(review fake.Review) string {
	for _, c := range slices.Backward(review.Comments) {
		_, block, _ := strings.Cut(c.Body, "```suggestion\n")
		block, _, _ = strings.Cut(block, "```")
		lines, first := strings.SplitAfter(s.git.Read(c.Path), "\n"), c.StartLine
		if first == 0 {
			first = c.Line
		}
		s.git.Write(c.Path, strings.Join(slices.Replace(lines, first-1, c.Line, block), ""))
	}
	return s.git.Commit()
}
