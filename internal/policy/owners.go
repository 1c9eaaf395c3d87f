package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Ownership holds the keys that say who may decide.
type Ownership struct {
	// Owners, if not empty, takes the place of CODEOWNERS.
	Owners    List[Owner] `yaml:"owners"`
	Decisions Decisions   `yaml:"decisions"`
}

// Decisions narrows or widens who may answer a decision.
type Decisions struct {
	// Agents lists user accounts that programs act through. They never decide.
	Agents List[Account] `yaml:"agents"`
	// SelfApproval lets an owner decide on a change that they wrote or pushed to.
	SelfApproval bool `yaml:"self_approval"`
}

// IsAgent reports whether the account is listed as an agent's.
func (d Decisions) IsAgent(login string) bool {
	return slices.ContainsFunc(d.Agents, func(a Account) bool {
		return strings.EqualFold(strings.TrimPrefix(string(a), "@"), login)
	})
}

var (
	ownerForm   = regexp.MustCompile(`^@?[\w-]+(/[\w.-]+)?$`)
	accountForm = regexp.MustCompile(`^@?[\w-]+(\[bot\])?$`)
)

// Owner is "@login" or "@org/team". The "@" may be left out.
type Owner string

// Handle gives the owner with its "@".
func (o Owner) Handle() string { return "@" + strings.TrimPrefix(string(o), "@") }

func (o Owner) validate() error {
	if !ownerForm.MatchString(string(o)) {
		return fmt.Errorf(`%q is neither an account nor a team; write "@login" or "@org/team"`, string(o))
	}
	return nil
}

// Account is a login, with or without "@".
type Account string

func (a Account) validate() error {
	if !accountForm.MatchString(string(a)) {
		return fmt.Errorf(`%q is not an account; write "@login"`, string(a))
	}
	return nil
}
