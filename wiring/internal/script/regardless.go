package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/syntax"
)

// This file finds the changes that are made although a check refuses.

// onTheWayOut gives what runs after a check has refused: its own branch, and the finally blocks around it.
func onTheWayOut(c *check) []*syntax.Node {
	after := slices.Clone(c.refusing)
	for n := c.expr; n.Parent != nil; n = n.Parent {
		if try := n.Parent; try.Kind == syntax.Try && try.Z != nil && try.Z != n {
			for _, s := range lead(try.Z.List) {
				after = slices.AppendSeq(after, s.All())
			}
		}
	}
	return after
}

// judgeWayOut finds the effect that the policy names for a guard among what follows its refusal.
func (a *analysis) judgeWayOut(c *check) bool {
	for _, n := range onTheWayOut(c) {
		if slices.ContainsFunc(a.declarations, func(d declaration) bool {
			return d.guard.is(c.guard) && slices.ContainsFunc(a.targets[n], func(e edge) bool { return slices.Contains(d.effects, e.to) })
		}) {
			return c.fail(fault{rule: evidence.RefusalContinues, at: n, remedy: "Run it only once the guard has allowed.",
				message: fmt.Sprintf("`%s` runs also when %s refuses", a.effectName(n), c.what())})
		}
	}
	return false
}

// writesRegardless lists the changes that come before a check, and the calls and writes after its refusal.
func (a *analysis) writesRegardless(c *check) []scope.Write {
	var found []scope.Write
	for _, n := range onTheWayOut(c) {
		if sets := n.Kind == syntax.Assign && n.X.Is(syntax.Attr, syntax.Index); sets || n.Kind == syntax.Call {
			found = append(found, scope.Write{Text: spelled(n), Target: n.X.Brief(), Afterwards: true, Sets: sets, Line: n.Line()})
		}
	}
	for _, n := range without(c.free.before, nil) {
		if n.End > c.expr.Start || !precedes(n, c.expr) {
			continue
		}
		writes := slices.ContainsFunc(a.targets[n], func(e edge) bool {
			return !wordsOf(e.to.Name).starts(chores) && !wordsOf(e.to.Name).starts(vocab("find list fetch")) && e.to.Body.Has(changesOwnField)
		})
		if writes || n.Kind == syntax.Call && changedBy(n) != nil {
			found = append(found, scope.Write{Text: spelled(n), Target: n.X.Brief(), Line: n.Line()})
		} else if n.Kind == syntax.Assign {
			for _, target := range append([]*syntax.Node{n.X}, n.X.List...) {
				found = append(found, scope.Write{Text: spelled(n), Target: target.Brief(), Line: n.Line()})
			}
		}
	}
	return found
}

func changesOwnField(n *syntax.Node) bool {
	changed := changedBy(n)
	return changed != nil && changed.Root().Is(syntax.Self)
}
