// Package script is the analysis that Python, TypeScript and JavaScript share.
// A front end lowers its files to syntax.Modules, resolves them with package
// values, says what its frameworks register, and calls Analyze.
package script

import (
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// Project is what a front end has found out about a tree.
type Project struct {
	Values  *values.Program
	Dialect Dialect
	Routes  []Route
	Uses    []Use
	Mounts  []Mount
	Tests   []Test
	// Overrides holds the statements by which production code has a framework run something else in the place of what X's index names.
	Overrides []*syntax.Node
	// Detached holds the calls that make a library's guard for an application, where it is never given one.
	Detached []*syntax.Node
	// Attached holds, by name, the functions that a framework makes methods of its own objects.
	Attached map[string][]*syntax.Func
}

// Dialect holds what differs between the languages.
type Dialect struct {
	// Attaches names the library's guard to which a call gives an application, or gives "". It may be nil.
	Attaches func(call *syntax.Node) string
	// Braces is set where blocks are written in braces and negation as "!".
	Braces bool
	// Raising tells whether an outside function, named by its values.Value.Path, is a
	// guard that refuses by raising, such as "jwt.decode".
	Raising func(path string) bool
	// Exiting tells whether an outside function never returns, such as "flask.abort".
	Exiting func(path string) bool
	// ReadsSource tells whether a call in a test reads source text.
	ReadsSource func(call *syntax.Node) bool
	// Version gives the pinned version of the dependency that an outside path starts with, or "".
	Version func(path string) string
}

// Route is a handler that a framework calls: for a URL, a tool, a message or a command.
type Route struct {
	// Router is the application or router that the handler is registered with, if any.
	Router values.Value
	// At is the registration: a call or a decorator. The decorators above a decorator
	// come too late. Where a file's name or a base class registers, At is the handler's Def.
	At *syntax.Node
	// Handler is the expression that is registered, or a Def. Wrappers in it, as in
	// withAuth(handler), are found by the analysis.
	Handler *syntax.Node
	// View is set, in place of Handler, for a class that leaves all its handlers to a library's base class. It is then the seam.
	View *syntax.Class
	// Label, such as "DELETE /users/:id", names the seam if the handler has no name.
	Label string
	// Path is the URL pattern below the router, if known.
	Path string
	// Before holds the middleware of this route alone, in order.
	Before []Middleware
	// After holds the middleware that is listed behind the handler.
	After []Middleware
	// Internal is set for a command or a task, which an operator or the program starts, and no stranger.
	Internal bool
	// Wraps is set where At is a decorator that only makes the view, which is registered elsewhere with all its decorators.
	Wraps bool
	// Helper is set where the handler is no route but a dependency of routes, with dependencies of its own.
	Helper bool
}

// Middleware is something that a framework runs before a handler. The analysis
// decides whether it is a guard.
type Middleware struct {
	// Expr is the site: what the instrumenter wraps, and whose line is reported.
	Expr *syntax.Node
	// Value is the expression that gives the function or class, where that is not Expr. It may be a Def.
	Value *syntax.Node
	// Library is the import path of a library's guard, where Expr is a string that names it.
	Library string
	// Style is handed on as scriptsite.Site.Style.
	Style string
	// Discards is set where the framework throws away what the middleware returns.
	Discards bool
	// Injected is set where what it returns is only a value for the handler, and never the response.
	Injected bool
	// PerRequest is set where the framework calls it with each request, and never to have it make the middleware.
	PerRequest bool
}

// Use is a middleware for all routes of a router, and of those mounted on it.
type Use struct {
	Middleware
	// Router is the zero Value for a middleware of every route in the project.
	Router values.Value
	// Prefix limits it to the routes whose path starts with these segments. With a final "*", the last may go on.
	Prefix string
	// Ordered is set where it covers only routes that are registered after it.
	Ordered bool
	// Unless holds the conditions under which the framework is told to leave it off.
	Unless []*syntax.Node
	// Shadowed is set for a mixin that is listed behind the base class whose method it should come before.
	Shadowed bool
}

// Mount puts the routes of one router below another.
type Mount struct {
	Parent, Child values.Value
	At            *syntax.Node
	Prefix        string
	// Before holds middleware for the child's routes alone.
	Before []Middleware
}

// Test is a test. The front end gives its ID, Name, Unit and Subtests; the
// analysis adds its position, Hash, Comments and Inspects.
type Test struct {
	wiring.Test
	// Node is the test's Def, or the call that declares it.
	Node *syntax.Node
	// Support holds what the test uses without naming it: fixtures, set-up hooks.
	Support []*syntax.Node
}
