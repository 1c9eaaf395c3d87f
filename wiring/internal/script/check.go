package script

import (
	"maps"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// check is one place where a guard is called or written inline.
type check struct {
	guard *guard
	expr  *syntax.Node
	code  scriptsite.Site
	// standing is set when the guard is one by itself, and unsure when the call may not reach it.
	standing, unsure bool

	readings []reading
	// denied holds, for a switch whose readings are the labels that it admits, the others.
	denied []*syntax.Node
	// free is the walk with the verdict unknown, and refused the walk after a refusal.
	free, refused trace
	// protected runs only after the guard has allowed, refusing only after it has
	// refused, and unprotected after both.
	protected, refusing, unprotected []*syntax.Node
	// escapes is set when the refusal itself, and no later error, leaves the function.
	escapes bool
	effect  *syntax.Node
	weight  weight
	faults  []fault
}

// findChecks finds the checks in one function.
func (a *analysis) findChecks(f *syntax.Func) []*check {
	found := a.settledChecks(f)
	denies := a.guardOf(f).denies
	for n := range f.Body.All() {
		if n.Kind != syntax.Call || n.Parent.Is(syntax.Def, syntax.ClassDef, syntax.Param) || a.passesOn(n) || a.wrappedIn(n) != nil && a.appliedGuard(n) != nil {
			continue
		}
		for _, c := range a.candidates(n, denies) {
			if a.follow(c) {
				found = append(found, c)
			}
		}
	}
	held := slices.ContainsFunc(a.request.Known, func(name string) bool { return strings.HasPrefix(name, a.nameOf(f)+": ") })
	if denies || held || f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Choice || a.isShortGate(n) }) {
		found = append(found, a.inlineChecks(f, found)...)
	}
	for _, c := range found {
		a.judgeSelfCompared(c)
		a.judgeLastRound(c)
		a.judgeLeftCallback(c)
	}
	a.shareFaults(found)
	if denies {
		a.judgeFallbacks(f, found)
	}
	return slices.DeleteFunc(slices.Clone(found), func(c *check) bool {
		return len(c.faults) == 0 && (a.isPreliminary(c, found) || a.isReadInline(c, found))
	})
}

// isReadInline tells a function with no guard's name that does some work and gives its outcome, which an inline check then reads.
func (a *analysis) isReadInline(c *check, all []*check) bool {
	use := carrier(c.expr).Parent
	return c.code.Form == scriptsite.Call && len(c.readings) == 0 && c.guard.fn != nil && !a.declared[c.guard.fn] && strengthOf("", c.guard.fn.Name) == unnamed &&
		use.Is(syntax.Assign) && use.X.Is(syntax.Name) &&
		slices.ContainsFunc(all, func(other *check) bool {
			flag := withoutNot(other.expr)
			return other.code.Form == scriptsite.Inline && flag.Is(syntax.Attr) && isSame(flag.X, use.X) && vocab("ok success error").has(flag.Text)
		})
}

// candidates gives a check for each guard that a call may run. In a function that
// denies, any function of the repository may turn out to be one.
func (a *analysis) candidates(call *syntax.Node, denies bool) []*check {
	edges := a.targets[call]
	if g := a.guardOfEach(call); g != nil {
		return []*check{{guard: g, expr: call, standing: true, code: scriptsite.Site{Guard: g.fn, Asked: askedOfEach(call)}}}
	} else if def := call.In.Node; def != nil && def.Parent.Is(syntax.Call) && a.guardOfEach(def.Parent) != nil {
		return nil
	} else if asksPermission(call) {
		return []*check{{guard: eachPermission(call), expr: call, standing: true}}
	} else if sortsCaughtError(call) {
		return nil
	}
	if len(edges) == 0 {
		if g := a.outsideGuard(call.X); g != nil && !isConstruction(call) && !skipsSignature(call) && (len(call.List) == 0 || !call.List[len(call.List)-1].Is(syntax.Def)) {
			g.raises = g.raises || a.isTriedForError(call, g)
			return []*check{{guard: g, expr: call, standing: g.strength == evident && (g.raises || g.returns)}}
		}
		return nil
	}
	overridden := len(edges) > 1 && call.X.Is(syntax.Attr) && call.X.X.Is(syntax.Self) && values.ClassOf(call) != nil &&
		!slices.ContainsFunc(edges, func(e edge) bool { return e.to.Name != call.X.Text || a.declared[e.to] })
	if overridden {
		edges = edges[:1]
	}
	var found []*check
	for _, e := range edges {
		standing := a.standsAsGuard(e.to)
		if e.to != call.In && !values.IsConstructor(e.to) && call.Text != "new" && a.wrapperIn(e.to) == nil && (standing || denies && len(edges) == 1 && a.mayDecide(call, e.to)) {
			c := &check{guard: a.guardOf(e.to), expr: call, standing: standing, unsure: e.unsure}
			c.code.Guard, c.code.Among = e.to, len(edges) > 1
			if overridden {
				// The overrides of a method are one guard, named after the class that calls it.
				family := *c.guard
				family.name, c.guard = a.nameIn(call.In.Module, values.ClassOf(call).Name+"."+call.X.Text), &family
			}
			found = append(found, c)
		}
	}
	return found
}

