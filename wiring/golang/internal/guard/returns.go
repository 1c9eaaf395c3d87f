package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// This file spells returns as steps.

// exit spells a return. One whose last result is an error or a truth is a fork between its two meanings.
func (l *lowering) exit(ret *ast.ReturnStmt) []logic.Step {
	own := logic.Step{Kind: logic.Exit, Line: l.line(ret), Refusal: l.refusal(ret), Returns: true}
	results := l.b.Sig.Results()
	for i := range results.Len() {
		own.Gives = append(own.Gives, l.result(ret, i))
	}
	if results.Len() == 0 {
		return []logic.Step{own}
	}
	last := results.At(results.Len() - 1)
	if n := len(ret.Results); n > 1 && n == results.Len() && (l.allow == "true" || l.allow == "false") && body.IsError(last.Type()) &&
		body.IsBool(results.At(n-2).Type()) && l.b.Info().Types[ret.Results[n-1]].IsNil() {
		return l.returning(ret, ret.Results[:n-1], results.At(n-2), own) // with no error, the verdict is the truth before it
	}
	if n := len(ret.Results); n == results.Len() && l.allow == "" && l.findsNothing(ret) {
		own.Refusal = max(own.Refusal, logic.Fails)
	}
	return l.returning(ret, ret.Results, last, own)
}

// findsNothing reports whether a return gives false after a record, and at most a nil error after that.
func (l *lowering) findsNothing(ret *ast.ReturnStmt) bool {
	values, flag := ret.Results, l.b.Sig.Results()
	return (len(values) == 2 || len(values) == 3 && l.text(values[2]) == "nil") && l.text(values[1]) == "false" &&
		graph.TypeName(flag.At(0).Type()) != nil && slices.Contains([]string{"", "ok", "found"}, flag.At(1).Name())
}

// result gives the truth of one result of a return.
func (l *lowering) result(ret *ast.ReturnStmt, i int) *logic.Cond {
	results := l.b.Sig.Results()
	switch v := results.At(i); {
	case len(ret.Results) == 0:
		return &logic.Cond{Var: v, Text: v.Name()}
	case len(ret.Results) == results.Len():
		return logic.Bare(l.truth(ret.Results[i]))
	}
	return &logic.Cond{Text: partOf(l.text(ret.Results[0]), i, results.At(i).Type())}
}

// partOf spells the test of one of a call's results.
func partOf(call string, i int, t types.Type) string {
	if body.IsError(t) {
		return call + " fails"
	}
	return fmt.Sprintf("result %d of %s", i+1, call)
}

// returning spells the return of some values, of which the last is for this result.
func (l *lowering) returning(ret *ast.ReturnStmt, values []ast.Expr, last *types.Var, own logic.Step) []logic.Step {
	verdict, given, steps := &logic.Cond{Var: last, Text: last.Name()}, []string{}, []logic.Step{}
	for i, result := range values {
		if i < len(values)-1 || !body.IsError(last.Type()) && !body.IsBool(last.Type()) {
			given, steps = append(given, l.text(result)), append(steps, l.calls(result)...)
		} else {
			verdict = l.truth(result)
			if t := l.b.Type(result); body.IsError(last.Type()) && !body.IsError(t) && body.HasMethod(t, "Error") {
				verdict.Op = logic.True
			}
		}
	}
	if len(values) > 0 && body.IsError(last.Type()) && l.tellsOff(values[len(values)-1]) {
		own.Refusal, verdict = logic.Denies, logic.Constant(true)
	}
	ends := func(value string, refusal logic.Refusal) []logic.Step {
		step := own
		step.Text, step.Refusal = "return "+strings.Join(append(slices.Clip(given), value), ", "), refusal
		if step.Text = strings.TrimSuffix(step.Text, ", "); value != "" && len(values) == len(own.Gives) {
			step.Gives = append(slices.Clone(own.Gives[:len(values)-1]), logic.Constant(value != "nil" && value != "false"))
		}
		switch {
		case refusal > logic.None:
		case value == l.allow && value != "":
			step.Deed, step.Weight = "yes", logic.Admits
		case slices.ContainsFunc(values[:len(given)], l.holdsData):
			step.Deed, step.Weight = step.Text, logic.Answers
		}
		return []logic.Step{step}
	}
	switch {
	case body.IsError(last.Type()):
		failure := "err"
		if len(values) > 0 && verdict.Op == logic.True {
			failure = l.text(values[len(values)-1])
		}
		// A reply that is returned for its error refuses either way.
		success := logic.None
		if verdict.Op == logic.Test && verdict.Var == nil {
			success = own.Refusal
		}
		return append(steps, l.fork(ret, verdict, ends(failure, max(own.Refusal, logic.Fails)), ends("nil", success)))
	case body.IsBool(last.Type()):
		refusal := func(value string) logic.Refusal {
			if l.allow != "" && l.allow != value {
				return max(own.Refusal, logic.Fails)
			}
			return own.Refusal
		}
		fork := l.fork(ret, verdict, ends("true", refusal("true")), ends("false", refusal("false")))
		fork.Returns = true
		return append(steps, fork)
	}
	return append(steps, ends("", own.Refusal)...)
}

// holdsData reports whether a result is not always the same.
func (l *lowering) holdsData(result ast.Expr) bool {
	return !l.Fixed(l.b.Func, result).Known() || slices.ContainsFunc(slices.Collect(ast.Preorder(result)), func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		v, variable := l.b.Info().Uses[id].(*types.Var)
		return variable && v.Kind() == types.LocalVar && id != result
	})
}
