package script

import (
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// This file finds a guard that is asked of each item, and a list of guards of which each is asked.

// guardOfEach gives the guard that all(…) or items.every(…) asks of each item, or nil. That call then gives the
// verdict: unlike any(…), it can only say no when the guard has.
func (a *analysis) guardOfEach(call *syntax.Node) *guard {
	if asked := a.targets[askedOfEach(call)]; len(asked) == 1 && !asked[0].unsure && a.standsAsGuard(asked[0].to) && a.guardOf(asked[0].to).allow == "true" {
		return a.guardOf(asked[0].to)
	}
	return nil
}

func isAwait(n *syntax.Node) bool { return n.Kind == syntax.Await }

func askedOfEach(call *syntax.Node) *syntax.Node {
	if len(call.List) != 1 {
		return nil
	}
	switch given := call.List[0]; {
	case given.Is(syntax.Sequence) && given.Text == "for" && chain(call) == "all":
		return given.List[len(given.List)-1]
	case given.Is(syntax.Def) && call.Last() == "every" && !call.X.Has(isAwait) && !strings.Contains(call.X.Source(), "?.") && len(given.Func.Body.List) == 1 && given.Func.Body.List[0].Is(syntax.Return):
		return given.Func.Body.List[0].X
	}
	return nil
}

// asksPermission tells the call of each of an object's permissions, in a loop that is all that the object does when it is called.
// Nothing takes their results, so they refuse by raising.
func asksPermission(call *syntax.Node) bool {
	f := call.In
	if call.Kind != syntax.Call || f.Name != "__call__" || len(f.Body.List) != 1 {
		return false
	}
	loop := f.Body.List[0]
	return loop.Kind == syntax.Loop && loop.Y.Root().Is(syntax.Self) && wordsOf(loop.Y.Last()).any(vocab("permissions permission guards policies")) &&
		isSame(call.X, loop.X) && carrier(call).Parent.Is(syntax.Block)
}

// eachPermission gives the guard that stands for all that such a call may run.
func eachPermission(call *syntax.Node) *guard {
	return &guard{name: call.X.Text, strength: evident, shape: shape{raises: true}}
}
