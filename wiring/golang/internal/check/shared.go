package check

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// outerHolder gives the variable of the enclosing function in which a callback leaves the verdict, or nil.
func (c *Check) outerHolder() *types.Var {
	id, named := c.Target().(*ast.Ident)
	outer := c.In.Parent
	if !named || outer == nil || outer.Body == nil || c.In.Deferred() {
		return nil
	}
	v, ok := c.In.Object(id).(*types.Var)
	if !ok || v.Pos() < outer.Node.Pos() || v.Pos() >= c.In.Node.Pos() {
		return nil
	}
	return v
}

// replacement gives the statement by which a callback, on its every way out, puts
// a constant in the place of a verdict that it has not read. It may be nil.
func (d *Finder) replacement(c *Check) *flow.Node {
	holder := c.outerHolder()
	if holder == nil || len(c.Refused.Reads) > 0 {
		return nil
	}
	walk := c.walk(c.Refusing)
	walk.Stop = func(n *flow.Node) bool {
		return c.overwrites(n, holder) && d.Fixed(c.In.Func, n.AST.(*ast.AssignStmt).Rhs[0]).Known()
	}
	trace := c.In.Follow(walk)
	if i := slices.IndexFunc(trace.Order, walk.Stop); i >= 0 && !trace.Reached[c.In.Exit] {
		return trace.Order[i]
	}
	return nil
}

// handedUp reports whether a callback leaves the verdict to its enclosing function, which then tests or returns it.
func (d *Finder) handedUp(c *Check) (heeded bool) {
	holder := c.outerHolder()
	if holder == nil {
		return false
	}
	outer := d.Body(c.In.Parent)
	at := outer.NodeOf(c.In.Node)
	if at == nil {
		return false
	}
	for _, n := range outer.Follow(flow.Walk{From: at}).Order {
		if n != at && (n.Cond != nil || body.IsReturn(n)) {
			graph.Inspect(n.AST, func(syntax ast.Node) {
				id, ok := syntax.(*ast.Ident)
				heeded = heeded || ok && outer.Object(id) == holder
			})
		}
	}
	return heeded
}
