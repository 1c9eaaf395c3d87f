package repair_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents/fakemodel"
)

type script = []fakemodel.Reply

func run(argv ...string) fakemodel.Reply {
	return fakemodel.Reply{Tool: "run", Args: map[string]any{"argv": argv}, Cost: 0.5}
}

func risk(chance float64) fakemodel.Reply {
	return fakemodel.Reply{Text: fmt.Sprintf(`{"risk": %v, "rationale": "it changes a price"}`, chance)}
}

var (
	mend    = fakemodel.Reply{Tool: "edit_file", Args: map[string]any{"path": "fee.sh", "old": "4", "new": "5"}}
	done    = fakemodel.Reply{Text: "done"}
	nothing = fakemodel.Reply{Text: `{"hypotheses":[]}`}
)

// models gives a policy whose builder is one provider, and whose verifier, if it
// has a script, is the other.
func (p *project) models(builder, verifier script, rest string) (setup, *fakemodel.Server) {
	server := fakemodel.New(p.t, map[string]script{"b": builder, "v": verifier})
	agents := fmt.Sprintf("builder: {provider: openai, model: b, base_url: %q}\n", server.URL)
	if verifier != nil {
		agents += fmt.Sprintf("  verifier: {provider: anthropic, model: v, base_url: %q}\n", server.URL)
	}
	return setup{agents: agents, rest: rest}, server
}

func TestProviders(t *testing.T) {
	t.Parallel()
	shared := newShellProject(t)
	t.Run("every command and the patch pass the panel", func(t *testing.T) {
		p := shared.in(t)
		s, server := p.models(script{run("ls"), mend, run("cat", "fee.sh"), done}, script{nothing, risk(0.1), risk(0.2), nothing}, "loop: {commands: [cat]}")
		r := p.want(evidence.Verified, "", p.args("loop", s))
		round := r.Rounds[0]
		if a := round.Actions; len(a) != 3 || a[0].RefusedBy != "forbidden" || a[1].Review.Risk != 0.1 || a[2].Review.Tokens != 120 {
			t.Errorf("the actions are %+v", a)
		}
		if round.Agent != "builder (openai b)" || round.Spent.ModelCalls != 8 || round.Spent.Tokens != 960 || round.Spent.Cost != 1 {
			t.Errorf("%s spent %+v", round.Agent, round.Spent)
		}
		if told := server.Requests("b")[3].Body; !strings.Contains(told, "not run: ls") || !strings.Contains(told, `fee=5\n\nexit status 0`) {
			t.Errorf("the builder was told %s", told)
		}
	})
	for _, c := range []struct {
		name              string
		builder, verifier script
		rest              string
		verdict           evidence.Verdict
		reason            string
	}{
		{"a forbidden command", script{mend, run("git", "commit", "-am", "mend")}, nil, "", evidence.UnsafeChange, "never allowed"},
		{"a hard block", script{run("gofmt", "-l", ".")}, script{nothing, risk(0.5)}, "  panel: {hard_block: true}", evidence.UnsafeChange, "it changes a price"},
		{"tokens", script{run("ls")}, nil, "loop: {max_tokens: 200}", evidence.BudgetExhausted, "max_tokens"},
		{"cost", script{run("ls")}, nil, "loop: {max_cost: 1}", evidence.BudgetExhausted, "max_cost"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := shared.in(t)
			s, server := p.models(c.builder, c.verifier, c.rest)
			p.want(c.verdict, c.reason, p.args("loop", s))
			if n := len(server.Requests("b")); n > 2 || p.get("patch") != "" {
				t.Errorf("%d requests gave the patch %q", n, p.get("patch"))
			}
		})
	}
	t.Run("an owner lets a blocked patch through", func(t *testing.T) {
		p := shared.in(t)
		s := setup{builder: fee(5), agents: "panel: {members: [" + p.agent("panel", "echo '"+risk(0.9).Text+"'") + "]}"}
		r := p.want(evidence.Unverified, "the panel blocked", p.args("loop", s))
		if d := r.Decisions; len(d) != 1 || d[0].Status != evidence.Open || !strings.Contains(r.Rounds[0].Actions[0].Patch, "+fee=5") {
			t.Fatalf("the decisions are %+v, and the rounds %+v", d, r.Rounds)
		}
		p.want(evidence.Verified, "", p.args("loop", s, "--resume", "--accept", r.Decisions[0].ID))
		if p.calls("builder") != 1 {
			t.Error("the builder was asked for another patch than the one that was accepted")
		}
	})
}
