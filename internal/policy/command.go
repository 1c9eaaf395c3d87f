package policy

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/org/verify-action/internal/proc"
)

// Command is a list of words, or one line of shell.
type Command []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (c *Command) UnmarshalYAML(node *yaml.Node) error { return node.Decode((*List[string])(c)) }

// Argv gives the command as words of the caller's own.
func (c Command) Argv() []string {
	if len(c) == 1 {
		return proc.Shell(c[0])
	}
	return slices.Clone(c)
}

// Commands is a list of commands. A flat list that starts with a bare program
// name, like [make, db], is one command.
type Commands struct{ Argv [][]string }

// UnmarshalYAML implements yaml.Unmarshaler.
func (c *Commands) UnmarshalYAML(node *yaml.Node) error {
	var only Command
	if node.Decode(&only) == nil && len(only) > 1 && !strings.ContainsAny(only[0], " /\n") {
		c.Argv = [][]string{only}
		return nil
	}
	var commands List[Command]
	if err := node.Decode(&commands); err != nil {
		return fmt.Errorf("expected a list of commands, such as [%q]", "make db")
	}
	for _, command := range commands {
		if len(command) > 0 {
			c.Argv = append(c.Argv, command.Argv())
		}
	}
	return nil
}
