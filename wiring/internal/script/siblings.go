package script

import (
	"slices"
	"strings"
	"unicode"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// This file tells the branches that do other work than a check's from those that go round it.

// isOtherStep tells whether a second call of an effect is one of a row of optional steps, as the
// update of one field is, while an inline check and its effect are another.
func (a *analysis) isOtherStep(call *syntax.Node, c *check) bool {
	own, other := stepOf(c.expr.Statement(), call), stepOf(call, c.expr)
	return c.code.Form == scriptsite.Inline && own != nil && other != nil && own.Holds(c.effect) && call.Source() != c.effect.Source() &&
		!a.leaves(statements(other.Y))
}

// stepOf gives the "if" that holds n in the block that also holds another node, or nil.
func stepOf(n, beside *syntax.Node) *syntax.Node {
	start := n
	for n.Parent != nil && !n.Parent.Holds(beside) {
		n = n.Parent
	}
	if n == start || n.Kind != syntax.If || !n.Parent.Is(syntax.Block) {
		return nil
	}
	return n
}

// isOtherAction tells whether a way picks another of the actions that one variable names than the
// check's, and the two then share nothing but an effect that changes nothing, such as the page.
func (a *analysis) isOtherAction(way turn, c *check, effect *syntax.Node) bool {
	labels := operands(way.cond, syntax.Or)
	picks := func(cond *syntax.Node) bool {
		return cond.Kind == syntax.Compare && cond.Text == "==" && isLabel(cond.Y) && isSame(cond.X, labels[0].X)
	}
	if slices.ContainsFunc(labels, func(label *syntax.Node) bool { return !picks(label) }) || a.weightOf(effect) >= changing {
		return false
	}
	for n := c.expr; n.Parent != nil; n = n.Parent {
		if gate := n.Parent; gate.Kind == syntax.If && gate.Y == n && !n.Holds(effect) && !gate.X.Holds(way.cond) && slices.ContainsFunc(simpleTurns(turn{gate.X, true}), func(t turn) bool { return t.value && picks(t.cond) }) {
			return true
		}
	}
	return false
}

// isLabel tells a text, or what is named as a constant or a member of an enumeration is.
func isLabel(n *syntax.Node) bool {
	return n.Is(syntax.String) || n.Is(syntax.Name, syntax.Attr) && n.Root().Is(syntax.Name) && strings.IndexFunc(n.Root().Text, unicode.IsUpper) == 0
}

// lacksRecord tells whether a way is taken for want of the id of the very record that a check asks about.
func lacksRecord(way turn, c *check) bool {
	id := way.cond
	return !way.value && id.Is(syntax.Attr) && wordsOf(id.Text).ends(vocab("id")) && !wordsOf(id.Source()).any(subjects, identities) &&
		c.code.Form == scriptsite.Call && c.expr.Has(func(n *syntax.Node) bool { return isSame(n, id) })
}

// lacksMatch tells whether a way is taken for want of a value that a comparison refuses to meet again, such as a code that has been used.
func lacksMatch(way turn, c *check) bool {
	return len(c.readings) > 0 && c.readings[0].refuse && comparisons.has(c.expr.Last()) && lacksArgument(way, c)
}

// lacksInput tells whether a way is taken for want of the very value that a validator would be given.
func lacksInput(way turn, c *check) bool {
	return c.guard.fn != nil && strengthOf("", c.guard.fn.Name) == vague && !c.guard.denies && lacksArgument(way, c)
}

// lacksArgument tells whether a way is taken for want of one of a check's arguments.
func lacksArgument(way turn, c *check) bool {
	given, there := way.cond, way.value
	if given.Kind == syntax.Compare && given.Y.Is(syntax.Null) {
		given, there = given.X, there == (given.Text == "!=")
	}
	return !there && slices.ContainsFunc(c.expr.List, func(arg *syntax.Node) bool { return isSame(arg, given) })
}

// skippedBy spells the condition of a way, and the statements that it leaves out.
func (a *analysis) skippedBy(way turn) string {
	gate, toFirst := gateOf(way.cond)
	if gate.Kind != syntax.If {
		return ""
	}
	taken, skipped := statements(gate.Z), gate.Y.List
	if toFirst == way.value {
		taken, skipped = skipped, taken
	}
	if a.leaves(taken) {
		skipped = slices.Concat(skipped, following(gate))
	}
	text := gate.X.Source()
	for _, s := range skipped {
		text += " " + s.Source()
	}
	return text
}

// isApproved tells whether the way past a question such as needs_approval is that approval.
func isApproved(way turn, c *check) bool {
	approval := vocab("approv* confirm* consent*")
	asked, answer := wordsOf(lastName(c.guard.name)), withoutAwait(withoutNot(way.cond))
	return asked.starts(vocab("needs requires")) && asked.any(approval) && way.value != way.cond.Is(syntax.Not) &&
		answer.Is(syntax.Call) && wordsOf(answer.Last()).any(approval)
}
