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

// Fate is what becomes of a verdict.
type Fate int

// The fates. Those from Dead on are faults.
const (
	// Escapes: it is stored or passed on, or it chooses between two kinds of work.
	Escapes Fate = iota
	// Gates: a refusal keeps something from running.
	Gates
	// Returned: the function's caller gets it, as a result or by a panic.
	Returned
	// Dead: no run gets to the guard.
	Dead
	// Discarded: it is not assigned, or assigned to "_".
	Discarded
	// Unread: it is assigned, and then at most logged.
	Unread
	// Overwritten: it is assigned again before it is read.
	Overwritten
	// Overruled: a constant decides the condition that tests it.
	Overruled
	// Swallowed: it is tested, but a refusal is at most logged.
	Swallowed
	// Continues: the refusal is written, and the function goes on.
	Continues
)

// Faulty reports whether the guard cannot stop anything.
func (f Fate) Faulty() bool { return f >= Dead }

func (d *Finder) fate(c *Check) Fate {
	c.Spoiler = nil
	switch {
	case c.Index < 0:
		return Gates
	case len(c.Refused.Decided) == 0:
		return d.untested(c)
	case c.Inline && c.Call != nil && c.Node.Cond != nil && c.Node.Cond.Tag != nil:
		return Escapes // a switch on one of its fields, which the walks cannot steer
	case c.lastRoundWins():
		return Overwritten
	case !slices.ContainsFunc(c.Refused.Decided, func(n *flow.Node) bool { return !d.Settled(c.In.Func, n.Cond) }):
		return Overruled
	case d.wordsRefusal(c):
		return Escapes
	case d.continues(c):
		if !d.answers(c, c.Spoiler) {
			return Escapes
		}
		return Continues
	case d.alwaysAllows(c), c.refusesIntoShadow():
		return Swallowed
	}
	_, protected := c.most(c.Protected())
	_, refusing := c.most(c.Branch())
	switch {
	case protected >= body.Replies, slices.ContainsFunc(append(c.Protected(), c.Branch()...), body.IsReturn), c.certain > body.Unmarked, c.filters():
		return Gates
	case c.returned():
		return Returned
	case protected == body.Quiet && d.notesAndGoesOn(c):
		return Swallowed
	case protected > body.Quiet, refusing > body.Quiet, d.escapes(c):
		return Escapes
	}
	return Swallowed
}

