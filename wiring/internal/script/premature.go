package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
)

// This file finds the writes that make a check late by what they write, whatever work follows it.

// judgeCachedEarly finds a guard that notes a credential as good before it has checked it.
func (a *analysis) judgeCachedEarly(c *check) bool {
	f := c.expr.In
	if !a.isSure(c) || !a.standsAsGuard(f) {
		return false
	}
	for _, write := range without(c.free.before, nil) {
		if write.Kind != syntax.Call || write.Last() != "set" || !write.X.Is(syntax.Attr) || len(write.List) < 2 || write.End > c.expr.Start || !precedes(write, c.expr) {
			continue
		}
		undone := f.Body.Has(func(n *syntax.Node) bool { return n.Start > write.End && onSameEntry(n, write) })
		if !undone && slices.ContainsFunc(f.Body.List, func(s *syntax.Node) bool { return a.allowsOnEntry(s, write) }) {
			return a.failLate(c, write, "notes a success")
		}
	}
	return false
}

// onSameEntry tells whether n calls a method of the same store as another call, with the same key.
func onSameEntry(n, other *syntax.Node) bool {
	return n.Is(syntax.Call) && n.X.Is(syntax.Attr) && len(n.List) > 0 && isSame(n.X.X, other.X.X) && isSame(n.List[0], other.List[0])
}

// allowsOnEntry tells whether a statement of a guard says yes on finding what a later write stores.
func (a *analysis) allowsOnEntry(s, write *syntax.Node) bool {
	if s.Kind != syntax.If || s.End > write.Start || !slices.ContainsFunc(lead(s.Y.List), func(exit *syntax.Node) bool {
		return exit.Kind == syntax.Return && exit.X.Is(syntax.Bool) && exit.X.Text == a.guardOf(s.In).allow
	}) {
		return false
	}
	reads := func(n *syntax.Node) bool {
		n = withoutAwait(a.valueAt(n))
		return onSameEntry(n, write) && n.Last() == "get"
	}
	stored := write.List[1]
	if x, y, whenEqual := sides(s.X); whenEqual {
		return reads(x) && isSame(y, stored) || reads(y) && isSame(x, stored)
	}
	isSet, known := literalFact(stored).truth()
	return known && isSet && reads(s.X)
}

// judgeStoredEarly finds a record that is stored whole ahead of the check which one of its fields calls for,
// as a new password or a role does.
func (a *analysis) judgeStoredEarly(c *check) bool {
	if !a.isSure(c) || c.guard.strength != evident || a.rollsBack(c.expr.In) {
		return false
	}
	for n := c.expr.Statement(); n.Parent != nil; n = n.Parent {
		gate := n.Parent
		if gate.Kind != syntax.If || gate.Y != n || !gate.X.Is(syntax.Attr) || !gate.X.X.Is(syntax.Name) ||
			!wordsOf(gate.X.Text).any(subjects) || a.isUsedLater(gate) {
			continue
		}
		for _, write := range without(c.free.before, nil) {
			if write.End < gate.Start && precedes(write, gate) && a.storesField(write, gate.X) && a.isDeed(write, c) && !a.informs(write, c) {
				return a.failLate(c, write, "stores `"+gate.X.Brief()+"`")
			}
		}
	}
	return false
}

// storesField tells whether a call saves the record of a field, or a copy of it, from which nothing has taken that field out.
func (a *analysis) storesField(write, field *syntax.Node) bool {
	if write.Kind != syntax.Call || !wordsOf(write.Last()).starts(vocab("save update upsert")) || a.weightOf(write) != changing {
		return false
	}
	isWhole := func(n *syntax.Node) bool {
		if n.Is(syntax.Name) && !isSame(n, field.X) {
			n = a.onlyValue(n)
		}
		return isSame(n, field.X) || n.Is(syntax.Dict) && slices.ContainsFunc(n.List, func(entry *syntax.Node) bool {
			return entry.Kind == syntax.Spread && isSame(entry.X, field.X)
		})
	}
	return slices.ContainsFunc(write.List, isWhole) && !write.In.Body.Has(func(n *syntax.Node) bool { return n.Start < write.End && n.Text == field.Text })
}

// isUsedLater tells whether the field that a gate tests goes into later code, or its record into a change
// behind the gate. The earlier write has then left that part of the work undone.
func (a *analysis) isUsedLater(gate *syntax.Node) bool {
	field := gate.X
	return gate.In.Body.Has(func(n *syntax.Node) bool { return n.Start > field.End && isSame(n, field) }) ||
		gate.Y.Has(func(n *syntax.Node) bool { return a.weightOf(n) >= changing && a.feeds(field.X.Text, n, 2) })
}

func (a *analysis) failLate(c *check, write *syntax.Node, deed string) bool {
	c.effect = write
	name := a.effectName(write)
	return c.fail(fault{rule: evidence.GuardLate, remedy: "Move the check before `" + name + "`.",
		message: fmt.Sprintf("`%s` %s before %s has run, so a refusal comes too late", name, deed, c.what())})
}

// judgeCachedAnswer finds a result that is kept once a check has allowed, and then given out ahead of that check to
// whoever asks for its key. A key that holds the caller keeps callers apart.
func (a *analysis) judgeCachedAnswer(c *check) {
	if !a.isSure(c) && !a.isDenied(c) || a.standsAsGuard(c.expr.In) || len(c.faults) > 0 {
		return
	}
	for _, write := range c.protected {
		store, key := entryAt(write, "set")
		if write.Kind == syntax.Assign {
			store, key = entryAt(write.X, "")
		}
		if store == nil || !a.isShared(store) || a.drawsOn(key, 2, isAboutCaller) {
			continue
		}
		for exit := range c.expr.In.Body.All() {
			if exit.Kind != syntax.Return || exit.X == nil || exit.End > c.expr.Start {
				continue
			}
			if way := turnTo(exit, c.expr); way.cond != nil && !a.isAlternative(way, c) && a.drawsOn(exit.X, 1, func(n *syntax.Node) bool {
				from, asked := entryAt(n, "get")
				return from != nil && isSame(from, store) && isSame(asked, key)
			}) {
				f := a.bypass("", "", way)
				f.onRequest, f.message = false, fmt.Sprintf("when `%s`, what `%s` has kept for one caller is given to any without %s", a.conditionText(way), store.Brief(), c.what())
				c.fail(f)
				return
			}
		}
	}
}

// entryAt gives the store and the key in store[key], or in a call of a store's method with this name.
func entryAt(n *syntax.Node, method string) (store, key *syntax.Node) {
	switch {
	case n.Is(syntax.Index):
		return n.X, n.Y
	case n.Is(syntax.Call) && n.X.Is(syntax.Attr) && n.X.Text == method && len(n.List) > 0:
		return n.X.X, n.List[0]
	}
	return nil, nil
}
