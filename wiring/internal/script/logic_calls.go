package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// This file spells the calls in a statement as steps.

// calls gives a step for each call in a node, those of its callbacks too, and a fork for each check that raises.
func (l *lowering) calls(n *syntax.Node) []logic.Step {
	var steps []logic.Step
	for _, call := range slices.Backward(slices.Collect(n.Deep())) {
		if call.Kind != syntax.Call || call.In != n.In && !isCallbackOf(call.In, n.In) {
			continue
		}
		step := logic.Step{Text: headOf(call), Line: call.Line(), Deed: call.X.Brief(), Weight: l.weight(call)}
		if step.Weight == logic.Idle && (isLog(call) || len(l.targets[call]) == 0 && !wordsOf(call.Last()).starts(askVerbs)) {
			step.Deed = ""
		}
		if transmits(call) && step.Deed != "" {
			step.Deed = step.Text
		}
		if edges := l.targets[call]; len(edges) == 1 && !edges[0].unsure && step.Deed != "" {
			if step.Callee = l.logicOf(edges[0].to); runsWith(call, n) {
				step.Call = l.given(call, edges[0].to)
			}
		}
		step.Lasts = l.lasts(call, step.Weight)
		steps = append(steps, step)
		if g := l.raiserAt(call); g != nil && call.In == n.In && !l.isRaise(call) {
			refusal := logic.Step{Kind: logic.Exit, Refusal: logic.Fails, Caught: isSurelyCaught(call, g.names)}
			raises := &logic.Cond{Text: step.Text + " raises", Guard: true}
			if !runsWith(call, n) {
				raises.Text += " in " + headOf(n)
			}
			steps = append(steps, logic.Step{Kind: logic.If, Text: step.Text, Line: step.Line, Cond: raises, Then: []logic.Step{refusal}})
		}
	}
	return steps
}

// runsWith tells whether a call runs, and runs once, whenever a node that holds it does.
func runsWith(call, n *syntax.Node) bool {
	for part := call; part != n; part = part.Parent {
		first := part.Parent.Is(syntax.And, syntax.Or, syntax.Choice) && part.Parent.X == part
		plain := part.Parent.Is(syntax.Await, syntax.Assign, syntax.Return, syntax.Not, syntax.Compare, syntax.Attr, syntax.Pair, syntax.Dict)
		if !first && !plain && (!part.Parent.Is(syntax.Call) || strings.Contains(part.Parent.X.Source(), "?.")) {
			return false
		}
	}
	return true
}

// given spells what a call hands to a function, or gives nil if that may run later, or is wrapped.
func (l *lowering) given(call *syntax.Node, f *syntax.Func) *logic.Call {
	if f.Node == nil || f.Async && awaitOf(call) == nil || values.IsConstructor(f) || f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Yield }) ||
		slices.ContainsFunc(f.Node.List, func(decorator *syntax.Node) bool { return decorator.Last() != "staticmethod" }) {
		return nil
	}
	given := &logic.Call{Caught: isCaught(call, nil)}
	if f.Class != nil && call.X.Is(syntax.Attr) {
		given.Args = []logic.Arg{{Name: "self", Text: headOf(call.X.X)}, {Name: "this", Text: headOf(call.X.X)}}
	}
	for i, value := range call.List {
		if value.Kind == syntax.Pair {
			i, value = slices.IndexFunc(f.Params, func(param *syntax.Node) bool { return param.Text == value.Text }), value.Y
		}
		if i < 0 || i >= len(f.Params) || value.Is(syntax.Spread) || f.Params[i].Text == "" || f.Params[i].Text[0] == '*' {
			return nil
		}
		arg := logic.Arg{Name: f.Params[i].Text, Text: headOf(value)}
		for use := range f.Body.All() {
			if use.Kind == syntax.Name && use.Text == arg.Name && l.ownVariable(use) != nil {
				arg.Param = l.ownVariable(use)
			}
		}
		if value.Is(syntax.Name) && l.ownVariable(value) != nil {
			arg.Var = l.ownVariable(value)
		}
		given.Args = append(given.Args, arg)
	}
	return given
}

