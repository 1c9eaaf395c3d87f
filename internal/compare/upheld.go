package compare

import (
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/wiring"
)

// This file tells the functions that a change only lays out anew. It needs the maps' Code.

// upholds reports whether the change rewrites a function, and those within it, so that each refuses all that it did.
func (m *Maps) upholds(function string) bool {
	if _, known := m.upheld[function]; !known {
		m.upheld[function] = m.judgeUpheld(function)
	}
	return m.upheld[function]
}

func (m *Maps) judgeUpheld(function string) (rewritten bool) {
	before, after := minorsOf(m.base).Functions, minorsOf(m.head).Functions
	outer := before[function]
	for name, was := range before {
		is := after[name]
		if was.File != outer.File || was.First < outer.First || outer.Last < was.Last || was.Source == is.Source || len(was.Logic) == 0 {
			continue
		} else if len(was.Logic) != len(is.Logic) {
			return false
		}
		for i := range was.Logic {
			kept, anew := logic.Upholds(logic.Renamed(was.Logic[i](), m.twins()), is.Logic[i](), m.Rewrites)
			if rewritten = rewritten || anew; !kept {
				return false
			}
		}
	}
	return rewritten
}

// upholdsAt is upholds, for the function that holds a line of a tree.
func (m *Maps) upholdsAt(tree *wiring.Map, file string, line int) bool {
	function, found := innermostAround(tree, file, line)
	return found && m.upholds(function)
}

// upholdsWay reports whether the change edits the way to a check, and no more than lays it out anew. A function
// that is upheld answers for the helpers after it that only one tree has.
func (m *Maps) upholdsWay(tree *wiring.Map, way []evidence.Step) bool {
	upheld := false
	for _, step := range way {
		function, edited := innermostAround(tree, step.File, step.Line)
		was, had := minorsOf(m.base).Functions[function]
		is, has := minorsOf(m.head).Functions[function]
		switch {
		case !edited, was.Source == is.Source, upheld && had != has:
		case m.upholds(function):
			upheld = true
		default:
			return false
		}
	}
	return upheld
}
