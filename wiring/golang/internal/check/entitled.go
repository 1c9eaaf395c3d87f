package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// withEntitling adds the conditions that ask what a caller is entitled to. Such a condition
// may refuse with a 404, a redirect or no answer at all, so as to give nothing away.
func (d *Finder) withEntitling(f *graph.Func, conds []*flow.Cond) []*flow.Cond {
	if !d.servesWithin(f) && len(d.known) == 0 || !d.keepsOut(f) && d.entitlementIn(f, f.Body, d.entitlement) == "" {
		return conds
	}
	return d.alsoWhere(f, conds, func(cond *flow.Cond) bool {
		return slices.ContainsFunc(cond.Operands, func(n *flow.Node) bool { return d.restsOn(f, n.Test()) != "" })
	})
}

func (d *Finder) serves(f *graph.Func) bool {
	return body.Dispatches(f) || len(d.Forwarding(f)) > 0 || slices.ContainsFunc(f.Calls, d.Relays)
}

// servesWithin reports whether a function serves, or is a callback to which a handler leaves its work, as in withID(c, func(id int) {…}).
func (d *Finder) servesWithin(f *graph.Func) bool {
	if d.serves(f) || f.Parent == nil {
		return d.serves(f)
	}
	call, ok := f.Above(f.Node).(*ast.CallExpr)
	return ok && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return body.IsRequest(f.Type(arg)) }) && d.servesWithin(f.Parent)
}

// keepsOut reports whether a middleware is named for whom it lets in, and yet denies nobody in so many words.
func (d *Finder) keepsOut(f *graph.Func) bool {
	return len(d.Forwarding(f)) > 0 && lexicon.KeepsOut(f.Top().Short()) && d.MarkIn(f, f.Body).Grade < body.Denies
}

// asEntitlement reads an operand as one that asks what a caller is entitled to, and reports whether it guards as such.
func (d *Finder) asEntitlement(c *Check) (*Check, bool) {
	f, operand := c.In.Func, c.Node.Test()
	field := d.restsOn(f, operand)
	if field == "" {
		return c, false
	}
	// A guard in doubt may have moved into a helper, which has no work of its own to keep back.
	moved := d.doubted(field)
	allowing := []bool{true, false}
	if e, compares := operand.(*ast.BinaryExpr); compares && !d.keepsOut(f) {
		allowing = []bool{(e.Op == token.EQL) != asksWho(c.In, e)}
	} else if _, flag := operand.(*ast.SelectorExpr); flag && !d.keepsOut(f) {
		allowing = []bool{!lexicon.Voided(field)}
	}
	for _, good := range allowing {
		other := *c
		other.Verdict, other.oneRound = operandVerdict(c.Node, good), false
		d.follow(&other)
		_, protected := other.most(other.Protected())
		_, after := other.most(other.Refused.Order)
		refuses := lexicon.Voided(field) && other.certain > body.Unmarked && protected >= body.Works
		keepsBack := (refuses || protected >= body.Changes && after < protected) && d.servesWithin(f)
		if other.Fate == Gates && (keepsBack || moved && other.certain > body.Unmarked) {
			return &other, true
		}
	}
	return c, false
}

// doubted reports whether an inline guard in doubt names a field.
func (d *Finder) doubted(field string) bool {
	for name := range d.known {
		if _, text, _ := strings.Cut(name, ": "); strings.Contains(text, "."+field) {
			return true
		}
	}
	return false
}

// restsOn gives the entitlement that an operand asks for, itself or through a local flag.
// In a middleware that keeps callers out, that is whatever it asks beyond a request's method.
func (d *Finder) restsOn(f *graph.Func, operand ast.Expr) string {
	if text := types.ExprString(operand); d.keepsOut(f) && !strings.Contains(text, ".Method") {
		return text
	}
	if _, flag := operand.(*ast.Ident); !flag {
		return d.entitlement(f, operand)
	}
	if v := d.VarAt(graph.Place{In: f, Expr: operand}); v != nil && len(v.Defs) == 1 && v.Defs[0].Expr != nil {
		return d.entitlementIn(v.Defs[0].In, v.Defs[0].Expr, d.entitlement)
	}
	return ""
}

// entitlement is ownEntitlement, which a predicate of the tree may also ask.
func (d *Finder) entitlement(f *graph.Func, expr ast.Expr) string {
	call := d.CallAt(expr)
	if call == nil || len(call.Targets) != 1 || !body.IsBool(f.Type(expr)) {
		return d.ownEntitlement(f, expr)
	}
	return d.entitlementIn(call.Targets[0], call.Targets[0].Body, d.ownEntitlement)
}

func (d *Finder) entitlementIn(f *graph.Func, root ast.Node, of func(*graph.Func, ast.Expr) string) (field string) {
	graph.Inspect(root, func(n ast.Node) {
		if expr, ok := n.(ast.Expr); ok && field == "" {
			field = of(f, expr)
		}
	})
	return field
}

