package script

import (
	"slices"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// isGuardBody tells whether an inline check is simply what its function, a guard with
// sites of its own, consists of. In a middleware it is a site if it has an exit to lose.
func (a *analysis) isGuardBody(c *check) bool {
	f := c.expr.In
	if c.code.Form != scriptsite.Inline {
		return false
	}
	if a.enclosingApplied(f) != nil {
		return len(c.code.Exits) == 0 || len(a.checksIn(f)) > 1
	}
	return a.standsAsGuard(f) && a.seams[f] < middleware && !isCallback(f)
}

// isCallback tells whether f is written as an argument, so that no call of it can be a site.
func isCallback(f *syntax.Func) bool {
	return f.Node != nil && f.Name == "" && f.Node.Parent.Is(syntax.Call)
}

// bodyChecks spells the checks that a guard consists of and that are no sites: its
// refusing conditions, the parts of a yes that it returns, and the helpers that refuse for it.
func (a *analysis) bodyChecks(g *guard) []string {
	var found []string
	for _, n := range a.checksWithin(a.bodyOf(g), g, 2) {
		if a.isRun(n.Statement()) && !a.isSited(n) && !n.Is(syntax.Bool) && !a.isSwallowed(n.Statement()) {
			if n.Kind == syntax.Call && carrier(n).Parent.Is(syntax.Block) {
				n = n.X
			}
			found = appendNew(found, n.Brief())
		}
	}
	for n := range a.bodyOf(g).Deep() {
		// "look_up(token) if token else None" still turns away whoever has no token.
		if n.Kind == syntax.Choice && n.Z.Is(syntax.Null) && a.isSited(n.Y) {
			found = appendNew(found, a.conditionText(turn{n.X, false}))
		}
	}
	return found
}

// checksWithin gives the checks in a guard's Def, and in its helpers up to a depth.
func (a *analysis) checksWithin(def *syntax.Node, g *guard, depth int) []*syntax.Node {
	var found []*syntax.Node
	for n := range def.Deep() {
		switch n.Kind {
		case syntax.If:
			found = append(found, a.refusingOperands(n, g)...)
		case syntax.Catch:
			// A call that is tried for nothing but its error asks a question.
			if tried := n.Parent.X.List; len(tried) == 1 && tried[0].Kind == syntax.Call && len(a.targets[tried[0]]) == 0 && a.denialOf(n.Z.List) != nil {
				found = append(found, tried[0])
			}
		case syntax.Return:
			if n.In == g.fn && n.X != nil && isAboutAccess(g) {
				found = append(found, a.decidingParts(n.X, g)...)
			}
		case syntax.Call:
			if carrier(n).Parent.Is(syntax.Block) && a.refusesFor(n) {
				found = append(found, n)
			} else if helper := a.helperAt(n, g); helper != nil && depth > 0 {
				unheard := func(part *syntax.Node) bool {
					return carrier(n).Parent.Is(syntax.Block) && part.In == helper.fn && part.Statement().Kind == syntax.Return
				}
				found = append(found, slices.DeleteFunc(a.checksWithin(helper.fn.Node, helper, depth-1), unheard)...)
			}
		}
	}
	return found
}

// helperAt gives the function that a guard calls for a part of its job, seen as that guard, or nil.
// It may refuse, and it stands beside the guard and raises, or has no other caller.
func (a *analysis) helperAt(call *syntax.Node, g *guard) *guard {
	edges := a.targets[call]
	if len(edges) != 1 || edges[0].unsure || a.isSited(call) {
		return nil
	}
	helper := *a.guardOf(edges[0].to)
	isOwn := len(a.callers[helper.fn]) == 1 && (helper.raises || helper.allow != "")
	if !isOwn && (!helper.raises || helper.fn.Module != call.In.Module) {
		return nil
	}
	if isAboutAccess(g) {
		helper.strength = evident
	}
	return &helper
}

// decidingParts gives the parts of a guard's answer of which each can make it a refusal.
func (a *analysis) decidingParts(answer *syntax.Node, g *guard) []*syntax.Node {
	saysYesOrNo := g.boolean || wordsOf(g.fn.Name).starts(askVerbs) ||
		g.fn.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Return && n.X.Is(syntax.Bool) })
	if d := a.Values.Definitions(answer); !saysYesOrNo && answer.Is(syntax.Name) && len(d) == 1 && d[0].Kind == syntax.Assign && d[0].In == g.fn && d[0].Y != nil && d[0].End < answer.Start {
		answer = d[0].Y
	}
	switch call := withoutAwait(answer); {
	case answer.Is(syntax.Choice):
		return slices.Concat(operands(answer.X, syntax.Or), a.decidingParts(answer.Y, g), a.decidingParts(answer.Z, g))
	case !saysYesOrNo && answer.Is(syntax.Or) && literalFact(answer.Y) != unknown:
		return nil // a value with its default
	case saysYesOrNo && g.allow == "false":
		return operands(answer, syntax.Or)
	case saysYesOrNo && literalFact(answer) == unknown, answer.Is(syntax.And, syntax.Or):
		return operands(answer, syntax.And)
	case call.Is(syntax.Call) && len(a.targets[call]) > 0 && a.denialIn(call) == nil && a.helperAt(call, g) == nil && a.guardOf(a.targets[call][0].to).raises:
		return []*syntax.Node{call.X}
	}
	return nil
}

