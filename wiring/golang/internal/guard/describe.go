package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

func (a *analysis) describeSites() {
	ordinals := map[string]int{}
	for _, s := range a.sites {
		s.ID = s.Guard + "@" + s.Seam + "@" + s.in().Top().Key()
		ordinals[s.ID]++
		s.ID += fmt.Sprint("#", ordinals[s.ID])
		s.File, s.Line = a.At(s.syntax().Pos())
		if s.use != nil {
			a.describeUse(s)
		} else {
			a.describeCheck(s)
		}
		for _, d := range a.policy.declarations {
			if d.guard.name == s.Guard && len(d.effect) > 0 {
				s.Effect = d.effect[0].name
			}
		}
	}
}

func (a *analysis) step(name string, n ast.Node) evidence.Step {
	file, line := a.At(n.Pos())
	return evidence.Step{Name: name, File: file, Line: line}
}

// steps spells a way, and then the function at its end with the place in it.
func (a *analysis) steps(w way, last *graph.Func, at ast.Node) []evidence.Step {
	var path []evidence.Step
	for _, h := range w.hops {
		path = append(path, a.step(h.In.Name, h.Expr))
	}
	return append(path, a.step(last.Name, at))
}

func (a *analysis) guardStep(s *site) evidence.Step {
	if s.guard != nil {
		return a.step(s.Guard, s.guard.Node)
	}
	return evidence.Step{Name: s.Guard}
}

func (a *analysis) describeCheck(s *site) {
	c := s.check
	s.Path = append(a.steps(s.way, c.In.Func, c.Pos()), a.guardStep(s))
	if s.Seam != s.way.seam.Name {
		s.Path = slices.Insert(s.Path, 0, evidence.Step{Name: s.Seam})
	}
	s.Refusal, s.Units = a.refusal(c).Text, a.tests.Units(s.way.seam)
	if signIn := a.signInBeforeEffect(c); signIn != "" {
		s.Effect = signIn
	} else if effect := c.Effect(); effect != nil && c.In.Act(effect).Kind > body.Replies && c.In.Act(effect).Call != nil {
		s.Effect = effectName(c.In.Act(effect))
	}
	for _, h := range s.way.hops {
		if h.call != nil && h.call.Guessed {
			s.Unsure = "the call of " + h.call.WrittenName() + " in " + h.In.Name + " may go to another implementation"
		}
	}
	s.Hash = a.checkHash(c)
	s.Lenient = c.Fate == check.Gates && slices.ContainsFunc(c.Refused.Order, func(n *flow.Node) bool { return c.In.Act(n).Kind == body.Forwards })
	if c.Call != nil {
		s.Opted = a.Stops(c)
		s.Demand = strings.Join(append(constants(c.In.Func, c.Call.Expr), a.subjects(c.Call)...), ", ")
	}
	parts := []string{s.Hash, a.closures.Of(c.In.Func)}
	for _, h := range s.way.hops {
		parts = append(parts, a.closures.Of(h.In))
	}
	s.Closure = evidence.Digest(parts...)
	code := &gosite.Site{
		Form: gosite.Call, In: ref(c.In.Func), Expr: c.Expr, Seam: ref(s.way.seam), Guard: ref(s.guard),
		Verdict: c.Index, Allow: c.Allow, Refuse: c.Refuse, Err: c.Err, Exits: a.exits(c), Cases: c.Cases,
	}
	if c.Inline {
		code.Form = gosite.Inline
	}
	s.Code = code
}

// refusal gives a check's mark, or its guard's denial where the caller only passes the error on or leaves.
func (a *analysis) refusal(c *check.Check) body.Mark {
	guard := c.Guard()
	if guard != nil && c.Mark.Grade == body.Unmarked && a.Replies(c.Call) {
		if own := a.MarkIn(guard, guard.Body); own.Grade == body.Denies {
			return own
		}
	}
	if guard == nil || c.Allow != "nil" || c.Mark.Grade > body.Unmarked && c.Mark != body.SomeError {
		return c.Mark
	}
	for _, inner := range a.In(guard) {
		if inner.Mark.Grade == body.Denies {
			return inner.Mark
		}
	}
	return c.Mark
}

func effectName(act body.Act) string {
	if act.Kind == body.Forwards {
		return types.ExprString(act.Call.Expr.Fun)
	}
	return act.Call.FullName()
}

// checkHash covers a check's statement, the branch that it gates, and the guard's body.
func (a *analysis) checkHash(c *check.Check) string {
	nodes := []ast.Node{c.Node.AST}
	for _, label := range c.Cases {
		nodes = append(nodes, label)
	}
	for _, n := range c.Refused.Decided {
		nodes = append(nodes, n.Cond.Expr)
		for _, part := range n.Cond.Named {
			nodes = append(nodes, part)
		}
	}
	for _, n := range c.Branch() {
		nodes = append(nodes, n.AST)
	}
	if c.Call != nil {
		for _, target := range c.Call.Targets {
			nodes = append(nodes, target.Body)
		}
	}
	return digest.Syntax(nodes...)
}

