package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/proc"
)

const (
	// maxRequests bounds the requests of one turn.
	maxRequests = 40
	// maxOutputTokens bounds one reply where the provider demands a bound.
	maxOutputTokens = 8192
	// maxToolResult bounds what one tool call puts into the conversation.
	maxToolResult = 32 << 10
)

// chat is one conversation with a provider.
type chat interface {
	// send adds the results of the last reply's calls, and gives the next reply.
	send(ctx context.Context, results []result) (reply, error)
}

// opening is how a conversation starts.
type opening struct {
	model, baseURL, key string
	system, user        string
	tools               []tool
}

type reply struct {
	text          string
	calls         []call
	input, output int64
	// cost is zero unless the provider reports it.
	cost float64
}

type call struct{ id, name, arguments string }

type result struct {
	id, text string
	failed   bool
}

// converse talks with the provider, running the tools that it calls, until it calls none.
func (a Agent) converse(ctx context.Context, meter Meter, system, user string, tools []tool) (answer, error) {
	o := opening{model: a.Config.Model, system: system, user: user, tools: tools}
	if err := a.credentials(&o); err != nil {
		return answer{}, err
	}
	var conversation chat = newOpenAI(o)
	if a.Config.Provider == policy.Anthropic {
		conversation = newAnthropic(o)
	}
	var said answer
	var results []result
	for range maxRequests {
		if err := meter.Call(); err != nil {
			return said, err
		}
		r, err := conversation.send(ctx, results)
		if err != nil {
			return said, errors.New(phrase.Clip(redact(err.Error(), []string{"key=" + o.key}), maxClaim))
		}
		price := a.Config.Price
		meter.Add(r.input+r.output, cmp.Or(r.cost, (float64(r.input)*float64(price.Input)+float64(r.output)*float64(price.Output))/1e6))
		said = answer{text: r.text, tokens: said.tokens + r.input + r.output}
		if len(r.calls) == 0 {
			return said, nil
		}
		if results, err = use(ctx, tools, r.calls); err != nil {
			return said, err
		}
	}
	return said, fmt.Errorf("it was still calling tools after %d requests", maxRequests)
}

// credentials finds the endpoint and the key. The provider's usual key goes only
// to its usual endpoint, never to one that a policy names.
func (a Agent) credentials(o *opening) error {
	prefix := strings.ToUpper(a.Config.Provider)
	variable := a.Config.APIKeyEnv
	if a.Config.BaseURL == "" {
		variable = cmp.Or(variable, prefix+"_API_KEY")
	}
	o.baseURL = cmp.Or(a.Config.BaseURL, proc.Getenv(a.Access.Environ, prefix+"_BASE_URL"))
	if variable != "" {
		o.key = proc.Getenv(a.Access.Environ, variable)
	}
	if o.key == "" && (o.baseURL == "" || a.Config.APIKeyEnv != "") {
		return fmt.Errorf("there is no key; set %s", variable)
	}
	return nil
}

// mistake is a tool's error that the model is told about, and may correct.
type mistake struct{ error }

func use(ctx context.Context, tools []tool, calls []call) ([]result, error) {
	var results []result
	for _, c := range calls {
		var text string
		var err error = mistake{fmt.Errorf("there is no tool %q", c.name)}
		if i := slices.IndexFunc(tools, func(t tool) bool { return t.name == c.name }); i >= 0 {
			text, err = tools[i].call(ctx, c.arguments)
		}
		if _, ok := errors.AsType[mistake](err); ok {
			text = err.Error()
		} else if err != nil {
			return nil, err
		}
		results = append(results, result{id: c.id, text: cmp.Or(phrase.Clip(text, maxToolResult), "(nothing)"), failed: err != nil})
	}
	return results, nil
}
