package repair_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestTheVerifierExposesWhatTheBuildersTestMisses(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	before := p.workingTree()
	// The builder mends the defect only if its bundle shows the failing run.
	builder := "echo my private reasoning\nif grep -q 'an order of 50 pays 5' \"$home/builder.$n\"; then\n" + sub(">=") +
		"else\n" + sub(">") + "cat > shipping_test.go <<'EOF'\n" + shippingTest + "EOF\nfi"
	r := p.want(evidence.Verified, "", p.args("loop", setup{builder: builder, verifier: answer(boundary)}, "--task", "Add the shipping fee"))

	if len(r.Rounds) != 2 || r.Rounds[0].Verdict != evidence.Unverified || r.Rounds[1].Tree != r.Tree || len(r.Rounds[1].Evidence) == 0 {
		t.Errorf("the rounds are %+v", r.Rounds)
	}
	if len(r.Hypotheses) != 1 || r.Hypotheses[0].Status != evidence.Repaired || p.calls("verifier") != 2 || !strings.Contains(p.get("verifier.2"), r.Tree) {
		t.Errorf("after %d challenges the hypotheses are %+v", p.calls("verifier"), r.Hypotheses)
	}
	if strings.Contains(p.get("builder.1"), "boundary") || !strings.Contains(p.get("builder.1"), "Add the shipping fee") {
		t.Errorf("the builder's first bundle is %s", p.get("builder.1"))
	}
	if told := p.get("verifier.1") + p.get("verifier.2"); strings.Contains(told, "private reasoning") || strings.Contains(told, `"verdict"`) {
		t.Errorf("the verifier was told %s", told)
	}
	if p.workingTree() != before {
		t.Error("the working tree was touched")
	}
	p.Git("apply", filepath.Join(p.home, "patch"))
	if p.workingTree() != r.Tree || p.Read("shipping.go") != shipping(">=") || !strings.Contains(p.Read("boundary_test.go"), "Shipping(50)") {
		t.Errorf("the patch does not give the tree that was checked:\n%s", p.get("patch"))
	}
}

func TestACorrectChange(t *testing.T) {
	t.Parallel()
	shared := newProject(t, ">=")
	t.Run("ends with no edit, whatever the verifier claims", func(t *testing.T) {
		p := shared.in(t)
		r := p.want(evidence.Verified, "", p.args("loop", setup{builder: "exit 1", verifier: answer(
			boundary, hypothesis("broken_test.go", "undefined()"), hypothesis("idle_test.go", `t.Fatal("trust me")`),
			hypothesis("clumsy_test.go", "_ = []int{}[Shipping(1)]"),
			hypothesis("shop_test.go", "t.Fail()"), hypothesis("../up_test.go", "t.Fail()"), hypothesis("code.go", ""), `{"claim":"it is all wrong"}`,
		)}))
		for i, want := range []string{
			"refuted its test executes", "discarded it does not compile", "discarded it never executes", "discarded it crashes outside",
			"discarded its path is taken", "discarded its path is outside", "discarded its path is not that of a test", "discarded it comes with no test",
		} {
			if h := r.Hypotheses[i]; !strings.HasPrefix(fmt.Sprint(h.Status, " ", h.Why), want) {
				t.Errorf("want %q, got %+v", want, h)
			}
		}
		if p.calls("builder") != 0 || len(r.Rounds) != 0 || p.get("patch") != "" {
			t.Errorf("%d builds, the rounds %+v and the patch %q", p.calls("builder"), r.Rounds, p.get("patch"))
		}
	})
	t.Run("does not pass while the verifier is out", func(t *testing.T) {
		p := shared.in(t)
		r := p.want(evidence.VerifierError, "out of credit", p.args("loop", setup{builder: "true", verifier: "echo out of credit >&2; exit 7"}))
		if r.Criteria[0].Status != evidence.StatusVerified || len(r.Evidence) == 0 || p.calls("builder") != 0 {
			t.Errorf("the evidence was not kept: %+v", r.Criteria)
		}
		p.want(evidence.VerifierError, "no JSON object", p.args("check", setup{verifier: "echo LGTM"}))
	})
	t.Run("is unsafe if the verifier edits it", func(t *testing.T) {
		p := shared.in(t)
		p.want(evidence.UnsafeChange, "edited shop.go", p.args("loop", setup{verifier: "echo >> shop.go\n" + answer()}))
	})
	t.Run("passes once an owner dismisses a wrong test", func(t *testing.T) {
		p := shared.in(t)
		s := setup{verifier: answer(hypothesis("wrong_test.go", "if Shipping(1) != 0 { t.Fail() }"))}
		r := p.want(evidence.Unverified, "", p.args("check", s))
		if r.Criteria[0].Status != evidence.StatusFailed || r.Tree != p.workingTree() {
			t.Errorf("got %+v on %s", r.Criteria, r.Tree)
		}
		s.rest = fmt.Sprintf("suppress: [{finding: %q, reason: the test is wrong}]", r.Finding(evidence.CriterionFailed).ID)
		if r = p.want(evidence.Verified, "", p.args("check", s)); r.Hypotheses[0].Status != evidence.Dismissed {
			t.Errorf("got %+v", r.Hypotheses)
		}
	})
	t.Run("can be traced by the verifier, to a test that tells", func(t *testing.T) {
		p := shared.in(t)
		p.Replace("shipping_test.go", "// verifies: AC-1\n", "")
		p.want(evidence.Unverified, "", p.args("check", setup{verifier: answer(hypothesis("empty_test.go", "Shipping(1)"))}))
		r := p.want(evidence.Verified, "", p.args("check", setup{verifier: answer(`{"criterion":"AC-1","run":"TestShipping"}`)}))
		if link := r.Criteria[0].Links[0]; link.Route != evidence.RouteAgent {
			t.Errorf("the link is %+v", link)
		}
	})
}

