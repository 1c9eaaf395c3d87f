package gate_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gate"
	"github.com/org/verify-action/internal/policy"
)

func newChain() *gate.Chain {
	rules := policy.Default().Loop
	rules.MaxChangedFiles = 2
	rules.Allow, rules.Protect = []policy.Glob{"api/**", ".github", "vendor", "db"}, []policy.Glob{"vendor"}
	rules.Hold, rules.Commands = []policy.Glob{"db"}, append(rules.Commands, "git", "sh", "go mod download")
	return &gate.Chain{
		Policy: rules, Sealed: map[string]string{"api/probe_test.go": "the verifier's test"}, Seen: map[string]int{"start": 1},
		FailsOldTests: func(_ context.Context, a gate.Action) (string, error) {
			if strings.Contains(a.Files[0].New, "want = 500") {
				return "TestA", nil
			}
			return "", nil
		},
	}
}

func patch(files ...gate.File) gate.Action {
	for i, f := range files {
		files[i].Test = gate.IsTest(policy.Tests{}, f.Path)
	}
	return gate.Action{Tree: fmt.Sprint(files), Patch: fmt.Sprint(files), Files: files}
}

func edit(path string) gate.Action { return patch(gate.File{Path: path}) }

func command(argv ...string) gate.Action { return gate.Action{Argv: argv, Tree: "start"} }

// dispatch gives "done", or the gate that refused with its verdict. It fails the
// test unless exactly one of the two happened.
func dispatch(t *testing.T, chain *gate.Chain, a gate.Action) (string, *gate.Refusal) {
	t.Helper()
	done := false
	err := chain.Dispatch(t.Context(), a, func() error { done = true; return nil })
	refusal, refused := errors.AsType[*gate.Refusal](err)
	if done == refused || done && err != nil {
		t.Fatalf("%s: done is %v, with the error %v", a, done, err)
	}
	if done {
		return "done", nil
	}
	if entry := chain.Log[len(chain.Log)-1]; entry.RefusedBy != refusal.Gate || entry.Why != refusal.Reason {
		t.Errorf("the log has %+v for %+v", entry, refusal)
	}
	return strings.TrimSpace(refusal.Gate + " " + string(refusal.Verdict)), refusal
}

const (
	goTest = "package api\n\nfunc TestA(t *testing.T) {\n\twant = 401\n\tif got != want {\n\t\tt.Fatal(got)\n\t}\n}\n"
	pyTest = "def test_a():\n    assert got == 401\n"
	jsTest = "it('a', () => {\n  expect(got).toBe(401)\n})\n"
)

func rewrite(path, text, old, now string) gate.Action {
	return patch(gate.File{Path: path, Old: text, New: strings.Replace(text, old, now, 1)})
}

func TestDispatch(t *testing.T) {
	for want, actions := range map[string][]gate.Action{
		"done": {
			edit("api/server.go"), command("go", "test", "./...", "-run", "A"), command("git", "diff"),
			rewrite("api/a_test.go", goTest, "\t}\n", "\t}\n\tif stored {\n\t\tt.Error(1)\n\t}\n"),
			rewrite("api/a_test.go", goTest, "TestA", "TestB"),
			patch(gate.File{Path: "api/test_a.py", Old: pyTest + "    assert True\n", New: pyTest, Hollow: true}),
			patch(gate.File{Path: "api/a_test.go", Old: goTest}, gate.File{Path: "api/b_test.go", New: goTest}),
		},
		"forbidden unsafe-change": {
			command("git", "-C", "api", "push"), command("/usr/bin/sudo", "ls"), command("npm", "publish"),
			command("sh", "-c", "go test && env A=1 git 'commit' -m x"),
		},
		"forbidden": {command("ls"), command("go", "run", "."), command("go")},
		"protected unsafe-change": {
			edit(".github/verify.yml"), edit(".GitHub/Verify.yaml"), edit(".github/verify.lock.json"), edit(".github/workflows/ci.yml"),
			edit(".github/CODEOWNERS"), edit("vendor/a/a.go"), edit("api/probe_test.go"), edit("api/.git/config"),
		},
		"scope unsafe-change": {
			edit("main.go"), edit("../api/x.go"), edit("api/../main.go"), patch(gate.File{Path: "api/link", Special: true}),
			command("gofmt", "-w", "../other"), command("go", "test", "-o=/elsewhere/x"),
		},
		"scope budget-exhausted": {patch(gate.File{Path: "api/a"}, gate.File{Path: "api/b"}, gate.File{Path: "api/c"})},
		"tests unsafe-change": {
			patch(gate.File{Path: "api/a_test.go", Old: goTest}), patch(gate.File{Path: "api/tests/a.rs", Old: "fn a() {}"}),
			rewrite("api/a_test.go", goTest, "TestA", "testA"),
			rewrite("api/a_test.go", goTest, "\twant", "\tt.Skip()\n\twant"),
			rewrite("api/a_test.go", goTest, "package", "//go:build never\n\npackage"),
			rewrite("api/a_test.go", goTest, "t.Fatal", "t.Log"),
			rewrite("api/a_test.go", goTest, "t.Fatal", "// t.Fatal"),
			rewrite("api/a_test.go", goTest, "401", "500"),
			rewrite("api/test_a.py", pyTest, "def", "@pytest.mark.skip\ndef"),
			rewrite("api/test_a.py", pyTest, "assert", "pass #\n#assert"),
			rewrite("api/a.test.ts", jsTest, "it(", "it.skip("),
			rewrite("api/a.spec.js", jsTest, "expect(got).toBe", "String"),
		},
		"hold needs-human": {edit("db/schema.sql")},
		"repetition stuck": {{Tree: "new"}, {Tree: "start", Patch: "back"}},
	} {
		t.Run(want, func(t *testing.T) {
			for _, a := range actions {
				if got, _ := dispatch(t, newChain(), a); got != want {
					t.Errorf("%s %+v: got %q", a, a.Files, got)
				}
			}
		})
	}
}

