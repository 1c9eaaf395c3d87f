package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// judgeOrder finds an effect that comes before its guard, and the ways round a guard.
func (a *analysis) judgeOrder(c *check) {
	if early := a.earlyEffect(c); early != nil {
		c.effect = early
		c.fail(fault{rule: evidence.GuardLate, early: a.effectName(early), remedy: "Move the check before `" + a.effectName(early) + "`.",
			message: fmt.Sprintf("`%s` runs before %s, so a refusal comes too late", a.effectName(early), c.what())})
		return
	}
	if a.judgeCachedEarly(c) || a.judgeStoredEarly(c) {
		return
	}
	ways := a.waysRound(c)
	if len(ways) == 0 {
		a.judgeSwitches(c)
	}
	a.judgeOperands(c)
	a.judgeHandler(c)
	a.judgeOpenBranches(c)
	a.judgeShortcuts(c)
	for _, way := range ways {
		if c.expr.IsLabel() && isCase(way.cond.Statement()) || a.isAlternative(way, c) || a.isNothingToCheck(way, c) || opensPublicPath(way) || isApproved(way, c) || a.isPartOfRule(way, c) {
			continue
		}
		if effect := a.effectOn(way, c); effect != nil && (effect.Kind != syntax.Call || !blamesRequest(effect.X)) && !a.isOtherAction(way, c, effect) {
			f := a.bypass(c.what(), a.effectName(effect), way)
			f.onRequest = f.onRequest && (c.guard.strength != vague || c.denial() != nil) && a.callerChooses(way, c)
			c.faults = append(c.faults, a.byEntry(f, way, c)...)
		}
	}
	a.judgeRepeatedWork(c)
	a.judgeCachedAnswer(c)
}

// waysRound gives the turns by which a path gets to the effect without the guard, or past its refusal.
func (a *analysis) waysRound(c *check) []turn {
	if c.weight < plain && (c.weight == trivial || a.seams[c.expr.In] < dispatcher) {
		ways := a.waysPast(c)
		if len(ways) > 0 && a.weightOf(c.effect) >= changing {
			ways = appendNew(ways, a.waysToEffect(c)...)
		}
		return ways
	}
	if c.weight < changing && a.seams[c.expr.In] == noSeam {
		return nil
	}
	return a.waysToEffect(c)
}

// waysToEffect gives the turns by which a path gets to the effect, or to another call of it, with the guard unasked.
func (a *analysis) waysToEffect(c *check) []turn {
	var ways []turn
	for _, n := range without(c.free.before, nil) {
		// What two calls put in a session or a cache has nothing to do with each other.
		if !a.sameEffect(n, c.effect) || isScratch(n) && n.Source() != c.effect.Source() || n != c.effect && (a.hasOwnCopy(n, c) || a.isOtherStep(n, c)) {
			continue
		}
		for _, way := range c.free.before[n] {
			if way.cond == nil && n != c.effect {
				way = turnTo(n, c.expr)
			}
			if way.cond != nil && (n == c.effect || !a.isGuardedAfter(way.cond, n, c)) {
				ways = appendNew(ways, way)
			}
		}
	}
	return ways
}

// isGuardedAfter tells whether a second call of an effect has a guard of its own, after a turn away from c.
func (a *analysis) isGuardedAfter(cond, effect *syntax.Node, c *check) bool {
	return effect.In.Body.Has(func(n *syntax.Node) bool {
		return n.Start > cond.End && n.End < effect.Start && a.asksOther(n, c) && precedes(n, effect)
	})
}

// hasOwnCopy tells whether a second call of an effect stands behind a check that is written as c is: an inline one, or a call that raises.
func (a *analysis) hasOwnCopy(effect *syntax.Node, c *check) bool {
	if own := c.expr.Statement(); c.guard.raises && withoutAwait(own) == c.expr {
		return effect.In.Body.Has(func(s *syntax.Node) bool {
			return s != own && s.Parent.Is(syntax.Block) && s.End < effect.Start && s.Parent.Holds(effect) && s.Source() == own.Source()
		})
	}
	return c.code.Form == scriptsite.Inline && effect.In.Body.Has(func(gate *syntax.Node) bool {
		return gate.Kind == syntax.If && gate.X != c.expr && gate.End < effect.Start && gate.X.Source() == c.expr.Source() &&
			gate.Parent.Is(syntax.Block) && gate.Parent.Holds(effect) && a.leaves(gate.Y.List) && a.denialAt(gate, gate.Y.List) != nil
	})
}