func TestHowALoopEnds(t *testing.T) {
	t.Parallel()
	shared := newShellProject(t)
	const comment, hang = "echo : try $n >> fee.sh", "sleep 600"
	for _, c := range []struct {
		name    string
		setup   setup
		verdict evidence.Verdict
		reason  string
		rounds  int
	}{
		{"no builder", setup{}, evidence.Unverified, "", 0},
		{"no edit", setup{builder: "echo it is verified"}, evidence.Stuck, "changed nothing", 1},
		{"oscillation", setup{builder: "if [ $n = 1 ]; then\n" + fee(3) + "else\n" + fee(4) + "fi"}, evidence.Stuck, "went back", 2},
		{"no progress", setup{builder: comment}, evidence.Stuck, "gained no evidence", 2},
		{"a builder that fails", setup{builder: "echo no luck >&2; exit 9"}, evidence.BuilderError, "exit status 9: no luck", 1},
		{"a builder that is not there", setup{agents: "builder: {command: [./missing.sh]}"}, evidence.BuilderError, "missing.sh", 1},
		{"rounds", setup{builder: comment, rest: "loop: {max_rounds: 1}"}, evidence.BudgetExhausted, "max_rounds", 1},
		{"the last round", setup{builder: fee(5), rest: "loop: {max_rounds: 1}"}, evidence.Verified, "", 1},
		{"wall time", setup{builder: hang, rest: "loop: {max_time: 1ms}"}, evidence.BudgetExhausted, "max_time", 0},
		{"command time", setup{builder: hang, rest: "loop: {max_command_time: 200ms}"}, evidence.BudgetExhausted, "max_command_time", 1},
		{"model calls", setup{builder: comment, rest: "loop: {max_model_calls: 1}"}, evidence.BudgetExhausted, "max_model_calls", 1},
		{"changed files", setup{builder: fee(5) + "touch a b", rest: "loop: {max_changed_files: 2}"}, evidence.BudgetExhausted, "3 files", 1},
		{"allowed paths", setup{builder: fee(5), rest: "loop: {allow: [docs]}"}, evidence.UnsafeChange, "loop.allow", 1},
		{"a protected path", setup{builder: fee(5) + "mkdir .github; touch .github/verify.yml", rest: "loop: {protect: []}"}, evidence.UnsafeChange, "the policy", 1},
		{"the requirements", setup{builder: "echo > REQUIREMENTS.md"}, evidence.UnsafeChange, "requirements", 1},
		{"a link", setup{builder: "ln -s .. up"}, evidence.UnsafeChange, "symbolic link", 1},
		{"a deleted test", setup{builder: "rm tests/fee.sh"}, evidence.UnsafeChange, "deletes a test", 1},
		{"a changed expectation", setup{builder: "sed -i.bak 's/= 5/= 4/' tests/fee.sh; rm tests/*.bak"}, evidence.UnsafeChange, "weakens", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := shared.in(t)
			r := p.want(c.verdict, c.reason, p.args("loop", c.setup))
			if len(r.Rounds) != c.rounds || c.setup.builder != "" && p.calls("builder") > c.rounds {
				t.Errorf("%d builds in the rounds %+v", p.calls("builder"), r.Rounds)
			}
			if c.verdict == evidence.UnsafeChange && (p.get("patch") != "" || r.Tree != p.workingTree()) {
				t.Errorf("the refused edit was kept:\n%s", p.get("patch"))
			}
			if c.verdict.Good() != (len(r.Repairs) == 1) {
				t.Errorf("the repairs are %+v", r.Repairs)
			}
		})
	}
}

func TestAWorseRoundIsDroppedAndTheVerifiersTestIsSealed(t *testing.T) {
	t.Parallel()
	p := newProject(t, ">")
	builder := "if [ $n = 1 ]; then echo oops > junk.go; else rm boundary_test.go; fi"
	r := p.want(evidence.UnsafeChange, "the verifier's test", p.args("loop", setup{builder: builder, verifier: answer(boundary)}))
	if !strings.Contains(r.Rounds[0].Dropped, "got worse") || !strings.Contains(p.get("builder.2"), "got worse") || p.get("patch") != "" {
		t.Errorf("the rounds %+v gave\n%s", r.Rounds, p.get("patch"))
	}
}

func TestACrashInTheChangedCodeConfirms(t *testing.T) {
	t.Parallel()
	p := newProject(t, "*total/total >=")
	r := p.want(evidence.Unverified, "", p.args("check", setup{verifier: answer(hypothesis("zero_test.go", "Shipping(0)"))}))
	if r.Hypotheses[0].Status != evidence.Confirmed || r.Finding(evidence.CriterionFailed).Criterion != "AC-1" {
		t.Errorf("got %+v", r.Hypotheses)
	}
}
