package main

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/internal/github/fake"
)

func TestRunNeedsNoTokenAndNoAPI(t *testing.T) {
	s := newPolicyEdit(t)
	opened := s.open(fake.PullSpec{Body: "Closes #7"})
	s.checkOut(s.merge())
	mute := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer mute.Close()
	env := []string{"INPUT_STEP=run", "INPUT_TOKEN=", "GITHUB_API_URL=" + mute.URL, "GITHUB_GRAPHQL_URL="}
	r := s.job(opened, fake.ReadOnly(), 0, env...)
	s.holds(r.summary, "needs-human", "policy-changed", "could not be reached")

	// The second job of the same workflow.
	s.job(opened, fake.ReadWrite(), 1, "INPUT_STEP=publish", "INPUT_REPORT="+r.outputs["report"])
	s.want("action_required", true)

	group := s.merge()
	s.checkOut(group)
	queued := s.pull.Enqueue(group)
	s.holds(s.job(queued, fake.ReadOnly(), 0, env...).summary, "policy-changed")
	// With no later job to read the pull request, a group cannot pass without it.
	s.holds(s.job(queued, fake.ReadOnly(), 3, append(env, "INPUT_STEP=all")...).Stdout, "could not be reached")
}

const lockedService = `-- .github/verify.yml --
contracts:
  - name: stock
    start: [sh, -c, "exec python3 -m http.server -b 127.0.0.1 $PORT"]
    probes: [{name: items, get: /items.json}]
-- .github/verify.lock.json --
{"version": 1, "contracts": {"stock": {"routes": {"GET /items.json": {"shape": {"type": "object"}}}}}}
-- items.json --
{}
`

func TestARefreshInTwoJobsOffersTheNewLock(t *testing.T) {
	s := newSite(t, lockedService)
	s.git.Write("items.json", "[1]\n")
	opened, grant := s.open(fake.PullSpec{}), fake.ReadWrite()
	grant.Permissions = append(grant.Permissions, "actions:write")
	s.checkOut(s.pull.Head())
	check := func() {
		path := s.job(opened, fake.ReadOnly(), 0, "INPUT_STEP=run").outputs["report"]
		s.job(s.pull.WorkflowRun("author", "success"), grant, 0, "INPUT_STEP=publish", "INPUT_REPORT="+path)
	}
	check()
	s.holds(s.want("failure", false).Summary, "contract-broken")

	s.job(s.pull.Say("owner", "/verify refresh"), grant, 0, "INPUT_STEP=publish")
	if !slices.ContainsFunc(s.repo.WorkflowRuns(), func(run fake.WorkflowRun) bool { return run.Conclusion == "" }) {
		t.Fatal("the workflow was not started again")
	}
	check()
	s.want("success", false)
	reviews := s.pull.Reviews()
	if len(reviews) != 1 {
		t.Fatalf("the reviews are %+v", reviews)
	}
	s.holds(reviews[0].Body, "+++ b/.github/verify.lock.json", `"array"`)
	if strings.Contains(reviews[0].Body, "full check") {
		t.Errorf("the review claims a check that did not run:\n%s", reviews[0].Body)
	}
}