// asksOther tells whether n calls an evident guard, and is not the call of c.
func (a *analysis) asksOther(n *syntax.Node, c *check) bool {
	if n == c.expr {
		return false
	}
	return n.Kind == syntax.Call && slices.ContainsFunc(a.candidates(n, false), func(other *check) bool { return other.standing && other.guard.strength == evident }) ||
		len(a.targets[n]) == 1 && slices.ContainsFunc(a.checksIn(a.targets[n][0].to), func(inner *check) bool {
			return inner.guard != c.guard && inner.guard.strength == evident && inner.guard.returns && carrier(inner.expr).Parent.Is(syntax.Return)
		})
}

// turnTo gives the innermost condition that leads to n and not to site.
func turnTo(n, site *syntax.Node) turn {
	for ; n.Parent != nil && !n.Parent.Holds(site); n = n.Parent {
		if n.Parent.Is(syntax.If, syntax.Choice) && n.Parent.X != n {
			return turn{n.Parent.X, n.Parent.Y == n}
		}
	}
	return turn{}
}

// waysPast gives the other operands that a refusal needs before it stops the work.
func (a *analysis) waysPast(c *check) []turn {
	effect, weight := a.heaviest(c.unprotected)
	i := slices.IndexFunc(c.refusing, a.isExit)
	if weight < plain || i < 0 || len(c.readings) == 0 || c.code.Form == scriptsite.Inline {
		return nil
	}
	c.effect = effect
	var ways []turn
	test := c.readings[0].test
	for n := c.refusing[i]; n.Parent != nil && !n.Holds(test); n = n.Parent {
		if gate := n.Parent; gate.Kind == syntax.If && gate.Y == n {
			for _, operand := range operands(gate.X, syntax.And) {
				if !operand.Holds(test) && operand.Start > test.Start && !a.isSetIn(operand, c.refusing) {
					ways = append(ways, turn{operand, false})
				}
			}
		}
	}
	return ways
}

func (a *analysis) isSetIn(cond *syntax.Node, nodes []*syntax.Node) bool {
	return slices.ContainsFunc(nodes, func(n *syntax.Node) bool {
		return n.Kind == syntax.Assign && n.X.Is(syntax.Name) && mentionsName(cond, n.X.Text)
	})
}

func operands(n *syntax.Node, kind syntax.Kind) []*syntax.Node {
	if n.Kind != kind {
		return []*syntax.Node{n}
	}
	return append(operands(n.X, kind), operands(n.Y, kind)...)
}

// isPartOfRule tells whether a condition only says when a question needs asking, as
// in "if page.hidden and not is_admin()": it rests on the program's own data, and
// not on a flag or on what the caller sends.
func (a *analysis) isPartOfRule(way turn, c *check) bool {
	asks := c.code.Form == scriptsite.Inline || c.guard.strength != evident || wordsOf(lastName(c.guard.name)).starts(askVerbs)
	ofCaller := c.code.Form == scriptsite.Inline && asksRight(way.cond) && !isSent(way.cond) && way.cond.Parent.Holds(c.expr)
	return asks && !a.isDeclared(c.guard) && !wordsOf(way.cond.Source()).any(flagWords) && (ofCaller || a.readsData(way.cond, 3))
}

func (a *analysis) readsData(n *syntax.Node, depth int) bool {
	return n.Has(func(part *syntax.Node) bool {
		if part.Kind == syntax.Call {
			root := part.Root()
			isGiven := root.Is(syntax.Self) || root.Is(syntax.Name) && (requestWords.has(root.Text) || a.isParam(root))
			return !isGiven && !wordsOf(chain(part)).any(lookUps) && !wordsOf(chain(part)).any(vocab("environ getenv")) && !builtins.has(part.Last())
		}
		return part.Kind == syntax.Name && depth > 0 && slices.ContainsFunc(a.Values.Definitions(part), func(d *syntax.Node) bool {
			return d.In == n.In && d.Is(syntax.Assign, syntax.Loop) && a.readsData(d.Y, depth-1)
		})
	})
}

// isAlternative tells whether a way round one guard is only the way to another.
func (a *analysis) isAlternative(way turn, c *check) bool {
	asks := func(n *syntax.Node) bool { return a.asksOther(n, c) }
	// Only a plain yes will do: that there is a user says nothing of their rights.
	holdsAnswer := func(n *syntax.Node) bool {
		return n.Kind == syntax.Name && slices.ContainsFunc(a.Values.Definitions(n), func(d *syntax.Node) bool {
			return d.Kind == syntax.Assign && d.In == n.In && d.End < n.Start && d.Y != nil && asks(withoutAwait(d.Y)) && wordsOf(n.Text).any(approvals)
		})
	}
	return way.cond.Has(asks) || holdsAnswer(withoutNot(way.cond)) && way.value != way.cond.Is(syntax.Not) || a.leadsToOther(way, c)
}

