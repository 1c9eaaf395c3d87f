package guard

// This file says what a lowered function's calls and statements do: work, or refuse.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// tellsOff reports whether an expression is a call that is given the words of a denial.
func (l *lowering) tellsOff(expr ast.Expr) bool {
	return l.CallAt(expr) != nil && !l.isVerdict(expr) && slices.ContainsFunc(l.CallsIn(expr), func(call *graph.Call) bool {
		return slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool {
			text, ok := l.b.Text(arg)
			return ok && strings.Contains(text, " ") && lexicon.Denies(text)
		})
	})
}

func (l *lowering) refusal(stmt ast.Stmt) logic.Refusal {
	n := l.b.NodeOf(stmt)
	switch {
	case n == nil || l.b.Mark(n).Grade == body.Unmarked || l.handsOver(l.b.Act(n).Call):
		return logic.None
	case l.b.Mark(n).Grade == body.Denies:
		return logic.Denies
	}
	return logic.Fails
}

// calls gives a step for each call in a piece of syntax.
func (l *lowering) calls(syntax ast.Node) []logic.Step {
	var steps []logic.Step
	for _, call := range slices.Backward(l.CallsIn(syntax)) {
		step := logic.Step{Text: l.text(call.Expr), Line: l.line(call.Expr), Deed: l.text(call.Expr.Fun), Weight: l.weight(call)}
		if l.KindOf(call) < body.Replies {
			step.Deed = ""
		} else if len(call.Targets) == 1 && !call.Dynamic && call.Targets[0].Body != nil && !call.Targets[0].Pkg.Broken {
			if step.Callee = l.logicOf(call.Targets[0]); l.runsWith(call.Expr, syntax) {
				step.Call = l.given(call)
			}
		}
		if n := l.b.NodeOf(call.Expr); n != nil && l.b.Act(n).Call == call && !rollsBack(l.b.Func) {
			_, step.Lasts = l.errandAt(l.b, n)
			step.Lasts = step.Lasts || (step.Weight == logic.Changes || l.setsState(call) || lexicon.OpensSession(call.Name())) && (l.Owns(call.Obj) || lexicon.Stores(call.Name())) &&
				(!lexicon.Bookkeeping(step.Deed) || lexicon.OpensSession(call.Name())) && !lexicon.Prepares(call.Name())
		}
		if _, picked := call.Expr.Fun.(*ast.IndexExpr); picked && call.Dynamic && step.Weight >= logic.Works && lexicon.HandlerTable(step.Deed) {
			step.Lasts = true
		}
		if call.Name() == "Commit" && !l.Owns(call.Obj) && rollsBack(l.b.Func) {
			step.Lasts = true
		}
		steps = append(steps, step)
	}
	return steps
}

// runsWith reports whether a call runs whenever some syntax that holds it does.
func (l *lowering) runsWith(call, syntax ast.Node) bool {
	for part := call; part != nil && holds(syntax, part); part = l.b.Above(part) {
		if joint, ok := part.(*ast.BinaryExpr); ok && (joint.Op == token.LAND || joint.Op == token.LOR) && holds(joint.Y, call) {
			return false
		}
	}
	return true
}

// given spells what a call hands to its one target, or gives nil if that runs apart or takes a list.
func (l *lowering) given(call *graph.Call) *logic.Call {
	sig := call.Targets[0].Sig
	if _, started := l.b.Above(call.Expr).(*ast.GoStmt); started || sig.Variadic() || sig.Params().Len() != len(call.Expr.Args) {
		return nil
	}
	given := &logic.Call{}
	add := func(param *types.Var, value ast.Expr) {
		arg := logic.Arg{Name: param.Name(), Param: param, Text: strings.TrimLeft(l.text(value), "&*")}
		if _, plain := value.(*ast.Ident); plain {
			arg.Var = l.b.Object(value)
		}
		given.Args = append(given.Args, arg)
	}
	if sig.Recv() != nil && call.Receiver() != nil {
		add(sig.Recv(), call.Receiver())
	}
	for i, value := range call.Expr.Args {
		add(sig.Params().At(i), value)
	}
	return given
}

// setsState reports whether a call is that of a setter of something which its function did not make.
func (l *lowering) setsState(call *graph.Call) bool {
	v := l.VarAt(graph.Place{In: l.b.Func, Expr: call.Receiver()})
	return v != nil && strings.HasPrefix(call.Name(), "Set") && slices.ContainsFunc(call.Targets, l.Changes) && !slices.ContainsFunc(v.Defs, func(def graph.Def) bool {
		_, field := def.Expr.(*ast.SelectorExpr)
		return !field && (l.CallAt(def.Expr) == nil || !lexicon.Reads(l.CallAt(def.Expr).Name()))
	})
}

func (l *lowering) weight(call *graph.Call) logic.Weight {
	n := l.b.NodeOf(call.Expr)
	switch kind, name := l.KindOf(call), call.Name(); {
	case kind == body.Forwards:
		return logic.Admits
	case l.handsOver(call):
		return logic.Works
	case n == nil || kind < body.Replies || kind == body.Replies && !l.Owns(call.Obj) && !strings.HasPrefix(name, "Serve") || l.b.Act(n).Kind == body.Quiet || l.b.Mark(n).Grade > body.Unmarked || l.isVerdict(call.Expr) || lexicon.Chore(name):
		return logic.Idle
	case kind == body.Changes && !lexicon.Reads(name):
		return logic.Changes
	}
	return logic.Works
}

// handsOver reports whether a call leaves the request to one of the tree's handlers, which may refuse it in turn.
func (l *lowering) handsOver(call *graph.Call) bool {
	return call != nil && len(call.Targets) == 1 && strings.HasSuffix(call.Name(), "Handler") && body.Dispatches(call.Targets[0]) && !lexicon.Failure(call.Name()) && !l.isVerdict(call.Expr)
}
