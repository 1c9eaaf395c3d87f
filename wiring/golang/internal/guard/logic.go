package guard

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// lowering spells a function as steps, for a comparison of how two versions of it decide.
type lowering struct {
	*analysis
	b *body.Body
	// allow is the result by which the function allows, if it is a guard: "nil", "true" or "false".
	allow string
	// jumps is set once a statement has been met that steps cannot spell.
	jumps bool
}

// logicOf spells a function when that is first asked for.
func (a *analysis) logicOf(f *graph.Func) func() logic.Func {
	return func() logic.Func {
		if _, done := a.lowered[f]; !done {
			a.lowered[f] = a.lower(a.Body(f))
		}
		return a.lowered[f]
	}
}

func (a *analysis) lower(b *body.Body) logic.Func {
	l := &lowering{analysis: a, b: b, allow: a.allowOf(b.Func)}
	var steps []logic.Step
	for result := range b.Sig.Results().Variables() {
		steps = append(steps, logic.Step{Kind: logic.Set, Var: result, Cond: logic.Constant(false)})
	}
	if steps = append(steps, l.block(b.Body.List)...); l.jumps {
		return logic.Func{Name: b.Name, Unread: true}
	}
	return logic.Func{Name: b.Name, Head: b.Sig.String(), Steps: steps, Guards: len(a.sitesOf(b.Func)) > 0 || l.allow != ""}
}

// allowOf gives the result by which a function allows, or "" for one that is no guard. One that is asked through an interface, or as a part of
// another, is known by its name.
func (a *analysis) allowOf(f *graph.Func) string {
	if asked := a.asked[f]; len(asked) > 0 && len(a.sitesOf(f)) > 0 {
		return asked[0].Allow
	}
	results := f.Sig.Results()
	switch named := f.Declared() && results.Len() == 1 && (check.Named(f) == lexicon.Strong && lexicon.Vets(f.Short()) || lexicon.Authentication(f.Short())); {
	case named && body.IsError(results.At(0).Type()) && len(a.sitesOf(f)) > 0:
		return "nil"
	case named && body.IsBool(results.At(0).Type()) && !lexicon.RefusesWhenTrue(f.Short()):
		return "true"
	case f.Declared() && results.Len() == 2 && body.IsError(results.At(1).Type()) && !body.IsBool(results.At(0).Type()) && strings.HasPrefix(strings.ToLower(f.Short()), "verify"):
		return "nil"
	}
	return ""
}

func (l *lowering) block(list []ast.Stmt) []logic.Step {
	var steps []logic.Step
	for _, stmt := range list {
		steps = append(steps, l.statement(stmt)...)
	}
	return steps
}

func (l *lowering) statement(stmt ast.Stmt) []logic.Step {
	switch s := stmt.(type) {
	case nil, *ast.EmptyStmt:
		return nil
	case *ast.BlockStmt:
		return l.block(s.List)
	case *ast.LabeledStmt:
		return l.statement(s.Stmt)
	case *ast.IfStmt:
		return append(l.statement(s.Init), l.fork(s.Cond, l.truth(s.Cond), l.block(s.Body.List), l.statement(s.Else)))
	case *ast.ForStmt:
		return append(l.statement(s.Init), logic.Step{Kind: logic.Loop, Text: l.head(s, s.Body), Then: l.block(s.Body.List)})
	case *ast.RangeStmt:
		return append(l.calls(s.X), logic.Step{Kind: logic.Loop, Text: l.head(s, s.Body), Then: l.block(s.Body.List)})
	case *ast.SwitchStmt:
		return append(l.statement(s.Init), l.cases(s.Body, func(value ast.Expr) *logic.Cond {
			if s.Tag == nil {
				return l.truth(value)
			}
			return l.comparison(value, s.Tag, token.EQL, value)
		}))
	case *ast.TypeSwitchStmt:
		// One more kind of message is no way round the refusal of unknown kinds.
		closed := slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool { return clause.(*ast.CaseClause).List == nil })
		return append(l.statement(s.Init), l.cases(s.Body, func(t ast.Expr) *logic.Cond {
			return &logic.Cond{Text: l.text(s.Assign) + " is " + l.text(t), Meant: closed}
		}))
	case *ast.SelectStmt:
		return []logic.Step{l.cases(s.Body, nil)}
	case *ast.BranchStmt:
		if l.jumps = l.jumps || s.Label != nil || s.Tok == token.FALLTHROUGH; s.Tok == token.BREAK {
			return []logic.Step{{Kind: logic.Break, Text: "break"}}
		}
		return []logic.Step{{Kind: logic.Continue}}
	case *ast.ReturnStmt:
		return l.exit(s)
	}
	return l.simple(stmt)
}

