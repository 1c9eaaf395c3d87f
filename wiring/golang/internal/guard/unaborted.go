package guard

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

const abortRemedy = "call Abort, or answer with one of the AbortWith methods, before returning"

// judgeUnaborted reports the denials of a middleware's helper after which neither it nor its callers stop the chain.
func (a *analysis) judgeUnaborted(f *graph.Func) {
	sites := a.sitesOf(f)
	if len(sites) == 0 || body.Chained(f.Sig) || !a.callsNext(f) {
		return
	}
	b := a.Body(f)
	for _, n := range b.Nodes {
		if b.Runs[n] && b.Mark(n).Grade == body.Denies && a.Writes(b, n) && slices.ContainsFunc(a.CallsIn(n.AST), a.Replies) &&
			!a.mayAbort(f, n.AST, map[*graph.Func]bool{}) && a.chainGoesOn(b, flow.Walk{From: n}, map[*graph.Func]bool{}) {
			a.report(wiring.Fault{
				Rule: evidence.RefusalContinues, Key: f.Top().Name, Hash: digest.Syntax(n.AST), Remedy: abortRemedy,
				Message: fmt.Sprintf("%s refuses with %s, but nothing calls Abort, so the next handlers still run", f.Name, oneLine(a.Source(n.AST))),
			}, n.AST, sites)
		}
	}
}

// isLink reports whether a function is a middleware in use, or the whole of one, after which the chain goes on unless it aborts.
func (a *analysis) isLink(f *graph.Func) bool {
	if body.Chained(f.Sig) {
		return len(a.applied[f]) > 0
	}
	return f.Sig.Results().Len() == 0 && slices.ContainsFunc(f.Callers, func(call *graph.Call) bool {
		return call.In.Body != nil && len(call.In.Body.List) == 1 && body.Chained(call.In.Sig) && len(a.applied[call.In]) > 0
	})
}

func (a *analysis) callsNext(f *graph.Func) bool {
	return slices.ContainsFunc(a.Forwarding(f), func(call *graph.Call) bool { return call.Name() == "Next" })
}

// chainGoesOn reports whether a walk gets back to the framework, through a middleware
// that is in use, with nothing before it or on its way that may stop the chain.
func (a *analysis) chainGoesOn(b *body.Body, walk flow.Walk, seen map[*graph.Func]bool) bool {
	if seen[b.Func] {
		return false
	}
	seen[b.Func] = true
	trace, before := b.Follow(walk), flow.Before(walk.From, false)
	if slices.ContainsFunc(b.Nodes, func(n *flow.Node) bool {
		_, deferred := n.AST.(*ast.DeferStmt)
		// A guard that is tested on the way here has let the request pass, and so has not aborted.
		onWay := trace.Reached[n] || before[n] && n.Cond == nil || deferred
		return n != walk.From && onWay && a.mayAbort(b.Func, n.AST, map[*graph.Func]bool{})
	}) {
		return false
	}
	if body.Chained(b.Sig) {
		return len(a.applied[b.Func]) > 0
	}
	return slices.ContainsFunc(b.Callers, func(call *graph.Call) bool {
		if !call.In.Live || call.Dynamic || call.In.Body == nil || len(trace.Returned) != 1 {
			return false
		}
		caller, assume := a.Body(call.In), map[ast.Expr][]flow.Value{}
		for _, values := range trace.Returned {
			assume[call.Expr] = values
		}
		return a.chainGoesOn(caller, flow.Walk{From: caller.NodeOf(call.Expr), Assume: assume}, seen)
	})
}

// mayAbort reports whether some code calls Abort, ends the request, or hands the context to a dependency, at any depth.
func (a *analysis) mayAbort(f *graph.Func, root ast.Node, seen map[*graph.Func]bool) (may bool) {
	for n := range ast.Preorder(root) {
		expr, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		call := a.CallAt(expr)
		if a.Ends(f, expr) || call != nil && strings.HasPrefix(call.Name(), "Abort") {
			return true
		}
		if call == nil {
			continue
		}
		may = may || len(call.Targets) == 0 && !givesData(call) && slices.ContainsFunc(expr.Args, func(arg ast.Expr) bool { return body.IsContext(f.Type(arg)) })
		for _, target := range call.Targets {
			if !seen[target] {
				seen[target] = true
				may = may || a.mayAbort(target, target.Body, seen)
			}
		}
	}
	return may
}

// givesData reports whether a call's only result is neither an error nor a yes or no, as a getter's is.
func givesData(call *graph.Call) bool {
	if call.Sig() == nil || call.Sig().Results().Len() != 1 {
		return false
	}
	result := call.Sig().Results().At(0).Type()
	return !body.IsError(result) && !body.IsBool(result)
}
