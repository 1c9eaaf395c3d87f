// Package gate is the one chain of guards in front of every patch and every
// command that an agent proposes. Chain.Dispatch is its only way in.
package gate

import (
	"context"
	"errors"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/proc"
)

// Action is a proposed command, or with no Argv a proposed patch.
type Action struct {
	Argv []string
	// Tree is the tree that the patch gives, or on which the command would run.
	Tree string
	// Patch is what the agent has edited in this round.
	Patch string
	// Files is all that the loop would have edited with this patch.
	Files []File
}

// File is one path that differs from the tree at which the loop started.
type File struct {
	// Path is relative to the checked folder, and starts with ".." outside it.
	Path string
	// Blob is git's id of the new content, and "" for a deleted file.
	Blob string
	// Special is set when the path is now a symbolic link or a submodule.
	Special bool
	// Test is as IsTest says. Old and New are then its text, "" where it is absent.
	Test bool
	// Hollow is set when a check has shown a test in the file to prove nothing. Its
	// assertions may then be rewritten into fewer.
	Hollow   bool
	Old, New string
}

func (a Action) isPatch() bool { return len(a.Argv) == 0 }

// id names the action by its content.
func (a Action) id() string { return evidence.Digest(append([]string{a.Patch}, a.Argv...)...) }

func (a Action) String() string {
	if !a.isPatch() {
		return proc.Quote(a.Argv...)
	}
	var paths []string
	for _, f := range a.Files {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, ", ")
}

// Refusal is the error of an action that a gate stopped.
type Refusal struct {
	Gate string
	// Verdict is what the loop ends with. If empty, the agent is told and goes on.
	Verdict evidence.Verdict
	Reason  string
	// Decision is set when an owner may still let the action through.
	Decision *evidence.Decision
}

func (r *Refusal) Error() string { return r.Reason }

// Chain holds what the gates go by. It is for one loop, and not for concurrent use.
type Chain struct {
	Policy policy.Loop
	// Sealed says, by path, what each further protected file is.
	Sealed map[string]string
	// Panel is nil when there is no pre-action verifier.
	Panel *Panel
	// Held, if set, is an owner's open question, which holds every action.
	Held string
	// Accepted holds the decisions that an owner has accepted.
	Accepted []evidence.Decision
	// Seen counts the trees, patches and commands that have passed, by id.
	Seen map[string]int
	// FailsOldTests names a test of the starting tree that fails on the patch's
	// code but not in the patch's own version, or gives "".
	FailsOldTests func(context.Context, Action) (string, error)
	// Log gains an entry for each action.
	Log []evidence.Action
}

// Dispatch carries out the action by calling do, if every gate lets it. A gate's
// refusal is a *Refusal.
func (c *Chain) Dispatch(ctx context.Context, a Action, do func() error) (err error) {
	entry := evidence.Action{Class: a.class(), What: a.String()}
	defer func() { c.log(a, entry, err) }()
	if err := c.checkForbidden(a); err != nil {
		return err
	}
	if err := c.checkProtected(a); err != nil {
		return err
	}
	if err := c.checkScope(a); err != nil {
		return err
	}
	if err := checkTestsKept(a); err != nil {
		return err
	}
	if entry.Review, err = c.consult(ctx, a); err != nil {
		return err
	}
	if err := c.checkPanel(a, entry.Review); err != nil {
		return err
	}
	if err := c.checkHold(a); err != nil {
		return err
	}
	if err := c.checkRepetition(a); err != nil {
		return err
	}
	if err := c.checkTestsHold(ctx, a); err != nil {
		return err
	}
	c.remember(a)
	return do()
}

func (c *Chain) log(a Action, entry evidence.Action, err error) {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		entry.RefusedBy, entry.Why = refusal.Gate, refusal.Reason
		if refusal.Decision != nil {
			entry.Patch = a.Patch
		}
	}
	c.Log = append(c.Log, entry)
}

func unsafe(gate, reason string) error {
	return &Refusal{Gate: gate, Verdict: evidence.UnsafeChange, Reason: reason}
}
