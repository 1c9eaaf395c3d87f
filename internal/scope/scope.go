// Package scope tells, in the same terms for every language, which calls are
// written behind a check.
package scope

// Call is one call in a file.
type Call struct {
	// In names the function that holds it, and Callee is what it calls, as written.
	In, Callee string
	At, Line   int
	// Returns is set where it is no call, but the return of a variable. Callee then spells that.
	Returns bool
}

// Span runs from the statement of a check, in the function In, to the end of its
// block. A check in a loop stands before what follows the loop too.
type Span struct {
	In       string
	From, To int
	// Depth counts the branches that the check lies in.
	Depth int
}

// Holds reports whether a call of the check's file lies in the span.
func (s Span) Holds(c Call) bool { return s.From <= c.At && c.At < s.To }

// Program is the Code of a wiring.Map that can list a file's calls.
type Program interface {
	Calls(file string) []Call
	// Source gives the text of one of the map's Names, or of a class, or "".
	Source(function string) string
	// Outlines gives the functions that hold checks, by a name that they have in other trees too.
	Outlines() map[string]Outline
	Minors() Minors
}

// Lender is a Program that knows where it has lost track of a guard.
type Lender interface {
	// HandedAway counts the places that give a middleware to other code, and are no site.
	HandedAway(guard string) int
}

// Site is the Code of a wiring.Site that knows its span. One that is applied to
// a handler, as a middleware is, has none.
type Site interface {
	Span() (Span, bool)
}

// Switch starts the condition in the name of an inline guard that is a switch. That name leaves its labels out.
const Switch = "switch on "