// leadsToOther tells whether the branch that a way takes holds a check of its own.
func (a *analysis) leadsToOther(way turn, c *check) bool {
	gate := way.cond.Parent
	if !gate.Is(syntax.If) {
		return false
	}
	taken := gate.Z
	if way.value {
		taken = gate.Y
	}
	relays := func(n *syntax.Node) bool {
		return c.guard.raises && slices.ContainsFunc(a.targets[n], func(e edge) bool { return !e.unsure && a.returnsCallOf(e.to, c.guard.fn) })
	}
	return taken.Has(func(n *syntax.Node) bool {
		return a.asksOther(n, c) || relays(n) || n.Kind == syntax.If && a.refusingSide(n) != nil
	})
}

// returnsCallOf tells whether the only way out of a function is by the result of another.
func (a *analysis) returnsCallOf(f, callee *syntax.Func) bool {
	isReturn := func(n *syntax.Node) bool { return n.Kind == syntax.Return }
	return slices.ContainsFunc(f.Body.List, isReturn) && !f.Body.Has(func(n *syntax.Node) bool {
		return isReturn(n) && !slices.Contains(funcsOf(a.targets[withoutAwait(n.X)]), callee)
	})
}

func withoutNot(n *syntax.Node) *syntax.Node {
	if n.Kind == syntax.Not {
		return n.X
	}
	return n
}

func (a *analysis) bypass(what, effect string, way turn) fault {
	return a.bypassBy(what, effect, way, a.onRequest(way.cond, 2))
}

// bypassBy is bypass, where it is known whether the condition rests on the request.
func (a *analysis) bypassBy(what, effect string, way turn, onRequest bool) fault {
	condition := a.conditionText(way)
	f := fault{
		rule: evidence.GuardBypassed, key: condition, onRequest: onRequest, skips: a.skippedBy(way),
		message: fmt.Sprintf("when `%s`, `%s` runs without %s", condition, effect, what),
		remedy:  "Run the guard on that path too, or have an owner accept the exception.",
	}
	if cond := way.cond; cond.Kind == syntax.Compare && cond.Text == "!=" && !way.value {
		f.key = strings.Replace(cond.Brief(), "!=", "==", 1) // as it reads once the branches are swapped
	}
	if value, known := decide(way.cond, func(n *syntax.Node) fact { return a.byDefault(n, settingDepth) }); known && value == way.value && (!f.onRequest || a.isSwitchOfObject(withoutNot(way.cond))) {
		f.key += " by default"
		f.message += ", and that is the default"
	}
	return f
}

// conditionText writes a turn as a condition that is true on it.
func (a *analysis) conditionText(way turn) string {
	cond, not := way.cond, "not "
	if a.Dialect.Braces {
		not = "!"
	}
	switch {
	case way.value && cond.IsLabel():
		return headOf(cond)
	case way.value:
		return cond.Brief()
	case cond.Kind == syntax.Not:
		return cond.X.Brief()
	case cond.Is(syntax.Name, syntax.Attr, syntax.Call, syntax.Index):
		return not + cond.Brief()
	}
	return not + "(" + cond.Brief() + ")"
}

// isNothingToCheck tells whether a way round a check is the absence of the thing that it is
// about, as in "if folder: authorize(user, folder)". An absent credential is no such thing.
func (a *analysis) isNothingToCheck(way turn, c *check) bool {
	gate, _ := gateOf(way.cond)
	if lacksMatch(way, c) {
		return true
	}
	if c.code.Form != scriptsite.Call || !gate.Is(syntax.If) || !gate.Holds(c.expr) ||
		wordsOf(gate.X.Source()).any(subjects, identities, flagWords, vocab("header headers cookie cookies agent internal method path url")) {
		return false
	}
	again := c.expr.In.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Call && n.End < gate.Start && a.sameEffect(n, c.expr) && precedes(n, gate)
	})
	return again || convertsTested(way, c) || lacksRecord(way, c) || lacksInput(way, c) || !way.value && gate.X.Is(syntax.Name) && !a.feeds(gate.X.Text, c.expr.Arg(0, ""), 2) && a.feeds(gate.X.Text, c.expr, 2)
}

// convertsTested tells whether a turn looks at the very value that a check gives back in another form, as "ensure_list" does.
func convertsTested(way turn, c *check) bool {
	set, given := carrier(c.expr).Parent, c.expr.Arg(0, "")
	return set.Is(syntax.Assign) && given.Is(syntax.Name) && isSame(set.X, given) && mentionsName(way.cond, given.Text)
}
