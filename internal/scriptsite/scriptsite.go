// Package scriptsite is what the analysis of Python, TypeScript and JavaScript
// hands to their instrumenters: the syntax behind a wiring.Map and its sites.
package scriptsite

import (
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/syntax"
)

// Program is the Code of a wiring.Map.
type Program struct {
	// Modules holds every file that parsed, tests too, sorted by path.
	Modules []*syntax.Module
	// Funcs and Classes are by their names in the map.
	Funcs   map[string]*syntax.Func
	Classes map[string]*syntax.Class
	// Handed is what HandedAway reads.
	Handed map[string]int
	// Outlined is what Outlines gives, and Minor what Minors gives.
	Outlined map[string]scope.Outline
	Minor    scope.Minors
}

// Form is how a guard appears at a site.
type Form int

// The forms of a site.
const (
	// Call: Expr is a call that returns the verdict or raises the refusal.
	Call Form = iota
	// Inline: Expr is a condition, and the only one of Tests. For a switch, Tests holds the labels
	// that it admits or those that one case denies, and Expr is the first of the switch or of that case.
	Inline
	// Wrap: Expr is a decorator (its Parent is the Def), or a call that takes the
	// handler Next and gives a guarded one.
	Wrap
	// Use: Expr is a middleware, hook or dependency that is handed to a framework.
	Use
)

// Site is the Code of a wiring.Site. Sites that differ only in their seam, or
// with Among in their guard, share their Expr.
type Site struct {
	Form Form
	Expr *syntax.Node
	// Style is the front end's word for how the framework calls a Use.
	Style string
	// Next is the argument of Expr that is the guarded handler, or nil (Wrap).
	Next *syntax.Node
	// Seam is the function that a test must come through. It is nil where any run
	// of the site counts, as for every Wrap and Use.
	Seam *syntax.Func
	// Guard is the guard's own function, where the repository holds it.
	Guard *syntax.Func
	// Among is set when Expr calls several guards in turn, as in a loop over a
	// list. The site is then only those calls whose callee is Guard.
	Among bool
	// Asked is the call of Guard, where Expr only makes it for each item, as all(…) does.
	Asked *syntax.Node

	// Tests holds the conditions in Expr's function that read the verdict. The guard
	// has refused when one of them comes out otherwise than it allows, and is
	// ignored when all are made to allow. One may be Expr itself, or its Await.
	Tests []Test
	// Raises is set when the guard refuses by raising.
	Raises bool
	// Allow is a result that allows, where a plain one is known: "true", "false" or
	// "null". With no Tests and no Raises the verdict is returned to the caller, and
	// a result refuses if its truth differs from Allow's.
	Allow string
	// Data is set when code that runs after the guard has allowed uses its result.
	Data bool
	// Await is the node that awaits Expr, or nil.
	Await *syntax.Node
	// Fallible is set when the site handles the guard's own errors apart from its refusals.
	Fallible bool
	// Exits holds the Return, Raise and Jump statements by which the refusing branch
	// leaves after it has done something. The operand of a Return may be what
	// writes the refusal. Empty means no no-return mutant.
	Exits []*syntax.Node
}

// Test is a condition that reads a guard's verdict.
type Test struct {
	Expr *syntax.Node
	// Allow is the truth of Expr when the guard allows.
	Allow bool
}
