package policy

import (
	"fmt"
	"time"

	"github.com/org/verify-action/evidence"
)

// Loop bounds the repair loop.
type Loop struct {
	// OnPush runs the builder on every push, not only on request.
	OnPush bool `yaml:"on_push"`

	MaxRounds       int      `yaml:"max_rounds"`
	MaxChangedFiles int      `yaml:"max_changed_files"`
	MaxTime         Duration `yaml:"max_time"`
	MaxCommandTime  Duration `yaml:"max_command_time"`
	MaxModelCalls   Count    `yaml:"max_model_calls"`
	// MaxTokens and MaxCost are no limit when they are zero.
	MaxTokens Count  `yaml:"max_tokens"`
	MaxCost   Amount `yaml:"max_cost"`

	// A repair may edit the paths in Allow, never those in Protect, and those in
	// Hold only with an owner's consent.
	Allow   List[Glob] `yaml:"allow"`
	Protect List[Glob] `yaml:"protect"`
	Hold    List[Glob] `yaml:"hold"`
	// Commands holds the first words of the commands that a model may propose.
	Commands List[string] `yaml:"commands"`
}

func defaultLoop() Loop {
	return Loop{
		MaxRounds: 4, MaxChangedFiles: 20, MaxModelCalls: 200,
		MaxTime: Duration(time.Hour), MaxCommandTime: Duration(30 * time.Minute),
		Allow: List[Glob]{"**"}, Protect: List[Glob]{".github/**"},
		Commands: List[string]{
			"go build", "go test", "go vet", "gofmt",
			"pytest", "python -m pytest", "python3 -m pytest", "python -m unittest", "python3 -m unittest",
			"npm test", "node --test",
		},
	}
}

func (l Loop) validate() error {
	if l.MaxRounds < 0 || l.MaxChangedFiles < 0 {
		return fmt.Errorf("max_rounds and max_changed_files cannot be negative; found %d", min(l.MaxRounds, l.MaxChangedFiles))
	}
	return nil
}

// Limits gives the budgets that are measured as the loop runs. Zero is no limit.
func (l Loop) Limits() evidence.Spent {
	return evidence.Spent{
		Seconds:        time.Duration(l.MaxTime).Seconds(),
		CommandSeconds: time.Duration(l.MaxCommandTime).Seconds(),
		ModelCalls:     int(l.MaxModelCalls), Tokens: int64(l.MaxTokens), Cost: float64(l.MaxCost),
	}
}

// Count is a whole number above zero.
type Count int

func (c Count) validate() error { return Amount(c).validate() }

// Amount is a number above zero.
type Amount float64

func (a Amount) validate() error {
	if a > 0 {
		return nil
	}
	return fmt.Errorf("%v is not above 0; leave the key out for its default", float64(a))
}
