package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// sideBranch gives the statements of an "if" that has no "else" and does not end its block.
func sideBranch(b *body.Body, cond *flow.Cond) ([]ast.Stmt, bool) {
	stmt, isIf := cond.Stmt.(*ast.IfStmt)
	if !isIf || stmt.Else != nil {
		return nil, false
	}
	block := gosite.Statements(b.Above(stmt))
	return stmt.Body.List, len(block) > 0 && block[len(block)-1] != stmt
}

func (a *analysis) refusingBranch(b *body.Body, cond *flow.Cond) (scope.Branch, bool) {
	list, ok := sideBranch(b, cond)
	if !ok || len(list) == 0 || a.AboutFailure(b.Func, cond.Expr) {
		return scope.Branch{}, false
	}
	branch := scope.Branch{Guard: conditionName(b, cond), Condition: types.ExprString(cond.Expr), Line: a.line(cond.Expr)}
	switch list[len(list)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		branch.Leaves, list = true, list[:len(list)-1]
	}
	for _, s := range list {
		branch.Text += a.Source(s) + "\n"
	}
	return branch, spelling.Refuses(branch.Text) || len(list) > 0 && lexicon.Right(branch.Condition)
}

func conditionName(b *body.Body, cond *flow.Cond) string {
	return check.InlineName(b, cond.Operands[len(cond.Operands)-1])
}

// onlyLogs reports whether a side branch does no more than log, or make an error that nothing reads.
func onlyLogs(b *body.Body, cond *flow.Cond) bool {
	list, ok := sideBranch(b, cond)
	return ok && !slices.ContainsFunc(list, func(s ast.Stmt) bool {
		n := b.At(s)
		switch s := s.(type) {
		case *ast.ExprStmt:
			return n == nil || b.Act(n).Kind != body.Quiet
		case *ast.AssignStmt:
			v, local := b.Object(s.Lhs[0]).(*types.Var)
			return n == nil || len(s.Lhs) > 1 || !local || v.Kind() != types.LocalVar || !body.IsError(v.Type()) || len(b.Lits) > 0 ||
				len(b.Follow(flow.Walk{From: n, Assume: map[ast.Expr][]flow.Value{s.Rhs[0]: {{Assumed: true}}}}).Reads) > 0
		}
		return true
	})
}

// ruledOut gives the fault of a node to which the only way is a turn that an earlier test has made impossible. It may have no rule.
func ruledOut(b *body.Body, n *flow.Node, what string) wiring.Fault {
	for _, e := range b.Edges() {
		if len(e.To().Preds) == 1 && !b.Possible(e) && (e.To() == n || !b.Follow(flow.Walk{From: b.Entry, Stop: func(at *flow.Node) bool { return at == e.To() }}).Reached[n]) {
			return wiring.Fault{
				Rule: evidence.GuardDead, Remedy: "take it out of that branch",
				Message: fmt.Sprintf("%s never runs, because an earlier test rules out %s", what, b.Describe(e).Text),
			}
		}
	}
	return wiring.Fault{}
}
