package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// surroundings finds the code that bears on tests although they do not name it.
type surroundings struct {
	// declaring holds the tests' nodes, and all around them.
	declaring map[*syntax.Node]bool
	byBlock   map[*syntax.Node][]*syntax.Node
}

func newSurroundings(tests []Test) surroundings {
	s := surroundings{map[*syntax.Node]bool{}, map[*syntax.Node][]*syntax.Node{}}
	for _, t := range tests {
		for n := t.Node; n != nil && !s.declaring[n]; n = enclosing(n) {
			s.declaring[n] = true
		}
	}
	return s
}

// of gives the code that decides whether a test runs, or against what: the conditions, decorators and modifiers
// of its groups, and the statements there and in the modules that its runner loads which skip, mock or set up.
func (s surroundings) of(test *syntax.Node) []*syntax.Node {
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
			found = append(found, s.in(n)...)
		}
	}
	for _, loaded := range test.In.Module.Loads {
		if loaded.Role == syntax.Test {
			found = append(found, s.in(loaded.Top.Body)...)
		}
	}
	return found
}

func (s surroundings) in(block *syntax.Node) []*syntax.Node {
	if _, known := s.byBlock[block]; !known {
		s.byBlock[block] = slices.DeleteFunc(slices.Clone(block.List), func(n *syntax.Node) bool { return !mayStopTests(n) && (s.declaring[n] || !setsUp(n)) })
	}
	return s.byBlock[block]
}

// setsUp tells whether a statement is there for what it does to something else, as a module's mock or a dependency's override is.
func setsUp(s *syntax.Node) bool {
	return withoutAwait(s).Is(syntax.Call) || s.Kind == syntax.Assign && (s.X.Is(syntax.Attr, syntax.Index) || s.Text == "del") ||
		s.Kind == syntax.Def && collecting.has(s.Func.Name)
}

// enclosing gives a node's parent, and for a function's body that function's Def.
func enclosing(n *syntax.Node) *syntax.Node {
	if n.Parent == nil {
		return n.In.Node
	}
	return n.Parent
}

var (
	skipping = vocab(`pytestmark __test__ skip importorskip SkipTest exit`)
	// collecting holds the functions by which a module picks its own tests.
	collecting = vocab(`load_tests pytest_generate_tests pytest_collection_modifyitems`)
)

// mayStopTests tells whether a statement, which declares no test itself, may keep those around it from running.
func mayStopTests(s *syntax.Node) bool {
	return !s.Has(func(n *syntax.Node) bool { return n.Is(syntax.Def, syntax.ClassDef) }) &&
		s.Has(func(n *syntax.Node) bool {
			return n.Kind == syntax.Return || n.Is(syntax.Name, syntax.Attr) && skipping.has(n.Text)
		})
}
