// Package body reads what the statements of a function do: which can never run,
// which refuse, and which have an effect.
package body

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// Index answers questions about the functions of a graph, and remembers the answers.
type Index struct {
	*graph.Graph
	bodies     map[*graph.Func]*Body
	fixed      map[types.Object]flow.Value
	helpers    map[*graph.Func]Mark
	changes    map[*graph.Func]bool
	forwarding map[*graph.Func][]*graph.Call
	varies     map[*types.Const]bool
	setters    map[*types.Var]map[*graph.Func]bool
}

// NewIndex makes an empty Index.
func NewIndex(g *graph.Graph) *Index {
	return &Index{
		Graph: g, bodies: map[*graph.Func]*Body{}, fixed: map[types.Object]flow.Value{}, helpers: map[*graph.Func]Mark{},
		changes: map[*graph.Func]bool{}, varies: map[*types.Const]bool{}, forwarding: map[*graph.Func][]*graph.Call{},
		setters: map[*types.Var]map[*graph.Func]bool{},
	}
}

// Body is a function with its control flow.
type Body struct {
	*graph.Func
	*flow.Graph
	// Runs holds the nodes that some run can reach.
	Runs flow.Set

	index    *Index
	edges    []Edge
	marks    map[*flow.Node]Mark
	acts     map[*flow.Node]Act
	possible map[Edge]bool
	implied  map[Edge]map[ast.Expr][]flow.Value
}

// Body gives the control flow of a function that has a body.
func (x *Index) Body(f *graph.Func) *Body {
	b := x.bodies[f]
	if b == nil {
		fixed := func(e ast.Expr) flow.Value { return x.fixedLeaf(f, e) }
		returns := func(call *ast.CallExpr) bool { return !x.Ends(f, call) }
		b = &Body{
			Func: f, Graph: flow.New(f.Body, f.Sig, f.Info(), fixed, returns), index: x,
			marks: map[*flow.Node]Mark{}, acts: map[*flow.Node]Act{}, possible: map[Edge]bool{}, implied: map[Edge]map[ast.Expr][]flow.Value{},
		}
		b.Reported = x.reportedError
		b.Runs = b.Follow(flow.Walk{From: b.Entry}).Reached
		x.bodies[f] = b
	}
	return b
}

// Ends reports whether a call never comes back.
func (x *Index) Ends(f *graph.Func, expr *ast.CallExpr) bool {
	call := x.CallAt(expr)
	if call == nil {
		return types.ExprString(expr.Fun) == "panic"
	}
	name := call.Name()
	if strings.HasPrefix(name, "Fatal") || strings.HasPrefix(name, "Panic") || name == "Exit" && call.PkgPath() == "os" || name == "Goexit" {
		return true
	}
	if call.Dynamic || len(call.Targets) == 0 || len(call.Targets[0].Body.List) == 0 || len(call.Targets[0].Returns()) > 0 {
		return false
	}
	list := call.Targets[0].Body.List
	last, ok := list[len(list)-1].(*ast.ExprStmt)
	if !ok {
		return false
	}
	inner, ok := last.X.(*ast.CallExpr)
	return ok && (x.CallAt(inner) == nil || len(x.CallAt(inner).Targets) == 0) && x.Ends(f, inner)
}

// NodeOf gives the node that evaluates a piece of the function's syntax, or nil.
func (b *Body) NodeOf(syntax ast.Node) *flow.Node {
	for ; syntax != nil && syntax != b.Node; syntax = b.Above(syntax) {
		if n := b.At(syntax); n != nil {
			return n
		}
	}
	return nil
}

// Dead reports whether no run of f evaluates a piece of its syntax.
func (x *Index) Dead(f *graph.Func, syntax ast.Node) bool {
	if f.Body == nil {
		return false
	}
	n := x.Body(f).NodeOf(syntax)
	return n != nil && !x.Body(f).Runs[n]
}

// CallsIn gives the calls that a piece of syntax makes itself.
func (x *Index) CallsIn(syntax ast.Node) []*graph.Call {
	var calls []*graph.Call
	graph.Inspect(syntax, func(n ast.Node) {
		if expr, ok := n.(*ast.CallExpr); ok && x.CallAt(expr) != nil {
			calls = append(calls, x.CallAt(expr))
		}
	})
	return calls
}

// IsReturn reports whether a node is a return, written or implied.
func IsReturn(n *flow.Node) bool {
	_, ok := n.AST.(*ast.ReturnStmt)
	return ok
}

// IsError reports whether values of a type are errors.
func IsError(t types.Type) bool {
	return HasMethod(t, "Error") && !HasMethod(t, "Info") && isNillable(t) && !IsContext(t)
}

func isNillable(t types.Type) bool { return flow.Zero(t).Same(flow.Nil()) }

// IsBool reports whether values of a type are booleans.
func IsBool(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsBoolean != 0
}

// HasMethod reports whether a type, or a pointer to it, has an exported method.
func HasMethod(t types.Type, name string) bool {
	found, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, ok := found.(*types.Func)
	return ok
}

// Barrier gives the condition whose constant keeps every run from a piece of
// syntax, or nil where an exit does.
func (b *Body) Barrier(syntax ast.Node) *flow.Cond {
	target := b.NodeOf(syntax)
	before := flow.Before(target, false)
	for _, cond := range slices.Backward(b.Conds) {
		for _, n := range cond.Operands {
			value := b.index.Fixed(b.Func, n.Expr())
			if !b.Runs[n] || !before[n] {
				continue
			}
			for _, succ := range n.Succs {
				if before[succ] && (!b.Runs[succ] || value.Known() && b.Runs[target]) {
					return cond
				}
			}
		}
	}
	return nil
}
