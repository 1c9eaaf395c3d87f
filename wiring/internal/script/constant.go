package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// fact is what is known of a value: one of the constants below, or "=" and a literal.
type fact string

const (
	unknown fact = ""
	truthy  fact = "truthy"
	nothing fact = "nothing"
	// verdict is the result of the guard that is being followed.
	verdict fact = "verdict"
)

func literalFact(n *syntax.Node) fact {
	switch {
	case n.Is(syntax.Null):
		return nothing
	case n.Is(syntax.Bool, syntax.Number), n.Is(syntax.String) && len(n.List) == 0:
		return fact("=" + n.Text)
	}
	return unknown
}

func (f fact) truth() (value, known bool) {
	return !slices.Contains([]fact{nothing, "=", "=0", "=false"}, f), f != unknown && f != verdict
}

func (f fact) isLiteral() bool { return strings.HasPrefix(string(f), "=") }

// equal compares two facts, where that can be done.
func (f fact) equal(other fact) (value, known bool) {
	switch {
	case f == unknown || other == unknown || f == verdict || other == verdict:
		return false, false
	case f == nothing || other == nothing:
		return f == other, true
	}
	return f == other, f.isLiteral() && other.isLiteral()
}

// decide gives the truth of a condition from what is known of its parts.
func decide(n *syntax.Node, know func(*syntax.Node) fact) (value, known bool) {
	switch n.Kind {
	case syntax.Not:
		value, known = decide(n.X, know)
		return !value, known
	case syntax.And, syntax.Or:
		stop := n.Kind == syntax.Or
		x, knownX := decide(n.X, know)
		y, knownY := decide(n.Y, know)
		if knownX && x == stop || knownY && y == stop {
			return stop, true
		}
		return !stop, knownX && knownY
	case syntax.Compare:
		if isLength(n.X) && literalFact(n.Y) == "=0" && (n.Text == "<" || n.Text == ">=") {
			return n.Text == ">=", true
		}
		if inOtherCase(n.X, n.Y) && (n.Text == "==" || n.Text == "!=") {
			return n.Text == "!=", true
		}
		value, known = know(n.X).equal(know(n.Y))
		return value == (n.Text == "=="), known && (n.Text == "==" || n.Text == "!=")
	}
	return know(n).truth()
}

// inOtherCase tells a value that is put in capitals, or in small letters, from a text that is not.
func inOtherCase(value, text *syntax.Node) bool {
	if !value.Is(syntax.Call) || !text.Is(syntax.String) || len(text.List) > 0 {
		return false
	}
	return vocab("upper toUpperCase").has(value.Last()) && text.Text != strings.ToUpper(text.Text) ||
		vocab("lower casefold toLowerCase").has(value.Last()) && text.Text != strings.ToLower(text.Text)
}

func isLength(n *syntax.Node) bool {
	return n.Is(syntax.Attr) && n.Text == "length" || n.Is(syntax.Call) && n.X.Is(syntax.Name) && n.X.Text == "len"
}

// constant gives a literal, or the value of a constant: a module's variable with a
// name in capitals, or in JavaScript with any name or a private field, that production code sets once.
func (a *analysis) constant(n *syntax.Node) fact {
	if !n.Is(syntax.Name, syntax.Attr) {
		return literalFact(n)
	}
	if n.Kind == syntax.Attr && n.X.Is(syntax.Self) && a.Dialect.Braces {
		return a.privateConstant(n)
	}
	if n.Text != strings.ToUpper(n.Text) && (!a.Dialect.Braces || n.Kind != syntax.Name) || slices.ContainsFunc(a.Values.Stores(n.Text), isProduction) {
		return unknown
	}
	d := a.Values.Definitions(n)
	if len(d) != 1 || d[0].Kind != syntax.Assign || d[0].In.Outer != nil || d[0].MemberOf() != nil || !d[0].X.Is(syntax.Name) || !d[0].Y.Is(syntax.Bool) {
		return unknown
	}
	// A later "from local_settings import *" may set it again.
	if !a.Dialect.Braces && d[0].In.Body.Has(func(all *syntax.Node) bool {
		return all.Kind == syntax.Spread && all.X.Is(syntax.Import) && all.Start > d[0].End
	}) {
		return unknown
	}
	return literalFact(d[0].Y)
}