// refusesIntoShadow reports whether all that comes of a refusal is an error in the variable that its own "if" declares.
func (c *Check) refusesIntoShadow() bool {
	gate, ok := c.In.Above(c.Node.AST).(*ast.IfStmt)
	if !ok || gate.Init != c.Node.AST || len(gate.Body.List) != 1 {
		return false
	}
	assign, ok := gate.Body.List[0].(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || !slices.Contains(c.Branch(), c.In.At(assign)) {
		return false
	}
	v := c.In.Object(assign.Lhs[0])
	return v != nil && body.IsError(v.Type()) && gate.Init.Pos() <= v.Pos() && v.Pos() < gate.Init.End()
}

// vets reports whether a check is the call of a guard whose whole job is to accept or reject what it is given.
func (c *Check) vets() bool {
	return c.Call != nil && c.Rank == lexicon.Strong && len(c.Refused.Decided) > 0 && len(c.Call.Expr.Args) > 0 && lexicon.Vets(c.Call.Name())
}

// notesAndGoesOn reports whether a guard that the policy or the base knows has its refusal recorded, and a change of state follows all the same.
func (d *Finder) notesAndGoesOn(c *Check) bool {
	if !c.vets() || !d.known[c.Name] && d.declared(c.Call) == "" || d.escapes(c) {
		return false
	}
	_, after := c.most(c.Allowed.Order[1:])
	return after >= body.Works && !slices.ContainsFunc(c.Branch(), func(n *flow.Node) bool { return c.In.Act(n).Kind == body.Computes })
}

// filters reports whether a check decides, for each element of a loop, if it is added to a list.
func (c *Check) filters() bool {
	looped := false
	for n := c.In.Above(c.Expr); n != nil && !looped; n = c.In.Above(n) {
		_, looped = n.(*ast.RangeStmt)
	}
	return looped && slices.ContainsFunc(c.Protected(), func(n *flow.Node) bool {
		assign, ok := n.AST.(*ast.AssignStmt)
		return ok && strings.HasPrefix(types.ExprString(assign.Rhs[0]), "append(")
	})
}

// wordsRefusal reports whether a verdict only picks one of two wordings of a refusal: each
// branch is one call, of the same function and with the same grade, and they then go on alike.
func (d *Finder) wordsRefusal(c *Check) bool {
	allowed, refused := c.Protected(), c.Branch()
	if len(allowed) != 1 || len(refused) != 1 || !d.Writes(c.In, allowed[0]) || !d.Writes(c.In, refused[0]) {
		return false
	}
	x, y := d.CallsIn(allowed[0].AST), d.CallsIn(refused[0].AST)
	return len(x) > 0 && len(y) > 0 && x[0].Obj == y[0].Obj && c.In.Mark(allowed[0]).Grade == c.In.Mark(refused[0]).Grade
}

// Settled reports whether constants alone decide a condition.
func (d *Finder) Settled(f *graph.Func, cond *flow.Cond) bool {
	return cond.Tag == nil && d.Fixed(f, cond.Expr).Known()
}

func (d *Finder) untested(c *Check) Fate {
	if c.Spoiler = d.replacement(c); c.Spoiler != nil {
		return Overwritten
	}
	switch {
	case c.returned() && c.lastRoundWins():
		return Overwritten
	case d.believesRefusedToken(c):
		return Unread
	case c.returned(), d.handedUp(c), d.raised(c):
		return Returned
	case c.discarded():
		return Discarded
	case d.escapes(c) || !d.inert(c, c.Expr) && c.Holder() == nil:
		return Escapes
	}
	if c.Spoiler = c.overwrite(); c.Spoiler != nil {
		return Overwritten
	}
	return Unread
}

func (c *Check) returned() bool {
	for _, values := range c.Refused.Returned {
		if slices.ContainsFunc(values, func(v flow.Value) bool { return v.Assumed }) {
			return true
		}
	}
	return false
}

// Target gives what the verdict is assigned to, by itself or joined with other tests, or nil.
func (c *Check) Target() ast.Expr {
	value := c.Pos().(ast.Expr)
	for c.Node.Cond == nil {
		joint, ok := c.In.Above(value).(*ast.BinaryExpr)
		if !ok || joint.Op != token.LAND && joint.Op != token.LOR {
			break
		}
		value = joint
	}
	switch above := c.In.Above(value).(type) {
	case *ast.AssignStmt:
		if i := slices.Index(above.Rhs, value); i >= 0 && i+c.Index < len(above.Lhs) {
			return above.Lhs[i+c.Index]
		}
	case *ast.ValueSpec:
		if i := slices.Index(above.Values, value); i >= 0 && i+c.Index < len(above.Names) {
			return above.Names[i+c.Index]
		}
	}
	return nil
}

// Holder gives the variable that takes the verdict, if only this function sees it.
func (c *Check) Holder() *types.Var {
	id, ok := c.Target().(*ast.Ident)
	if !ok || body.IsBlank(id) {
		return nil
	}
	v, ok := c.In.Object(id).(*types.Var)
	if !ok || v.Pos() < c.In.Node.Pos() || v.Pos() > c.In.Node.End() {
		return nil
	}
	for _, lit := range c.In.Lits {
		for n := range ast.Preorder(lit.Node) {
			if id, ok := n.(*ast.Ident); ok && lit.Object(id) == v {
				return nil
			}
		}
	}
	return v
}

// AllowsUnasked reports whether the variable that takes a verdict starts out as one that allows, and is given no other.
func (d *Finder) AllowsUnasked(c *Check) bool {
	holder := c.Holder()
	if holder == nil || c.Inline || holder.Kind() != types.LocalVar {
		return false
	}
	v := d.Var(holder)
	if len(v.Defs) != 2 || len(v.Addressed) > 0 || v.Defs[1].Expr != c.Expr || v.Defs[0].Part {
		return false
	}
	initial := flow.Zero(holder.Type())
	if v.Defs[0].Expr != nil {
		initial = d.Fixed(c.In.Func, v.Defs[0].Expr)
	}
	return initial.Known() && initial.Same(c.Allowing[c.Expr][c.Index])
}

func (c *Check) discarded() bool {
	switch above := c.In.Above(c.Expr).(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	case *ast.UnaryExpr, *ast.BinaryExpr:
		assign, ok := c.In.Above(above).(*ast.AssignStmt)
		return ok && len(assign.Lhs) == 1 && body.IsBlank(assign.Lhs[0])
	}
	return body.IsBlank(c.Target())
}

// escapes reports whether the verdict is read other than to be tested or logged.
func (d *Finder) escapes(c *Check) bool {
	return slices.ContainsFunc(c.Refused.Reads, func(id *ast.Ident) bool { return !d.inert(c, id) })
}

// inert reports whether a use of the verdict is only logged, blanked or tested.
func (d *Finder) inert(c *Check, use ast.Node) bool {
	n := c.In.NodeOf(use)
	if n == nil {
		return false
	}
	if n.Cond != nil {
		// A condition may read it in a way that the walks cannot follow, as by its length.
		return slices.Contains(c.Refused.Decided, n)
	}
	_, deferred := n.AST.(*ast.DeferStmt)
	_, started := n.AST.(*ast.GoStmt)
	return !deferred && !started && c.In.Act(n).Kind == body.Quiet
}

func (c *Check) overwrite() *flow.Node {
	holder := c.Holder()
	for _, n := range c.Refused.Order {
		if holder != nil && c.overwrites(n, holder) {
			return n
		}
	}
	return nil
}

func (c *Check) overwrites(n *flow.Node, holder *types.Var) bool {
	assign, ok := n.AST.(*ast.AssignStmt)
	return ok && n != c.Node && slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return c.In.Object(e) == holder })
}

