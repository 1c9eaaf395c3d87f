package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// earlyEffect gives an effect that always runs before a check which then has nothing as weighty left to protect.
func (a *analysis) earlyEffect(c *check) *syntax.Node {
	f := c.expr.In
	if (!a.isSure(c) || c.guard.strength == vague && c.guard.raises && !c.guard.denies) && !a.isDenied(c) || a.standsAsGuard(f) && !a.wraps(f) {
		return nil
	}
	if c.guard.raises && len(c.readings) == 0 && isAtomic(c.expr) && !a.isNamed(c.guard) {
		return nil // it looks at what the transaction has done, and its refusal undoes that
	}
	if a.testsOutcome(c) {
		return nil
	}
	at := c.decision()
	before := slices.DeleteFunc(append(without(c.free.before, nil), c.unprotected...), func(n *syntax.Node) bool {
		return n.End > at.Start || n.Holds(c.expr) || handles(c.expr, n) || !precedes(n, at) && (!a.isNamed(c.guard) || !a.runsInto(n, at) || a.isUnasked(n, at)) || a.weightOf(n) < declaredEffect && (a.informs(n, c) && !a.takesAway(n, c) && (!a.isNamed(c.guard) || !storesRecord(n)) || a.weightOf(n) == changing && !a.isDeed(n, c))
	})
	if early, weight := a.heaviest(before); weight >= changing && weight > c.weight && (weight >= passing || a.isNamed(c.guard) || a.isLastWord(c, early)) {
		return early
	}
	if i := slices.IndexFunc(before, func(n *syntax.Node) bool {
		return a.isFinal(n, c) || n.Kind == syntax.Call && a.passesOn(n) && carrier(n).Parent.Is(syntax.Block) && c.weight == passing && a.effectName(n) == a.effectName(c.effect)
	}); i >= 0 {
		return before[i]
	}
	return nil
}

// testsOutcome tells a check that only asks whether a change has given a record back.
func (a *analysis) testsOutcome(c *check) bool {
	record := withoutNot(c.expr)
	return c.code.Form == scriptsite.Inline && record.Is(syntax.Name) && slices.ContainsFunc(a.Values.Definitions(record), func(set *syntax.Node) bool {
		return set.Is(syntax.Assign) && set.In == record.In && set.End < record.Start && set.Y.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && a.weightOf(n) == changing })
	})
}

// takesAway tells whether a call gives the record whose owner a check asks for by removing it, as is only right for what may be used once.
func (a *analysis) takesAway(call *syntax.Node, c *check) bool {
	return call.Kind == syntax.Call && wordsOf(call.Last()).any(vocab("pop delete remove destroy")) && asksRight(c.expr) && !a.rollsBack(call.In) &&
		!wordsOf(call.Statement().Source()).any(vocab("token* code* nonce* state* session* challenge* pending ticket* otp"))
}

// isUnasked tells whether a change in a branch owes nothing to the request, as the making of a first account does.
func (a *analysis) isUnasked(n, check *syntax.Node) bool {
	const deep = 4
	way := turnTo(n, check)
	return way.cond != nil && !a.onRequest(way.cond, deep) && !a.onRequest(n, deep)
}

// decision gives where a check first takes effect: the test of its verdict if that is its first use, or else itself.
func (c *check) decision() *syntax.Node {
	if len(c.readings) > 0 && len(c.free.uses) > 0 && c.readings[0].test.Holds(c.free.uses[0]) {
		return c.readings[0].test
	}
	return c.expr
}