func sortsCaughtError(call *syntax.Node) bool {
	if !inHandler(call) {
		return false
	}
	name := wordsOf(call.Last())
	return name.starts(vocab("is looks")) && name.ends(vocab("error"))
}

var lookUps = vocab(`config setting settings option options env errors mode enabled header headers param params`)

// mayDecide tells whether a function with no guard's name or shape is a guard
// where its result alone leads to a denial: not if it only looks a setting up.
func (a *analysis) mayDecide(call *syntax.Node, f *syntax.Func) bool {
	gate, _ := gateOf(carrier(call))
	return a.guardOf(f).returns && len(call.List) > 0 && !commonMethods.has(f.Name) && !wordsOf(f.Name).any(lookUps) &&
		(!gate.Is(syntax.If) || !gate.X.Is(syntax.And))
}

// follow works out what becomes of a guard's verdict. It tells whether the call is a site.
func (a *analysis) follow(c *check) bool {
	f, g := c.expr.In, c.guard
	if g.fn != nil && g.fn.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Yield }) {
		return false
	}
	c.code.Expr, c.code.Allow, c.code.Raises, c.code.Await = c.expr, g.allow, g.raises, awaitOf(c.expr)
	if c.free = a.walk(f, scenario{}, c.expr); !c.free.passed {
		return a.isSure(c) && a.judgeDead(c)
	}
	if a.isSure(c) && a.judgeMisread(c) {
		return true
	}
	// Whatever a function is named, a denial that rests on its result is meant to happen.
	if c.readings = a.readings(c, c.free); !a.isSure(c) && !c.unsure && a.isDenied(c) && a.judgeMisread(c) {
		return true
	}
	if len(c.readings) == 0 && (!g.raises || !c.standing) {
		return c.standing && (a.isReturned(c) || a.filters(c) || a.judgeUnread(c))
	}
	if len(c.readings) == 0 && g.fn != nil && g.allow == "true" && wordsOf(g.fn.Name).starts(vocab("is has can")) && a.judgeUnread(c) {
		return true // its errors still stop the work, but its "no" does not
	}
	if len(c.readings) == 0 && c.unsure && c.code.Among && a.seams[f] != dispatcher && a.seams[f] != routed {
		return false // a call by a computed name, with nothing to show that it is meant for guards
	}
	a.compare(c)
	if a.judgeUnstopped(c) || a.judgeWayOut(c) {
		return true
	}
	if !a.gates(c) {
		c.code.Tests = nil
		return c.standing && a.isReturned(c)
	}
	a.describe(c)
	a.judgeOrder(c)
	a.judgeStandIns(c)
	return true
}

// judgeMisread finds a verdict that is taken for what it is not, so that it always allows.
func (a *analysis) judgeMisread(c *check) bool {
	return a.judgeUnawaited(c) || a.judgeLostVerdict(c) || a.judgeTruthAsNull(c) || a.judgePairAsTruth(c)
}

// isSure tells whether a check is a guard's beyond doubt, so that misusing it is a fault.
func (a *analysis) isSure(c *check) bool {
	g := c.guard
	return c.standing && !c.unsure && (g.strength == evident || g.denies || g.relays || g.boolean && !g.works ||
		a.seams[c.expr.In] >= dispatcher && (g.allow == "null" || g.raises && !g.returns))
}

func awaitOf(call *syntax.Node) *syntax.Node {
	for n, last := call, carrier(call); n != last; n = n.Parent {
		if n.Parent.Kind == syntax.Await {
			return n.Parent
		}
	}
	return nil
}