// lastRoundWins reports whether a loop assigns the verdict and tests it only afterwards.
func (c *Check) lastRoundWins() bool {
	if c.Holder() == nil || c.Inline {
		return false
	}
	before := flow.Before(c.Node, true)
	if before[c.Node.Succs[0]] && !slices.ContainsFunc(c.Refused.Reads, func(id *ast.Ident) bool { return before[c.In.NodeOf(id)] }) {
		c.Spoiler = c.Node
	}
	return c.Spoiler != nil
}

// Grants reports whether a node returns true or a nil error, and no refusal beside it.
func (d *Finder) Grants(b *body.Body, n *flow.Node, trace *flow.Trace) bool {
	values := trace.Returned[n]
	if len(values) > 1 && b.Mark(n).Grade > body.Unmarked {
		return false
	}
	granted := false
	for i, value := range values {
		switch t := b.Sig.Results().At(i).Type(); {
		case body.IsBool(t):
			return value.Is(b.Obj == nil || !lexicon.RefusesWhenTrue(b.Obj.Name())) && (i == len(values)-1 || values[len(values)-1].Same(flow.Nil()))
		case isDecision(t) && abstains(b, n, i):
			return false
		case body.IsError(t):
			granted = value.Same(flow.Nil())
		}
	}
	return granted
}

// abstains reports whether a return gives a decision's constant other than the one that is named for allowing.
func abstains(b *body.Body, n *flow.Node, result int) bool {
	results := n.AST.(*ast.ReturnStmt).Results
	if result >= len(results) {
		return false
	}
	given, ok := b.Object(results[result]).(*types.Const)
	return ok && !lexicon.Allows(given.Name()) && hasConstant(graph.TypeName(b.Sig.Results().At(result).Type()), lexicon.Allows)
}

// alwaysAllows reports whether a guard answers another's error by allowing.
func (d *Finder) alwaysAllows(c *Check) bool {
	if c.Allow != "nil" || Named(c.In.Func) == lexicon.None || len(c.Refused.Returned) == 0 {
		return false
	}
	for n := range c.Refused.Returned {
		if !d.Grants(c.In, n, c.Refused) && !c.In.ReturnsNil(n) || answersNo(n.AST) || givesNobody(c.In, n, c.Refused) {
			return false
		}
	}
	_, refusing := c.most(c.Branch())
	_, protected := c.most(c.Protected())
	return refusing <= body.Computes && protected <= body.Works
}

// givesNobody reports whether a return has nil in place of the record that its function gives when it allows.
func givesNobody(b *body.Body, n *flow.Node, trace *flow.Trace) bool {
	values := trace.Returned[n]
	return len(values) == 2 && values[0].Same(flow.Nil()) && slices.ContainsFunc(b.Returns(), func(ret *ast.ReturnStmt) bool {
		return len(ret.Results) == 2 && !b.Info().Types[ret.Results[0]].IsNil()
	}) && slices.ContainsFunc(b.Callers, testsForNil)
}

// testsForNil reports whether the first result of a call is compared with nil by its caller, or handed up.
func testsForNil(call *graph.Call) bool {
	assign, ok := call.In.Above(call.Expr).(*ast.AssignStmt)
	if !ok {
		_, handedUp := call.In.Above(call.Expr).(*ast.ReturnStmt)
		return handedUp
	}
	for n := range ast.Preorder(call.In.Node) {
		if test, ok := n.(*ast.BinaryExpr); ok && call.In.Info().Types[test.Y].IsNil() && call.In.Object(test.X) == call.In.Object(assign.Lhs[0]) {
			return true
		}
	}
	return false
}

// answersNo reports whether a return gives its verdict in a field of its result.
func answersNo(ret ast.Node) bool {
	for n := range ast.Preorder(ret) {
		if field, ok := n.(*ast.KeyValueExpr); ok && types.ExprString(field.Value) == "false" {
			return true
		}
	}
	return false
}
