//go:build linux

package main

import (
	"encoding/json"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/testkit/postgres"
)

const maxCallsPerPush = 12

func (s *server) report(run fake.CheckRun) (report evidence.Report) {
	s.t.Helper()
	status, text := s.get(run.DetailsURL + ".json")
	if err := json.Unmarshal([]byte(text), &report); status != http.StatusOK || err != nil {
		s.t.Fatalf("%s.json: status %d, %v", run.DetailsURL, status, err)
	}
	return report
}

func labelled(t *testing.T, pull *fake.Pull, want bool) {
	t.Helper()
	if got := slices.Contains(pull.Labels(), "needs-decision"); got != want || len(reports(pull)) != 1 {
		t.Fatalf("labelled: %v, want %v; comments: %+v", got, want, pull.Comments())
	}
}

func TestAPullRequestFromOpeningToTheMergeQueue(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.configure().start()
	local, repo := w.addRepo("acme/shop", fixture(t, "shop"))

	local.Replace("shop.go", "\tif err := Check", "\tif r.Debug {\n\t\tremove()\n\t\treturn nil\n\t}\n\tif err := Check")
	first := local.Commit()
	pull := repo.OpenPull(fake.PullSpec{Author: "alice", Head: "change"})
	s.settle(pull.Event("opened", "alice"))
	run := conclusions(t, repo, first, "action_required")
	labelled(t, pull, true)
	report := s.report(run)
	if len(report.Findings) != 1 || report.Findings[0].Rule != evidence.GuardBypassed {
		t.Fatalf("findings: %+v", report.Findings)
	}
	if status, page := s.get(run.DetailsURL); status != http.StatusOK || !strings.Contains(page, "guard-bypassed") {
		t.Errorf("the report's page has status %d", status)
	}
	accept := "/verify accept " + report.Findings[0].ID + " debugging is off in production"

	t.Log("a stranger can neither accept nor remove the label")
	s.settle(pull.Say("mallory", accept))
	s.settle(pull.Unlabel("mallory", "needs-decision"))
	conclusions(t, repo, first, "action_required")
	labelled(t, pull, true)

	t.Log("an owner can")
	s.settle(pull.Say("olive", accept))
	conclusions(t, repo, first, "success")
	labelled(t, pull, false)

	t.Log("a merge group inherits the answer")
	local.Git("checkout", "-q", "-b", "queue", "main")
	local.Git("merge", "-q", "--no-ff", "-m", "merge", "change")
	s.settle(pull.Enqueue("queue"))
	conclusions(t, repo, local.Git("rev-parse", "queue"), "success")
	local.Git("checkout", "-q", "change")

	t.Log("a push that changes that code opens the decision again")
	local.Replace("shop.go", "if r.Debug {", "if r.Debug || r.Trace {")
	second, before := local.Commit(), len(w.github.Calls())
	s.settle(pull.Push("alice", "change"))
	conclusions(t, repo, second, "action_required")
	labelled(t, pull, true)
	if calls := w.github.Calls()[before:]; len(calls) > maxCallsPerPush {
		t.Errorf("the push took %d calls:\n%s", len(calls), strings.Join(calls, "\n"))
	}

	t.Log("the author can have it checked again")
	s.settle(pull.Say("alice", "/verify rerun"))
	conclusions(t, repo, second, "action_required", "action_required")
	labelled(t, pull, true)
	if ran := s.metric("verify_checks_total"); ran != 4 {
		t.Errorf("%v checks ran, want one for each push, the group and the rerun", ran)
	}
}

func TestARepairIsOfferedAndItsPatchCanBeFetched(t *testing.T) {
	t.Parallel()
	s := newWorld(t).configure().start()
	local, repo := s.addRepo("acme/shop", fixture(t, "shop"))
	local.Replace("shop.go", "if err := Check(r.User); err != nil {\n\t\treturn err\n\t}", "_ = Check(r.User)")
	head := local.Commit()
	pull := repo.OpenPull(fake.PullSpec{Author: "alice", Head: "change"})
	s.settle(pull.Event("opened", "alice"))
	run := conclusions(t, repo, head, "failure")
	_, patch := s.get(run.DetailsURL + ".patch")
	if len(pull.Reviews()) != 1 || patch == "" {
		t.Fatalf("the reviews are %+v, and the check run says:\n%s", pull.Reviews(), run.Summary)
	}
	apply := local.Command("git", "apply")
	apply.Stdin = strings.NewReader(patch)
	must(t, apply.Run())
	head = local.Commit()
	s.settle(pull.Push("alice", head))
	conclusions(t, repo, head, "success")
}

func TestAProjectFindsNothingOutsideAndGetsItsOwnDatabase(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.configure("PLANTED=1", "ANTHROPIC_API_KEY=unused").start()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, listener.Close()) }()

	other, otherRepo := w.addRepo("acme/other", "-- shop.go --\npackage shop\n")
	other.Write("README.md", "Another repository.\n")
	other.Commit()
	s.settle(otherRepo.OpenPull(fake.PullSpec{Author: "alice", Head: "change"}).Event("opened", "alice"))

	fill := strings.NewReplacer("POSTGRES", postgres.Bin(t), `"KEY"`, `"`+w.keyFile+`"`, "DATA", s.dataDir, "LISTENER", listener.Addr().String())
	local, repo := w.addRepo("acme/prying", fill.Replace(fixture(t, "prying")))
	local.Replace("pry.go", `"none"`, `"42"`)
	local.Write("pry_test.go", local.Read("pry_test.go")+`
// verifies: AC-1
func TestAnswer(t *testing.T) {
	findsNothing(t)
	if got := query(t, "SELECT 6 * 7"); got != Answer() {
		t.Errorf("the database says %s", got)
	}
}
`)
	head := local.Commit()
	pull := repo.OpenPull(fake.PullSpec{Author: "mallory", Head: "change", Fork: true, Body: "## Acceptance criteria\n- The answer is the database's\n"})
	s.settle(pull.Event("opened", "mallory"))
	if report := s.report(conclusions(t, repo, head, "success")); report.Verdict != evidence.Verified || len(report.Hypotheses) != 1 {
		t.Errorf("the test or the agent did not run: the verdict is %s, with the hypotheses %+v", report.Verdict, report.Hypotheses)
	}
}
