package route

import (
	"go/ast"
	"path"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// liesOutside reports whether a call of Use names a prefix, as fiber's may, under which a route surely is not.
func (r *Finder) liesOutside(route Route, use *graph.Call) bool {
	prefix, limited := r.pathOf(use, maxLift*2)
	if !limited || route.Call == nil {
		return false
	}
	own, known := r.pathOf(route.Call, maxLift*2)
	prefix = strings.TrimSuffix(prefix, "*")
	return known && !strings.ContainsAny(prefix, ":*") && !strings.HasPrefix(own+"/", strings.TrimSuffix(prefix, "/"))
}

// pathOf gives the path that a call of a router's method names, below those of the groups that the router is made from.
func (r *Finder) pathOf(call *graph.Call, depth int) (string, bool) {
	if len(call.Expr.Args) == 0 || call.Receiver() == nil {
		return "", false
	}
	own, named := call.In.Text(call.Expr.Args[0])
	above, known := r.prefixOf(graph.Place{In: call.In, Expr: call.Receiver()}, depth)
	return path.Join("/", above, own), named && known
}

func (r *Finder) prefixOf(router graph.Place, depth int) (string, bool) {
	if depth == 0 {
		return "", false
	}
	if call := r.CallAt(ast.Unparen(router.Expr)); call != nil && call.Name() == "Group" {
		return r.pathOf(call, depth-1)
	} else if call != nil {
		return "", call.Name() == "New" && !r.Owns(call.Obj)
	}
	if v := r.VarAt(router); v != nil && len(r.Sources(v)) == 1 {
		return r.prefixOf(r.Sources(v)[0], depth-1)
	}
	return "", false
}
