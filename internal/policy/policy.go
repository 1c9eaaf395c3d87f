// Package policy reads .github/verify.yml and answers what it allows.
//
// A key is a struct field with a yaml tag. A type with a method
// "validate() error" has it called on each value that the file gives, and the
// error is reported at that value's line.
package policy

import (
	"errors"
	"fmt"

	"github.com/org/verify-action/evidence"
)

// Paths lists where a policy may be, in order of preference.
func Paths() []string { return []string{".github/verify.yml", ".github/verify.yaml"} }

// LockPath is where the contract lock is.
const LockPath = ".github/verify.lock.json"

// Policy is a repository's configuration. Start from Default or Parse.
type Policy struct {
	// File is where the policy came from; empty when the repository has none.
	File string `yaml:"-"`

	Version   Version       `yaml:"version"`
	Mode      Mode          `yaml:"mode"`
	Discover  bool          `yaml:"discover"`
	Guards    []Guard       `yaml:"guards"`
	Ignore    List[Glob]    `yaml:"ignore"`
	Rules     Rules         `yaml:"rules"`
	Suppress  []Suppression `yaml:"suppress"`
	Tests     Tests         `yaml:"tests"`
	Ownership `yaml:",inline"`
	Agents    Agents    `yaml:"agents"`
	Loop      Loop      `yaml:"loop"`
	Contracts Contracts `yaml:"contracts"`
}

// Default gives the policy of a repository that has none.
func Default() *Policy {
	return &Policy{
		Version: 1, Mode: Mode(evidence.Enforce), Discover: true,
		Tests: Tests{Budget: defaultBudget},
		Loop:  defaultLoop(),
	}
}

// Version is the policy's format version.
type Version int

func (v Version) validate() error {
	if v != 1 {
		return fmt.Errorf("%d is not a version that this release reads; write 1, or upgrade Verify", v)
	}
	return nil
}

// Mode is evidence.Mode as a policy gives it.
type Mode evidence.Mode

func (m Mode) validate() error {
	return oneOf(string(m), string(evidence.Enforce), string(evidence.Observe))
}

// Guard declares a guard.
type Guard struct {
	Guard  Name       `yaml:"guard"`
	Seam   List[Name] `yaml:"seam"`
	Effect Name       `yaml:"effect"`
}

func (g Guard) validate() error {
	if g.Guard.Text == "" {
		return errors.New(`an entry needs "guard", such as guard: auth.Check`)
	}
	return nil
}

// Names lists the guard, its seams and its effect.
func (g Guard) Names() []Name {
	names := append([]Name{g.Guard}, g.Seam...)
	if g.Effect.Text != "" {
		names = append(names, g.Effect)
	}
	return names
}
