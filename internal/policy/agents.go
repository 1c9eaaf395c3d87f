package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
)

// maxPanel bounds how many opinions one action may cost.
const maxPanel = 9

// Agents names the builder, the verifier and the pre-action panel.
type Agents struct {
	Builder  *Agent `yaml:"builder"`
	Verifier *Agent `yaml:"verifier"`
	Panel    *Panel `yaml:"panel"`
}

func (a Agents) validate() error {
	if a.Panel != nil && len(a.Panel.Members) == 0 && (a.Verifier == nil || a.Verifier.Provider == "") {
		return errors.New(`the panel needs "members" unless the verifier is a provider`)
	}
	return nil
}

// PreAction gives the panel with its defaults filled in, one member for each
// opinion that is asked. It is nil when actions go unreviewed.
func (a Agents) PreAction() *Panel {
	panel := *cmp.Or(a.Panel, &Panel{})
	members := panel.Members
	if len(members) == 0 && a.Verifier != nil && a.Verifier.Provider != "" {
		members = List[Agent]{*a.Verifier}
	}
	if len(members) == 0 {
		return nil
	}
	panel.Size, panel.Quorum, panel.Members = panel.size(), max(panel.Quorum, 1), nil
	for i := range int(panel.Size) {
		panel.Members = append(panel.Members, members[i%len(members)])
	}
	t := &panel.Threshold
	t.Edit, t.Command, t.Network = cmp.Or(t.Edit, 0.5), cmp.Or(t.Command, 0.5), cmp.Or(t.Network, 0.6)
	return &panel
}

// The model providers.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
)

// Agent is a command or a model provider.
type Agent struct {
	Command List[string] `yaml:"command"`
	// PassEnv names the variables that the command gets besides those of the tests.
	PassEnv List[string] `yaml:"pass_env"`

	Provider string `yaml:"provider"`
	Model    string `yaml:"model"`
	BaseURL  string `yaml:"base_url"`
	// APIKeyEnv names the variable that holds the key, in place of the provider's usual one.
	APIKeyEnv string `yaml:"api_key_env"`
	Price     Price  `yaml:"price"`

	// Timeout bounds one turn of the agent; zero leaves it to the role.
	Timeout Duration `yaml:"timeout"`
}

func (a Agent) validate() error {
	switch {
	case len(a.Command) > 0 && a.Provider != "":
		return errors.New(`give "command" or "provider", not both`)
	case len(a.Command) > 0 && a.Command[0] == "":
		return errors.New("the command's first word is empty; name a program")
	case len(a.Command) > 0 && a.Model+a.BaseURL+a.APIKeyEnv != "":
		return errors.New(`"model", "base_url" and "api_key_env" are for a provider; a command takes "pass_env"`)
	case len(a.Command) > 0:
		return nil
	case a.Provider == "":
		return errors.New(`an agent needs "command", such as command: ["./agent.sh"], or "provider" and "model"`)
	}
	if err := oneOf(a.Provider, Anthropic, OpenAI); err != nil {
		return fmt.Errorf("provider: %w", err)
	}
	if a.Model == "" {
		return errors.New(`a provider needs "model"`)
	}
	if u, err := url.Parse(a.BaseURL); a.BaseURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return fmt.Errorf("base_url %q is not an http or https address", a.BaseURL)
	}
	return nil
}

// Price is what a million tokens cost, for providers that report no cost.
type Price struct {
	Input  Amount `yaml:"input"`
	Output Amount `yaml:"output"`
}

// Panel is the pre-action verifier.
type Panel struct {
	Members List[Agent] `yaml:"members"`
	// Size is how many opinions are asked, of the members in turn.
	Size Count `yaml:"size"`
	// Quorum is how many of them must reach the threshold to block an action.
	Quorum    Count      `yaml:"quorum"`
	Threshold Thresholds `yaml:"threshold"`
	// HardBlock makes a block a refusal instead of a question to an owner.
	HardBlock bool `yaml:"hard_block"`
	// FailClosed blocks an action on which no member could be heard.
	FailClosed bool `yaml:"fail_closed"`
}

func (p Panel) size() Count { return cmp.Or(p.Size, Count(max(len(p.Members), 1))) }

func (p Panel) validate() error {
	switch {
	case p.size() > maxPanel:
		return fmt.Errorf("a size of %d is over the limit of %d", p.size(), maxPanel)
	case p.Quorum > p.size():
		return fmt.Errorf("a quorum of %d can never be met by a panel of %d; lower it, or raise size", p.Quorum, p.size())
	}
	return nil
}

// Thresholds holds, by class of action, the chance of being wrong at which it is blocked.
type Thresholds struct {
	Edit    Chance `yaml:"edit"`
	Command Chance `yaml:"command"`
	Network Chance `yaml:"network"`
}

// Chance is a probability above zero.
type Chance float64

func (c Chance) validate() error {
	if c > 0 && c <= 1 {
		return nil
	}
	return fmt.Errorf("%v is not above 0 and at most 1", float64(c))
}
