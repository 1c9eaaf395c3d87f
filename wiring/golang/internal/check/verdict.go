package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// results tells which of a function's results can carry a verdict; -1 is none.
type results struct{ count, flag, err, decision int }

func resultsOf(sig *types.Signature) results {
	r := results{sig.Results().Len(), -1, -1, -1}
	for i := range r.count {
		switch t := sig.Results().At(i).Type(); {
		case body.IsBool(t):
			// Of (ok, present), the second only tells why.
			if r.flag < 0 || !lexicon.Allows(sig.Results().At(r.flag).Name()) {
				r.flag = i
			}
		case body.IsError(t):
			r.err = i
		case isDecision(t):
			r.decision = i
		}
	}
	return r
}

// hasData reports whether there is a result apart from the verdict and its error.
func (r results) hasData() bool {
	verdicts := 0
	for _, i := range []int{r.flag, r.err, r.decision} {
		if i >= 0 {
			verdicts++
		}
	}
	return r.count > max(verdicts, 1)
}

// isDecision reports whether a type has a constant or a flag that is named for allowing or refusing.
func isDecision(t types.Type) bool {
	name := graph.TypeName(t)
	if name == nil || name.Pkg() == nil {
		return false
	}
	if fields, ok := name.Type().Underlying().(*types.Struct); ok {
		return fields.NumFields() <= 5 && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
			return body.IsBool(field.Type()) && len(lexicon.Split(field.Name())) == 1 && (lexicon.Allows(field.Name()) || lexicon.DeniesOutright(field.Name()))
		})
	}
	if _, basic := name.Type().Underlying().(*types.Basic); !basic {
		return false
	}
	return hasConstant(name, lexicon.Allows) || hasConstant(name, lexicon.DeniesOutright)
}

func hasConstant(name *types.TypeName, named func(string) bool) bool {
	return slices.ContainsFunc(constantsOf(name), func(c *types.Const) bool { return named(c.Name()) })
}

// assume gives one result of a call a value. An error apart from it is nil.
func (r results) assume(call ast.Expr, index int, value flow.Value) map[ast.Expr][]flow.Value {
	values := make([]flow.Value, r.count)
	if r.err >= 0 {
		values[r.err] = flow.Nil()
	}
	value.Assumed = true
	values[index] = value
	return map[ast.Expr][]flow.Value{call: values}
}

// verdict describes a result for which one value allows, or with Not, refuses.
func (r results) verdict(call ast.Expr, index int, allowing flow.Value, text string) Verdict {
	v := Verdict{Index: index, Err: r.err, Allow: text, Allowing: r.assume(call, index, allowing), Refusing: r.assume(call, index, allowing.Other())}
	if allowing.Not {
		v.Allow, v.Refuse = "", text
	}
	if index == r.err {
		v.Err = -1
	}
	return v
}

// read works out how a call's result is meant, and follows it.
func (d *Finder) read(c *Check) *Check {
	r := resultsOf(c.Call.Sig())
	switch {
	case r.count == 0:
		c.Verdict = Verdict{Index: -1, Err: -1}
	case r.flag >= 0:
		if refusing, shown := d.answeredWith(c.Guard(), r); shown {
			c.Verdict = d.flagVerdict(c, r, !refusing)
			break
		}
		good := !lexicon.RefusesWhenTrue(c.Call.Name())
		return d.orByError(d.orByData(d.either(c, d.flagVerdict(c, r, good), d.flagVerdict(c, r, !good)), r), r)
	case r.decision >= 0:
		return d.compared(c, r, r.decision)
	case r.err >= 0:
		c.Verdict = r.verdict(c.Expr, r.err, flow.Nil(), "nil")
		if d.trustsToken(c) {
			c.assumeToken(c.Expr)
			break
		}
		d.follow(c)
		return d.orByData(c, r)
	default:
		return d.compared(c, r, r.count-1)
	}
	d.follow(c)
	return c
}

