//go:build unix

package repair_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// die is an agent's line that kills the verify command which started it.
const die = "{ kill -9 $PPID; exit; }\n"

func (p *project) killed(args []string) {
	p.t.Helper()
	if out := p.Verify(args...); out.Status != -1 {
		p.t.Fatalf("verify was not killed: %+v", out)
	}
}

func auditOf(r *testkit.Report) string {
	return regexp.MustCompile(`the audit is in (.*)`).FindStringSubmatch(r.Stderr)[1]
}

func TestAnAuditOutlivesTheScratchSpaceAroundIt(t *testing.T) {
	t.Parallel()
	p := newShellProject(t)
	audit := auditOf(p.want(evidence.Verified, "", p.args("loop", setup{builder: fee(5)})))
	before, _ := os.ReadFile(audit)
	home, longAgo := filepath.Dir(filepath.Dir(audit)), time.Now().AddDate(0, -1, 0)
	if err := os.Chtimes(home, longAgo, longAgo); err != nil {
		t.Fatal(err)
	}
	another := testkit.NewRepo(t, "-- README.md --\n")
	another.Env = p.Env
	another.Report("check").Want(evidence.NothingToVerify)
	left, _ := os.ReadDir(home)
	if after, _ := os.ReadFile(audit); len(before) == 0 || string(after) != string(before) || len(left) != 1 {
		t.Errorf("%v is left, and the audit went from\n%sto\n%s", left, before, after)
	}
}

func TestResume(t *testing.T) {
	t.Parallel()
	t.Run("goes on where it was killed", func(t *testing.T) {
		p := newProject(t, ">")
		args := p.args("loop", setup{builder: "[ $n = 1 ] && " + die + sub(">="), verifier: "[ $n = 1 -o $n = 3 ] && " + die + answer(boundary)}, "--resume")
		for range 3 {
			p.killed(args)
		}
		r := p.want(evidence.Verified, "", args)
		if strings.Contains(r.Stderr, "analysing") || p.calls("builder") != 2 || p.calls("verifier") != 4 {
			t.Errorf("work was repeated: %d builds, %d challenges and\n%s", p.calls("builder"), p.calls("verifier"), r.Stderr)
		}
		if len(r.Rounds) != 2 || r.Rounds[0].Dropped == "" || r.Rounds[1].Spent.ModelCalls != 6 {
			t.Errorf("the rounds are %+v", r.Rounds)
		}
		audit, _ := os.ReadFile(auditOf(r))
		if lines := strings.Split(string(audit), "\n"); len(lines) != 4 || !strings.Contains(lines[1], `"changed":["shipping.go"]`) || !strings.Contains(lines[2], `"verified"`) {
			t.Errorf("the audit is\n%s", audit)
		}
	})
	t.Run("keeps the budgets but not the evidence of another tree", func(t *testing.T) {
		p := newShellProject(t)
		s := setup{builder: die, rest: "loop: {max_rounds: 1}"}
		p.killed(p.args("loop", s))
		p.Write("fee.sh", "fee=9\n")
		r := p.want(evidence.BudgetExhausted, "max_rounds", p.args("loop", s, "--resume"))
		if p.calls("builder") != 1 || r.Tree != p.workingTree() || !strings.Contains(r.Summary(), "the fee is 9") {
			t.Errorf("after %d builds:\n%s", p.calls("builder"), r.Summary())
		}
		s.builder, s.rest = fee(5), "loop: {max_rounds: 2}"
		if r := p.want(evidence.Verified, "", p.args("loop", s, "--resume")); len(r.Rounds) != 1 || r.Rounds[0].Number != 2 {
			t.Errorf("with one more round allowed: %+v", r.Rounds)
		}
	})
}

func TestApply(t *testing.T) {
	t.Parallel()
	p := newShellProject(t)
	p.Write("obsolete.md", "gone")
	meanwhile := func(file string) []string {
		return p.args("loop", setup{builder: fee(5) + fmt.Sprintf("rm obsolete.md; echo : mine >> '%s/%s'", p.Dir, file)}, "--apply")
	}
	out := p.Verify(meanwhile("fee.sh")...)
	if out.Status != 1 || !strings.Contains(out.Stderr, "fee.sh changed while") || p.Read("fee.sh") != "fee=4\n: mine\n" || p.Read("obsolete.md") != "gone" {
		t.Fatalf("got %+v", out)
	}
	p.want(evidence.Verified, "", meanwhile("notes.md"))
	if status := p.Git("status", "--porcelain"); p.Read("fee.sh") != "fee=5\n" || status != "M fee.sh\n?? notes.md\n?? tests/" {
		t.Errorf("git status gives\n%s", status)
	}
}
