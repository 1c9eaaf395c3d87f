// Package gosite is what the Go analysis hands to the Go instrumenter: the
// syntax and types behind a wiring.Map and its sites.
package gosite

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/packages"

	"github.com/org/verify-action/internal/scope"
)

// Program is the Code of a Go wiring.Map.
type Program struct {
	Fset *token.FileSet
	// Packages holds the repository's own packages, without their test files, with
	// syntax, types and Module. A package's PkgPath is the Unit of its tests.
	Packages []*packages.Package
	// Helpers holds the paths of the packages that only serve the tests of others.
	Helpers map[string]bool
	// Funcs holds the declared functions, by their names in the map.
	Funcs map[string]ast.Node
	// Outlined is what Outlines gives, and Minor what Minors gives.
	Outlined map[string]scope.Outline
	Minor    scope.Minors
}

// Form is how a guard appears at a site.
type Form int

// The forms of a site.
const (
	// Call: Expr is a call whose results carry the verdict.
	Call Form = iota
	// Inline: Expr is a boolean condition, one operand of it, or a case of a switch.
	Inline
	// Wrap: Expr is a call that takes the handler Next and gives a guarded one.
	Wrap
	// Use: Expr is a middleware or interceptor value that is handed to a router or
	// a server, as in r.Use(Expr) or r.GET(path, Expr, handler).
	Use
	// Hook: Expr is a function that a library runs before a command, which its error stops.
	Hook
)

// Func is a declared function or a function literal of the repository.
type Func struct {
	Pkg *packages.Package
	// Node is an *ast.FuncDecl or an *ast.FuncLit.
	Node ast.Node
}

// Site is the Code of a Go wiring.Site. Sites that differ only in their seam
// share their Expr.
type Site struct {
	Form Form
	// In is the innermost function that holds Expr, or has no Node at package level.
	In   Func
	Expr ast.Expr
	// Seam is the function that a test must come through. For Wrap and Use it is
	// the guarded handler; where it has no Node, any request through the site counts.
	Seam Func
	// Guard is the guard's own function, where the repository holds it.
	Guard Func

	// Verdict is the index of the result that carries the verdict (Call).
	Verdict int
	// Allow is Go source, valid at the site, for a verdict that allows: "true",
	// "false", "nil", "1", "policy.Allow". For Inline it is "true" or "false".
	Allow string
	// Refuse is set when one value refuses and all others allow, as in g() == 0.
	// Otherwise every value but Allow refuses.
	Refuse string
	// Err is the index of an error result apart from the verdict, or -1 (Call).
	Err int
	// Exits holds the statements by which the refusing branch leaves (return,
	// continue, a call of Abort), where it does something before it leaves and
	// would otherwise run on to the effect. Empty means no no-return mutant.
	Exits []ast.Stmt
	// Cases holds, where Expr is a label of a switch with a tag, all the labels for which it stands. Allow is the truth of a match with one.
	Cases []ast.Expr
	// Next is the argument of Expr that is the guarded handler (Wrap).
	Next ast.Expr
}

// Statements gives the list of statements that a node holds directly.
func Statements(node ast.Node) []ast.Stmt {
	switch n := node.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}