// isFinal tells whether a call destroys something straight before a check of who may, so that what
// follows is no excuse. A guard that the policy or the base names is late anywhere after something
// is destroyed, and after something is stored if it runs whenever that has happened.
func (a *analysis) isFinal(n *syntax.Node, c *check) bool {
	deed := wordsOf(n.Last())
	destroys := deed.starts(vocab("delete destroy purge wipe"))
	lasts := destroys || a.isNamed(c.guard) && deed.starts(vocab("save store insert update remove commit"))
	// A session is otherwise taken to live for one request, but one that commits is a database's.
	changes := a.weightOf(n) == changing || slices.Equal(wordsOf(chain(n)), words{"session", "commit"})
	if n.Kind != syntax.Call || !changes || !lasts || c.escapes && a.rollsBack(n.In) ||
		!a.isDenied(c) && (len(c.readings) > 0 || c.guard.strength != evident) || !wordsOf(c.expr.Source()).any(subjects, guardWords) {
		return false
	}
	next := following(n.Statement())
	return a.isNamed(c.guard) && (destroys || n.Statement().Parent == c.decision().Statement().Parent) || len(next) > 0 && next[0] == c.decision().Statement()
}

// precedes tells whether n runs on every path to later.
func precedes(n, later *syntax.Node) bool {
	for ; !n.Parent.Holds(later); n = n.Parent {
		if n.Parent.Is(syntax.If, syntax.Choice, syntax.Catch) && n.Parent.X != n {
			return false
		}
	}
	return !n.Parent.Is(syntax.If, syntax.Choice) || n.Parent.X == n
}

// runsInto tells whether n lies in a branch after which later always runs.
func (a *analysis) runsInto(n, later *syntax.Node) bool {
	block := later.Statement().Parent
	if !block.Is(syntax.Block) {
		return false // it stands in an "else if"
	}
	for ; n != nil && n.Parent != block; n = n.Parent {
		if n.Kind == syntax.Catch || n.Kind == syntax.Block && a.leaves(n.List) {
			return false
		}
	}
	return n != nil
}

// informs tells whether a check needs the result of an earlier call.
func (a *analysis) informs(call *syntax.Node, c *check) bool {
	s := call.Statement()
	if s.Kind == syntax.Assign && s.X.Is(syntax.Attr) && withoutAwait(s.Y) == call {
		return a.drawsOn(c.expr, 2, func(n *syntax.Node) bool { return isSame(n, s.X) })
	}
	return s.Kind == syntax.If || s.Kind == syntax.Assign && slices.ContainsFunc(values.Targets(s.X), func(name *syntax.Node) bool {
		for n := c.expr; n != nil; n = n.Parent {
			if n.Kind == syntax.If && a.feeds(name.Text, n.X, 2) {
				return true
			}
		}
		return a.feeds(name.Text, c.expr, 2)
	})
}

// isLastWord tells whether a check that follows a change has nothing else to be there for:
// it is about access, it runs whenever the change has and soon after it, and no further
// change follows. A long function that is no route is taken for a sequence of steps, each with its own checks.
func (a *analysis) isLastWord(c *check, change *syntax.Node) bool {
	const mostBetween, shortBody = 3, 12
	f := c.expr.In
	switch inline := c.code.Form == scriptsite.Inline; {
	case isNameOfDenial(strings.TrimSuffix(f.Name, "_handler")), c.escapes && a.rollsBack(f), a.seams[f] < routed && len(f.Body.List) > shortBody:
		return false
	case inline && (!wordsOf(c.expr.Source()).any(subjects, identities, vocab("id")) || c.denial().Kind == syntax.String && a.seams[f] < routed):
		return false
	case !inline && c.guard.strength != evident && a.seams[f] < dispatcher && (!c.guard.firm || c.guard.strength == unnamed):
		return false
	}
	for n := c.decision().Statement(); !n.Holds(change); n = n.Parent {
		between := slices.DeleteFunc(slices.Clone(n.Parent.List), func(s *syntax.Node) bool { return s.Start < change.End || s.Start >= n.Start || isLog(s) })
		if n.Parent.Is(syntax.If, syntax.Loop, syntax.Catch) && !n.Parent.Holds(change) || len(between) > mostBetween {
			return false
		}
	}
	return !f.Body.Has(func(n *syntax.Node) bool {
		return n.Start > c.decision().End && c.free.after[n] && a.weightOf(n) >= changing && !slices.ContainsFunc(c.refusing, func(s *syntax.Node) bool { return s.Holds(n) })
	})
}

