package body

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// claim is what a condition says, when it holds, about the value of a subject.
type claim struct {
	subject ast.Expr
	value   flow.Value
}

// claimOf reads a condition so that its spellings agree, as those of s != "" and len(s) > 0 do.
func (b *Body) claimOf(cond ast.Expr) claim {
	compare, ok := cond.(*ast.BinaryExpr)
	if !ok {
		return claim{cond, flow.Bool(true)}
	}
	subject, against, op := ast.Unparen(compare.X), b.constant(compare.Y), compare.Op
	if sized := lengthOf(b.Func, subject); sized != nil && against.Const == "0" {
		if op == token.GTR {
			op = token.NEQ
		}
		if _, text := b.Type(sized).Underlying().(*types.Basic); text {
			subject, against = sized, flow.Zero(b.Type(sized))
		}
	}
	switch {
	case op != token.EQL && op != token.NEQ:
		return claim{cond, flow.Bool(true)}
	case !against.Known():
		return claim{&ast.BinaryExpr{X: compare.X, Op: token.EQL, Y: compare.Y}, flow.Bool(op == token.EQL)}
	case op == token.NEQ:
		against = against.Other()
	}
	return claim{subject, against}
}

func (b *Body) claimAt(e Edge) claim {
	c := b.claimOf(e.Operand.Expr())
	if tag := e.Operand.Cond.Tag; tag != nil {
		c = claim{tag, b.constant(e.Operand.Expr())}
	}
	if !e.Value {
		c.value = c.value.Other()
	}
	return c
}

func (b *Body) constant(expr ast.Expr) flow.Value {
	if tv := b.Info().Types[expr]; tv.Value != nil {
		return flow.Of(tv.Value)
	} else if tv.IsNil() {
		return flow.Nil()
	}
	return flow.Value{}
}

// lengthOf gives the x of len(x), or nil.
func lengthOf(f *graph.Func, expr ast.Expr) ast.Expr {
	if call, ok := expr.(*ast.CallExpr); ok && f.Object(call.Fun) == types.Universe.Lookup("len") {
		return call.Args[0]
	}
	return nil
}

// identity is the same for two expressions that read the same variables in the same way.
// It is "" for one that may give another value each time, as a call does.
func (b *Body) identity(expr ast.Expr) string {
	join := func(part ast.Expr, rest string) string {
		if id := b.identity(part); id != "" && rest != "" {
			return "(" + id + " " + rest + ")"
		}
		return ""
	}
	if value := b.constant(expr); value.Known() {
		return value.Const
	}
	switch e := ast.Unparen(expr).(type) {
	case *ast.Ident:
		if obj := b.Object(e); obj != nil {
			return fmt.Sprint(e.Name, "@", obj.Pos())
		}
	case *ast.SelectorExpr:
		return join(e.X, e.Sel.Name)
	case *ast.StarExpr:
		return join(e.X, "*")
	case *ast.CallExpr:
		return join(lengthOf(b.Func, e), "len")
	case *ast.BinaryExpr:
		if y := b.identity(e.Y); y != "" {
			return join(e.X, e.Op.String()+y)
		}
	}
	return ""
}

// Implied gives what taking an edge tells about later conditions. After r.Method == "GET",
// a case of another method is not taken. The map is shared, and must not be changed.
func (b *Body) Implied(e Edge) map[ast.Expr][]flow.Value {
	implied, known := b.implied[e]
	if !known {
		implied = b.findImplied(e)
		b.implied[e] = implied
	}
	return implied
}

func (b *Body) findImplied(e Edge) map[ast.Expr][]flow.Value {
	known := b.claimAt(e)
	subject := b.identity(known.subject)
	if subject == "" || !known.value.Known() {
		return nil
	}
	implied := map[ast.Expr][]flow.Value{}
	if tag := e.Operand.Cond.Tag; tag != nil {
		implied[tag] = []flow.Value{known.value}
	}
	for _, n := range b.whileUnchanged(e, known.subject) {
		graph.Inspect(n.AST, func(syntax ast.Node) {
			expr, _ := syntax.(ast.Expr)
			if b.identity(expr) == subject {
				implied[expr] = []flow.Value{known.value}
			} else if asked := b.claimOf(expr); b.identity(asked.subject) == subject {
				implied[expr] = []flow.Value{holds(asked.value, known.value)}
			}
		})
	}
	return implied
}

