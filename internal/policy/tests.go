package policy

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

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

// Commands is a list of commands, each a line of shell or a list of words. A
// flat list that starts with a bare program name, like [make, db], is one command.
type Commands struct{ Argv [][]string }

// UnmarshalYAML implements yaml.Unmarshaler.
func (c *Commands) UnmarshalYAML(node *yaml.Node) error {
	var words List[string]
	if node.Decode(&words) == nil && len(words) > 1 && !strings.ContainsAny(words[0], " /\n") {
		c.Argv = [][]string{words}
		return nil
	}
	var entries List[List[string]]
	if err := node.Decode(&entries); err != nil {
		return fmt.Errorf("expected a list of commands, such as [%q]", "make db")
	}
	for _, entry := range entries {
		if len(entry) == 1 {
			entry = proc.Shell(entry[0])
		}
		if len(entry) > 0 {
			c.Argv = append(c.Argv, entry)
		}
	}
	return nil
}
