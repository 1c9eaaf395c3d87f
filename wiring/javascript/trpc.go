package javascript

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
)

// resolvers are the methods that end a procedure of tRPC with its handler.
var resolvers = strings.Fields("query mutation subscription")

// procedure registers the handler at the end of a chain such as adminProcedure.input(schema).mutation(handler),
// and tells whether the call is one.
func (r *registry) procedure(call *syntax.Node) bool {
	before, ok := r.procedureMiddleware(call.X.X)
	if !ok {
		return false
	}
	route := script.Route{At: call, Handler: call.List[0], Before: before}
	if call.Parent.Is(syntax.Pair) {
		route.Label = call.X.Text + " " + call.Parent.Text
	}
	r.Routes = append(r.Routes, route)
	return true
}

// procedureMiddleware gives what a chain has been told to use, if that chain starts at tRPC's procedure.
func (r *registry) procedureMiddleware(n *syntax.Node) (before []script.Middleware, ok bool) {
	const longest = 40
	for range longest {
		switch d, made := r.Values.Definitions(n), r.madeBy(n); {
		case made != nil:
			n = made
		case n.Is(syntax.Call) && n.X.Is(syntax.Attr):
			if n.X.Text == "use" && len(n.List) == 1 {
				before = slices.Insert(before, 0, script.Middleware{Expr: n.List[0], Value: r.builtFrom(n.List[0]), PerRequest: true})
			}
			n = n.X.X
		case len(d) == 1 && d[0].Is(syntax.Assign) && d[0].X.Is(syntax.Name):
			n = d[0].Y
		default:
			return before, n != nil && n.Last() == "procedure" && slices.ContainsFunc(r.Values.Paths(n), func(path string) bool { return strings.HasPrefix(path, "@trpc/") })
		}
	}
	return nil, false
}

// madeBy gives what a call of a function of the repository returns, if that is all it does, or nil.
func (r *registry) madeBy(n *syntax.Node) *syntax.Node {
	if !n.Is(syntax.Call) {
		return nil
	}
	if callees := r.Values.Callees(n); len(callees) == 1 && len(callees[0].Func.Body.List) == 1 && callees[0].Func.Body.List[0].Is(syntax.Return) {
		return callees[0].Func.Body.List[0].X
	}
	return nil
}

// builtFrom gives the function in t.middleware(function), or else n.
func (r *registry) builtFrom(n *syntax.Node) *syntax.Node {
	made := n
	if d := r.Values.Definitions(n); len(d) == 1 && d[0].Is(syntax.Assign) {
		made = d[0].Y
	}
	if made.Is(syntax.Call) && len(made.List) == 1 && strings.HasSuffix(strings.ToLower(made.Last()), "middleware") && len(r.Values.Callees(made)) == 0 {
		return made.List[0]
	}
	return n
}