// holds gives the truth of a claim about a subject of which something is known.
func holds(claimed, known flow.Value) flow.Value {
	if claimed.Not {
		return known.Equal(claimed.Other()).Other()
	}
	return known.Equal(claimed)
}

// Possible reports whether a run can take an edge. It cannot where an earlier
// test of the same subject has turned away every run that would.
func (b *Body) Possible(e Edge) bool {
	possible, known := b.possible[e]
	if !known {
		possible = b.survivesEarlierTests(e)
		b.possible[e] = possible
	}
	return possible
}

func (b *Body) survivesEarlierTests(e Edge) bool {
	subject := b.identity(b.claimAt(e).subject)
	leadsOn := func(earlier Edge) bool {
		implied := b.Implied(earlier)
		trace := b.Follow(flow.Walk{From: earlier.To(), Assume: implied, Stop: func(n *flow.Node) bool { return n == earlier.Operand }})
		value := implied[e.Operand.Expr()]
		return trace.Reached[e.Operand] && (e.Operand.Cond.Tag != nil || len(value) == 0 || !value[0].Is(!e.Value))
	}
	for _, earlier := range b.Edges() {
		if !earlier.Value || earlier.Operand == e.Operand || subject == "" || b.identity(b.claimAt(earlier).subject) != subject {
			continue
		}
		round := b.Follow(flow.Walk{From: b.Entry, Stop: func(n *flow.Node) bool { return n == earlier.Operand }})
		if !round.Reached[e.Operand] && !leadsOn(earlier) && !leadsOn(earlier.Other()) {
			return false
		}
	}
	return true
}

// Admits reports whether a run that takes an edge can get to a node, given the earlier operands of the edge's
// condition. After tool != "read" && tool != "write", neither of those cases is taken.
func (b *Body) Admits(e Edge, n *flow.Node) bool {
	for link, ok := edgeInto(e.Operand); ok && link.Operand.Cond == e.Operand.Cond; link, ok = edgeInto(link.Operand) {
		if !b.Follow(flow.Walk{From: e.To(), Assume: b.Implied(link)}).Reached[n] {
			return false
		}
	}
	return true
}

// Empties reports whether an edge is taken only when one of these texts is empty.
func (b *Body) Empties(e Edge, texts []ast.Expr) bool {
	known := b.claimAt(e)
	subject := b.identity(known.subject)
	return subject != "" && known.value.Same(flow.Zero(types.Typ[types.String])) && slices.ContainsFunc(texts, func(text ast.Expr) bool {
		return b.identity(text) == subject && len(b.Implied(e)[text])+len(b.Implied(e.Other())[text]) > 0
	})
}

// ReturnsNil reports whether a node returns nothing but a variable that every run has found to be nil on its way there.
func (b *Body) ReturnsNil(n *flow.Node) bool {
	ret, ok := n.AST.(*ast.ReturnStmt)
	if !ok || len(ret.Results) != 1 || b.identity(ret.Results[0]) == "" {
		return false
	}
	return slices.ContainsFunc(b.Edges(), func(e Edge) bool {
		if b.identity(b.claimAt(e).subject) != b.identity(ret.Results[0]) {
			return false
		}
		value := b.Implied(e)[ret.Results[0]]
		stop := func(at *flow.Node) bool { return at == e.Operand }
		return len(value) == 1 && value[0].Same(flow.Nil()) &&
			!b.Follow(flow.Walk{From: b.Entry, Stop: stop}).Reached[n] && !b.Follow(flow.Walk{From: e.Other().To(), Stop: stop}).Reached[n]
	})
}
