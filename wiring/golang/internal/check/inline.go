package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// maxName bounds the part of an inline guard's name that quotes its condition.
const maxName = 60

// weight is how much an operand says about who may do what.
type weight int

const (
	// nothing: a constant.
	nothing weight = iota
	// failure: the handling of an error. It counts only where its denial is broken.
	failure
	// presence: whether something is there.
	presence
	// setting: a flag.
	setting
	// comparison: one value against another.
	comparison
	// rule: a flag that is named for a right, or a comparison with no constant in it.
	rule
)

// inline finds the conditions that lead to a denial and hold no call of a guard.
// Beside such a call, an operand that refuses on its own counts too.
func (d *Finder) inline(b *body.Body, conds []*flow.Cond, calls []*Check) []*Check {
	var found []*Check
	for _, cond := range conds {
		if _, loop := cond.Stmt.(*ast.ForStmt); loop {
			continue
		} else if cond.Tag != nil {
			if c := d.ofCase(b, cond, calls); c != nil {
				found = append(found, c)
			}
			continue
		}
		taken := func(n *flow.Node) bool {
			return slices.ContainsFunc(calls, func(c *Check) bool { return !c.presence && slices.Contains(c.Refused.Decided, n) })
		}
		shared := slices.ContainsFunc(cond.Operands, taken)
		operand, heaviest := d.mainOperand(b, slices.DeleteFunc(slices.Clone(cond.Operands), taken))
		noted := slices.ContainsFunc(calls, func(c *Check) bool { return slices.Contains(c.Refused.Decided, operand) })
		if operand == nil || noted || shared && heaviest < comparison {
			continue
		}
		if apart := d.takenApart(b, cond); len(apart) > 1 && !shared {
			found = append(found, apart...)
			continue
		}
		if c := d.ofOperand(b, operand, shared); c != nil && (heaviest > failure || c.certain == body.Denies && (c.Fate == Dead || c.Fate == Continues)) {
			_, c.lookup = operand.AST.(*ast.Ident)
			c.presence = heaviest <= presence && !d.known[c.Name]
			found = append(found, c)
		}
	}
	// A second condition may be spelled as a guard in doubt is, and only say when another check is due.
	return slices.DeleteFunc(slices.Clone(found), func(c *Check) bool {
		return c.certain == body.Unmarked && !c.Fate.Faulty() && slices.ContainsFunc(found, func(twin *Check) bool { return twin.Name == c.Name && twin.certain == body.Denies })
	})
}

// takenApart gives a check for each operand of a condition that is a guard in doubt and refuses on
// its own. When "a || b" becomes "b", both are in doubt, and b is then no successor of a.
func (d *Finder) takenApart(b *body.Body, cond *flow.Cond) []*Check {
	var checks []*Check
	for _, n := range cond.Operands {
		if d.known[InlineName(b, n)] && d.weigh(b, n.Expr()) > presence {
			if c := d.ofOperand(b, n, true); c != nil {
				checks = append(checks, c)
			}
		}
	}
	return checks
}

// mainOperand gives the operand by which a condition is known: the one that
// named it at the base, or else the weightiest.
func (d *Finder) mainOperand(b *body.Body, operands []*flow.Node) (main *flow.Node, heaviest weight) {
	// Of two in doubt, the one that speaks of rights is the old check, and the other has been put before it.
	if i := slices.IndexFunc(operands, func(n *flow.Node) bool { return d.known[InlineName(b, n)] && lexicon.Right(types.ExprString(n.Expr())) }); i > 0 {
		operands = slices.Concat(operands[i:], operands[:i])
	}
	for _, n := range operands {
		w := d.weigh(b, n.Expr())
		if d.known[InlineName(b, n)] && w > failure {
			return n, w
		}
		if w > presence && d.isRule(b, n.Expr()) {
			w = rule
		}
		if w > heaviest {
			main, heaviest = n, w
		}
	}
	return main, heaviest
}

