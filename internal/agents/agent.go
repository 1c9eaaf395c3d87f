// Package agents speaks to builders, verifiers and panel members, each of which
// is a command or a model provider. Nothing that an agent says is trusted here:
// a builder leaves edits in a folder, and a verifier only proposes.
package agents

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/proc"
)

// maxReply is the most that an agent command may print.
const maxReply = 4 << 20

// Role is the part that an agent plays.
type Role string

// The roles.
const (
	Builder  Role = "builder"
	Verifier Role = "verifier"
	Panelist Role = "panel"
)

// timeout is the default bound on one turn. A builder has only the loop's budgets.
func (r Role) timeout() time.Duration {
	return map[Role]time.Duration{Verifier: 15 * time.Minute, Panelist: 2 * time.Minute}[r]
}

// Access is where keys and endpoints come from.
type Access struct {
	// Environ holds ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, OPENAI_API_KEY and
	// OPENAI_BASE_URL, and whatever the policy's api_key_env and pass_env name.
	Environ []string
	// Operator is set where the repository is not trusted with these. Its policy
	// then cannot choose an endpoint or a variable, and no command sees Environ.
	Operator bool
}

// Desk is what an agent works with for one turn.
type Desk struct {
	// Dir is the agent's scratch copy, and Files the paths in it that a model may
	// read: ignored files, where secrets live, are not among them.
	Dir   string
	Files []string
	// Launch runs the agent's own command in Dir, with env added to the tests' variables.
	Launch func(ctx context.Context, argv, env []string, stdin io.Reader, stdout, stderr io.Writer) error
	// Propose runs a command that a model asked for, if the gates let it, and gives
	// what to tell the model. An error ends the turn. Only a builder has it.
	Propose func(ctx context.Context, argv []string) (string, error)
	Meter   Meter
}

// Meter holds agents to the loop's budgets.
type Meter interface {
	// Call counts one request or one run of a command, before it is made. An error
	// says that a budget is used up.
	Call() error
	Add(tokens int64, cost float64)
}

// Agent is one configured agent in one role.
type Agent struct {
	Role   Role
	Config policy.Agent
	Access Access
}

// String gives the agent's identity, for the audit. A command's arguments are left out.
func (a Agent) String() string {
	if len(a.Config.Command) > 0 {
		return fmt.Sprintf("%s (%s)", a.Role, cmp.Or(a.Script(), a.Config.Command[0]))
	}
	return fmt.Sprintf("%s (%s %s)", a.Role, a.Config.Provider, a.Config.Model)
}

var interpreter = regexp.MustCompile(`^((ba|z|da)?sh|python[\d.]*|node|deno|bun|ruby|perl|pwsh|cat)(\.exe)?$`)

// Script gives the path in the tree of the file that the agent's command runs,
// directly or through an interpreter, or "" if it names none.
func (a Agent) Script() string {
	argv := a.Config.Command
	if len(argv) == 0 {
		return ""
	}
	script := argv[0]
	if interpreter.MatchString(filepath.Base(script)) && len(argv) > 1 && !strings.HasPrefix(argv[1], "-") {
		script = argv[1]
	} else if !strings.Contains(script, "/") {
		return ""
	}
	if !filepath.IsLocal(script) {
		return ""
	}
	return path.Clean(script)
}

// answer is what an agent said at the end of its turn.
type answer struct {
	text   string
	tokens int64
}

// turn hands the agent a bundle and waits for its answer.
func (a Agent) turn(ctx context.Context, desk Desk, instructions string, bundle any, tools []tool) (answer, error) {
	if err := a.permitted(); err != nil {
		return answer{}, err
	}
	if limit := cmp.Or(time.Duration(a.Config.Timeout), a.Role.timeout()); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not finish within its timeout of %s", limit))
		defer cancel()
	}
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(bundle); err != nil {
		return answer{}, err
	}
	var said answer
	var err error
	if len(a.Config.Command) > 0 {
		said.text, err = a.run(ctx, desk, &input)
	} else {
		said, err = a.converse(ctx, desk.Meter, instructions, input.String(), tools)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return said, err
}

// instruct gives the instructions for a bundle. A provider gets them as its system prompt instead.
func (a Agent) instruct(instructions string) string {
	if len(a.Config.Command) == 0 {
		return ""
	}
	return instructions
}

func (a Agent) permitted() error {
	if a.Access.Operator && (a.Config.BaseURL != "" || a.Config.APIKeyEnv != "" || len(a.Config.PassEnv) > 0) {
		return errors.New("here only the operator sets endpoints and keys; remove base_url, api_key_env and pass_env from the policy's agents")
	}
	return nil
}

func (a Agent) run(ctx context.Context, desk Desk, bundle io.Reader) (string, error) {
	if err := desk.Meter.Call(); err != nil {
		return "", err
	}
	var env []string
	for _, name := range a.Config.PassEnv {
		if value := proc.Getenv(a.Access.Environ, name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	stdout, stderr := &proc.Tail{Limit: maxReply}, &proc.Tail{Limit: 1 << 10}
	if err := desk.Launch(ctx, a.Config.Command, env, bundle, stdout, stderr); err != nil {
		if said := strings.TrimSpace(stderr.String()); said != "" {
			err = fmt.Errorf("%w: %s", err, redact(said, env))
		}
		return "", err
	}
	if a.Role != Builder && len(stdout.Verbatim()) > maxReply {
		return "", fmt.Errorf("it printed more than the limit of %d MiB", maxReply>>20)
	}
	return redact(stdout.Verbatim(), env), nil
}

// redact takes the values of the variables out of text that may be published.
// A short value is a setting, not a key.
func redact(text string, env []string) string {
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); len(value) >= 12 {
			text = strings.ReplaceAll(text, value, "["+name+"]")
		}
	}
	return text
}
