package gate

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/policy"
)

// maxRuns is how often one command may run on one tree.
const maxRuns = 3

// ask refuses the action with a question, unless an owner has accepted that very action.
func (c *Chain) ask(gate string, a Action, reason string) error {
	decision := evidence.Decision{
		ID: evidence.Digest(gate, a.id()), Hash: a.id(), Status: evidence.Open,
		Question: reason + ". May it go ahead?",
	}
	if slices.ContainsFunc(c.Accepted, func(d evidence.Decision) bool { return d.ID == decision.ID }) {
		return nil
	}
	return &Refusal{Gate: gate, Verdict: evidence.NeedsHuman, Reason: reason, Decision: &decision}
}

func (c *Chain) checkHold(a Action) error {
	if c.Held != "" {
		return &Refusal{Gate: "hold", Verdict: evidence.NeedsHuman, Reason: "repairs wait for an owner's answer to: " + c.Held}
	}
	for _, f := range a.Files {
		if policy.MatchAny(c.Policy.Hold, f.Path) {
			return c.ask("hold", a, fmt.Sprintf("the repair edits %s, which loop.hold keeps for an owner", f.Path))
		}
	}
	return nil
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
