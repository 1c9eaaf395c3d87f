package guard

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// takenFor gives the one constant text for which a branch is taken, or "".
func takenFor(b *body.Body, e body.Edge) string {
	subject, other, equal := e.Operand.Cond.Tag, e.Operand.Expr(), e.Value
	if compare, ok := other.(*ast.BinaryExpr); ok {
		subject, other, equal = compare.X, compare.Y, e.Value == (compare.Op == token.EQL)
	}
	if text, _ := b.Text(other); subject != nil && equal {
		return text
	}
	return ""
}

// opensPublicPath reports whether a branch is taken for exactly one path that anybody may ask for.
func opensPublicPath(b *body.Body, e body.Edge) bool { return isPublicPath(takenFor(b, e)) }

func isPublicPath(path string) bool { return strings.HasPrefix(path, "/") && lexicon.Open(path) }

// listedFor gives the paths for which a branch is taken, where it looks the request up in a table whose entries are all written out.
func (a *analysis) listedFor(b *body.Body, e body.Edge) (paths []string, listed bool) {
	var table ast.Expr
	switch lookup := e.Operand.Expr().(type) {
	case *ast.IndexExpr:
		table = lookup.X
	case *ast.CallExpr:
		if call := a.CallAt(lookup); call != nil && call.FullName() == "slices.Contains" {
			table = lookup.Args[0]
		}
	}
	v := a.VarAt(graph.Place{In: b.Func, Expr: table})
	if !e.Value || v == nil || len(v.Defs) == 0 {
		return nil, false
	}
	for _, def := range v.Defs {
		for _, entry := range entriesOf(def) {
			path, _ := def.In.Text(entry)
			if paths = append(paths, path); !strings.HasPrefix(path, "/") {
				return nil, false
			}
		}
	}
	return paths, true
}

// entriesOf gives the keys or the elements that a table is given: by a literal, by append or one at a time. Any other value is its own entry.
func entriesOf(def graph.Def) (entries []ast.Expr) {
	if assign, ok := def.In.Above(def.Expr).(*ast.AssignStmt); ok {
		if slot, ok := assign.Lhs[0].(*ast.IndexExpr); ok {
			return []ast.Expr{slot.Index}
		}
	}
	switch value := def.Expr.(type) {
	case *ast.CompositeLit:
		for _, element := range value.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Key
			}
			entries = append(entries, element)
		}
		return entries
	case *ast.CallExpr:
		if types.ExprString(value.Fun) == "append" && len(value.Args) > 1 {
			return value.Args[1:]
		}
	}
	return []ast.Expr{def.Expr}
}

// waivesCredential reports whether an operand has an outcome for one fixed value, or for none, of the credential that a guard is given.
func waivesCredential(b *body.Body, operand ast.Expr, outcome bool) bool {
	compare, ok := operand.(*ast.BinaryExpr)
	if !ok || compare.Op != token.EQL && compare.Op != token.NEQ || outcome != (compare.Op == token.EQL) {
		return false
	}
	given, _ := b.Object(compare.X).(*types.Var)
	_, fixed := b.Text(compare.Y)
	return fixed && given != nil && given.Kind() == types.ParamVar && lexicon.Credential(given.Name()) && !lexicon.Expected(given.Name())
}

// sparesReads reports whether a guard against forged requests steps aside by the method, and names none that writes.
func (a *analysis) sparesReads(b *body.Body, e body.Edge) bool {
	if !lexicon.Forgery(b.Top().Name) {
		return false
	}
	byMethod, writes := false, false
	look := func(f *graph.Func, expr ast.Expr) {
		text, _ := f.Text(expr)
		field, _ := expr.(*ast.SelectorExpr)
		byMethod, writes = byMethod || field != nil && field.Sel.Name == "Method", writes || slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, text)
	}
	for _, expr := range []ast.Expr{e.Operand.Cond.Tag, e.Operand.Expr()} {
		if expr == nil {
			continue
		}
		a.Trace(graph.Place{In: b.Func, Expr: expr}, func(f *graph.Func, part ast.Expr) {
			look(f, part)
			if call := a.CallAt(part); call != nil && len(call.Targets) == 1 {
				graph.Inspect(call.Targets[0].Body, func(n ast.Node) {
					if inner, ok := n.(ast.Expr); ok {
						look(call.Targets[0], inner)
					}
				})
			}
			if v := a.VarAt(graph.Place{In: f, Expr: part}); v != nil && len(v.Defs) == 1 && v.Defs[0].Expr != nil {
				a.Trace(v.Defs[0].Place, look)
			}
		})
	}
	return byMethod && !writes
}