// settledAbove gives the truth of a variable or a field in a gate's condition, where an earlier statement of its block has left on the other, and nothing between can change it.
func (a *analysis) settledAbove(n *syntax.Node) fact {
	gate := n.Statement()
	if !n.Is(syntax.Name, syntax.Attr) || n.Parent.Is(syntax.Compare) || !gate.Parent.Is(syntax.Block) {
		return unknown
	}
	// In Python, a call may fill a list and so make it true.
	own := a.Dialect.Braces && n.Is(syntax.Name) && a.ownVariable(n) != nil
	mayChange := func(part *syntax.Node) bool {
		return part.Kind == syntax.Assign && (!own || mentionsName(part.X, n.Text)) || !own && part.Is(syntax.Call, syntax.Await, syntax.Yield) && part.Start < n.Start ||
			part.Is(syntax.Def, syntax.Loop, syntax.Try)
	}
	if n.Has(func(part *syntax.Node) bool { return part.Kind == syntax.Call }) || gate.X.Has(mayChange) {
		return unknown
	}
	for _, s := range slices.Backward(gate.Parent.List[:slices.Index(gate.Parent.List, gate)]) {
		exits := s.Kind == syntax.If && s.Z == nil && a.leaves(s.Y.List)
		if exits && s.X.Has(mayChange) || !exits && s.Has(mayChange) {
			break
		}
		if !exits {
			continue
		}
		for _, operand := range operands(s.X, syntax.Or) {
			if tested := withoutNot(operand); isSame(tested, n) {
				return truthFact(tested != operand)
			}
		}
	}
	return unknown
}

// privateField matches the declaration of a field that only its own class can set.
var privateField = regexp.MustCompile(`^(private\s|#)`)

// privateConstant gives the truth with which a private field is declared, if nothing ever sets it.
func (a *analysis) privateConstant(field *syntax.Node) fact {
	class := values.ClassOf(field)
	if class == nil || slices.ContainsFunc(a.Values.Stores(field.Text), isProduction) {
		return unknown
	}
	for _, d := range class.Node.Z.List {
		if d.Kind == syntax.Assign && d.X.Text == field.Text && d.Y.Is(syntax.Bool) && privateField.MatchString(d.Source()) && !fillsItself(class) {
			return literalFact(d.Y)
		}
	}
	return unknown
}

// fillsItself tells whether a class may set its fields by computed names, as Object.assign(this, options) does.
func fillsItself(class *syntax.Class) bool {
	for n := range class.Node.Deep() {
		if n.Kind == syntax.Self && (n.Parent.Is(syntax.Index) || n.Parent.Is(syntax.Call) && n.Parent.Last() != "bind") {
			return true
		}
	}
	return false
}

func isProduction(n *syntax.Node) bool { return n.In.Module.Role == syntax.Production }

func truthFact(value bool) fact {
	if value {
		return truthy
	}
	return nothing
}

// onRequest tells whether a condition reads what a caller sends, and not only settings.
func (a *analysis) onRequest(cond *syntax.Node, depth int) bool {
	return cond.Has(func(n *syntax.Node) bool {
		if n.Kind != syntax.Name {
			return n.Kind == syntax.Attr && n.X.Is(syntax.Self) && n.Text == "request"
		}
		v := a.Values.Variable(n)
		if v == nil || v.Owner != n.In {
			return requestWords.has(n.Text)
		}
		return slices.ContainsFunc(v.Definitions, func(d *syntax.Node) bool {
			return d.Kind == syntax.Param || depth > 0 && d.Is(syntax.Assign, syntax.Loop) && a.onRequest(d.Y, depth-1)
		})
	})
}
