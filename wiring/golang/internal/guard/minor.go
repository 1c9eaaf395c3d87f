package guard

import (
	"go/ast"
	"go/types"
	"path"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// minors describes the checks in the edited files, for a comparison with another tree.
func (a *analysis) minors() scope.Minors {
	all := scope.Minors{Functions: map[string]scope.Refuser{}, Idle: map[string]scope.Position{}, Screens: map[string]bool{}}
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
			all.Screens[f.Name] = a.screens(f)
		}
		if top := f.Top(); f.Live && slices.Contains(a.req.Edited, file) && !a.vetsSettings(top) {
			// A function stays itself when it moves within its package.
			key := path.Dir(file) + " " + top.Name
			if top.IsMain() || top.Obj == nil {
				key = file + " " + top.Name
			}
			r := all.Functions[key]
			r.File, r.First, r.Last = file, a.line(top.Node), a.Fset.Position(top.Node.End()).Line
			if r.Source == "" {
				r.Name, r.Source = top.Name, a.Source(top.Node)
			}
			a.addMinors(&r, a.Body(f))
			all.Functions[key] = r
		}
	}
	return all
}

// screens reports whether a function makes a middleware that turns some requests away, is a method of one that denies, or adds one to a bundle.
func (a *analysis) screens(f *graph.Func) bool {
	if f.Sig.Recv() != nil && lexicon.Middleware(f.Name) && len(a.Body(f).Denying(body.Denies)) > 0 {
		return true
	}
	if f.Sig.Results().Len() == 1 && slices.ContainsFunc(f.Calls, func(call *graph.Call) bool {
		return len(call.Targets) == 1 && a.routes.Wraps(call.Targets[0]) && a.routes.Of(call.Targets[0]) != nil
	}) {
		return true
	}
	return a.routes.Wraps(f) && slices.ContainsFunc(f.Lits, func(lit *graph.Func) bool {
		// One that ends a request without an error may be a cache, unless its name or what it reads says more.
		stops := slices.ContainsFunc(lit.Calls, body.Aborts) || len(a.Body(lit).Denying(body.Fails)) > 0
		return len(a.Body(lit).Denying(body.Rejects)) > 0 ||
			stops && (slices.Contains(lexicon.Split(f.Short()), "guard") || slices.ContainsFunc(lit.Calls, func(call *graph.Call) bool { return call.Name() == "Cookie" }))
	})
}

func (a *analysis) addMinors(r *scope.Refuser, b *body.Body) {
	r.Conditions, r.Logic = append(r.Conditions, conditionsIn(b)...), append(r.Logic, a.logicOf(b.Func))
	for _, c := range a.Questions(b.Func) {
		a.addQuestion(r, c)
	}
	for _, cond := range b.Conds {
		if branch, ok := a.refusingBranch(b, cond); ok && a.served[b.Func] {
			r.Branches = append(r.Branches, branch)
		}
		if onlyLogs(b, cond) {
			fault := wiring.Fault{Rule: evidence.RefusalContinues, Remedy: "refuse it again"}
			fault.Message = "when " + types.ExprString(cond.Expr) + ", the request is no longer refused, and the work goes on"
			addMinor(r, scope.Check{Line: a.line(cond.Expr)}, scope.Fate{Guard: conditionName(b, cond), Logs: true, Fault: fault})
		} else if c, answer := a.Rejection(b, cond); c != nil {
			a.addRejection(r, c, answer)
		}
	}
	a.addMarks(r, b)
	if len(a.Forwarding(b.Func)) > 0 {
		if denying := b.Denying(body.Denies); len(denying) > 0 {
			addMinor(r, scope.Check{Title: "the rest of " + b.Name, Line: a.line(b.Node), Ways: a.earlyPasses(b, denying[0])}, scope.Fate{Guard: b.Name, Stops: true})
		}
	}
	for _, u := range a.uses {
		// With no handler known behind it, a middleware leaves no seam that could miss it.
		if u.In == b.Func && len(u.Routes)+len(u.Missed) == 0 {
			addMinor(r, scope.Check{Text: a.Source(u.Expr), Title: u.Name, Line: a.line(u.Expr)}, scope.Fate{Guard: u.Name, Stops: !u.Dropped, Owed: true})
		}
	}
}