// ownEntitlement gives the name by which an expression asks whether a user is an admin or is barred, owns
// a record, has sent a stored secret or has a claim, or in a middleware is there at all, has a permission or is on a list. Otherwise it gives "".
func (d *Finder) ownEntitlement(f *graph.Func, expr ast.Expr) string {
	switch e := expr.(type) {
	case *ast.SelectorExpr:
		holder := graph.TypeName(f.Type(e.X))
		granted := holder != nil && lexicon.Permissions(holder.Name()) && len(d.Forwarding(f)) > 0
		if (lexicon.Admin(e.Sel.Name) && isUser(f, e.X) || lexicon.Voided(e.Sel.Name) || granted) && body.IsBool(f.Type(e)) {
			return e.Sel.Name
		}
	case *ast.CallExpr:
		if call := d.CallAt(e); call != nil && call.FullName() == "slices.Contains" && lexicon.Roster(types.ExprString(e.Args[0])) && len(d.Forwarding(f)) > 0 {
			return types.ExprString(e.Args[0])
		}
	case *ast.BinaryExpr:
		if e.Op != token.EQL && e.Op != token.NEQ {
			return ""
		}
		if f.Info().Types[e.Y].IsNil() && isUser(f, e.X) && len(d.Forwarding(f)) > 0 {
			return types.ExprString(e.X)
		}
		for _, sides := range [][2]ast.Expr{{e.X, e.Y}, {e.Y, e.X}} {
			if claim, ok := sides[0].(*ast.IndexExpr); ok && hasTypeNamed(f, claim.X, "claims") && !d.Fixed(f, sides[1]).Known() {
				return types.ExprString(claim)
			}
			if stored, ok := d.given(f, sides[0]).(*ast.SelectorExpr); ok && d.proves(f, d.given(f, sides[1]), stored.Sel.Name) {
				return stored.Sel.Name
			}
		}
	}
	return ""
}

// proves reports whether a value is the id of a user or a tenant for an owner's field, or a part of the request for a secret's.
func (d *Finder) proves(f *graph.Func, value ast.Expr, field string) bool {
	// A guard in doubt may have moved to where the other side is only a parameter.
	if (lexicon.Owner(field) || lexicon.Secret(field)) && d.doubted(field) && !d.Fixed(f, value).Known() {
		return true
	}
	if id, ok := value.(*ast.SelectorExpr); ok {
		holder := graph.TypeName(f.Type(id.X))
		belongs := holder != nil && lexicon.Tenant(holder.Name()) && strings.EqualFold(field, holder.Name()+"ID")
		return strings.EqualFold(id.Sel.Name, "id") && (belongs || lexicon.Owner(field) && isUser(f, id.X))
	}
	if lexicon.Owner(field) && d.namesCaller(f, value) {
		return true
	}
	sent := false
	if lexicon.Secret(field) {
		d.Trace(graph.Place{In: f, Expr: value}, func(_ *graph.Func, part ast.Expr) {
			call := d.CallAt(part)
			sent = sent || call != nil && len(call.Targets) == 0 && lexicon.ReadsRequest(types.ExprString(call.Expr.Fun))
		})
	}
	return sent
}

// namesCaller reports whether a value comes from a function that is given only the request, and is named for its user's id.
func (d *Finder) namesCaller(f *graph.Func, value ast.Expr) bool {
	if v := d.VarAt(graph.Place{In: f, Expr: value}); v != nil && len(v.Defs) == 1 && v.Defs[0].Index == 0 {
		value = v.Defs[0].Expr
	}
	call := d.CallAt(value)
	return call != nil && lexicon.Owner(call.Name()) && len(call.Expr.Args) == 1 && body.IsRequest(f.Type(call.Expr.Args[0]))
}

// given sees through a local variable that is only ever given a field.
func (d *Finder) given(f *graph.Func, expr ast.Expr) ast.Expr {
	if _, local := expr.(*ast.Ident); local {
		v := d.VarAt(graph.Place{In: f, Expr: expr})
		if v != nil && len(v.Defs) == 1 && v.Defs[0].In == f {
			if field, ok := v.Defs[0].Expr.(*ast.SelectorExpr); ok {
				return field
			}
		}
	}
	return expr
}

// isUser goes by a value's type, which a variable keeps when it is renamed.
func isUser(f *graph.Func, expr ast.Expr) bool { return hasTypeNamed(f, expr, "user") }

func hasTypeNamed(f *graph.Func, expr ast.Expr, suffix string) bool {
	name := graph.TypeName(f.Type(expr))
	return name != nil && strings.HasSuffix(strings.ToLower(name.Name()), suffix)
}
