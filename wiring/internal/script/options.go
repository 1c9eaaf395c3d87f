package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// optedChecks spells the denials in a guard that are there only by an option, and that the arguments
// of this use leave on. An option that cannot be read counts as on.
func (a *analysis) optedChecks(g *guard, use *syntax.Node) []string {
	if g.fn == nil || len(g.fn.Params) == 0 {
		return nil
	}
	call := a.callOf(g.fn, use)
	var on []string
	for gate := range g.fn.Body.Deep() {
		if gate.Kind != syntax.If || a.denialAt(gate, gate.Y.List) == nil {
			continue
		}
		opted, off := false, false
		for _, way := range turnsInto(gate, g.fn) {
			if given, isOption := a.optionAt(way.cond, g.fn, call); isOption {
				value, known := given.truth()
				opted, off = true, off || known && value != way.value
			}
		}
		if opted && !off {
			on = append(on, gate.X.Brief())
		}
	}
	return on
}

// callOf gives the call that hands f its arguments where a guard is used, or nil.
func (a *analysis) callOf(f *syntax.Func, use *syntax.Node) *syntax.Node {
	const deepest = 4
	for range deepest {
		switch {
		case use.Is(syntax.Name):
			use = a.declaredValue(use)
		case !use.Is(syntax.Call):
			return nil
		case a.functionNamed(use.X) == f:
			return use
		default:
			use = use.X
		}
	}
	return nil
}

// declaredValue gives the expression to which a variable is set once, in its own module or in one that it is imported from.
func (a *analysis) declaredValue(name *syntax.Node) *syntax.Node {
	value := a.onlyValue(name)
	if value.Is(syntax.Attr) && value.X.Is(syntax.Import) {
		return a.onlyValue(value)
	}
	return value
}

// turnsInto gives the simple conditions that must all come out right for the first branch of a gate in f to run.
func turnsInto(gate *syntax.Node, f *syntax.Func) []turn {
	var ways []turn
	for n := gate.Y; n != f.Body; n = enclosing(n) {
		if n.Parent.Is(syntax.If) && n.Parent.Y == n {
			for _, cond := range operands(n.Parent.X, syntax.And) {
				ways = append(ways, turn{withoutNot(cond), cond.Kind != syntax.Not})
			}
		}
		if n == f.Node {
			break
		}
	}
	return ways
}

// optionAt tells whether a condition reads an option of f, and what a call, which may be nil, sets it to.
func (a *analysis) optionAt(cond *syntax.Node, f *syntax.Func, call *syntax.Node) (given fact, isOption bool) {
	name, field := cond, ""
	if cond.Kind == syntax.Attr {
		name, field = cond.X, cond.Text
	}
	setAgain := func(d *syntax.Node) bool { return isWithin(d.In, f) }
	if !a.isParam(name) || a.Values.Variable(name).Owner != f || slices.ContainsFunc(a.Values.Variable(name).Definitions, setAgain) {
		return unknown, false
	}
	param := a.Values.Variable(name).Definitions[0]
	switch {
	case strings.HasPrefix(param.Text, "*"), field == "" && param.X == nil && literalFact(param.Y) == unknown:
		return unknown, false // a parameter with no default is the guard's input
	case field != "" && (param.X != nil || !param.Y.Is(syntax.Dict) && !wordsOf(param.Text).any(optionWords)):
		return unknown, false
	case call == nil || slices.ContainsFunc(call.List, isSpread):
		return unknown, true
	}
	arg := call.Arg(slices.Index(f.Params, param), param.Text)
	if arg == nil {
		arg = param.Y
	}
	if param.X != nil {
		return a.unpacked(name, param.X, arg), true
	}
	if field == "" {
		return a.constant(arg), true
	}
	return a.entryOf(arg, field, nothing), true
}

var optionWords = vocab(`options option opts config conf settings`)

func isSpread(n *syntax.Node) bool { return n.Kind == syntax.Spread }

// unpacked gives what is known of a variable that a pattern takes from an object of options.
func (a *analysis) unpacked(name, pattern, options *syntax.Node) fact {
	for _, entry := range pattern.List {
		switch {
		case entry.Kind != syntax.Pair:
		case isSame(entry.Y, name):
			return a.entryOf(options, entry.Text, nothing)
		case entry.Y.Is(syntax.Assign) && isSame(entry.Y.X, name):
			return a.entryOf(options, entry.Text, a.constant(entry.Y.Y))
		}
	}
	return unknown
}

// entryOf gives what is known of one entry in an object of options, which is nil where none is given.
func (a *analysis) entryOf(options *syntax.Node, key string, absent fact) fact {
	if options == nil {
		return absent
	}
	if options.Kind == syntax.Name {
		options = a.declaredValue(options)
	}
	if !options.Is(syntax.Dict) || slices.ContainsFunc(options.List, func(entry *syntax.Node) bool { return entry.Kind != syntax.Pair || entry.X != nil }) {
		return unknown
	}
	if value := options.Arg(-1, key); value != nil {
		return a.constant(value)
	}
	return absent
}
