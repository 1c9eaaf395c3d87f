package guard

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// minors describes the checks in the edited files that have no site.
func (a *analysis) minors() scope.Minors {
	all := scope.Minors{Functions: map[string]scope.Refuser{}, Idle: map[string]scope.Position{}}
	if len(a.req.Edited) == 0 {
		return all
	}
	for _, f := range a.Funcs {
		if f.Body == nil || f.Support || f.Pkg.Broken || ast.IsGenerated(f.File) {
			continue
		}
		file, line := a.At(f.Node.Pos())
		if f.Declared() && !a.used(f) && (!f.Live || graph.Private(f.Pkg)) {
			all.Idle[f.Name] = scope.Position{File: file, Line: line}
		}
		if top := f.Top(); f.Live && slices.Contains(a.req.Edited, file) {
			key := file + " " + top.Name
			r := all.Functions[key]
			r.File, r.First, r.Last = file, a.line(top.Node), a.Fset.Position(top.Node.End()).Line
			a.addMinors(&r, a.Body(f))
			all.Functions[key] = r
		}
	}
	return all
}

func (a *analysis) addMinors(r *scope.Refuser, b *body.Body) {
	r.Conditions = append(r.Conditions, conditionsIn(b)...)
	for _, c := range a.Questions(b.Func) {
		if a.isPlaced(b.Func, c.Node) {
			continue
		}
		out, fate := a.outlineOf(c), scope.Fate{Guard: c.Name, Stops: c.Stops(), Blames: true}
		if c.Fate == check.Dead {
			fate.Fault, _ = a.deadFault(b.Func, c.Asking(), title(c))
		} else {
			fate.Fault = a.fateFault(c)
		}
		if c.Rank > lexicon.None {
			out.Ways = a.waysRound(c)
		}
		addMinor(r, out, fate)
	}
	for _, cond := range b.Conds {
		c, answer := a.Rejection(b, cond)
		if c == nil && onlyLogs(b, cond) {
			last := cond.Operands[len(cond.Operands)-1]
			addMinor(r, scope.Check{Line: a.line(cond.Expr)}, scope.Fate{Guard: check.InlineName(b, last), Logs: true, Fault: wiring.Fault{
				Rule: evidence.RefusalContinues, Message: "when " + types.ExprString(cond.Expr) + ", the request is no longer refused, and the work goes on", Remedy: "refuse it again",
			}})
		}
		if c == nil || slices.ContainsFunc(cond.Operands, func(n *flow.Node) bool { return a.isPlaced(b.Func, n) }) {
			continue
		}
		out, fate := a.outlineOf(c), scope.Fate{Guard: c.Name, Stops: c.Fate == check.Gates, Blames: c.Mark.Grade >= body.Rejects}
		// A change may reword the condition, or drop the "return" before the answer.
		if out.Text = a.Source(answer.AST); len(a.CallsIn(answer.AST)) > 0 {
			out.Text = a.Source(a.CallsIn(answer.AST)[0].Expr)
		}
		switch c.Fate {
		case check.Dead:
			fate.Fault, _ = a.deadFault(b.Func, answer.AST, "the refusal "+oneLine(out.Text))
		case check.Continues:
			fate.Fault = a.fateFault(c)
		}
		addMinor(r, out, fate)
	}
}

// onlyLogs reports whether the one branch of an "if" does no more than log, and its block goes on.
func onlyLogs(b *body.Body, cond *flow.Cond) bool {
	stmt, isIf := cond.Stmt.(*ast.IfStmt)
	if !isIf || stmt.Else != nil {
		return false
	}
	block := gosite.Statements(b.Above(stmt))
	return len(block) > 0 && block[len(block)-1] != stmt && !slices.ContainsFunc(stmt.Body.List, func(s ast.Stmt) bool {
		_, plain := s.(*ast.ExprStmt)
		return !plain || b.At(s) == nil || b.Act(b.At(s)).Kind != body.Quiet
	})
}

func addMinor(r *scope.Refuser, c scope.Check, fate scope.Fate) {
	fate.Fault.Line = c.Line
	r.Checks, r.Fates = append(r.Checks, c), append(r.Fates, fate)
}

// waysRound gives the conditions under which a function skips a question and goes on as if it had allowed, less those on what it would judge.
func (a *analysis) waysRound(c *check.Check) []scope.Way {
	var ways []scope.Way
	for _, e := range forks(c.In, c.Node) {
		skipping := onward(c.In, e, nil)
		if len(c.Protected()) > 0 && !slices.ContainsFunc(c.Protected(), func(n *flow.Node) bool { return !skipping.Reached[n] }) && !testsArgument(c, e) {
			ways = append(ways, scope.Way{Operand: types.ExprString(e.Operand.Expr()), When: c.In.Describe(e).Text, Line: a.line(e.Operand.AST)})
		}
	}
	return ways
}

// testsArgument reports whether a condition looks at a variable that a question is given, other than a request.
func testsArgument(c *check.Check, e body.Edge) bool {
	for n := range ast.Preorder(e.Operand.Expr()) {
		id, ok := n.(*ast.Ident)
		if v, variable := c.In.Info().Uses[id].(*types.Var); !ok || !variable || body.IsRequest(v.Type()) {
			continue
		}
		for m := range ast.Preorder(c.Call.Expr) {
			if given, ok := m.(*ast.Ident); ok && m.Pos() > c.Call.Expr.Lparen && c.In.Object(given) == c.In.Object(id) {
				return true
			}
		}
	}
	return false
}