// isDeed tells the work that a request asks for from what is only named like a change: the
// making of something for the request's own use, and housekeeping.
func (a *analysis) isDeed(n *syntax.Node, c *check) bool {
	if n.Kind != syntax.Call {
		return c.guard.strength == evident || a.seams[n.In] >= dispatcher
	}
	name, whole, callees := wordsOf(n.Last()), wordsOf(chain(n)), funcsOf(a.targets[n])
	switch {
	case whole.any(housekeeping), name.starts(vocab("prepare")), n.X.Is(syntax.Attr) && a.isLocalValue(n.X.X):
		return false
	case len(n.List) == 0 && n.X.Is(syntax.Attr) && wordsOf(chain(n.X.X)).ends(vocab("session")) && !name.starts(vocab("commit")):
		return false
	case len(callees) == 1 && callees[0].Outer == n.In && n.In.Node != nil && c.guard.strength != evident:
		return false // it works on its function's own variables, which the check then validates
	case len(callees) == 0:
		return (name.starts(changeWords) || name.starts(mutators)) && !name[1:].any(tools)
	case !name.starts(changeWords) && !name.ends(changeWords) && !name.starts(mutators):
		return c.guard.strength == evident && a.seams[n.In] >= dispatcher && !name.starts(vocab("prune expire evict sweep cleanup refresh touch"))
	case name.starts(vocab("create")) && name[1:].any(tools) && n.Parent.Is(syntax.Sequence):
		return false // one of several that are awaited together
	case name.any(askVerbs, checkVerbs) && !name.starts(changeWords), name.starts(vocab("process handle")) && name.any(vocab("assertion claims credentials jwt")):
		return false
	}
	gives := name.starts(vocab("create handle process apply")) && carrier(n).Parent.Is(syntax.Assign, syntax.Call)
	return !gives || !name[1:].any(tools) && (c.guard.strength == evident && !name.starts(vocab("create")) ||
		slices.ContainsFunc(a.reachedWithin(callees[0], 1), func(f *syntax.Func) bool {
			return f.Body.Has(func(part *syntax.Node) bool { return a.weightOf(part) >= changing })
		}))
}

var (
	// housekeeping is done before a check on purpose: what may be used once is spent, and a request's context is set up.
	housekeeping = vocab(`nonce* challenge* otp verification* attempt* listener* context contextvar timeout interval`)
	// tools are made in order to do work, and are no result of it.
	tools = vocab(`builder client group logger stream hash hmac query for`)
)

// isLocalValue tells whether n is a collection that its function has made itself.
func (a *analysis) isLocalValue(n *syntax.Node) bool {
	d := a.Values.Definitions(n)
	return n.Is(syntax.Name) && len(d) > 0 && d[0].Kind == syntax.Assign && d[0].In == n.In &&
		(d[0].Y.Is(syntax.Sequence, syntax.Dict) || d[0].Y.Is(syntax.Call) && vocab("set list dict Set Map").has(d[0].Y.Last()))
}

// rollsBack tells whether an error in f undoes what f has done to a database.
func (a *analysis) rollsBack(f *syntax.Func) bool {
	undoes, known := a.transacting[f]
	if !known {
		undoes = namesTransaction(f)
		a.transacting[f] = undoes
	}
	return undoes
}

func namesTransaction(f *syntax.Func) bool {
	return f.Body.Has(isTransaction) || f.Node != nil && (f.Node.Has(isTransaction) || f.Node.Parent.Is(syntax.Call) && f.Node.Parent.X.Has(isTransaction))
}

func isTransaction(n *syntax.Node) bool {
	return n.Is(syntax.Name, syntax.Attr) && wordsOf(n.Text).any(vocab("atomic transaction*"))
}

// isAtomic tells whether a node lies in the "with" of a transaction, whose head is the first statement of its block.
func isAtomic(n *syntax.Node) bool {
	for ; n.Parent != nil && n != n.In.Body; n = n.Parent {
		if n.Kind == syntax.Block && strings.HasPrefix(n.Source(), "with ") && len(n.List) > 0 && n.List[0].Has(isTransaction) {
			return true
		}
	}
	return false
}
