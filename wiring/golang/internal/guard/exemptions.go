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

// callerChooses reports whether anybody can take a branch: by sending something more, or by
// sending no credential. Asking for less or for oneself, being someone in particular and only reading
// are how working code says when a check is due. round is the check that the branch avoids, if it is one.
func (a *analysis) callerChooses(b *body.Body, e body.Edge, round *check.Check) bool {
	if round != nil && round.Rank < lexicon.Strong {
		return false
	}
	at := graph.Place{In: b.Func, Expr: e.Operand.Expr()}
	subject, against, equal := e.Operand.Cond.Tag, at.Expr, e.Value
	if compare, ok := at.Expr.(*ast.BinaryExpr); ok && subject == nil {
		subject, against, equal = compare.X, compare.Y, e.Value == (compare.Op == token.EQL)
	} else if subject == nil {
		subject, against, equal = at.Expr, nil, !e.Value
	}
	at.Expr = subject
	if !a.FromRequest(at) || against != nil && !a.Fixed(b.Func, against).Known() || slices.Contains([]string{"GET", "HEAD", "OPTIONS", "TRACE"}, takenFor(b, e)) {
		return false
	}
	if round != nil && round.Call == nil && round.Node.Cond == e.Operand.Cond && !a.FromRequest(graph.Place{In: b.Func, Expr: round.Asking()}) {
		return false // a setting turns the check on, and this is what it asks
	}
	sent, proves, received, poses := false, false, false, false
	a.Trace(at, func(f *graph.Func, expr ast.Expr) {
		text, _ := f.Text(expr)
		call := a.CallAt(expr)
		sent = sent || call != nil && len(call.Targets) == 0 && lexicon.ReadsRequest(types.ExprString(call.Expr.Fun))
		proves, poses = proves || lexicon.Credential(text), poses || lexicon.Impersonates(text)
		kind := graph.TypeName(f.Type(expr))
		received = received || kind != nil && slices.Contains([]string{"oauth2.Token", "oidc.IDToken"}, graph.Name(kind))
	})
	_, isField := subject.(*ast.SelectorExpr)
	name := types.ExprString(subject)
	if call := a.CallAt(subject); call != nil && len(call.Targets) > 0 {
		name = call.Name() // what a predicate is given does not say what it asks
		if !sent && len(call.Expr.Args) > 0 && !slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return carriesInput(b.Type(arg)) }) {
			return false
		}
	}
	name = lexicon.Unqualified(name)
	switch empty := against == nil || slices.Contains([]string{`""`, "0", "nil"}, types.ExprString(against)); {
	case round != nil && round.Call == nil && (!sent || empty == equal) && !strings.Contains(types.ExprString(round.Expr), types.ExprString(subject)):
		return false // one comparison among the steps of some other work
	case a.AboutFailure(b.Func, subject), lexicon.Self(takenFor(b, e)), poses && empty && equal:
		return false
	case received, !sent && isOwnSetting(b, subject, against):
		return false // it is a provider's answer, or the program's own choice
	case empty && equal && a.isStored(b, subject):
		return false
	case against == nil && equal && !sent && isField, types.ExprString(against) == "nil" && !sent && strings.Count(types.ExprString(subject), ".") > 2:
		return false // a flag of a stored record is off, or a part deep within it is missing
	case against == nil && !equal && (lexicon.OpenRoute(name) || a.isPublished(b, subject)), types.ExprString(against) == "nil" && !equal && a.isLookedUp(b, subject):
		return false // it asks for what is public, or is known
	case empty && equal:
		return proves || lexicon.Identity(name) || lexicon.Identity(a.origin(b, subject))
	case !sent && (lexicon.Right(types.ExprString(e.Operand.Expr())) || empty && lexicon.Identity(name) && !lexicon.Credential(name)):
		return false
	default:
		return empty != equal
	}
}

// isOwnSetting reports whether a field of a parameter that is no request is compared with a named constant.
func isOwnSetting(b *body.Body, subject, against ast.Expr) bool {
	field, ok := subject.(*ast.SelectorExpr)
	if _, named := b.Object(against).(*types.Const); !ok || !named || body.IsBool(b.Type(against)) {
		return false
	}
	holder, _ := b.Object(field.X).(*types.Var)
	return holder != nil && holder.Kind() == types.ParamVar && !body.IsRequest(holder.Type()) && !body.Dispatches(b.Func)
}

// isLookedUp reports whether a variable only ever holds what one of the tree's functions has found.
func (a *analysis) isLookedUp(b *body.Body, expr ast.Expr) bool {
	v, kind := a.VarAt(graph.Place{In: b.Func, Expr: expr}), graph.TypeName(b.Type(expr))
	return v != nil && kind != nil && a.Owns(kind) && len(v.Defs) > 0 && !slices.ContainsFunc(v.Defs, func(def graph.Def) bool {
		call := a.CallAt(def.Expr)
		return call == nil || len(call.Targets) == 0
	})
}

// isStored reports whether a value is a field of a record that the tree has looked up by a key.
func (a *analysis) isStored(b *body.Body, expr ast.Expr) bool {
	v := a.VarAt(graph.Place{In: b.Func, Expr: expr})
	switch e := expr.(type) {
	case *ast.Ident:
		return v != nil && len(v.Defs) == 1 && v.Defs[0].In == b.Func && v.Defs[0].Expr != nil && v.Defs[0].Expr.End() < e.Pos() && a.isStored(b, v.Defs[0].Expr)
	case *ast.CallExpr:
		return b.Info().Types[e.Fun].IsType() && a.isStored(b, e.Args[0])
	case *ast.SelectorExpr:
		record := a.VarAt(graph.Place{In: b.Func, Expr: e.X})
		return record != nil && slices.ContainsFunc(record.Defs, func(def graph.Def) bool {
			call := a.CallAt(def.Expr)
			return call != nil && len(call.Targets) > 0 && strings.Contains(call.Name(), "By") && lexicon.Reads(call.Name())
		})
	}
	return false
}

// origin spells what a plain variable was given along with its value, as for "user, ok := …".
func (a *analysis) origin(b *body.Body, expr ast.Expr) string {
	v := a.VarAt(graph.Place{In: b.Func, Expr: expr})
	if v == nil || len(v.Defs) == 0 || v.Defs[0].Expr == nil || v.Defs[0].Index == 0 {
		return ""
	}
	return types.ExprString(v.Defs[0].Expr)
}

// carriesInput reports whether values of a type may hold what a caller has sent: a request or a plain value, and no mere context.
func carriesInput(t types.Type) bool {
	_, plain := t.Underlying().(*types.Basic)
	name := graph.TypeName(t)
	return plain || body.IsRequest(t) && name != nil && graph.Name(name) != "context.Context"
}

// isPublished reports whether an expression is the flag by which a record that the tree has looked up is public.
func (a *analysis) isPublished(b *body.Body, flag ast.Expr) bool {
	record := flag
	for field, ok := record.(*ast.SelectorExpr); ok; field, ok = record.(*ast.SelectorExpr) {
		record = field.X
	}
	v := a.VarAt(graph.Place{In: b.Func, Expr: record})
	return record != flag && slices.Contains(lexicon.Split(types.ExprString(flag)), "public") && v != nil && len(v.Defs) == 1 &&
		a.CallAt(v.Defs[0].Expr) != nil && len(a.CallAt(v.Defs[0].Expr).Targets) > 0 && !lexicon.Extracts(a.CallAt(v.Defs[0].Expr).Name())
}
