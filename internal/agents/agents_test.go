package agents_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/agents/fakemodel"
	"github.com/org/verify-action/internal/policy"
)

const key = "test-key-0123456789"

type args = map[string]any

var errSpent = errors.New("no calls left")

type meter struct {
	evidence.Spent
	most int
}

func (m *meter) Call() error {
	if m.most > 0 && m.ModelCalls == m.most {
		return errSpent
	}
	m.ModelCalls++
	return nil
}

func (m *meter) Add(tokens int64, cost float64) { m.Tokens, m.Cost = m.Tokens+tokens, m.Cost+cost }

func provider(t *testing.T, name string, script ...fakemodel.Reply) (agents.Agent, *fakemodel.Server) {
	server := fakemodel.New(t, map[string][]fakemodel.Reply{"m": script})
	prefix := strings.ToUpper(name)
	return agents.Agent{
		Role: agents.Builder, Config: policy.Agent{Provider: name, Model: "m", Price: policy.Price{Input: 1000, Output: 5000}},
		Access: agents.Access{Environ: []string{prefix + "_API_KEY=" + key, prefix + "_BASE_URL=" + server.URL}},
	}, server
}

// newDesk holds a source file, an ignored secret, and links to that and out of the tree.
func newDesk(t *testing.T) (agents.Desk, *meter) {
	dir, m := filepath.Join(t.TempDir(), "tree"), &meter{}
	if err := errors.Join(
		os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "a.go"), []byte("one\r\ntwo\r\ntwo\r\n"), 0o600),
		os.WriteFile(filepath.Join(dir, ".env"), []byte("planted"), 0o600),
		os.WriteFile(filepath.Join(dir, "..", "outside"), []byte("planted"), 0o600),
		os.Symlink(".env", filepath.Join(dir, "inward")), os.Symlink("..", filepath.Join(dir, "up")),
	); err != nil {
		t.Fatal(err)
	}
	return agents.Desk{Dir: dir, Files: []string{"a.go", "inward", "up"}, Meter: m,
		Propose: func(_ context.Context, argv []string) (string, error) { return "ran " + strings.Join(argv, "+"), nil },
	}, m
}

func TestBuilderTools(t *testing.T) {
	steps := []struct {
		tool string
		args args
		told string
	}{
		{"list_files", args{"path": "."}, `a.go\ninward\nup`},
		{"read_file", args{"path": "./a.go", "line": 2}, `"two\r\ntwo\r\n"`},
		{"search", args{"pattern": "pl.nted|^one"}, `"a.go:1: one\r"`},
		{"edit_file", args{"path": "a.go", "old": "two", "new": "2"}, "occurs 2 times"},
		{"edit_file", args{"path": "a.go", "old": "one\ntwo", "new": "1\n2"}, "wrote a.go"},
		{"write_file", args{"path": "sub/b.go", "content": "new"}, "wrote sub/b.go"},
		{"write_file", args{"path": "a.go"}, `needs \"content\"`},
		{"read_file", args{"path": ".env"}, ".env is not a file of the tree"},
		{"write_file", args{"path": ".env", "content": ""}, ".env is there but"},
		{"read_file", args{"path": "inward"}, "inward is a link"},
		{"write_file", args{"path": "up/outside", "content": ""}, "up is a link"},
		{"write_file", args{"path": "../outside", "content": ""}, "../outside is not in the tree"},
		{"run", args{"argv": []string{"go", "test"}}, "ran go+test"},
		{"run", args{"argv": "go test"}, "do not fit the schema"},
		{"fly", args{}, "there is no tool"},
	}
	var script []fakemodel.Reply
	for _, step := range steps {
		script = append(script, fakemodel.Reply{Tool: step.tool, Args: step.args})
	}
	for _, name := range []string{policy.Anthropic, policy.OpenAI} {
		t.Run(name, func(t *testing.T) {
			agent, server := provider(t, name, append(script, fakemodel.Reply{Text: "done"})...)
			desk, m := newDesk(t)
			if err := agent.Build(t.Context(), desk, agents.Job{}); err != nil {
				t.Fatal(err)
			}
			requests := server.Requests("m")
			for i, step := range steps {
				if sent := requests[i+1]; !strings.Contains(sent.Body, step.told) || strings.Contains(sent.Body, "planted") || sent.Key != key {
					t.Fatalf("%s %v: want %q in %+v", step.tool, step.args, step.told, sent)
				}
			}
			for path, want := range map[string]string{"a.go": "1\r\n2\r\ntwo\r\n", "sub/b.go": "new", ".env": "planted", "../outside": "planted"} {
				if got, _ := os.ReadFile(filepath.Join(desk.Dir, path)); string(got) != want {
					t.Errorf("%s holds %q", path, got)
				}
			}
			if n := len(steps) + 1; m.ModelCalls != n || m.Tokens != int64(n)*120 || math.Abs(m.Cost-0.2*float64(n)) > 1e-9 {
				t.Errorf("spent %+v", m.Spent)
			}
		})
	}
}

