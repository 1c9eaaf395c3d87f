package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// settingDepth bounds the names through which a setting is followed.
const settingDepth = 6

// byDefault gives the value that a setting has unless someone sets it.
func (a *analysis) byDefault(n *syntax.Node, depth int) fact {
	if known := literalFact(n); known != unknown || n == nil || depth == 0 {
		return known
	}
	know := func(part *syntax.Node) fact { return a.byDefault(part, depth-1) }
	switch n.Kind {
	case syntax.Name, syntax.Attr:
		if chain(n.X) == "process.env" {
			return nothing
		}
		return a.initial(n, know)
	case syntax.Call:
		switch n.Last() {
		case "get", "getenv":
			if fallback := n.Arg(1, "default"); fallback != nil {
				return know(fallback)
			}
			return nothing
		case "lower", "strip", "toLowerCase", "trim":
			return know(n.X.X)
		case "bool", "Boolean", "int":
			return know(n.Arg(0, ""))
		}
	case syntax.Or:
		if value, known := know(n.X).truth(); known && !value {
			return know(n.Y)
		}
		return know(n.X)
	case syntax.Not, syntax.And, syntax.Compare:
		if value, known := decide(n, know); known {
			return truthFact(value)
		}
	}
	return unknown
}

// initial gives the value with which a variable or a field starts. For what a constructor or
// a factory keeps, that is what production hands it.
func (a *analysis) initial(n *syntax.Node, know func(*syntax.Node) fact) fact {
	definitions := slices.DeleteFunc(slices.Clone(a.Values.Definitions(n)), func(d *syntax.Node) bool { return !isProduction(d) })
	if len(definitions) == 0 {
		if a.isLeftOut(n) {
			return nothing
		}
		return unknown
	}
	d := definitions[0]
	switch {
	case d.Kind == syntax.Param && (values.IsConstructor(d.Parent.Func) || n.In != d.Parent.Func):
		return a.handedTo(d, n.Text, know)
	case n.Kind == syntax.Attr && d.Kind == syntax.Assign && !d.Y.Is(syntax.Bool) && a.isSetLater(n.Text, d):
		return unknown
	case d.Kind == syntax.Assign && d.MemberOf() != nil && !a.Dialect.Braces:
		return prevailing(know(d.Y), a.constructionsOf(d.MemberOf()), func(call *syntax.Node) *syntax.Node { return call.Arg(-1, n.Text) }, know)
	case d.Is(syntax.Assign, syntax.Param, syntax.Pair):
		return know(d.Y)
	}
	return unknown
}

// isSwitchOfObject tells a field of one of the program's own objects, which a handler may be given beside its request.
func (a *analysis) isSwitchOfObject(n *syntax.Node) bool {
	return n.Is(syntax.Attr) && n.X.Is(syntax.Name) && !requestWords.has(n.X.Text) && slices.ContainsFunc(a.Values.Definitions(n), func(d *syntax.Node) bool {
		return d.Kind == syntax.Assign && values.IsConstructor(d.In)
	})
}

// handedTo gives the value of a parameter, or of one name in its pattern, by its callers.
func (a *analysis) handedTo(param *syntax.Node, name string, know func(*syntax.Node) fact) fact {
	f := param.Parent.Func
	var calls []*syntax.Node
	for _, e := range a.callers[f] {
		if e.at.Kind == syntax.Call && !e.unsure {
			calls = append(calls, e.at)
		}
	}
	argument := func(call *syntax.Node) *syntax.Node { return call.Arg(slices.Index(f.Params, param), param.Text) }
	if param.X == nil {
		if param.Y == nil && a.Dialect.Braces && len(calls) > 0 {
			return prevailing(nothing, calls, argument, know)
		}
		return prevailing(know(param.Y), calls, argument, know)
	}
	entry, fallback := param.X.Arg(-1, name), nothing
	if entry == nil {
		return unknown
	} else if entry.Kind == syntax.Assign {
		fallback = know(entry.Y)
	}
	return prevailing(fallback, calls, func(call *syntax.Node) *syntax.Node {
		given := argument(call)
		if given.Is(syntax.Dict) && isSpelledOut(given) {
			return given.Arg(-1, name)
		}
		return given
	}, know)
}

// prevailing gives the fallback if a call leaves a setting at it, or else the value on which the calls agree.
func prevailing(fallback fact, calls []*syntax.Node, given func(call *syntax.Node) *syntax.Node, know func(*syntax.Node) fact) fact {
	var facts []fact
	for _, call := range calls {
		switch value := given(call); {
		case value != nil:
			facts = append(facts, know(value))
		case isSpelledOut(call):
			facts = append(facts, fallback)
		}
	}
	if len(calls) == 0 || slices.Contains(facts, fallback) {
		return fallback
	} else if facts = slices.Compact(facts); len(facts) == 1 {
		return facts[0]
	}
	return unknown
}

// isSpelledOut tells whether a call or an object names all that it holds.
func isSpelledOut(n *syntax.Node) bool {
	return n.Is(syntax.Call, syntax.Dict) &&
		!slices.ContainsFunc(n.List, func(part *syntax.Node) bool {
			return part.Kind == syntax.Spread || part.Kind == syntax.Pair && part.X != nil
		})
}

// constructionsOf gives the calls by which production makes an instance of a class.
func (a *analysis) constructionsOf(class *syntax.Class) []*syntax.Node {
	if a.constructions == nil {
		a.constructions = map[*syntax.Class][]*syntax.Node{}
		for call := range a.targets {
			for _, v := range a.Values.Of(call.X) {
				if v.Kind == values.Class {
					a.constructions[v.Class] = append(a.constructions[v.Class], call)
				}
			}
		}
	}
	return a.constructions[class]
}

// isLeftOut tells whether an option is read from objects that production writes out in full without it.
func (a *analysis) isLeftOut(option *syntax.Node) bool {
	holders := slices.DeleteFunc(slices.Clone(a.Values.Of(option.X)), func(v values.Value) bool { return v.Kind == values.Object && !isProduction(v.At) })
	return len(holders) > 0 && !slices.ContainsFunc(a.Values.Stores(option.Text), isProduction) &&
		!slices.ContainsFunc(holders, func(v values.Value) bool {
			return v.Kind != values.Object || v.At.Kind != syntax.Dict || !isSpelledOut(v.At)
		})
}

// isSetLater tells whether production gives a field another value than its first: from outside, or by a setter that it calls.
func (a *analysis) isSetLater(field string, first *syntax.Node) bool {
	return slices.ContainsFunc(a.Values.Stores(field), func(store *syntax.Node) bool {
		if store == first || !isProduction(store) {
			return false
		} else if store.X.X.Is(syntax.Self) {
			return values.ClassOf(store) == values.ClassOf(first) && store.Parent == store.In.Body && len(a.callers[store.In]) > 0
		}
		holders := a.Values.Of(store.X.X)
		return len(holders) == 0 || slices.ContainsFunc(holders, func(v values.Value) bool { return v.Class == values.ClassOf(first) })
	})
}