// refusesFor tells whether a call whose result is not used is there to refuse.
func (a *analysis) refusesFor(call *syntax.Node) bool {
	if len(a.targets[call]) == 0 {
		w := wordsOf(call.Last())
		return w.starts(raisers) || w.starts(vocab("check verify invariant")) || w.ends(vocab("fail raise throw")) || call.Root().Text == "assert"
	}
	return slices.ContainsFunc(a.targets[call], func(e edge) bool { return a.guardOf(e.to).denies })
}

// isAboutAccess tells a guard of which every refusal matters from a validator, whose conditions come and go with its input.
func isAboutAccess(g *guard) bool {
	return g.strength == evident || g.denies || wordsOf(g.fn.Name).starts(vocab("can may"))
}

// refusingOperands gives the parts of a condition in a guard of which each is enough to refuse.
func (a *analysis) refusingOperands(gate *syntax.Node, g *guard) []*syntax.Node {
	refuses := func(list []*syntax.Node) bool {
		return isAboutAccess(g) && slices.ContainsFunc(lead(list), func(s *syntax.Node) bool { return a.saysNo(s, g) })
	}
	switch {
	case reportsError(gate) || inHandler(gate) && a.refusingSide(gate) == nil:
		return nil
	case a.denialAt(gate, gate.Y.List) != nil || refuses(gate.Y.List):
		return operands(gate.X, syntax.Or)
	case a.refusingSide(gate) != nil || refuses(statements(gate.Z)):
		return operands(gate.X, syntax.And)
	case gate.Z == nil && a.leaves(gate.Y.List) && (refuses(following(gate)) || endsInNo(gate, g)):
		return operands(gate.X, syntax.And)
	}
	return nil
}

// endsInNo tells whether a guard refuses by running off its end after a statement.
func endsInNo(s *syntax.Node, g *guard) bool {
	return isAboutAccess(g) && g.allow == "true" && s.Parent == g.fn.Body && len(following(s)) == 0
}

// saysNo tells whether a statement refuses in the way that its guard's shape asks for.
func (a *analysis) saysNo(s *syntax.Node, g *guard) bool {
	if s.Kind != syntax.Return {
		return a.isRaise(s)
	}
	isFalse := func(n *syntax.Node) bool {
		return n.Is(syntax.Bool) && n.Text == "false" || n.Is(syntax.Pair) && n.Y.Is(syntax.Bool) && n.Y.Text == "false"
	}
	isNothing := s.X == nil || s.X.Is(syntax.Null)
	switch {
	case s.In != g.fn:
		return false
	case g.allow == "null":
		return !isNothing && a.relayed(s.X) == nil
	case g.allow == "false":
		return s.X.Is(syntax.Bool) && s.X.Text == "true"
	case isNothing:
		return g.allow == "true"
	}
	return isFalse(s.X) || isErrorValue(s.X) || s.X.Is(syntax.Sequence, syntax.Dict, syntax.Call) && slices.ContainsFunc(s.X.List, isFalse)
}

// isSited tells whether a part of a guard is a call of another guard, a test of its verdict, or an inline check with a site.
func (a *analysis) isSited(n *syntax.Node) bool {
	return slices.ContainsFunc(a.checksIn(n.In), func(c *check) bool {
		reads := slices.ContainsFunc(c.readings, func(r reading) bool { return withoutNot(n) == r.test })
		return (n.Holds(c.expr) || reads) && !a.isGuardBody(c)
	})
}

// isSwallowed tells whether a statement refuses only by raising into a handler that does nothing,
// while nothing later in that try lets the function's caller tell.
func (a *analysis) isSwallowed(s *syntax.Node) bool {
	raise := s
	if s.Kind == syntax.If {
		i := slices.IndexFunc(s.Y.List, a.isRaise)
		if i < 0 {
			return false
		}
		raise = s.Y.List[i]
	}
	handler := handlerOf(raise, a.raisedNames(raise))
	if handler == nil || handler.Parent.Y != nil || slices.ContainsFunc(handler.Z.List, func(n *syntax.Node) bool { return n.Kind != syntax.Other && !isLog(n) }) {
		return false
	}
	_, must := catches(handler, a.raisedNames(raise))
	return must && !handler.Parent.X.Has(func(n *syntax.Node) bool {
		return n.Start > s.Start && (n.Is(syntax.Return, syntax.Assign, syntax.Jump, syntax.Yield) || a.weightOf(n) >= changing)
	}) && a.denialOf(following(handler.Parent)) == nil
}

// isRun tells whether no exit that is always taken comes before a statement in its block.
func (a *analysis) isRun(s *syntax.Node) bool {
	return !s.Parent.Is(syntax.Block) || !slices.ContainsFunc(s.Parent.List, func(other *syntax.Node) bool { return other.End <= s.Start && a.isExit(other) })
}
