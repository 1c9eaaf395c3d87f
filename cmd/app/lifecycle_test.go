//go:build linux

package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/testkit"
	"github.com/org/verify-action/internal/testkit/postgres"
)

// waiting is a project whose checks hang for as long as it has a file named wait.
const waiting = `-- .github/verify.yml --
tests: {setup: ["if [ -e wait ]; then touch waiting; sleep 600; fi"]}
-- README.md --
A project.
`

// scene is one pull request of such a project.
type scene struct {
	*server
	local *testkit.Repo
	repo  *fake.Repo
	pull  *fake.Pull
}

// openWaiting opens a pull request and returns once its check hangs.
func (s *server) openWaiting(name string) scene {
	local, repo := s.addRepo(name, waiting)
	local.Write("wait", "")
	local.Commit()
	c := scene{s, local, repo, repo.OpenPull(fake.PullSpec{Author: "alice", Head: "change"})}
	before := c.hanging()
	s.send(c.pull.Event("opened", "alice"))
	s.await("the check to hang", func() bool { return c.hanging() > before })
	return c
}

func (c scene) hanging() int {
	marks, err := filepath.Glob(c.dataDir + "/work/*/*/changes/*/engine/*/*/*/head/waiting")
	must(c.t, err)
	return len(marks)
}

// pushProse pushes a commit whose check is over at once.
func (c scene) pushProse() fake.Event {
	c.local.Git("rm", "-q", "--ignore-unmatch", "wait")
	c.local.Write("README.md", c.local.Read("README.md")+"More.\n")
	return c.pull.Push("alice", c.local.Commit())
}

func TestEveryCheckRunEnds(t *testing.T) {
	t.Parallel()
	postgres.OnBoth(t, func(t *testing.T, address string) {
		s := newWorld(t).configure("VERIFY_DATABASE_URL="+address, "VERIFY_SHUTDOWN_GRACE=100ms").start()

		t.Log("a push cancels the running check, and late or repeated deliveries change nothing")
		c := s.openWaiting("acme/pushed")
		old, stale, push := c.pull.Head(), c.pull.Event("edited", "alice"), fake.NewDelivery(c.pushProse())
		s.app.Send(push, "")
		s.settle()
		s.app.Send(push, "")
		s.settle(stale, push.Event)
		conclusions(t, c.repo, old, "cancelled")
		run := conclusions(t, c.repo, c.pull.Head(), "success")
		if s.metric(`verify_deliveries_total{outcome="duplicate"}`) != 1 || s.metric("verify_checks_total") != 1 {
			t.Error("a repeat was not recognised, or started a check")
		}

		t.Log("the button of a fork's check names only the commit")
		s.settle(c.repo.Event("check_suite", "rerequested", "alice", fake.Object{"check_suite": fake.Object{"head_sha": run.Head}}))
		conclusions(t, c.repo, run.Head, "success", "success")

		t.Log("a command cancels it, and so does closing")
		c = s.openWaiting("acme/cancelled")
		s.settle(c.pull.Say("alice", "/verify cancel"))
		conclusions(t, c.repo, c.pull.Head(), "cancelled")
		c = s.openWaiting("acme/closed")
		before := c.hanging()
		s.settle(c.pull.Event("closed", "alice"))
		conclusions(t, c.repo, c.pull.Head(), "cancelled")
		if c.hanging() != before-1 {
			t.Error("a closed pull request keeps its folder")
		}

		t.Log("a push that comes while the App is down is asked for again")
		c = s.openWaiting("acme/missed")
		if status := s.stop(syscall.SIGTERM); status != 0 {
			t.Errorf("the App stopped with status %d", status)
		}
		if old = c.pull.Head(); s.app.Deliver(c.pushProse()) != 0 {
			t.Fatal("a stopped App answered")
		}
		s.start().await("the redelivery", func() bool { return s.app.Undelivered() == 0 })
		s.settle()
		conclusions(t, c.repo, old, "cancelled")
		conclusions(t, c.repo, c.pull.Head(), "success")
	})
}

func TestWhatGoesWrongIsSaidOnThePullRequest(t *testing.T) {
	t.Parallel()
	s := newWorld(t).configure("VERIFY_SANDBOX_DISK=2MiB").start()
	for name, c := range map[string]struct{ policy, want string }{
		"policy": {"mode: enfroce", "enfroce"},
		"limit":  {`tests: {setup: ["head -c 3000000 /dev/zero >big; sleep 600"]}`, "limit on disk (2 MiB)"},
	} {
		local, repo := s.addRepo("acme/"+name, "-- .github/verify.yml --\n"+c.policy+"\n")
		local.Write("code", "")
		head := local.Commit()
		s.settle(repo.OpenPull(fake.PullSpec{Author: "alice", Head: "change"}).Event("opened", "alice"))
		if run := conclusions(t, repo, head, "failure"); !strings.Contains(strings.ReplaceAll(run.Summary, `\`, ""), c.want) {
			t.Errorf("%s: the check run says:\n%s", name, run.Summary)
		}
	}
}

func TestAnEditedIssueIsCheckedAndAnUninstallLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newWorld(t).configure().start()
	local, repo := s.addRepo("Acme/Linked", waiting)
	local.Write("README.md", "More.\n")
	head, issue := local.Commit(), repo.OpenIssue("olive", "An idea.")
	pull := repo.OpenPull(fake.PullSpec{Author: "alice", Head: "change", Body: "Closes #1"})
	s.settle(pull.Event("opened", "alice"))
	s.settle(issue.Edit("olive", "## Acceptance criteria\n- It says hello\n"))
	run := conclusions(t, repo, head, "success", "failure")
	if !strings.Contains(run.Summary, "It says hello") {
		t.Errorf("the check run says:\n%s", run.Summary)
	}

	s.app.Uninstall(repo.Installation)
	s.settle(repo.Event("installation", "deleted", "olive", nil))
	s.settle(pull.Event("reopened", "alice"))
	left, err := os.ReadDir(filepath.Join(s.dataDir, "work"))
	if status, _ := s.get(run.DetailsURL); err != nil || len(left) > 0 || status != http.StatusNotFound {
		t.Errorf("the work folder holds %v (%v), and the report has status %d", left, err, status)
	}
}

func TestGitHubsOwnPayloadsAreTaken(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(testkit.Shared(t, "github/webhooks") + "/*.json")
	must(t, err)
	s := newWorld(t).configure().start()
	// The fake has none of their repositories, so no token is issued and nothing is fetched.
	for _, file := range files {
		payload, err := os.ReadFile(file)
		must(t, err)
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		s.send(fake.Event{Name: name, Payload: payload})
	}
	s.settle()
	if s.metric(`verify_deliveries_total{outcome="stored"}`) == 0 || s.metric(`verify_jobs_total{outcome="failed"}`) > 0 {
		t.Error("no payload was stored, or one made a job fail")
	}
	if status := s.app.Deliver(fake.Event{Name: "pull_request", Payload: []byte("[")}); status != http.StatusBadRequest {
		t.Errorf("a payload that is not JSON was answered with %d", status)
	}
}