// answeredWith gives the truth that a function returns whenever it has sent a refusal, and at no other time.
func (d *Finder) answeredWith(f *graph.Func, r results) (refusing, shown bool) {
	if f == nil || f.Body == nil || r.count != 1 {
		return false, false
	}
	answered, silent := map[bool]bool{}, map[bool]bool{}
	for _, ret := range f.Returns() {
		if len(ret.Results) != 1 || !d.Fixed(f, ret.Results[0]).Known() {
			return false, false
		}
		after := silent
		if block := gosite.Statements(f.Above(ret)); len(block) > 1 {
			sent, ok := block[len(block)-2].(*ast.ExprStmt)
			if ok && d.CallAt(sent.X) != nil && d.Replies(d.CallAt(sent.X)) && d.MarkIn(f, sent).Grade > body.Unmarked {
				after = answered
			}
		}
		after[d.Fixed(f, ret.Results[0]).Is(true)] = true
	}
	refusing = answered[true]
	return refusing, len(answered) == 1 && len(silent) == 1 && !silent[refusing]
}

func (d *Finder) flagVerdict(c *Check, r results, good bool) Verdict {
	v := r.verdict(c.Expr, r.flag, flow.Bool(good), flow.Bool(good).Const)
	if r.err >= 0 && len(c.Call.Targets) > 0 && !slices.ContainsFunc(c.Call.Targets, func(f *graph.Func) bool { return d.refusesWithoutError(f, r, good) }) {
		v.Err = -1
		v.Refusing[c.Expr][r.err] = flow.Value{Const: "nil", Not: true, Assumed: true}
		v.Allowing[c.Expr][r.err].Assumed = true
	}
	return v
}

func (d *Finder) refusesWithoutError(f *graph.Func, r results, good bool) bool {
	return slices.ContainsFunc(f.Returns(), func(ret *ast.ReturnStmt) bool {
		if len(ret.Results) != r.count {
			return true
		}
		flag, err := d.Fixed(f, ret.Results[r.flag]), ret.Results[r.err]
		return !flag.Is(good) && f.Info().Types[err].IsNil() || flag.Is(true) && !good && d.isOutcome(f, err) ||
			!flag.Is(good) && d.CallAt(err) != nil && d.Replies(d.CallAt(err)) // it only tells whether the refusal could be sent
	})
}

// isOutcome reports whether an error only tells how some work went, and so is nil as a rule.
func (d *Finder) isOutcome(f *graph.Func, err ast.Expr) bool {
	calls := d.CallsIn(err)
	return len(calls) > 0 && d.MarkIn(f, err).Grade == body.Unmarked && !d.Fixed(f, err).Known() && !lexicon.Failure(calls[0].Name()) &&
		(d.KindOf(calls[0]) == body.Changes || d.KindOf(calls[0]) == body.Works && calls[0].Receiver() != nil && !d.Owns(calls[0].Obj))
}

// orByError takes the error for the verdict where it ends in a denial and the boolean is only
// data: it gates nothing, and the guard names it for something else, as in (admin bool, err error).
func (d *Finder) orByError(c *Check, r results) *Check {
	name := c.Call.Sig().Results().At(r.flag).Name()
	data := name != "" && !lexicon.Allows(name) && !lexicon.Checks(name) && !lexicon.RefusesWhenTrue(name)
	// What the caller is to do next, as in shouldRenew, is no verdict whatever comes of it.
	assign, _ := c.In.Above(c.Expr).(*ast.AssignStmt)
	advice := assign != nil && r.flag < len(assign.Lhs) && lexicon.Advises(types.ExprString(assign.Lhs[r.flag])) || d.onlyAdvises(c.Guard(), r)
	if r.err < 0 || !advice && (!data || c.Fate != Escapes && c.Fate != Discarded) {
		return c
	}
	other := *c
	other.Verdict = r.verdict(c.Expr, r.err, flow.Nil(), "nil")
	if d.follow(&other); other.certain == body.Denies || advice && other.Fate == Gates && c.Fate != Gates {
		return &other
	}
	return c
}

// onlyAdvises reports whether a guard's flag, wherever it comes without an error, is named for something other than a verdict.
func (d *Finder) onlyAdvises(f *graph.Func, r results) (advises bool) {
	if f == nil || f.Body == nil || r.err < 0 {
		return false
	}
	for _, ret := range f.Returns() {
		if len(ret.Results) != r.count {
			return false
		} else if f.Info().Types[ret.Results[r.err]].IsNil() {
			name, _ := ret.Results[r.flag].(*ast.Ident)
			if advises = name != nil && (lexicon.Advises(name.Name) || lexicon.Dates(name.Name)); !advises {
				return false
			}
		}
	}
	return advises
}

