package repair_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestBuiltInRepairsNeedNoModel(t *testing.T) {
	t.Parallel()
	p := newProject(t, ">=")
	p.Replace("shop.go", "= StatusForbidden", "= StatusUnauthorized")
	p.Replace("shop.go", "if !isAuthorized", "if false && !isAuthorized")
	s := setup{builder: "exit 1", rest: "guards: [{guard: shop.isAuthorized, seam: shop.Shop.Delete, effect: shop.Shop.remove}]\n"}
	r := p.want(evidence.Unverified, "", p.args("check", s))
	if len(r.Repairs) != 1 || len(r.Rounds) != 0 || r.Tree != p.workingTree() {
		t.Fatalf("got the repairs %+v and the rounds %+v\n%s", r.Repairs, r.Rounds, r.Summary())
	}
	repair := r.Repairs[0]
	if repair.Verdict != evidence.Verified || repair.Fixes[0] != r.Finding(evidence.GuardDead).ID || !strings.Contains(repair.Patch, "+\tif !isAuthorized(token) {\n") {
		t.Errorf("the repair is %+v", repair)
	}

	barred := s
	barred.rest += "loop: {protect: [shop.go]}"
	if r := p.want(evidence.Unverified, "", p.args("check", barred)); len(r.Repairs) != 0 {
		t.Errorf("a protected file was repaired: %+v", r.Repairs)
	}

	r = p.want(evidence.Verified, "", p.args("loop", s))
	p.Git("apply", filepath.Join(p.home, "patch"))
	if p.calls("builder") != 0 || r.Rounds[0].Agent != "built-in" || r.Tree != repair.Tree || p.workingTree() != repair.Tree {
		t.Errorf("after %d builds the rounds are %+v", p.calls("builder"), r.Rounds)
	}
}

func TestRemovingANewGuardIsNoRepair(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	const purge = "package shop\n\nfunc (s *Shop) Purge(token string) {\n%s\ts.remove()\n}\n"
	p.Write("purge.go", fmt.Sprintf(purge, "\tif !isAuthorized(token) {\n\t\treturn\n\t}\n"))
	p.Write("REQUIREMENTS.md", "None.")
	r := p.want(evidence.BudgetExhausted, "", p.args("loop", setup{
		builder: "cat > purge.go <<'EOF'\n" + fmt.Sprintf(purge, "") + "EOF", rest: "loop: {max_rounds: 1}",
	}))
	if r.Rounds[0].Verdict != evidence.NeedsHuman || r.Rounds[0].Dropped == "" || p.get("patch") != "" {
		t.Errorf("the rounds are %+v", r.Rounds)
	}
}

func TestAgentsInTheRepository(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	p.Git("checkout", "-q", "main")
	p.Write(".github/verify.yml", "agents:\n  builder: {command: [./builder.sh]}\n  verifier: {command: [sh, tools/verifier.sh]}\n")
	p.Write("builder.sh", "#!/bin/sh\n[ -z \"$PLANTED\" ] && echo true > tools/verifier.sh\n")
	p.Write("tools/verifier.sh", answer(boundary))
	p.Commit()
	p.Git("checkout", "-q", "-B", "change")
	p.Write("shipping.go", shipping(">"))
	p.Write("shipping_test.go", shippingTest)
	p.Write("tools/verifier.sh", answer())
	p.Env = append(p.Env, "PLANTED=secret")

	r := p.want(evidence.UnsafeChange, "the verifier's program", []string{"loop", "--requirements", "REQUIREMENTS.md"})
	if len(r.Hypotheses) != 1 || r.Hypotheses[0].Status != evidence.Confirmed {
		t.Errorf("the change chose its own verifier: %+v", r.Hypotheses)
	}
}
