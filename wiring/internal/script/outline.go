package script

import (
	"slices"
	"strings"
	"sync"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// outlines describes each function with checks that sites rest on, for a comparison with another tree.
func (a *analysis) outlines() map[string]scope.Outline {
	byExpr, byGuard := map[*syntax.Node][]string{}, map[*syntax.Func][]string{}
	for _, p := range a.placed {
		byExpr[p.code.Expr] = append(byExpr[p.code.Expr], p.ID)
		if p.guard.fn != nil {
			byGuard[p.guard.fn] = append(byGuard[p.guard.fn], p.ID)
		}
	}
	all := map[string]scope.Outline{}
	for _, f := range a.funcs {
		if !a.reachable[f] || f.Node == nil {
			continue
		}
		o, around := scope.Outline{File: f.Module.File}, byGuard[f]
		if g := a.enclosingApplied(f); g != nil {
			if around = byGuard[g.fn]; len(around) > 0 && (a.wraps(f) || f.Body.Has(a.runsGuard)) {
				o.Checks = append(o.Checks, scope.Check{Title: g.name, Line: f.Node.Line(), Sites: around, Ways: a.earlyPasses(f)})
			}
		}
		for _, c := range a.checks[f] {
			sites := byExpr[c.expr]
			if len(sites) == 0 {
				sites = around
			}
			if len(sites) > 0 && c.free.passed {
				o.Checks = append(o.Checks, scope.Check{
					Text: spelled(c.expr), Title: c.what(), Line: c.expr.Line(), Sites: sites,
					Behind: a.errandsIn(c.protected), Unasked: a.errandsIn(without(c.free.before, nil)), Ahead: a.errandsAhead(c), Ways: a.waysOf(c), Regardless: a.writesRegardless(c),
					Denies: c.guard.denies || a.isDenied(c), Awaited: c.code.Await != nil, Unawaited: isTakenAtOnce(c),
				})
			}
		}
		if len(o.Checks) > 0 {
			slices.SortStableFunc(o.Checks, func(c, d scope.Check) int { return c.Line - d.Line })
			o.Conditions = conditionsIn(f)
			all[a.nameOf(f)] = o
		}
	}
	return all
}

// isTakenAtOnce tells whether the result of code that cannot be read is tested as it comes, or dropped, with no await.
func isTakenAtOnce(c *check) bool {
	if c.code.Form != scriptsite.Call || c.guard.fn != nil || c.code.Await != nil || isHandedBack(c.expr) {
		return false
	}
	isTest := func(n *syntax.Node) bool { return slices.Contains(c.free.tests, n) || isLog(n.Statement()) }
	return c.expr.Parent.Is(syntax.Block) || isTest(c.expr) || len(c.free.tests) > 0 && !slices.ContainsFunc(c.free.uses, func(use *syntax.Node) bool { return !isTest(use) }) &&
		c.expr.Parent.Is(syntax.Assign)
}

// spelled gives a node's source on one line, at any length.
func spelled(n *syntax.Node) string { return strings.Join(strings.Fields(n.Source()), " ") }

func conditionsIn(f *syntax.Func) []string {
	var found []string
	for n := range f.Body.All() {
		if n.Is(syntax.If, syntax.Choice) {
			for _, operand := range simpleTurns(turn{n.X, true}) {
				found = append(found, spelled(operand.cond))
			}
		}
	}
	return found
}

// simpleTurns gives the operands of a turn's condition, each with the truth by which it works towards that turn.
func simpleTurns(t turn) []turn {
	switch t.cond.Kind {
	case syntax.Not:
		return simpleTurns(turn{t.cond.X, !t.value})
	case syntax.And, syntax.Or:
		return append(simpleTurns(turn{t.cond.X, t.value}), simpleTurns(turn{t.cond.Y, t.value})...)
	}
	return []turn{t}
}

// errandsAhead gives the errands that run with a check unasked, less those that it needs, that a refusal undoes or that
// lie in a branch with a check of its own.
func (a *analysis) errandsAhead(c *check) []scope.Errand {
	var found []scope.Errand
	remembered := sync.OnceValue(func() trace { return a.walkRemembering(c.expr.In, c.expr) })
	for _, n := range without(c.free.before, nil) {
		errand := a.errandsIn([]*syntax.Node{n})
		if len(errand) == 0 || n.Holds(c.expr) || handles(c.expr, n) {
			continue
		}
		way := turnTo(n, c.expr)
		if n.End <= c.expr.Start && (precedes(n, c.expr) || a.runsInto(n, c.expr)) {
			if (!a.informs(n, c) || storesRecord(n)) && (!c.escapes || !a.rollsBack(n.In)) {
				found = append(found, errand[0])
			}
			continue
		}
		if n.End > c.expr.Start {
			// What comes later is reached by a turn round the check, or else past a loop that had nothing to check.
			way = turn{}
			if i := slices.IndexFunc(c.free.before[n], func(t turn) bool { return t.cond != nil && slices.Contains(remembered().before[n], t) }); i >= 0 {
				way = c.free.before[n][i]
			}
		}
		if way.cond != nil && !a.isAlternative(way, c) && !a.isGuardedAfter(way.cond, n, c) && !a.isNothingToCheck(way, c) && !opensPublicPath(way) && !asksRight(way.cond) {
			errand[0].When = a.conditionText(way)
			found = append(found, errand[0])
		}
	}
	return found
}

// storesRecord tells a call that changes what is stored, whatever else its result is needed for.
func storesRecord(call *syntax.Node) bool {
	name := wordsOf(call.Last())
	return name.starts(vocab("create insert save update edit delete")) && !name[1:].any(tools) && wordsOf(chain(call)).any(stores, vocab("crud"))
}

// chores are done for the sake of other work.
var chores = vocab(`lock unlock acquire release close cancel wait sleep begin rollback connect open init ensure load reload refresh touch parse read
	check validate verify assert clean cleanup set setdefault setattr emit flash track record get clear sort normalize configure prepare`)

// setsState tells a function of the repository that sets or clears more than a field: it takes time, or makes a change of its own.
func (a *analysis) setsState(call *syntax.Node) bool {
	if !wordsOf(call.Last()).starts(vocab("set clear")) || len(a.targets[call]) != 1 {
		return false
	}
	f := a.targets[call][0].to
	return f.Async || call.Parent.Is(syntax.Await) || f.Body.Has(func(n *syntax.Node) bool {
		// It may leave the change to the record that it is given.
		return a.weightOf(n) == changing || n.Kind == syntax.Call && n.X.Is(syntax.Attr) && wordsOf(n.Last()).starts(vocab("set")) && a.isParam(n.X.X) && !isReply(n) && !isScratch(n)
	})
}

// isLastingWrite tells an assignment that takes effect by itself: to a session, or to a field of a record that its function fetches and never saves.
func (a *analysis) isLastingWrite(n *syntax.Node) bool {
	if n.Kind != syntax.Assign || !n.X.Is(syntax.Attr, syntax.Index) || inHandler(n) {
		return false
	}
	if wordsOf(chain(n.X.X)).ends(vocab("session")) {
		return wordsOf(n.X.Brief()).any(identities)
	}
	fetched := withoutAwait(a.onlyValue(n.X.X))
	return n.X.X.Is(syntax.Name) && !isScratch(n.X) && !wordsOf(n.X.X.Text).any(replyWords) && fetched.Is(syntax.Call, syntax.Index) && a.isShared(fetched) &&
		(fetched.Kind == syntax.Index || wordsOf(fetched.Last()).starts(vocab("get find"))) &&
		!n.In.Body.Has(func(call *syntax.Node) bool {
			return call.Kind == syntax.Call && wordsOf(call.Last()).any(vocab("save commit flush update persist put set write"))
		})
}

// errandsIn picks the calls that are made for what they do, with success still ahead: they change
// something, or their result is dropped. Chores, checks, replies and what fills in a local value are none.
func (a *analysis) errandsIn(nodes []*syntax.Node) []scope.Errand {
	var found []scope.Errand
	for _, n := range nodes {
		if a.isLastingWrite(n) {
			found = append(found, scope.Errand{Callee: n.X.Brief() + " =", Stores: true, Line: n.Line()})
		}
		if n.Kind != syntax.Call {
			continue
		}
		weight, block := a.weightOf(n), n.Statement().Parent
		switch {
		case weight != changing && (weight != plain || !carrier(n).Parent.Is(syntax.Block)):
		case wordsOf(n.Last()).starts(chores) && !a.setsState(n) && !makesIfAbsent(n), wordsOf(n.Last())[min(1, len(wordsOf(n.Last()))):].any(tools), wordsOf(chain(n)).any(housekeeping, vocab("messages")):
		case isScratch(n), isReply(n), n.X.Is(syntax.Attr) && (a.isLocalValue(n.X.X) || weight == plain && mutators.has(n.X.Text)):
		case inHandler(n), inFinally(n), block.Is(syntax.Block) && block != n.In.Body && (a.denialOf(block.List) != nil || slices.ContainsFunc(block.List, a.isRaise)):
		case slices.ContainsFunc(a.checks[n.In], func(c *check) bool { return c.expr.Holds(n) }):
		default:
			found = append(found, scope.Errand{Callee: n.X.Brief(), Text: spelled(n), Changes: weight == changing, Line: n.Line()})
		}
	}
	return found
}
