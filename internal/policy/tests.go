package policy

import (
	"fmt"
	"regexp"
	"time"

	"github.com/org/verify-action/internal/proc"
)

const defaultBudget = Duration(20 * time.Minute)

// Tests says how the repository's tests are run.
type Tests struct {
	Tags    List[string]      `yaml:"tags"`
	Skip    List[Pattern]     `yaml:"skip"`
	Env     map[string]string `yaml:"env"`
	PassEnv List[string]      `yaml:"pass_env"`
	Setup   Commands          `yaml:"setup"`
	Serial  bool              `yaml:"serial"`
	Budget  Duration          `yaml:"budget"`
	JUnit   JUnit             `yaml:"junit"`
}

// Environment gives what the tests may see of environ.
func (t Tests) Environment(environ []string) []string {
	return proc.Environment(environ, t.PassEnv, t.Env)
}

// Pattern is a regular expression.
type Pattern string

func (p Pattern) validate() error {
	if _, err := regexp.Compile(string(p)); err != nil {
		return fmt.Errorf("%q is not a regular expression: %w", string(p), err)
	}
	return nil
}
