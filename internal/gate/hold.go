package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/policy"
)

// maxRuns is how often one command may run on one tree.
const maxRuns = 3

// ask refuses with a question, unless an owner has accepted it for this very subject.
func (c *Chain) ask(gate, reason string, subject ...string) error {
	hash := evidence.Digest(subject...)
	decision := evidence.Decision{
		ID: evidence.Digest(gate, hash), Hash: hash, Status: evidence.Open,
		Question: reason + ". May it go ahead?",
	}
	if slices.ContainsFunc(c.Accepted, func(d evidence.Decision) bool { return d.ID == decision.ID }) {
		return nil
	}
	return &Refusal{Gate: gate, Verdict: evidence.NeedsHuman, Reason: reason, Decision: &decision}
}

// Waiting gives the refusal that every action would meet while an owner's question is open.
func (c *Chain) Waiting() error {
	if c.Held == "" {
		return nil
	}
	return &Refusal{Gate: "hold", Verdict: evidence.NeedsHuman, Reason: "repairs wait for an owner's answer to: " + c.Held}
}

func (c *Chain) checkHold(a Action) error {
	var paths, contents []string
	for _, f := range a.Files {
		if policy.MatchAny(c.Policy.Hold, f.Path) {
			paths, contents = append(paths, f.Path), append(contents, f.Path, f.Blob)
		}
	}
	if c.Held != "" || len(paths) == 0 {
		return c.Waiting()
	}
	return c.ask("hold", fmt.Sprintf("the repair edits %s, which loop.hold keeps for an owner", strings.Join(paths, ", ")), contents...)
}

func (c *Chain) checkRepetition(a Action) error {
	var reason string
	switch {
	case !a.isPatch() && c.Seen[a.id()+a.Tree] >= maxRuns:
		reason = fmt.Sprintf("the builder has run %s %d times on the same tree", a, maxRuns)
	case !a.isPatch():
		return nil
	case a.Patch == "":
		reason = "the builder changed nothing"
	case c.Seen[a.id()] > 0:
		reason = "the builder made the same patch as in an earlier round"
	case c.Seen[a.Tree] > 0:
		reason = "the builder went back to a tree that was already checked"
	default:
		return nil
	}
	return &Refusal{Gate: "repetition", Verdict: evidence.Stuck, Reason: reason}
}

func (c *Chain) remember(a Action) {
	if a.isPatch() {
		c.Seen[a.id()]++
		c.Seen[a.Tree]++
	} else {
		c.Seen[a.id()+a.Tree]++
	}
}