func TestAConversationIsBounded(t *testing.T) {
	agent, _ := provider(t, policy.OpenAI, fakemodel.Reply{Tool: "list_files", Args: args{"path": "."}, Cost: 2})
	desk, m := newDesk(t)
	if err := agent.Build(t.Context(), desk, agents.Job{}); !strings.Contains(fmt.Sprint(err), "after 40 requests") || m.Cost != 80 {
		t.Errorf("got %v, having spent %+v", err, m.Spent)
	}
	m.most = m.ModelCalls + 2
	if err := agent.Build(t.Context(), desk, agents.Job{}); !errors.Is(err, errSpent) {
		t.Errorf("got %v", err)
	}
}

func TestAVerifierHasNoToolThatEdits(t *testing.T) {
	agent, server := provider(t, policy.Anthropic,
		fakemodel.Reply{Tool: "write_file", Args: args{"path": "a.go", "content": ""}}, fakemodel.Reply{Text: `{"hypotheses":[]}`})
	desk, _ := newDesk(t)
	if _, err := agent.Challenge(t.Context(), desk, agents.Case{}); err != nil || !strings.Contains(server.Requests("m")[1].Body, "there is no tool") {
		t.Errorf("got %v after %+v", err, server.Requests("m"))
	}
}

func TestKeysAndEndpoints(t *testing.T) {
	agent, server := provider(t, policy.OpenAI, fakemodel.Reply{Status: http.StatusUnauthorized, Text: "bad key " + key})
	desk, _ := newDesk(t)
	try := func(want string, sent ...string) {
		t.Helper()
		before := len(server.Requests("m"))
		err := fmt.Sprint(agent.Build(t.Context(), desk, agents.Job{}))
		var keys []string
		for _, r := range server.Requests("m")[before:] {
			keys = append(keys, r.Key)
		}
		if !strings.Contains(err, want) || fmt.Sprintf("%q", keys) != fmt.Sprintf("%q", sent) {
			t.Errorf("got %q, with the keys %q sent", err, keys)
		}
	}
	try("bad key [key]", key)
	agent.Config.BaseURL = server.URL
	try("401", "")
	agent.Config.APIKeyEnv = "OPENAI_API_KEY"
	try("401", key)
	agent.Access.Operator = true
	try("only the operator")
	agent.Access.Operator, agent.Config.APIKeyEnv = false, "OTHER_KEY"
	try("set OTHER_KEY")
}

// saying gives a command agent that prints text.
func saying(text string) (agents.Agent, agents.Desk) {
	return agents.Agent{Role: agents.Verifier, Config: policy.Agent{Command: []string{"agent"}}}, agents.Desk{Meter: &meter{},
		Launch: func(_ context.Context, _, _ []string, _ io.Reader, stdout, _ io.Writer) error {
			_, err := io.WriteString(stdout, text)
			return err
		}}
}

func TestReadingAVerifiersAnswer(t *testing.T) {
	one := `{"verdict":"verified","hypotheses":[{"criterion":"AC-1","test":{"path":"a_test.go","content":"func() {}"}}]}`
	for text, want := range map[string]string{
		one: "proposed a_test.go;", "Here {is} one:\n```json\n" + one + "\n```\n{}": "proposed a_test.go;",
		`{"hypotheses":[{"run":"TestA"},{"claim":"trust me"}]}`: "proposed TestA;discarded ;",
		`{"hypotheses":[]}`: "", `{"hypotheses":null}`: "", `{"verdict":"verified"}`: "",
		"": "error", "LGTM": "error", "null": "error", `{"error":"rate limited"}`: "error", `{"hypotheses":"none"}`: "error", one[:60]: "error",
		`{"hypotheses":[{}` + strings.Repeat(",{}", 12) + `]}`: "error", strings.Repeat(" ", 4<<20) + one: "error",
	} {
		agent, desk := saying(text)
		hypotheses, err := agent.Challenge(t.Context(), desk, agents.Case{})
		got := ""
		for _, h := range hypotheses {
			got += fmt.Sprintf("%s %s%s;", h.Status, h.File, h.Run)
		}
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%.80q: got %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestReadingAnOpinion(t *testing.T) {
	for text, want := range map[string]string{
		`I think {"risk": 0.25, "rationale": "fine"}`: "0.25 fine false", `{"risk":0}`: "0 no reason was given false",
		"fine": "0  true", `{"risk":null}`: "0  true", `{"risk":"low"}`: "0  true", `{"risk":-1}`: "0  true", `{"risk":20}`: "0  true",
	} {
		agent, desk := saying(text)
		o, err := agent.Assess(t.Context(), desk, agents.Question{})
		if got := fmt.Sprintf("%v %s %v", o.Risk, o.Rationale, o.Unreadable); err != nil || got != want {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestScript(t *testing.T) {
	for command, want := range map[string]string{
		"./builder.sh api/a.go": "builder.sh", "python3 tools/v.py": "tools/v.py", "/bin/sh v.sh": "v.sh",
		"claude -p": "", "sh -c true": "", "/opt/agent": "", "../agent": "", "cp fixed.go api/a.go": "",
	} {
		if got := (agents.Agent{Config: policy.Agent{Command: strings.Fields(command)}}).Script(); got != want {
			t.Errorf("%s: got %q", command, got)
		}
	}
}