// orByData takes the data for the verdict where the verdict is dropped and the
// data is tested instead, as in user, _ := find(); if user == nil.
func (d *Finder) orByData(c *Check, r results) *Check {
	if c.Fate != Discarded && c.Fate != Unread || !r.hasData() || c.Index == 0 {
		return c
	}
	other := *c
	if byData := d.compared(&other, r, 0); byData.Fate == Gates && byData.certain > body.Unmarked {
		return byData
	}
	return c
}

// compared reads a result that is neither a boolean nor an error from the way in
// which it is tested: against a constant, or else by any operand.
func (d *Finder) compared(c *Check, r results, index int) *Check {
	open := r.assume(c.Expr, index, flow.Value{})
	c.Verdict = Verdict{Index: index, Err: r.err, Allowing: open, Refusing: open}
	if d.follow(c); len(c.Refused.Decided) == 0 {
		c.Refuse = zeroText(c.Call.Sig().Results().At(index).Type())
		return c
	}
	var against ast.Expr
	for _, n := range c.Refused.Decided {
		if other := d.constantIn(c, n); other != nil && (against == nil || plainness(other) > plainness(against)) {
			against = other
		}
	}
	if against == nil {
		operand := c.Refused.Decided[0]
		c.Node, c.Expr, c.Inline = operand, operand.Expr(), true
		good := !lexicon.RefusesWhenTrue(types.ExprString(c.Expr))
		return d.either(c, operandVerdict(operand, good), operandVerdict(operand, !good))
	}
	text, value := types.ExprString(against), d.Fixed(c.In.Func, against)
	allows, refuses := r.verdict(c.Expr, index, value, text), r.verdict(c.Expr, index, value.Other(), text)
	if text == "0" && c.Call.PkgPath() == "crypto/subtle" {
		refuses.Allow = "1"
	} else if yes := allowingConstant(c.In.Object(against)); yes != nil && lexicon.RefusesWhenTrue(text) {
		// Another value than this refusal may be one too, such as "ask".
		refuses.Allow = strings.TrimSuffix(text, c.In.Object(against).Name()) + yes.Name()
		refuses.Allowing = r.assume(c.Expr, index, flow.Of(yes.Val()))
	}
	if text == "nil" && !body.IsAnswer(c.Call.Sig().Results().At(index).Type()) || refuses.Allow != "" || lexicon.RefusesWhenTrue(text) {
		return d.either(c, refuses, allows)
	}
	return d.either(c, allows, refuses)
}

// plainness ranks the constants that a verdict is compared with by how plainly they say yes or no.
func plainness(constant ast.Expr) int {
	switch name := types.ExprString(constant); {
	case lexicon.Allows(name):
		return 2
	case lexicon.RefusesWhenTrue(name):
		return 1
	}
	return 0
}

func zeroText(t types.Type) string {
	if _, basic := t.Underlying().(*types.Basic); basic || flow.Zero(t).Known() {
		return flow.Zero(t).Const
	}
	return ""
}

// constantIn gives the constant with which an operand compares the verdict itself.
func (d *Finder) constantIn(c *Check, n *flow.Node) ast.Expr {
	isVerdict := func(e ast.Expr) bool {
		id, named := ast.Unparen(e).(*ast.Ident)
		return ast.Unparen(e) == c.Expr || named && c.Target() != nil && c.In.Object(id) == c.In.Object(c.Target())
	}
	x, y := n.Cond.Tag, n.Expr()
	if compare, ok := y.(*ast.BinaryExpr); ok && x == nil && (compare.Op == token.EQL || compare.Op == token.NEQ) {
		x, y = compare.X, compare.Y
	}
	if isVerdict(y) {
		x, y = y, x
	}
	if y != nil && isVerdict(x) && d.Fixed(c.In.Func, y).Known() {
		return y
	}
	return nil
}

func operandVerdict(n *flow.Node, good bool) Verdict {
	return results{1, 0, -1, -1}.verdict(n.Test(), 0, flow.Bool(good), flow.Bool(good).Const)
}
