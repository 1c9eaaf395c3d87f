package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// This file finds the statements that fill a table in after its definition.

// entriesOf gives the statements by which production code, as it starts, changes a list, a set or a dictionary.
func (a *analysis) entriesOf(definition *syntax.Node) []*syntax.Node {
	if a.entries == nil {
		a.entries = map[*syntax.Node][]*syntax.Node{}
		for _, f := range a.funcs {
			if a.seams[f] == noSeam {
				a.noteEntries(f)
			}
		}
	}
	return a.entries[definition]
}

func (a *analysis) noteEntries(f *syntax.Func) {
	for n := range f.Body.All() {
		for target := changedBy(n); target.Is(syntax.Name, syntax.Attr, syntax.Index); target = target.X {
			for _, d := range a.Values.Definitions(target) {
				if d != n && isTable(d) && (f.Node == nil || isWrittenOut(n)) {
					a.entries[d] = append(a.entries[d], n)
				}
			}
		}
	}
}

// changedBy gives what a statement changes a part of, or nil.
func changedBy(n *syntax.Node) *syntax.Node {
	switch {
	case n.Kind == syntax.Assign && n.X.Is(syntax.Attr, syntax.Index):
		return n.X.X
	case n.Kind != syntax.Call || !n.X.Is(syntax.Attr):
		return nil
	case chain(n) == "Object.assign":
		return n.Arg(0, "")
	case mutators.has(n.X.Text) || n.X.Text == "unshift" || n.X.Text == "setdefault":
		return n.X.X
	}
	return nil
}

var containers = vocab(`set dict list defaultdict OrderedDict Set Map`)

func isTable(d *syntax.Node) bool {
	return d.Kind == syntax.Assign && d.In.Node == nil && (d.Y.Is(syntax.Sequence, syntax.Dict) || d.Y.Is(syntax.Call) && containers.has(d.Y.Last()))
}

// isWrittenOut tells a change that spells what it adds, and so stores nothing that a request has brought.
func isWrittenOut(change *syntax.Node) bool {
	given := change.List
	if change.Kind == syntax.Assign {
		given = []*syntax.Node{change.X.Y, change.Y}
	}
	return len(given) > 0 && !slices.ContainsFunc(given, func(n *syntax.Node) bool {
		return n != nil && n.Has(func(part *syntax.Node) bool { return part.Is(syntax.Name, syntax.Self) })
	})
}