func (a *analysis) addQuestion(r *scope.Refuser, c *check.Check) {
	out, placed := a.describeMinor(c), a.isPlaced(c.In.Func, c.Node)
	fate := scope.Fate{Guard: c.Name, Stops: c.Stops(), Serves: true, Owed: !placed && c.Rank > lexicon.None && (a.served[c.In.Func] || lexicon.Entitles(c.Call.Name()))}
	switch {
	case placed: // its site has been judged
	case c.Fate == check.Dead:
		fate.Fault, _ = a.deadFault(c.In.Func, c.Asking(), title(c))
	default:
		if fate.Fault = a.fateFault(c); c.Rank > lexicon.None {
			out.Ways = a.waysRound(c)
		}
	}
	if dead := ruledOut(c.In, c.Node, title(c)); dead.Rule != "" {
		fate.Fault, fate.Stops = dead, false
	}
	addMinor(r, out, fate)
}

func (a *analysis) addRejection(r *scope.Refuser, c *check.Check, answer *flow.Node) {
	out := a.describeMinor(c)
	// A change may reword the condition, or drop the "return" before the answer.
	if out.Text = a.Source(answer.AST); len(a.CallsIn(answer.AST)) > 0 {
		out.Text = a.Source(a.CallsIn(answer.AST)[0].Expr)
	}
	fate := scope.Fate{Guard: c.Name, Stops: c.Fate == check.Gates, Serves: c.Mark.Grade >= body.Rejects || a.served[c.In.Func] || check.Named(c.In.Func) == lexicon.Strong}
	if c.Fate == check.Dead {
		fate.Fault, _ = a.deadFault(c.In.Func, answer.AST, "the refusal "+oneLine(out.Text))
	} else if fault := a.fateFault(c); fault.Rule == evidence.RefusalContinues {
		fate.Fault, fate.Stops = fault, false
	} else if dead := ruledOut(c.In, answer, "the refusal "+oneLine(out.Text)); dead.Rule != "" {
		fate.Fault, fate.Stops = dead, false
	}
	addMinor(r, out, fate)
}

// describeMinor gives a check with the deeds that it keeps back, and those that are done by the time it is made.
func (a *analysis) describeMinor(c *check.Check) scope.Check {
	out := scope.Check{Text: types.ExprString(c.Asking()), Title: title(c), Line: a.line(c.Pos())}
	before, protected := ranBefore(c), c.Protected()
	for _, n := range c.In.Nodes {
		deed, ok := a.deedAt(c.In, n)
		switch {
		case !ok || n == c.Node:
		case before[n] && n.AST.Pos() < c.Pos().Pos():
			if out.Unasked = append(out.Unasked, deed); a.checksRequest(c, n) && !rollsBack(c.In.Func) {
				out.Ahead = append(out.Ahead, deed)
			}
		case slices.Contains(protected, n):
			out.Behind = append(out.Behind, deed)
		}
	}
	return out
}

// deedAt reads a statement as an errand, or as the call of the next handler.
func (a *analysis) deedAt(b *body.Body, n *flow.Node) (scope.Errand, bool) {
	if act := b.Act(n); act.Kind == body.Forwards {
		return scope.Errand{Callee: types.ExprString(act.Call.Expr.Fun), Line: a.line(act.Call.Expr)}, true
	}
	return a.errandAt(b, n)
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

// earlyPasses gives the conditions on its request under which a middleware hands that on at once, ahead of the first that denies.
func (a *analysis) earlyPasses(b *body.Body, first *flow.Cond) []scope.Way {
	var ways []scope.Way
	for _, e := range b.Edges() {
		text, cond := types.ExprString(e.Operand.Expr()), e.Operand.Cond
		if e.To() != cond.Then || b.Above(cond.Stmt) != b.Body || cond.Expr.Pos() >= first.Expr.Pos() || decidesOn(a.In(b.Func), nil, e.Operand) {
			continue
		}
		passes := slices.ContainsFunc(onward(b, e, func(n *flow.Node) bool { return n.Cond != nil }).Order, func(n *flow.Node) bool {
			return holds(cond.Stmt, n.AST) && b.Act(n).Kind == body.Forwards
		})
		exempt := lexicon.Right(text) || lexicon.OpenRoute(text) || opensPublicPath(b, e) || a.sparesReads(b, e)
		if passes && !exempt && a.FromRequest(graph.Place{In: b.Func, Expr: e.Operand.Expr()}) {
			ways = append(ways, scope.Way{Operand: text, When: b.Describe(e).Text, Line: a.line(e.Operand.AST)})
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
