package script

import (
	"slices"
	"strings"
	"unicode"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// addQuestion describes a call that may be made for a verdict, as if it were known to be a guard's. One that has a site has been judged.
func (a *analysis) addQuestion(r *scope.Refuser, call *syntax.Node, sited bool) {
	asked := a.questioned(call)
	if asked == nil {
		return
	}
	presumed := *asked
	presumed.strength, presumed.presumed = evident, true
	c := &check{guard: &presumed, expr: call, standing: true}
	gates := a.follow(c) && c.free.passed || asked.strength == evident && call.Statement().Kind == syntax.Return
	rejects := slices.ContainsFunc(c.refusing, func(s *syntax.Node) bool { return a.rejectionIn([]*syntax.Node{s}) != nil })
	// With no declared effect, only the base can tell that a minor check is late, or has a way round it.
	c.faults = slices.DeleteFunc(c.faults, func(f fault) bool { return f.rule == evidence.GuardLate || f.rule == evidence.GuardBypassed })
	// A mere predicate is a check where its "no" is answered with an error.
	named, dropped := asked.strength > unnamed, a.isDropped(c)
	out, fate := a.describeMinor(c), scope.Fate{Stops: (gates && named || rejects) && len(c.faults) == 0, Serves: true}
	if sited {
		c.faults = nil
	} else if named && fate.Stops {
		out.Ways = slices.DeleteFunc(a.waysOf(c), func(way scope.Way) bool { return testsArgument(way, call) })
		fate.Owed = a.servesRequest(call.In)
	}
	fate.Reads, fate.Drops = !dropped, dropped && !sited && (asked.fn == nil || !asked.raises) && !a.isGivenContinuation(call) && handlerOf(call, nil) == nil &&
		!isToldToRaise(call)
	addMinor(r, c, out, fate)
}

// isToldToRaise tells a call such as is_valid(raise_exception=True).
func isToldToRaise(call *syntax.Node) bool {
	option := call.Arg(-1, "raise_exception")
	return option != nil && literalFact(option) != "=false" && literalFact(option) != nothing
}

// isDropped tells whether a call's result is thrown away, or put in a variable that is at most logged.
func (a *analysis) isDropped(c *check) bool {
	use := carrier(c.expr).Parent
	return use.Is(syntax.Block) || use.Is(syntax.Assign) && use.Parent.Is(syntax.Block) && use.X.Is(syntax.Name) && a.isLocal(use.X) &&
		!slices.ContainsFunc(c.free.uses, func(n *syntax.Node) bool { return !isLog(n.Statement()) })
}

// questioned gives what a call asks, if that is named as a check, says only yes or no, or is tried for nothing but its refusal.
func (a *analysis) questioned(call *syntax.Node) *guard {
	name := wordsOf(call.Last())
	vets := name.starts(vocab("check verify validate")) || call.Last() == "is_valid"
	if len(call.List) == 0 && !vets || isConstruction(call) || call.Parent.Is(syntax.Def, syntax.ClassDef, syntax.Param) || name.starts(vocab("ensure")) {
		return nil
	}
	if edges := a.targets[call]; len(edges) == 1 && !edges[0].unsure {
		g := a.guardOf(edges[0].to)
		if g.strength == unnamed && g.denies && !g.returns && a.spenderAt(call) != nil {
			spends := *g
			spends.strength = vague
			return &spends
		}
		answers := (g.boolean || name.starts(vocab("is has"))) && !g.works || g.raises && !g.works && a.refusalOnError(call) != nil
		if values.IsConstructor(g.fn) || a.wrapperIn(g.fn) != nil || g.strength == unnamed && !answers || !g.returns && !g.raises {
			return nil
		}
		return g
	}
	g, dropped := a.outsideGuard(call.X), carrier(call).Parent.Is(syntax.Block)
	if refusal := a.refusalOnError(call); dropped && refusal != nil && a.denialIn(refusal) != nil {
		return &guard{name: chain(call), strength: evident, shape: shape{raises: true}}
	}
	if g == nil || g.strength != evident && !vets || call.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Def }) {
		return nil
	}
	g.raises = g.raises || !g.boolean && dropped || isToldToRaise(call)
	return g
}

// spenderAt gives the function by which a call uses up a credential that it has checked, as useAuthToken does, or nil.
func (a *analysis) spenderAt(call *syntax.Node) *guard {
	edges, name := a.targets[call], wordsOf(call.Last())
	if len(edges) != 1 || edges[0].unsure || !name.ends(vocab("token code password otp")) {
		return nil
	}
	if g := a.guardOf(edges[0].to); g.raises && (g.denies || name.starts(vocab("consume redeem"))) {
		return g
	}
	return nil
}

// refusalOnError gives the rejection with which the error of a call is answered, if a try holds nothing else, or nil.
func (a *analysis) refusalOnError(call *syntax.Node) *syntax.Node {
	handler := handlerOf(call, nil)
	if handler == nil || len(handler.Parent.X.List) > 1 {
		return nil
	}
	return a.rejectionIn(handler.Z.List)
}

// testsArgument tells whether a way round a call rests on a variable that the call is given, other than a request.
func testsArgument(way scope.Way, call *syntax.Node) bool {
	operand := strings.FieldsFunc(way.Operand, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(call.List, func(arg *syntax.Node) bool {
		return arg.Has(func(n *syntax.Node) bool {
			return n.Is(syntax.Name, syntax.Attr) && !n.Parent.Is(syntax.Attr) && !requestWords.has(n.Text) && slices.Contains(operand, n.Text)
		})
	})
}