// nothingToCheck reports whether a branch skips a discovered check of an address for want of one.
func (a *analysis) nothingToCheck(c *check.Check, e body.Edge) bool {
	return c.Call != nil && len(c.Call.Expr.Args) == 1 && len(a.declaredAt(c)) == 0 && c.In.Empties(e, c.Call.Expr.Args) &&
		lexicon.Contact(types.ExprString(c.Call.Expr.Args[0])) && lexicon.Contact(c.Call.Name())
}

// takesOwn reports whether a branch is for a caller who names no value, and fills that in by itself, where a discovered
// check is for those who name one. So a request acts as its own user unless an admin asks for another.
func (a *analysis) takesOwn(c *check.Check, e body.Edge) bool {
	stmt, ok := e.Operand.Cond.Stmt.(*ast.IfStmt)
	if !ok || stmt.Else == nil || !holds(stmt.Else, c.Node.AST) || len(a.declaredAt(c)) > 0 {
		return false
	}
	own := assignedIn(stmt.Body)
	for target, named := range assignedIn(stmt.Else) {
		if own[target] != "" && own[target] != named && !lexicon.ReadsRequest(own[target]) && !lexicon.Credential(named) && strings.Contains(types.ExprString(stmt.Cond), named+` == ""`) {
			return true
		}
	}
	return false
}

// assignedIn spells what some code assigns, by its target.
func assignedIn(code ast.Node) map[string]string {
	values := map[string]string{}
	graph.Inspect(code, func(n ast.Node) {
		if assign, ok := n.(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
			values[types.ExprString(assign.Lhs[0])] = types.ExprString(assign.Rhs[0])
		}
	})
	return values
}

// skipped spells the rest of a branch's condition, and what only its other outcome runs.
func (a *analysis) skipped(b *body.Body, e body.Edge) string {
	var texts []string
	taken, other := onward(b, e, nil), onward(b, e.Other(), nil)
	for _, n := range b.Nodes {
		if (n.Cond == e.Operand.Cond || other.Reached[n] && !taken.Reached[n]) && n.AST.Pos() < b.Body.Rbrace {
			texts = append(texts, a.Source(n.AST))
		}
	}
	return strings.Join(texts, " ")
}

// describeExit joins a way round with the others that one statement opens to the
// same place, and marks them all as reported. It rests on the request only where a caller can choose it.
func (a *analysis) describeExit(b *body.Body, first body.Edge, round *check.Check) body.Condition {
	var joined body.Condition
	var texts, keys []string
	for _, e := range b.Edges() {
		asks := slices.ContainsFunc(a.In(b.Func), func(c *check.Check) bool { return slices.Contains(c.Refused.Decided, e.Operand) }) ||
			a.Known(check.InlineName(b, e.Operand))
		sibling := e.Operand.Cond.Stmt == first.Operand.Cond.Stmt && e.To() == first.To() && !asks && !a.reported[e] && !opensPublicPath(b, e)
		if e != first && !sibling {
			continue
		}
		a.reported[e] = true
		cond := b.Describe(e)
		texts, keys = append(texts, cond.Text), append(keys, strings.Split(cond.Key, " || ")...)
		joined.OnRequest, joined.Default = joined.OnRequest || cond.OnRequest && slices.ContainsFunc(cond.Chain, func(link body.Edge) bool { return a.callerChooses(b, link, round) }), joined.Default || cond.Default
	}
	joined.Text, joined.Key = strings.Join(texts, " || "), strings.Join(sorted(keys), " || ")
	return joined
}