func (l *lowering) fork(at ast.Node, cond *logic.Cond, then, otherwise []logic.Step) logic.Step {
	return logic.Step{Kind: logic.If, Text: l.text(at), Line: l.line(at), Cond: cond, Then: then, Else: otherwise}
}

// cases spells the clauses of a switch or a select as a chain of forks.
func (l *lowering) cases(clauses *ast.BlockStmt, matches func(ast.Expr) *logic.Cond) logic.Step {
	var rest []logic.Step
	for _, clause := range clauses.List {
		if c, ok := clause.(*ast.CaseClause); ok && c.List == nil {
			rest = l.block(c.Body)
		}
	}
	for _, clause := range slices.Backward(clauses.List) {
		switch c := clause.(type) {
		case *ast.CommClause:
			ready := &logic.Cond{Text: strings.TrimSpace(l.Source(c)[:c.Colon-c.Pos()])}
			rest = []logic.Step{{Kind: logic.If, Text: ready.Text, Line: l.line(c), Cond: ready, Then: l.block(c.Body), Else: rest}}
		case *ast.CaseClause:
			cond := logic.Constant(false)
			for _, value := range c.List {
				cond = &logic.Cond{Op: logic.Or, X: cond, Y: matches(value)}
			}
			if c.List != nil {
				rest = []logic.Step{l.fork(c.List[0], cond, l.block(c.Body), rest)}
				if n := l.b.At(ast.Unparen(c.List[0])); n != nil {
					rest[0].Text = l.text(n.Test())
				}
			}
		}
	}
	return logic.Step{Kind: logic.Block, Then: rest}
}

// simple spells a statement that holds no other.
func (l *lowering) simple(stmt ast.Stmt) []logic.Step {
	own := logic.Step{Text: l.text(stmt), Line: l.line(stmt), Refusal: l.refusal(stmt)}
	var steps []logic.Step
	switch s := stmt.(type) {
	case *ast.DeferStmt:
	case *ast.GoStmt:
		steps = append(l.calls(stmt), l.started(s)...)
	case *ast.AssignStmt:
		steps = l.assignment(s.Lhs, s.Rhs, s.Tok == token.ASSIGN || s.Tok == token.DEFINE)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if v, ok := spec.(*ast.ValueSpec); ok {
				steps = append(steps, l.assignment(asExprs(v.Names), v.Values, true)...)
			}
		}
	default:
		steps = l.calls(stmt)
	}
	if n := l.b.NodeOf(stmt); n != nil && l.b.Act(n).Call == nil && l.b.Act(n).Kind == body.Changes {
		own.Deed, own.Weight = own.Text, logic.Changes
		_, own.Lasts = l.errandAt(l.b, n)
		own.Lasts = own.Lasts || strings.HasSuffix(own.Text, "= true") && spelling.AboutAccess(own.Text)
	} else if l.filesEntry(stmt) {
		own.Deed, own.Weight, own.Lasts = own.Text, logic.Changes, !lexicon.Bookkeeping(own.Text)
	}
	if s, ok := stmt.(*ast.ExprStmt); ok {
		own.Replies = l.CallAt(s.X) != nil && l.Replies(l.CallAt(s.X))
		if call, ok := s.X.(*ast.CallExpr); ok && l.Ends(l.b.Func, call) {
			own.Kind, own.Refusal = logic.Exit, max(own.Refusal, logic.Fails)
		}
	}
	return append(steps, own)
}

