// Package values works out which functions, classes and objects an expression
// may stand for. It ignores the order of statements and merges the callers of a
// function, so an answer may hold too much; what comes from code that it cannot
// see is missing. Tests pass no values into production code.
package values

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// Kind says what a Value is.
type Kind uint8

// The kinds of value.
const (
	// Function is Func.
	Function Kind = iota + 1
	// Class is Class.
	Class
	// Instance is any instance of Class.
	Instance
	// Module is Module.
	Module
	// Object is what the Sequence or Dict At makes, or the constructor function whose body is At.
	Object
	// Outside is Path, in code that the repository does not hold.
	Outside
)

// Value is one thing that an expression may stand for. Values can be compared.
type Value struct {
	Kind   Kind
	Func   *syntax.Func
	Class  *syntax.Class
	Module *syntax.Module
	// Path is an import's specifier or a global's name, then the attributes and
	// calls that lead here: "flask.Flask().route", "express.Router()". The attribute
	// "default" is left out, and a value known by its declared type reads as a call of the type.
	Path string
	// At is, for an Outside value, the first call in Path. It tells two routers apart.
	At *syntax.Node
	// Guessed is set for a function that was picked by a computed name.
	Guessed bool
}

// set holds up to mostValues values, in the order in which they came.
type set struct {
	values []Value
	// index is made once a search of values would cost more.
	index map[Value]bool
}

// add reports whether any of the values was new.
func (s *set) add(values ...Value) bool {
	const few = 12
	before := len(s.values)
	for _, v := range values {
		if len(s.values) == mostValues {
			break
		} else if s.index[v] || s.index == nil && slices.Contains(s.values, v) {
			continue
		}
		if s.values = append(s.values, v); s.index != nil {
			s.index[v] = true
		} else if len(s.values) > few {
			s.index = map[Value]bool{}
			for _, held := range s.values {
				s.index[held] = true
			}
		}
	}
	return len(s.values) > before
}
