package guard

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// refusingBlock gives the statements of the if or case that a refusal enters,
// and that statement, or nothing where the refusal is what follows it.
func refusingBlock(c *check.Check) ([]ast.Stmt, ast.Stmt) {
	for _, n := range c.Refused.Decided {
		if c.Refused.Reached[n.Cond.Then] == c.Refused.Reached[n.Cond.Else] {
			continue
		}
		switch stmt := n.Cond.Stmt.(type) {
		case *ast.CaseClause:
			clauses := c.In.Above(stmt).(*ast.BlockStmt)
			if c.Refused.Reached[n.Cond.Then] {
				return stmt.Body, c.In.Above(clauses).(ast.Stmt)
			}
			for _, other := range clauses.List {
				if fallback := other.(*ast.CaseClause); fallback.List == nil && len(fallback.Body) > 0 && c.Refused.Reached[c.In.NodeOf(fallback.Body[0])] {
					return fallback.Body, c.In.Above(clauses).(ast.Stmt)
				}
			}
		case *ast.IfStmt:
			if c.Refused.Reached[n.Cond.Then] {
				return stmt.Body.List, stmt
			} else if block, ok := stmt.Else.(*ast.BlockStmt); ok {
				return block.List, stmt
			}
		}
	}
	return nil, nil
}

// exits gives the statements by which a written refusal keeps a request from the effect.
func (a *analysis) exits(c *check.Check) []ast.Stmt {
	block, whole := refusingBlock(c)
	exits := a.exitsOf(c, block, whole)
	if choice, ok := whole.(*ast.SwitchStmt); ok && len(c.Cases) > 0 && c.Allow == "true" {
		for _, clause := range choice.Body.List {
			if denied := clause.(*ast.CaseClause); denied.List != nil && !slices.Contains(c.Cases, denied.List[0]) {
				exits = append(exits, a.exitsOf(c, denied.Body, whole)...)
			}
		}
	}
	return exits
}

func (a *analysis) exitsOf(c *check.Check, block []ast.Stmt, whole ast.Stmt) []ast.Stmt {
	if c.Fate != check.Gates || len(block) == 0 {
		return nil
	}
	var exits []ast.Stmt
	acts := false
	for i, stmt := range block {
		calls := a.CallsIn(stmt)
		switch stmt.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			exits, acts = append(exits, stmt), acts || slices.ContainsFunc(calls, a.Replies)
		case *ast.ExprStmt:
			if len(calls) > 0 && body.Aborts(calls[0]) && (len(calls[0].Targets) == 0 || a.Replies(calls[0])) {
				exits, acts = append(exits, stmt), acts || i > 0 || calls[0].Name() != "Abort"
				continue
			}
			acts = acts || len(calls) > 0 && !body.Observes(calls[0])
		default:
			n := c.In.NodeOf(stmt)
			acts = acts || slices.ContainsFunc(calls, func(call *graph.Call) bool { return a.KindOf(call) >= body.Replies }) ||
				n != nil && n.AST == stmt && c.In.Act(n).Kind == body.Changes
		}
	}
	runsOn := slices.ContainsFunc(c.Protected(), func(n *flow.Node) bool { return n.AST.Pos() >= whole.End() && n.AST.Pos() < c.In.Body.Rbrace })
	if !acts || a.needsData(c) || !runsOn && (!body.Chained(c.In.Sig) || len(a.applied[c.In.Func]) == 0) {
		return nil
	}
	return exits
}

// needsData reports whether the statement after a refusal reads a field through a pointer that the guard gives only
// when it allows. With no exit it would panic before it did anything, which a router may hide from every test.
func (a *analysis) needsData(c *check.Check) bool {
	assign, ok := c.In.Above(c.Expr).(*ast.AssignStmt)
	protected := c.Protected()
	if !ok || len(assign.Lhs) != 2 || c.Allow != "nil" || c.Guard() == nil || len(protected) == 0 {
		return false
	}
	data := c.In.Object(assign.Lhs[0])
	isNil := func(expr ast.Expr) bool { return c.Guard().Info().Types[expr].IsNil() }
	if slices.ContainsFunc(c.Guard().Returns(), func(ret *ast.ReturnStmt) bool {
		return len(ret.Results) != 2 || !slices.ContainsFunc(ret.Results, isNil)
	}) {
		return false
	}
	reads := false
	graph.Inspect(protected[0].AST, func(n ast.Node) {
		if field, ok := n.(*ast.SelectorExpr); ok && data != nil && c.In.Object(field.X) == data {
			_, pointer := data.Type().(*types.Pointer)
			_, isField := c.In.Object(field).(*types.Var)
			reads = reads || pointer && isField
		}
	})
	_, starts := protected[0].AST.(*ast.GoStmt)
	return reads && !starts && !slices.ContainsFunc(c.In.Lits, func(lit *graph.Func) bool { return holds(protected[0].AST, lit.Node) })
}