// filesEntry reports whether a statement puts a parameter into a map that is a field of something which its function did not make.
func (l *lowering) filesEntry(stmt ast.Stmt) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok {
		return false
	}
	entry, isEntry := assign.Lhs[0].(*ast.IndexExpr)
	given, isVar := l.b.Object(assign.Rhs[0]).(*types.Var)
	if !isEntry || !isVar || given.Kind() != types.ParamVar || l.b.Info().Types[entry.Index].Value != nil {
		return false
	}
	field, ok := entry.X.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	v := l.VarAt(graph.Place{In: l.b.Func, Expr: field.X})
	return v != nil && !slices.ContainsFunc(v.Defs, func(def graph.Def) bool {
		return l.CallAt(def.Expr) == nil || lexicon.Builds(l.CallAt(def.Expr).Name())
	})
}

// started gives the calls of the literal that a "go" statement runs.
func (l *lowering) started(stmt *ast.GoStmt) []logic.Step {
	i := slices.IndexFunc(l.b.Lits, func(lit *graph.Func) bool { return lit.Node == stmt.Call.Fun })
	if i < 0 {
		return nil
	}
	return (&lowering{analysis: l.analysis, b: l.Body(l.b.Lits[i])}).calls(l.b.Lits[i].Body)
}

func asExprs(names []*ast.Ident) []ast.Expr {
	exprs := make([]ast.Expr, len(names))
	for i, name := range names {
		exprs[i] = name
	}
	return exprs
}

// assignment sets each variable to the truth of its value: for one that can be nil, that it is not.
func (l *lowering) assignment(targets, values []ast.Expr, plain bool) []logic.Step {
	var steps []logic.Step
	if len(values) == 1 && len(targets) > 1 {
		steps = l.calls(values[0])
	}
	for i, target := range targets {
		set := logic.Step{Kind: logic.Set, Line: l.line(target), Var: l.b.Object(target), Cond: logic.Constant(false)}
		switch {
		case len(values) == len(targets) && plain:
			set.Cond, set.Text, set.Name = l.truth(values[i]), l.text(values[i]), l.text(target)
		case len(values) > 0:
			set.Cond, set.Text = l.test(values[0]), l.text(values[0])
			set.Cond.Calls, set.Cond.Failure = nil, body.IsError(l.b.Type(target))
			set.Cond.Guard = set.Cond.Guard && (set.Cond.Failure || body.IsBool(l.b.Type(target)))
			set.Cond.Text = partOf(set.Text, i, l.b.Type(target))
			// To look a caller up among those who are let in is to judge.
			entry, looksUp := values[0].(*ast.IndexExpr)
			if judges := l.CallAt(values[0]) != nil || looksUp && lexicon.Roster(l.text(entry.X)); !judges || !body.IsBool(l.b.Type(target)) {
				set.Cond.Subject = l.text(target)
			}
		}
		if _, variable := target.(*ast.Ident); variable && !body.IsBlank(target) {
			steps = append(steps, set)
		} else {
			steps = append(steps, logic.Step{Kind: logic.Set, Cond: set.Cond})
		}
	}
	return steps
}

// text spells a piece of syntax on one line, with no function's body: that has steps of its own.
func (l *lowering) text(syntax ast.Node) string {
	if expr, ok := syntax.(ast.Expr); ok && !strings.Contains(types.ExprString(expr), "…") {
		return types.ExprString(expr)
	}
	text := l.Source(syntax)
	for _, lit := range l.b.Lits {
		if holds(syntax, lit.Node) {
			text = strings.Replace(text, l.Source(lit.Body), "{…}", 1)
		}
	}
	return strings.Join(strings.Fields(text), " ")
}

// head spells a loop without its body.
func (l *lowering) head(loop ast.Stmt, rounds *ast.BlockStmt) string {
	return l.Source(loop)[:rounds.Pos()-loop.Pos()]
}
