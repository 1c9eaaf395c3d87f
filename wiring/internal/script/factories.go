package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
)

// madeBy gives the closure that a function does nothing but make and return, or nil.
func (a *analysis) madeBy(f *syntax.Func) *syntax.Func {
	var made *syntax.Func
	for n := range f.Body.All() {
		if n.Kind != syntax.Return {
			continue
		}
		closure := a.functionNamed(n.X)
		if closure == nil || closure.Outer != f || made != nil && made != closure {
			return nil
		}
		made = closure
	}
	if a.wraps(f) || a.guardOf(f).denies || len(a.checksIn(f)) > 0 {
		return nil
	}
	return made
}

// functionNamed gives the function that an expression is, or is a plain name for, or nil.
func (a *analysis) functionNamed(n *syntax.Node) *syntax.Func {
	const deepest = 4
	for range deepest {
		d := a.Values.Definitions(n)
		if n.Is(syntax.Import) && n.Module != nil && a.Values.Global(n.Module, "default") != nil {
			d = a.Values.Global(n.Module, "default").Definitions
		}
		if len(d) != 1 {
			break
		}
		if n = d[0]; n.Is(syntax.Assign, syntax.Pair) {
			n = n.Y
		}
	}
	if !n.Is(syntax.Def) || n.Func.Getter || slices.ContainsFunc(n.List, func(decorator *syntax.Node) bool { return !inert.has(decorator.Last()) }) {
		return nil
	}
	return n.Func
}

// uncalledMiddleware finds a factory that is registered in place of the middleware which it makes.
func (a *analysis) uncalledMiddleware(m Middleware, value *syntax.Node, g *guard) []fault {
	if g.fn == nil || a.functionNamed(value) != g.fn {
		return nil
	}
	made := a.madeBy(g.fn)
	if made == nil {
		return nil
	}
	// A handler may be given a function to call, but not one that waits to be given dependencies itself.
	awaitsDependencies := slices.ContainsFunc(made.Params, func(param *syntax.Node) bool {
		return param.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && vocab("Depends Security").has(n.Last()) })
	})
	if m.PerRequest || m.Injected && (m.Discards || awaitsDependencies) {
		return uncalled(m.Expr, g)
	}
	return nil
}

// uncalledDecorator finds a factory that decorates a function in place of the decorator which it makes.
func (a *analysis) uncalledDecorator(decorator *syntax.Node, g *guard) []fault {
	if g.fn == nil || a.functionNamed(decorator) != g.fn {
		return nil
	}
	made := a.madeBy(g.fn)
	if made == nil || a.madeBy(made) == nil || !a.madeBy(made).Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Call && a.passesOn(n) && a.isParam(n.X) && a.Values.Variable(n.X).Owner == made
	}) {
		return nil
	}
	return uncalled(decorator, g)
}

func uncalled(at *syntax.Node, g *guard) []fault {
	return []fault{{rule: evidence.GuardDead, at: at, remedy: "Call it, and apply what it returns.",
		message: fmt.Sprintf("%s only makes a guard, and is applied without being called, so that guard never runs", g.name)}}
}
