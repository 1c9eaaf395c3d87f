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

// This file tells the branches that any caller can choose to take.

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
	sent, proves, received, poses, failed := false, false, false, false, false
	a.Trace(at, func(f *graph.Func, expr ast.Expr) {
		text, _ := f.Text(expr)
		call := a.CallAt(expr)
		sent = sent || call != nil && len(call.Targets) == 0 && lexicon.ReadsRequest(types.ExprString(call.Expr.Fun))
		proves, poses = proves || lexicon.Credential(text), poses || lexicon.Impersonates(text)
		kind := graph.TypeName(f.Type(expr))
		failed = failed || call != nil && slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return body.IsError(f.Type(arg)) })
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
	case failed, a.AboutFailure(b.Func, subject), lexicon.Self(takenFor(b, e)), poses && empty && equal:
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
