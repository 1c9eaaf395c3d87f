package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// conditionsOn gives the code around a test that decides whether it runs: the conditions, decorators and
// modifiers of its groups, and the statements there that skip. stoppers remembers those for each block.
func conditionsOn(test *syntax.Node, stoppers map[*syntax.Node][]*syntax.Node) []*syntax.Node {
	var found []*syntax.Node
	for n := enclosing(test); n != nil; n = enclosing(n) {
		switch n.Kind {
		case syntax.If:
			found = append(found, n.X)
		case syntax.ClassDef:
			found = append(found, n.List...)
		case syntax.Call:
			found = append(found, n.X)
			found = append(found, slices.DeleteFunc(slices.Clone(n.List), func(arg *syntax.Node) bool { return arg.Kind != syntax.Dict })...)
		case syntax.Block:
			if _, known := stoppers[n]; !known {
				stoppers[n] = slices.DeleteFunc(slices.Clone(n.List), func(s *syntax.Node) bool { return !mayStopTests(s) })
			}
			found = append(found, stoppers[n]...)
		}
	}
	return found
}

// enclosing gives a node's parent, and for a function's body that function's Def.
func enclosing(n *syntax.Node) *syntax.Node {
	if n.Parent == nil {
		return n.In.Node
	}
	return n.Parent
}

var skipping = vocab(`pytestmark __test__ skip importorskip SkipTest`)

// mayStopTests tells whether a statement, which declares no test itself, may keep those around it from running.
func mayStopTests(s *syntax.Node) bool {
	return !s.Has(func(n *syntax.Node) bool { return n.Is(syntax.Def, syntax.ClassDef) }) &&
		s.Has(func(n *syntax.Node) bool {
			return n.Kind == syntax.Return || n.Is(syntax.Name, syntax.Attr) && skipping.has(n.Text)
		})
}