// compare walks the function once with the guard allowing and once with it refusing.
func (a *analysis) compare(c *check) {
	allowing, refusing := scenario{forced: map[*syntax.Node]bool{}}, scenario{raises: len(c.readings) == 0, names: c.guard.names}
	for _, r := range c.readings {
		allowing.forced[r.test] = !r.refuse
		c.code.Tests = append(c.code.Tests, scriptsite.Test{Expr: r.test, Allow: !r.refuse})
	}
	refusing.forced = maps.Clone(allowing.forced)
	for test, allow := range refusing.forced {
		refusing.forced[test] = !allow
	}
	for _, label := range c.denied {
		allowing.forced[label] = false
	}
	allowed := a.walk(c.expr.In, allowing, c.expr)
	c.refused = a.walk(c.expr.In, refusing, c.expr)
	c.protected, c.refusing = without(allowed.after, c.refused.after), without(c.refused.after, allowed.after)
	c.unprotected = slices.DeleteFunc(without(allowed.after, nil), func(n *syntax.Node) bool { return !c.refused.after[n] })
	c.effect, c.weight = a.heaviest(c.protected)
	c.escapes = slices.ContainsFunc(c.refused.escaping, func(n *syntax.Node) bool { return handles(n, c.expr) || !slices.Contains(allowed.escaping, n) })
}

func (c *check) denial() *syntax.Node {
	for _, r := range c.readings {
		if r.denial != nil {
			return r.denial
		}
	}
	return nil
}

// isDenied tells whether a check's refusal is surely a denial. A mere message,
// such as "not allowed", is one only in a seam or where the condition says who is asking.
func (a *analysis) isDenied(c *check) bool {
	denial := c.denial()
	return denial != nil && (!isMessage(denial) || a.seams[c.expr.In] >= dispatcher || a.drawsOn(c.expr, 1, namesSubject))
}

func namesSubject(n *syntax.Node) bool { return wordsOf(n.Text).any(subjects) }

// gates tells whether a check decides on going on, and is not just one more question.
func (a *analysis) gates(c *check) bool {
	f := c.expr.In
	leaves := slices.ContainsFunc(c.refusing, a.isExit)
	if c.denial() != nil && !c.standing && c.guard.strength != evident {
		return leaves && a.isDenied(c)
	} else if c.denial() != nil {
		return leaves || len(c.protected) > 0 || c.standing
	}
	if c.guard.strength != evident && !c.guard.denies && !c.guard.relays && c.weight < changing && a.seams[f] < dispatcher {
		return false
	}
	if len(c.readings) == 0 {
		handler := handlerOf(c.expr, c.guard.names)
		return handler == nil || a.leaves(handler.Z.List) || c.guard.strength == evident && a.leaves(handler.Parent.X.List) || c.weight >= changing || c.weight == plain && !c.guard.returns && c.guard.fn != nil ||
			handler.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && (a.respondsBy(n) || a.keepsRefusal(n)) })
	}
	if !c.standing && c.guard.strength != evident || !a.isBail(c.refusing) {
		return false
	}
	leaves = leaves || a.standsAsGuard(f) && endsInNo(c.readings[0].test.Statement(), a.guardOf(f))
	return c.weight >= changing || len(c.protected) > 0 && (leaves || a.leaves(lead(following(c.readings[0].test.Statement()))) && c.weight >= plain && c.guard.allow == "null") ||
		(leaves || c.weight == answering) && a.standsAsGuard(f)
}

// isReturned tells whether a guard hands another's verdict on to its own caller. A
// comparison from a library is then no site: it is that guard's body.
func (a *analysis) isReturned(c *check) bool {
	f := c.expr.In
	// A function that is hung on a request has callers, though none can be seen, and they get what it makes of the verdict.
	hung := c.guard.strength == evident && a.isGivenAway(f.Node)
	if c.guard.allow == "" || c.guard.fn == nil || !a.standsAsGuard(f) && a.seams[f] != middleware && !hung {
		return false
	}
	return slices.ContainsFunc(append(slices.Clone(c.free.uses), c.expr), func(n *syntax.Node) bool {
		for n.Parent.Is(syntax.Await, syntax.Not, syntax.And, syntax.Or) {
			n = n.Parent
		}
		return n.Parent.Is(syntax.Return) || hung && n.Statement().Is(syntax.Return)
	})
}

