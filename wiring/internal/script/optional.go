package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// This file finds the conditions under which a middleware is not put in place at all.

// judgeSwitchedUse finds the conditions without which a middleware is not added, while its routes are.
func (a *analysis) judgeSwitchedUse(applied *application) {
	n := applied.code.Expr.Parent
	if !n.Statement().Is(syntax.Call, syntax.Await, syntax.And, syntax.Or) || len(applied.handlers) == 0 || slices.ContainsFunc(applied.faults, isBroken) {
		return
	}
	for ; n.Parent != nil; n = n.Parent {
		gate := n.Parent
		if !gate.Is(syntax.If, syntax.And, syntax.Or) || gate.X == n {
			continue
		}
		// Whatever the other branch does may be to stop the program, or to put another guard in place.
		replaced := slices.ContainsFunc([]*syntax.Node{gate.Y, gate.Z}, func(branch *syntax.Node) bool {
			return branch != n && slices.ContainsFunc(statements(branch), func(s *syntax.Node) bool { return !isLog(s) })
		})
		if replaced ||
			slices.ContainsFunc(a.Routes, func(r Route) bool { return gate.Holds(r.At) && r.At != applied.code.Expr }) ||
			slices.ContainsFunc(a.Mounts, func(m Mount) bool { return gate.Holds(m.At) }) {
			return
		}
		f := a.bypassBy(applied.guard.name, a.nameOf(applied.handlers[0]), turn{gate.X, gate.Z == n || gate.Kind == syntax.Or}, false)
		f.at = applied.code.Expr
		applied.faults = append(applied.faults, f)
	}
}

// chosenAgainst finds the condition under which something that never refuses is registered in a guard's place.
func (a *analysis) chosenAgainst(value *syntax.Node, g *guard) []fault {
	if named := a.onlyValue(value); named != nil {
		value = named
	}
	if !value.Is(syntax.Choice) || a.letsAllPass(value.Y) == a.letsAllPass(value.Z) {
		return nil
	}
	return []fault{a.notInPlace(turn{value.X, a.letsAllPass(value.Y)}, g)}
}

// unwrapped finds the conditions under which a guard that makes a wrapper gives back the bare handler, or a middleware that never refuses.
func (a *analysis) unwrapped(g *guard) []fault {
	var found []fault
	for n := range a.bodyOf(g).Deep() {
		if n.Kind != syntax.If || len(n.Y.List) == 0 || a.wraps(n.In) || !slices.ContainsFunc(following(n), definesFunction) {
			continue
		}
		exit := n.Y.List[len(n.Y.List)-1]
		if exit.Kind == syntax.Return && exit.X != nil && (a.isParam(exit.X) && a.wrapperIn(n.In) != nil && !mentionsName(n.X, exit.X.Text) || a.letsAllPass(exit.X)) {
			found = append(found, a.notInPlace(turn{n.X, true}, g))
		}
	}
	return found
}

func definesFunction(s *syntax.Node) bool {
	return s.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Def })
}

// letsAllPass tells a middleware that does nothing but hand the request on.
func (a *analysis) letsAllPass(middleware *syntax.Node) bool {
	f := a.functionNamed(middleware)
	return f != nil && a.onlyPassesOn(a.guardOf(f))
}

// notInPlace words a way on which a middleware is not in place. It is the application's own rule, so only its coming counts.
func (a *analysis) notInPlace(way turn, g *guard) fault {
	f := a.bypassBy("", "", way, false)
	f.at = way.cond
	f.message = fmt.Sprintf("when `%s`, anyone is let in without %s", a.conditionText(way), g.name)
	if strings.HasSuffix(f.key, " by default") {
		f.message += ", and that is the default"
	}
	return f
}
