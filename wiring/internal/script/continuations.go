package script

import (
	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// longestChain is how many callbacks within each other are read as one function. Each is also read by itself.
const longestChain = 8

// continuation spells a function's last statement, if that is promise.then(callback), as if the promise were awaited and the callback came after.
func (l *lowering) continuation(s *syntax.Node) (steps []logic.Step, ok bool) {
	call := s
	if s.Kind == syntax.Return {
		call = s.X
	} else if !isLastStatement(s) {
		return nil, false
	}
	call = withoutAwait(call)
	handler := callbackOf(call, "catch")
	if handler != nil {
		call = call.X.X
	}
	then := callbackOf(call, "then")
	if then == nil || l.chained == longestChain {
		return nil, false
	}
	l.chained++
	defer func() { l.chained-- }()
	if steps = append(l.settle(call.X.X, then), l.block(then.Body)...); handler != nil {
		steps = []logic.Step{{Kind: logic.Try, Text: "catch", Then: steps, Else: l.block(handler.Body)}}
	}
	if steps = append([]logic.Step{{Text: "then " + headOf(then.Node), Line: s.Line()}}, steps...); s.Kind == syntax.Return {
		steps = append(steps, logic.Step{Kind: logic.Exit, Line: s.Line(), Returns: true})
	}
	return steps, true
}

// callbackOf gives the function that is written as the only argument of a method, or nil.
func callbackOf(call *syntax.Node, method string) *syntax.Func {
	if !call.Is(syntax.Call) || !call.X.Is(syntax.Attr) || call.X.Text != method || len(call.List) != 1 || !call.List[0].Is(syntax.Def) {
		return nil
	}
	return call.List[0].Func
}

// isLastStatement tells whether nothing of its function runs after a statement.
func isLastStatement(s *syntax.Node) bool {
	for ; s != s.In.Body; s = s.Parent {
		if !s.Parent.Is(syntax.Block, syntax.If) || s.Parent.Kind == syntax.Block && len(following(s)) > 0 {
			return false
		}
	}
	return true
}

// settle gives a callback's parameter the value of a promise.
func (l *lowering) settle(promise *syntax.Node, then *syntax.Func) []logic.Step {
	if len(then.Params) == 0 {
		return l.calls(promise)
	}
	param := then.Params[0]
	for use := range then.Body.All() {
		if use.Kind == syntax.Name && use.Text == param.Text {
			return []logic.Step{{Kind: logic.Set, Text: headOf(promise), Var: l.Values.Variable(use), Cond: l.truth(promise)}}
		}
	}
	return append(l.calls(promise), l.parts(values.Targets(param.X), promise)...)
}
