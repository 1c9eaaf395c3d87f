package script

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// inlineChecks finds the conditions that deny without the help of a guard.
func (a *analysis) inlineChecks(f *syntax.Func, calls []*check) []*check {
	var found []*check
	for gate := range f.Body.All() {
		if isCase(gate) && !isCase(gate.Parent) {
			found = append(found, a.caseChecks(gate, calls)...)
		} else if !isCase(gate) && (gate.Is(syntax.If, syntax.Choice) || a.isShortGate(gate)) {
			found = append(found, a.gateChecks(gate, calls)...)
		}
	}
	return found
}

// isShortGate tells a statement such as "allowed or abort(403)". In Python a longer chain has no condition that could be sabotaged as a whole.
func (a *analysis) isShortGate(n *syntax.Node) bool {
	return n.Is(syntax.And, syntax.Or) && n.Parent.Is(syntax.Block) && (a.Dialect.Braces || n.X.Kind != n.Kind)
}

func (a *analysis) gateChecks(gate *syntax.Node, calls []*check) []*check {
	c := inlineCheck(a.inlineName(gate), gate.X)
	r, ok := a.read(c, gate.X, true, true)
	if !ok && a.isNamed(c.guard) {
		r, ok = a.reworded(gate)
	}
	if !ok || !a.isOwnDecision(gate, r.denial, calls) {
		return a.knownOperands(gate, calls)
	} else if c.readings = []reading{r}; a.keepsBack(c) {
		return []*check{c}
	}
	return nil
}

func inlineCheck(name string, cond *syntax.Node) *check {
	return &check{guard: &guard{name: name}, expr: cond, code: scriptsite.Site{Form: scriptsite.Inline, Expr: cond}}
}

// keepsBack judges a condition that is read as a refusal, and tells whether it guards anything, or was meant to.
func (a *analysis) keepsBack(c *check) bool {
	f := c.expr.In
	if !a.isDenied(c) {
		return false
	}
	if c.free = a.walk(f, scenario{}, c.expr); !c.free.passed || a.neverRefuses(c) {
		a.judgeDead(c)
		return true
	}
	if a.compare(c); a.judgeLibraryPromise(c) || a.judgeUnstopped(c) {
		return true
	}
	leaves := slices.ContainsFunc(c.refusing, a.isExit) || a.isShortGate(c.expr.Parent) && a.isRaise(c.expr.Parent.Y)
	guards := c.weight >= changing || a.picksAnswer(c) ||
		(c.weight > trivial || a.standsAsGuard(f) && (a.isGuardBody(c) || isCallback(f)) || a.earlyEffect(c) != nil) && leaves
	if guards {
		a.describe(c)
		a.judgeOrder(c)
	}
	return guards
}

func (a *analysis) inlineName(gate *syntax.Node) string {
	return a.nameOf(gate.In) + ": " + a.withoutConstants(gate.X).Brief()
}

// reworded reads a gate that still turns the request away, though no longer with a denial.
func (a *analysis) reworded(gate *syntax.Node) (reading, bool) {
	if then := statements(gate.Y); gate.Kind == syntax.If && a.leaves(then) {
		for n := range gate.Y.All() {
			if blamesRequest(n) {
				return reading{gate.X, true, n}, true
			}
		}
		if exit := then[len(then)-1]; exit.Kind == syntax.Raise && exit.X != nil && !isCaught(exit, a.raisedNames(exit)) {
			return reading{gate.X, true, exit.X}, true
		}
	}
	return reading{}, false
}

// blamesRequest tells the status, or the name of an answer, for a request that is wrong whoever sends it.
func blamesRequest(n *syntax.Node) bool {
	return n.Kind == syntax.Number && vocab("400 404 409 422").has(n.Text) ||
		n.Is(syntax.Name, syntax.Attr) && rejections.MatchString(n.Text)
}

var rejections = regexp.MustCompile(`(?i)bad_?request|not_?found`)

// picksAnswer tells whether a condition decides if a route sends a status of denial or goes on to its own answer.
func (a *analysis) picksAnswer(c *check) bool {
	sends := func(n *syntax.Node) bool { return a.sendsAnswer(n) && a.denialIn(n) == nil }
	return a.seams[c.expr.In] == routed && c.denial().Kind == syntax.Number && slices.ContainsFunc(c.protected, sends) && a.sendsDenial(c)
}

// knownOperands gives the conditions that refuse beside a guard's call, or with no denial, in one gate, and stand alone in
// the other tree. Without them, what is left when that call is deleted would pass for its successor.
func (a *analysis) knownOperands(gate *syntax.Node, calls []*check) []*check {
	var found []*check
	for _, cond := range operands(gate.X, syntax.Or) {
		c := inlineCheck(a.nameOf(gate.In)+": "+cond.Brief(), cond)
		if cond == gate.X || !a.namedOutside[c.guard.name] || slices.ContainsFunc(calls, func(c *check) bool { return cond.Holds(c.expr) }) {
			continue
		}
		r, ok := a.read(c, cond, true, true)
		if !ok || r.denial == nil {
			r, ok = a.reworded(gate)
			r.test = cond
		}
		if ok {
			c.readings, c.free = []reading{r}, a.walk(gate.In, scenario{}, cond)
			a.compare(c)
			found = append(found, c)
		}
	}
	return found
}