func (a *analysis) describeUse(s *site) {
	u := s.use
	s.Path = []evidence.Step{a.step(u.In.Name, u.Expr), a.guardStep(s)}
	if i := slices.IndexFunc(u.Routes, func(r route.Route) bool { return r.Handler.Name == s.Seam }); i >= 0 && s.Seam != u.In.Name {
		s.Path = slices.Insert(s.Path, 0, a.step(s.Seam, u.Routes[i].Handler.Node))
	}
	s.Units = a.tests.Units(u.In)
	nodes := []ast.Node{u.Expr}
	if u.Next != nil {
		nodes[0] = u.Expr.(*ast.CallExpr).Fun
	}
	s.Demand = strings.Join(constants(u.In, u.Expr), ", ")
	parts := []string{a.closures.Shallow(u.In)}
	if u.Func != nil {
		parts = append(parts, a.closures.Of(u.Func))
	}
	a.Trace(u.Place, func(_ *graph.Func, expr ast.Expr) {
		if call := a.CallAt(expr); call != nil && len(call.Targets) == 1 && (u.Next == nil || expr.End() <= u.Next.Pos() && expr.Pos() >= u.Expr.Pos()) {
			parts = append(parts, a.closures.Of(call.Targets[0]))
		}
	})
	for _, applier := range a.appliers(u) {
		parts = append(parts, a.closures.Shallow(applier))
		// What is only handed the wrapped handler cannot get round the middleware.
		if u.Next == nil && (takesWrappers(applier) || strings.HasSuffix(applier.Name, ".ServeHTTP")) {
			s.Appliers = append(s.Appliers, applier.Name)
		}
	}
	for _, gate := range append(a.validators(u), u.Gates...) {
		s.Gates, nodes, parts = append(s.Gates, gate.Name), append(nodes, gate.Body), append(parts, a.closures.Of(gate))
		for _, c := range a.In(gate) {
			if s.Refusal == "" {
				s.Refusal = c.Mark.Text
			}
		}
	}
	s.Routes = map[string][]string{}
	for _, r := range u.Routes {
		if r.Call != nil && len(r.Call.Expr.Args) > 1 {
			s.Routes[r.Handler.Name] = append(s.Routes[r.Handler.Name], r.Call.Name()+" "+types.ExprString(r.Call.Expr.Args[0]))
		}
		if r.Handler.Name == s.Seam {
			parts = append(parts, a.closures.Of(r.Handler))
		}
	}
	s.Hash = digest.Syntax(nodes...)
	s.Closure = evidence.Digest(slices.Concat(parts, s.Covers, []string{s.Hash})...)
	code := &gosite.Site{Form: gosite.Use, In: ref(u.In), Expr: u.Expr, Guard: ref(u.Func), Err: -1, Next: u.Next}
	if u.Next != nil {
		code.Form = gosite.Wrap
	} else if u.Hook {
		code.Form = gosite.Hook
	}
	s.Code = code
}

// appliers gives the tree's own functions to which a middleware, or what it has wrapped, is handed, and the other methods of a router among them.
func (a *analysis) appliers(u *route.Use) (found []*graph.Func) {
	for n, inner := u.In.Above(u.Expr).(ast.Expr); inner; n, inner = u.In.Above(n).(ast.Expr) {
		call := a.CallAt(n)
		if call == nil || call.Dynamic {
			continue
		}
		if found = append(found, call.Targets...); len(call.Targets) > 0 && call.Name() == "Use" && call.Receiver() != nil {
			found = append(found, a.Methods(u.In.Type(call.Receiver()))...)
		}
	}
	return found
}

// takesWrappers reports whether a function has a parameter for functions that give something back, as a middleware does.
func takesWrappers(f *graph.Func) bool {
	return slices.ContainsFunc(slices.Collect(f.Sig.Params().Variables()), func(param *types.Var) bool {
		given := param.Type().Underlying()
		if list, ok := given.(*types.Slice); ok {
			given = list.Elem().Underlying()
		}
		wrapper, ok := given.(*types.Signature)
		return ok && wrapper.Results().Len() == 1
	})
}

func ref(f *graph.Func) gosite.Func {
	switch {
	case f == nil:
		return gosite.Func{}
	case f.Body == nil:
		return gosite.Func{Pkg: f.Pkg.Package}
	}
	return gosite.Func{Pkg: f.Pkg.Package, Node: f.Node}
}
