package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
)

// judgeSelfCompared finds a part of a check that cannot refuse, because it compares a value with itself.
func (a *analysis) judgeSelfCompared(c *check) {
	for _, r := range c.readings {
		if !slices.ContainsFunc(c.faults, isBroken) && (a.isSure(c) || a.isDenied(c)) {
			c.faults = append(c.faults, a.selfCompared(r.test, r.refuse, mostNames)...)
		}
	}
}

// selfComparedIn finds the same in the answers of a guard, and in the conditions that lead to them.
func (a *analysis) selfComparedIn(g *guard) []fault {
	var found []fault
	if !isAboutAccess(g) {
		return nil
	}
	saysYes := func(s *syntax.Node) bool {
		return s.Kind == syntax.Return && s.X.Is(syntax.Bool) && s.X.Text == g.allow
	}
	for n := range g.fn.Body.All() {
		switch {
		case n.Kind == syntax.Return && n.X != nil && (g.allow == "true" || g.allow == "false"):
			found = append(found, a.selfCompared(n.X, g.allow == "false", mostNames)...)
		case n.Kind != syntax.If:
		case slices.ContainsFunc(lead(n.Y.List), func(s *syntax.Node) bool { return a.saysNo(s, g) }):
			found = append(found, a.selfCompared(n.X, true, mostNames)...)
		case slices.ContainsFunc(lead(n.Y.List), saysYes):
			found = append(found, a.selfCompared(n.X, false, mostNames)...)
		}
	}
	return found
}

// selfCompared gives a fault for each such part of a condition that refuses when it has this truth.
// One that always refuses is left alone: it is there to take the time of a real comparison.
func (a *analysis) selfCompared(cond *syntax.Node, refuse bool, names int) []fault {
	if _, known := decide(cond, literalFact); known {
		return nil
	}
	switch cond.Kind {
	case syntax.Not:
		return a.selfCompared(cond.X, !refuse, names)
	case syntax.Await:
		return a.selfCompared(cond.X, refuse, names)
	case syntax.And, syntax.Or:
		return append(a.selfCompared(cond.X, refuse, names), a.selfCompared(cond.Y, refuse, names)...)
	case syntax.Name:
		if value := a.onlyValue(cond); names > 0 && value != nil && value.In == cond.In && value.End < cond.Start {
			return a.selfCompared(value, refuse, names-1)
		}
	}
	x, y, whenEqual := sides(cond)
	if whenEqual == refuse || !isConverted(x) || !isSame(x, y) || isConstant(x) || a.mayBeNaN(x) || standsIn(cond, x) {
		return nil
	}
	return []fault{{rule: evidence.GuardDead, at: cond, remedy: "Compare it with the value that it has to match.",
		message: fmt.Sprintf("`%s` compares a value with itself, so it never refuses", cond.Brief())}}
}

// standsIn tells whether a call only takes the time of another in its function, which compares the value in earnest.
func standsIn(call, value *syntax.Node) bool {
	return call.Kind == syntax.Call && call.In.Body.Has(func(n *syntax.Node) bool {
		x, y, _ := sides(n)
		return n.Kind == syntax.Call && isSame(x, value) != isSame(y, value)
	})
}

// sides gives what a test of equality compares, and its truth when they are equal.
func sides(n *syntax.Node) (x, y *syntax.Node, whenEqual bool) {
	switch {
	case n.Kind == syntax.Compare && (n.Text == "==" || n.Text == "!="):
		return n.X, n.Y, n.Text == "=="
	case n.Kind != syntax.Call:
	case len(n.List) == 2 && (comparisons.has(n.Last()) || wordsOf(n.Last()).ends(vocab("equal equals")) && !wordsOf(n.Last()).any(negatives)):
		return n.List[0], n.List[1], true
	case len(n.List) == 1 && n.X.Is(syntax.Attr) && n.X.Text == "equals":
		return n.X.X, n.List[0], true
	}
	return nil, nil, false
}

var conversions = vocab(`str bytes int String from encode decode toString lower upper strip toLowerCase toUpperCase trim`)

// isConverted tells whether an expression only reads a value, and at most gives it another form.
func isConverted(n *syntax.Node) bool {
	return isRead(n) || n.Is(syntax.Call) && conversions.has(n.Last()) && (n.X.Is(syntax.Name) || isConverted(n.X.X)) &&
		!slices.ContainsFunc(n.List, func(arg *syntax.Node) bool { return !isConverted(arg) })
}

// mayBeNaN tells whether a value is a number by its type, its origin or its name. "x != x" then asks whether it is NaN.
func (a *analysis) mayBeNaN(n *syntax.Node) bool {
	numeric := vocab(`float number decimal amount price score exp expiry expires time timestamp age count limit`)
	return wordsOf(n.Last()).ends(numeric) || slices.ContainsFunc(a.Values.Definitions(n), func(d *syntax.Node) bool {
		return d.Z.Last() == "float" || d.Y.Is(syntax.Other) || d.Y.Is(syntax.Call) && (wordsOf(d.Y.Last()).ends(numeric) || d.Y.Last() == "parseInt")
	})
}