// isRule tells the operand that says who may from those beside it that say when to ask.
func (d *Finder) isRule(b *body.Body, operand ast.Expr) bool {
	if compare, ok := operand.(*ast.BinaryExpr); ok {
		return !d.Fixed(b.Func, compare.X).Known() && !d.Fixed(b.Func, compare.Y).Known()
	}
	return lexicon.Right(types.ExprString(operand))
}

// InlineName names the guard that an operand is.
func InlineName(b *body.Body, operand *flow.Node) string {
	if tag := operand.Cond.Tag; tag != nil {
		return b.Name + ": " + scope.Switch + shorten(types.ExprString(tag))
	}
	return b.Name + ": " + shorten(types.ExprString(operand.Expr()))
}

func (d *Finder) ofOperand(b *body.Body, operand *flow.Node, shared bool) *Check {
	c := &Check{In: b, Node: operand, Expr: operand.Expr(), Inline: true, Rank: lexicon.Strong, Detail: true}
	c.Name = InlineName(b, operand)
	c = d.either(c, operandVerdict(operand, operand.Negated), operandVerdict(operand, !operand.Negated))
	entitled := false
	if c.certain < body.Denies {
		c, entitled = d.asEntitlement(c)
	}
	if c.certain < body.Denies && !entitled && !d.veils(c) && !d.known[c.Name] || c.Fate == Escapes || d.mapsError(c) {
		return nil
	}
	allowing := c.Allow == "true"
	if !shared {
		c.Expr, c.Allow = operand.Cond.Expr, flow.Bool(allowing != operand.Negated).Const
	} else if !refusesAlone(operand.Cond, operand.Outcome(!allowing)) {
		return nil
	}
	if !b.Runs[operand] || c.Fate == Overruled {
		c.Fate = Dead
	}
	return c
}

// withVeiled adds a middleware's conditions after which every way is a refusal of some kind.
func (d *Finder) withVeiled(f *graph.Func, conds []*flow.Cond) []*flow.Cond {
	refusing := d.Body(f).Denying(body.Rejects)
	return d.alsoWhere(f, conds, func(cond *flow.Cond) bool { return slices.Contains(refusing, cond) })
}

// alsoWhere returns conds and the other conditions of a function that are wanted, in the function's order.
func (d *Finder) alsoWhere(f *graph.Func, conds []*flow.Cond, wanted func(*flow.Cond) bool) []*flow.Cond {
	return slices.DeleteFunc(slices.Clone(d.Body(f).Conds), func(cond *flow.Cond) bool {
		return !slices.Contains(conds, cond) && !wanted(cond)
	})
}

// veils reports whether a middleware's check denies some callers, and tells the others that there is nothing to find.
func (d *Finder) veils(c *Check) bool {
	_, protected := c.most(c.Protected())
	return c.certain == body.Rejects && c.Mark.Grade == body.Denies && protected == body.Forwards
}

// refusesAlone reports whether each operand of a condition can lead to the refusal by itself.
func refusesAlone(cond *flow.Cond, refusal *flow.Node) bool {
	return !slices.ContainsFunc(cond.Operands, func(n *flow.Node) bool { return !slices.Contains(n.Succs, refusal) })
}

// mapsError reports whether a condition only picks the answer to an error that
// has already happened.
func (d *Finder) mapsError(c *Check) bool {
	_, protected := c.most(c.Protected())
	return protected < body.Works && c.In.Refusal(c.walk(c.Allowing)).Grade > body.Unmarked
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxName {
		return strings.TrimSpace(string(runes[:maxName])) + "…"
	}
	return text
}