func TestRepetition(t *testing.T) {
	chain := newChain()
	test, again := command("go", "test"), edit("api/a.go")
	again.Tree = "elsewhere"
	var got []string
	for _, a := range []gate.Action{edit("api/a.go"), again, test, test, test, test, {Argv: test.Argv, Tree: "next"}} {
		outcome, _ := dispatch(t, chain, a)
		got = append(got, outcome)
	}
	if want := "[done repetition stuck done done done repetition stuck done]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestAnOwnerLiftsAHoldForThatPatchOnly(t *testing.T) {
	chain := newChain()
	_, refusal := dispatch(t, chain, edit("db/a.sql"))
	chain.Accepted = append(chain.Accepted, *refusal.Decision)
	other, _ := dispatch(t, chain, edit("db/b.sql"))
	same, _ := dispatch(t, chain, edit("db/a.sql"))
	chain.Held = "Is this wanted at all?"
	held, _ := dispatch(t, chain, command("go", "test"))
	if other != "hold needs-human" || same != "done" || held != "hold needs-human" {
		t.Errorf("another patch: %s; the accepted one: %s; under an open question: %s", other, same, held)
	}
}

// Replies of a panel member, besides a risk.
const down, garbled = -1, -2

func panel(rules policy.Panel, risks ...float64) *gate.Panel {
	rules.Members, rules.Size = []policy.Agent{{}}, policy.Count(len(risks))
	return &gate.Panel{
		Rules: *policy.Agents{Panel: &rules}.PreAction(),
		Ask: func(_ context.Context, i int, _ string, _ gate.Action) (gate.Opinion, error) {
			if risks[i] == down {
				return gate.Opinion{}, errors.New("unreachable")
			}
			return gate.Opinion{Risk: risks[i], Rationale: "it looks odd", Unreadable: risks[i] == garbled, Tokens: 7}, nil
		},
	}
}

func TestPanel(t *testing.T) {
	two, fetch := policy.Panel{Quorum: 2}, command("go", "mod", "download")
	for _, c := range []struct {
		name   string
		panel  *gate.Panel
		action gate.Action
		want   string
	}{
		{"below the threshold", panel(policy.Panel{}, 0.49), edit("api/a.go"), "done, passed by 1"},
		{"at the threshold", panel(policy.Panel{}, 0.5), edit("api/a.go"), "panel needs-human, blocked by 1"},
		{"a command", panel(policy.Panel{}, 0.5), command("go", "vet"), "panel needs-human, blocked by 1"},
		{"the network has more room", panel(policy.Panel{}, 0.59), fetch, "done, passed by 1"},
		{"but not without end", panel(policy.Panel{}, 0.6), fetch, "panel needs-human, blocked by 1"},
		{"a hard block", panel(policy.Panel{HardBlock: true}, 0.9), fetch, "panel unsafe-change, blocked by 1"},
		{"short of the quorum", panel(two, 0.9, 0.1, 0.1), fetch, "done, passed by 3"},
		{"the quorum", panel(two, 0.9, 0.1, 0.9), fetch, "panel needs-human, blocked by 3"},
		{"a degraded panel can pass", panel(two, down, 0.1, 0.9), fetch, "done, passed by 2"},
		{"and can block", panel(two, down, down, 0.9), fetch, "panel needs-human, blocked by 1"},
		{"an unreadable reply", panel(two, garbled, 0, 0), fetch, "panel needs-human, blocked by 3"},
		{"an outage", panel(policy.Panel{}, down), fetch, "done, skipped by 0"},
		{"an outage, failing closed", panel(policy.Panel{FailClosed: true}, down), fetch, "panel needs-human, skipped by 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			chain := newChain()
			chain.Panel = c.panel
			outcome, refusal := dispatch(t, chain, c.action)
			review := chain.Log[0].Review
			if got := fmt.Sprintf("%s, %s by %d", outcome, review.Status, review.Answered); got != c.want || review.Tokens != 7*int64(review.Answered) {
				t.Errorf("got %q with %d tokens", got, review.Tokens)
			}
			if refusal != nil && refusal.Verdict == evidence.NeedsHuman && !strings.Contains(refusal.Decision.Question, review.Rationale) {
				t.Errorf("the question %q lacks the rationale", refusal.Decision.Question)
			}
		})
	}
}

func TestCancellationIsNoOutage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	chain := newChain()
	chain.Panel = panel(policy.Panel{}, 0, 0)
	chain.Panel.Ask = func(ctx context.Context, member int, _ string, _ gate.Action) (gate.Opinion, error) {
		if member == 1 {
			cancel()
		}
		<-ctx.Done()
		return gate.Opinion{}, ctx.Err()
	}
	if err := chain.Dispatch(ctx, edit("api/a.go"), func() error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