// withoutConstants gives the part of a condition that names it, also when a constant has been put in front.
func (a *analysis) withoutConstants(cond *syntax.Node) *syntax.Node {
	switch {
	case cond.Is(syntax.And, syntax.Or) && a.constant(cond.X) != unknown:
		return cond.Y
	case cond.Is(syntax.And, syntax.Or) && a.constant(cond.Y) != unknown:
		return cond.X
	}
	return cond
}

func (a *analysis) neverRefuses(c *check) bool {
	value, known := decide(c.expr, func(n *syntax.Node) fact {
		// A guard that is named and not called is a function, which is true.
		if d := a.Values.Definitions(n); n.Kind == syntax.Name && len(d) == 1 && (d[0].Kind == syntax.Def || d[0].Kind == syntax.Assign && d[0].Y.Is(syntax.Def)) {
			return truthy
		}
		return cmp.Or(a.constant(n), a.settledAbove(n))
	})
	if known && value != c.readings[0].refuse {
		c.free.blocked = append(c.free.blocked, turn{c.expr, value})
		return true
	}
	return false
}

// isOwnDecision tells an inline guard from a branch that reports a refusal made elsewhere.
func (a *analysis) isOwnDecision(gate, denial *syntax.Node, calls []*check) bool {
	taken := slices.ContainsFunc(calls, func(c *check) bool {
		return gate.X.Holds(c.expr) || slices.ContainsFunc(c.readings, func(r reading) bool { return gate.X.Holds(r.test) }) ||
			slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return n.Holds(denial) }) ||
			slices.ContainsFunc(c.faults, isBroken) && slices.ContainsFunc(values.Targets(carrier(c.expr).Parent.X), func(name *syntax.Node) bool { return mentionsName(gate.X, name.Text) })
	})
	return !taken && !inHandler(gate) && !reportsError(gate)
}

// reportsError tells whether a condition looks at an answer or an error from elsewhere, as a client's code does.
func reportsError(gate *syntax.Node) bool {
	sortsErrors := wordsOf(gate.In.Name).ends(vocab("error errors"))
	return gate.X.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.String && n.Parent.Is(syntax.Call) && vocab("includes indexOf").has(n.Parent.Last()) && (sortsErrors || namesDenial(n.Text)) ||
			n.Kind == syntax.Number && (denialCodes.has(n.Text) || n.Text == "200") || n.Text == "status_code" || n.Text == "statusCode" ||
			n.Kind == syntax.String && n.Parent.Is(syntax.Compare) && (namesDenial(n.Text) || wordsOf(n.Text).any(vocab("error failure"))) && !wordsOf(gate.X.Source()).any(decisionWords) ||
			n.Is(syntax.Name, syntax.Attr) && wordsOf(n.Text).ends(vocab("error exception exceptions exc"))
	})
}

var decisionWords = vocab(`decision verdict policy mode action effect`)

// mentionsName tells whether an expression, or a function that is written in it, mentions a variable.
func mentionsName(n *syntax.Node, name string) bool {
	for part := range n.Deep() {
		if part.Kind == syntax.Name && part.Text == name {
			return true
		}
	}
	return false
}

// isPreliminary tells whether a check only makes sure that there is something for
// a later one to look at. Leaving such a check out changes nothing that a test could see.
func (a *analysis) isPreliminary(c *check, all []*check) bool {
	if c.standing || c.guard.strength == evident || len(c.readings) == 0 || a.isNamed(c.guard) {
		return false
	}
	if c.code.Form == scriptsite.Inline && (asksRight(c.expr) || c.expr.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Compare && !isConstant(n.Y) })) {
		return false
	}
	return slices.ContainsFunc(all, func(later *check) bool {
		return later.expr.Start > c.expr.End && later.code.Form == scriptsite.Call && c.readings[0].test.Has(func(n *syntax.Node) bool {
			return n.Kind == syntax.Name && !n.Parent.Is(syntax.Index, syntax.Pair) && (!n.Parent.Is(syntax.Attr) || n.Parent.Parent.Is(syntax.Call)) &&
				!requestWords.has(n.Text) && a.feeds(n.Text, later.expr, 2)
		})
	})
}

// feeds tells whether a variable goes into an expression, by itself or through other variables.
func (a *analysis) feeds(name string, n *syntax.Node, depth int) bool {
	return a.drawsOn(n, depth, func(part *syntax.Node) bool { return part.Kind == syntax.Name && part.Text == name })
}

// drawsOn tells whether anything matches in an expression, or in the values of its local variables.
func (a *analysis) drawsOn(n *syntax.Node, depth int, match func(*syntax.Node) bool) bool {
	return n.Has(func(part *syntax.Node) bool {
		return match(part) || part.Kind == syntax.Name && depth > 0 && slices.ContainsFunc(a.Values.Definitions(part), func(d *syntax.Node) bool {
			return d.Is(syntax.Assign, syntax.Loop) && d.In == n.In && a.drawsOn(d.Y, depth-1, match)
		})
	})
}
