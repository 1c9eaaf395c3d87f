package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// judgeStandIns reports a function of the program that allows everything, where a check may call it in place of its guard.
// That is often a default which is meant, so the fault rests on no site and no policy, and only its coming counts.
func (a *analysis) judgeStandIns(c *check.Check, sites []*site) {
	if c.Call == nil || !c.Call.Dynamic || c.Index < 0 {
		return
	}
	idle := func(f *graph.Func) bool { return alwaysGives(f, c.Index, c.Allow) }
	own := slices.IndexFunc(c.Call.Targets, func(f *graph.Func) bool { return !f.Support && !idle(f) && a.Rank(f) == lexicon.Strong })
	for _, f := range c.Call.Targets {
		if own >= 0 && f.Live && !f.Support && idle(f) && !a.reported[f] {
			guard := c.Call.Targets[own].Name
			a.reported[f] = true
			a.report(wiring.Fault{
				Rule: evidence.GuardBypassed, Guard: guard, Seam: sites[0].Seam, Key: "stand-in " + f.Top().Name, Hash: evidence.Digest(f.Top().Name),
				Message: fmt.Sprintf("%s allows everything, and may run in the place of %s", f.Name, guard),
				Remedy:  "move it into the tests, or have an owner accept it",
			}, f.Node, nil)
		}
	}
}

// alwaysGives reports whether a function does nothing but return, with one of its results spelled in a certain way.
func alwaysGives(f *graph.Func, index int, value string) bool {
	if len(f.Body.List) != 1 {
		return false
	}
	ret, ok := f.Body.List[0].(*ast.ReturnStmt)
	return ok && index < len(ret.Results) && types.ExprString(ret.Results[index]) == value
}