func (d *Finder) weigh(b *body.Body, expr ast.Expr) weight {
	if d.Fixed(b.Func, expr).Known() {
		return nothing
	} else if d.AboutFailure(b.Func, expr) {
		return failure
	}
	switch e := expr.(type) {
	case *ast.BinaryExpr:
		form := isLen(e.X) || d.split(b.Func, e.X) || b.Obj != nil && lexicon.Extracts(b.Obj.Name())
		if empty(b.Func, e.X) || empty(b.Func, e.Y) || form && b.Info().Types[e.Y].Value != nil {
			return presence
		}
	case *ast.Ident:
		return d.weighVariable(b, e)
	case *ast.SelectorExpr, *ast.StarExpr:
		if !d.FromRequest(graph.Place{In: b.Func, Expr: e}) {
			return setting
		}
	}
	return comparison
}

// weighVariable weighs a boolean by what it was given.
func (d *Finder) weighVariable(b *body.Body, id *ast.Ident) weight {
	v := d.VarAt(graph.Place{In: b.Func, Expr: id})
	if v == nil {
		return nothing
	}
	var last *graph.Def
	for i, def := range v.Defs {
		if def.In == b.Func && def.Expr != nil && def.Expr.Pos() < id.Pos() {
			last = &v.Defs[i]
		}
	}
	if last == nil {
		return setting
	}
	switch e := ast.Unparen(last.Expr).(type) {
	case *ast.TypeAssertExpr:
		return presence
	case *ast.CallExpr:
		if last.Index > 0 {
			return presence
		}
	case *ast.BinaryExpr:
		if e.Op != token.LAND && e.Op != token.LOR {
			return d.weigh(b, e)
		}
	}
	return comparison
}

// AboutFailure reports whether an operand examines an error or someone else's answer.
func (d *Finder) AboutFailure(f *graph.Func, expr ast.Expr) bool {
	found := d.MarkIn(f, expr).Grade > body.Unmarked
	graph.Inspect(expr, func(n ast.Node) {
		if e, ok := n.(ast.Expr); ok && f.Info().Types[e].IsValue() {
			name := graph.TypeName(f.Type(e))
			found = found || body.IsError(f.Type(e)) || name != nil && graph.Name(name) == "http.Response"
		}
	})
	return found
}

func empty(f *graph.Func, expr ast.Expr) bool {
	return slices.Contains([]string{`""`, "0", "nil"}, types.ExprString(expr)) || f.Info().Types[expr].IsNil()
}

// split reports whether an expression is one of the pieces into which a text was cut.
func (d *Finder) split(f *graph.Func, expr ast.Expr) bool {
	element, ok := expr.(*ast.IndexExpr)
	if !ok {
		return false
	}
	v := d.VarAt(graph.Place{In: f, Expr: element.X})
	return v != nil && slices.ContainsFunc(v.Defs, func(def graph.Def) bool {
		return d.CallAt(def.Expr) != nil && d.CallAt(def.Expr).PkgPath() == "strings"
	})
}

func isLen(expr ast.Expr) bool {
	call, ok := expr.(*ast.CallExpr)
	return ok && types.ExprString(call.Fun) == "len"
}

// Parts gives a guard's own checks, with every condition on which it fails. They
// tell it apart from the other guards that one call may run.
func (d *Finder) Parts(f *graph.Func) []*Check {
	if parts := d.In(f); len(parts) > 0 {
		return parts
	}
	b := d.Body(f)
	var parts []*Check
	for _, cond := range b.Conds {
		operand := cond.Operands[0]
		if _, isIf := cond.Stmt.(*ast.IfStmt); !isIf || d.weigh(b, operand.Expr()) <= failure || !b.Runs[operand] {
			continue
		}
		c := &Check{In: b, Node: operand, Expr: cond.Expr, Inline: true, Name: f.Name, Rank: d.Rank(f), Detail: true}
		c.Verdict = operandVerdict(operand, operand.Negated)
		if d.follow(c); c.certain > body.Unmarked && c.Fate == Gates {
			c.Allow = "false"
			parts = append(parts, c)
		}
	}
	return parts
}