// filters tells whether a guard that the policy or the base names is the condition of a comprehension.
func (a *analysis) filters(c *check) bool {
	clause := c.expr.Parent
	return a.named[c.guard.fn] && c.guard.boolean && clause.Is(syntax.Other) && clause.Parent.Is(syntax.Sequence) && clause.Parent.Text == "for"
}

// describe fills in what the instrumenter needs beyond the tests.
func (a *analysis) describe(c *check) {
	if c.code.Form == scriptsite.Call {
		use := carrier(c.expr).Parent
		c.code.Data = use.Is(syntax.Call, syntax.Pair, syntax.Return, syntax.Attr, syntax.Sequence) || use.Is(syntax.Assign) && !use.X.Is(syntax.Name) ||
			slices.ContainsFunc(c.free.uses, func(n *syntax.Node) bool {
				return !slices.ContainsFunc(c.readings, func(r reading) bool { return r.test.Holds(n) }) &&
					!slices.ContainsFunc(c.refusing, func(s *syntax.Node) bool { return s.Holds(n) })
			})
		c.code.Data = c.code.Data && !c.guard.boolean && c.guard.allow != "null" && (c.guard.returns || c.guard.fn == nil)
		handler := handlerOf(c.expr, nil)
		c.code.Fallible = !c.guard.raises && (c.expr.Parent.Last() == "catch" ||
			handler != nil && c.effect != nil && !handler.Parent.X.Holds(c.effect) && !a.swallows(c))
	}
	for _, exit := range c.refusing {
		if exit.Is(syntax.Return, syntax.Raise, syntax.Jump) && a.actsBefore(exit) && a.fallsInto(exit, c.effect) && !a.divertsChain(exit, c.effect) {
			c.code.Exits = append(c.code.Exits, exit)
		}
	}
}

// actsBefore tells whether a refusal does something before, or as, it leaves by exit.
func (a *analysis) actsBefore(exit *syntax.Node) bool {
	if call := withoutAwait(exit.X); exit.Kind == syntax.Return && call.Is(syntax.Call) && a.respondsBy(call) {
		return true
	}
	return exit.Parent.Is(syntax.Block) && slices.ContainsFunc(exit.Parent.List, func(s *syntax.Node) bool {
		return s.Start < exit.Start && (s.Is(syntax.Call, syntax.Await) || s.Kind == syntax.Assign && !s.X.Is(syntax.Name))
	})
}

// divertsChain tells a refusal that is handed to next, where all that follows is another call of next. The
// router has then left the route, so the handler would not run even with no exit.
func (a *analysis) divertsChain(exit, effect *syntax.Node) bool {
	isNext := func(n *syntax.Node) bool { return n.Kind == syntax.Call && a.isParam(n.X) && n.X.Text == "next" }
	return a.Dialect.Braces && isNext(effect) && exit.Parent.Has(func(n *syntax.Node) bool { return isNext(n) && len(n.List) > 0 && n.Start < exit.End })
}

// respondsBy tells whether a call sends the refusal: through the response that its
// function was given, or in JavaScript to the function's continuation.
func (a *analysis) respondsBy(call *syntax.Node) bool {
	isResponse := func(n *syntax.Node) bool { return a.isParam(n) && wordsOf(n.Text).any(vocab("res response reply")) }
	return call.X.Is(syntax.Attr) && isResponse(call.Root()) ||
		a.Dialect.Braces && (slices.ContainsFunc(call.List, isResponse) || a.isParam(call.X) && continuations.has(call.X.Text))
}

// sendsAnswer tells whether a call ends a JavaScript response, so that there can be no second one.
func (a *analysis) sendsAnswer(n *syntax.Node) bool {
	return a.Dialect.Braces && n.Is(syntax.Call) && n.X.Is(syntax.Attr) && vocab("send sendStatus json end redirect").has(n.X.Text) && a.respondsBy(n)
}

// sendsDenial tells whether a check's refusal ends the response with its denial.
func (a *analysis) sendsDenial(c *check) bool {
	denial := c.denial()
	return denial != nil && slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return a.sendsAnswer(n) && n.Holds(denial) })
}

// fallsInto tells whether the effect would run if exit were not there.
func (a *analysis) fallsInto(exit, effect *syntax.Node) bool {
	for n := exit; effect != nil && n.Parent != nil; n = n.Parent {
		if n.Parent.Holds(effect) {
			return n.Parent.Kind == syntax.Block && effect.Start > exit.Start
		}
	}
	return false
}