// lasts tells a call that is made for what it does, where no later refusal undoes that. No transaction takes back an upload.
func (l *lowering) lasts(call *syntax.Node, weight logic.Weight) bool {
	name := wordsOf(call.Last())
	if weight == logic.Changes && (name.starts(vocab("upload")) || l.transacts(call)) || l.setsAndCommits(call) {
		return true
	}
	forEach := weight > logic.Idle && call.Parent.Text == "implicit" && call.In.Node.Parent.Last() == "forEach" && len(l.targets[call]) > 0 && !name.starts(chores)
	files := len(l.targets[call]) > 0 && name.starts(vocab("add")) && name.any(vocab("to")) && wordsOf(call.X.Brief()).any(vocab("db repository repo"))
	return (len(l.errandsIn([]*syntax.Node{call})) > 0 || forEach || storesRecord(call) || weight == logic.Changes && name.starts(vocab("create delete")) || files) &&
		!l.rollsBack(call.In) && (!isCallbackOf(call.In, call.In.Outer) || !l.rollsBack(call.In.Outer))
}

// setsAndCommits tells the call of a setter that commits by itself, whatever becomes of its result.
func (l *lowering) setsAndCommits(call *syntax.Node) bool {
	return wordsOf(call.Last()).starts(vocab("set reset change mark assign enable disable regenerate rotate")) &&
		slices.ContainsFunc(funcsOf(l.targets[call]), func(f *syntax.Func) bool {
			return f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && n.Last() == "commit" })
		})
}

// isCallbackOf tells whether a function is one that another gives to a list's own method, which calls it at once.
func isCallbackOf(f, outer *syntax.Func) bool {
	return f.Outer == outer && f.Node.Parent.Is(syntax.Call) && vocab("map forEach flatMap").has(f.Node.Parent.Last())
}

func isSurelyCaught(call *syntax.Node, names []string) bool {
	handler := handlerOf(call, names)
	if handler == nil {
		return false
	}
	_, must := catches(handler, names)
	return must
}

func (l *lowering) weight(call *syntax.Node) logic.Weight {
	switch w := l.weightOf(call); {
	case w == passing:
		return logic.Admits
	case w < plain || isLog(call.Statement()) || l.verdictAt(call) != nil || l.refusal(call.Statement()) > logic.None:
		return logic.Idle
	case w > plain:
		return logic.Changes
	}
	return logic.Works
}

// raiserAt gives the guard by which a call may raise, or nil. The call may be that of a helper which only gets ready, and asks one.
func (l *lowering) raiserAt(call *syntax.Node) *guard {
	if g := l.verdictAt(call); g != nil && g.raises {
		return g
	}
	if name := wordsOf(call.Last()); len(l.targets[call]) == 0 && name.starts(vocab("verify")) && name.ends(vocab("response")) && strengthOf("", call.Last()) == evident {
		return &guard{} // a library gives what it has verified, or raises
	}
	if g := l.spenderAt(call); g != nil {
		return g
	}
	if edges := l.targets[call]; len(edges) == 1 && !edges[0].unsure && (l.weightOf(call) < changing || wordsOf(call.Last()).starts(chores)) {
		for _, c := range l.checks[edges[0].to] {
			if c.escapes && c.guard.raises && c.guard.strength == evident && len(c.faults) == 0 {
				return c.guard
			}
		}
	}
	return nil
}

// verdictAt gives the guard that a call asks, or nil.
func (l *lowering) verdictAt(call *syntax.Node) *guard {
	for _, c := range l.checks[call.In] {
		if c.expr == call && call.Kind == syntax.Call && (c.guard.strength == evident || c.guard.denies) {
			return c.guard
		}
	}
	return nil
}
