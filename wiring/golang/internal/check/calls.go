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

// ofCall gives the check that a call is, or nil. denies tells that a denial
// rests on its result, so that it may be a guard whatever its name.
func (d *Finder) ofCall(call *graph.Call, denies bool) *Check {
	if call.Sig() == nil || call.In.Body == nil || MakesHandler(call.Sig()) {
		return nil
	}
	if _, forwards := d.Forwards(call); forwards || d.declared(call) == "" && d.Fixed(call.In, call.Expr).Known() {
		return nil
	}
	declared, rank := d.declared(call), d.rankOfCall(call)
	known := len(call.Targets) > 0 && d.known[call.FullName()]
	if call.Sig().Results().Len() == 0 {
		if declared == "" && !d.refusesItself(call) {
			return nil
		}
		rank = lexicon.Strong
	}
	if known && rank == lexicon.None {
		rank = lexicon.Strong // it may have lost its telling name
	}
	if declared == "" && rank == lexicon.None && (!denies || !d.couldDecide(call)) {
		return d.ofBinding(call)
	}
	b := d.Body(call.In)
	c := &Check{In: b, Node: b.NodeOf(call.Expr), Expr: call.Expr, Call: call, Name: call.FullName(), Rank: rank}
	if c.Node == nil {
		return nil
	}
	c = d.read(c)
	if c.Index < 0 {
		d.readVoid(c)
	}
	switch {
	case declared != "":
		c.Name, c.Rank = declared, lexicon.Strong
	case c.Index < 0 && c.Effect() == nil && !body.Chained(b.Sig):
		return nil
	case c.Fate.Faulty() && c.Fate != Continues:
		if !d.mustBeHeeded(c, known) {
			return nil
		}
	case !d.guards(c) && (!known || b.Runs[c.Node] && !c.filters() && !d.suffices(c) && !d.setsAside(c) && !c.isReturnedPart()):
		return nil
	}
	if declared == "" {
		c.Detail = !d.Owns(call.Obj) || c.Rank < lexicon.Strong && (c.Allow != "nil" || lexicon.Validates(c.Call.Name()) && Named(c.In.Func) < lexicon.Strong)
	}
	if !b.Runs[c.Node] {
		c.Fate = Dead
	}
	return c
}

// MakesHandler reports whether a function gives a function or a handler, and so no verdict.
func MakesHandler(sig *types.Signature) bool {
	if sig.Results().Len() == 0 {
		return false
	}
	first := sig.Results().At(0).Type()
	_, function := first.Underlying().(*types.Signature)
	return function || body.IsHandler(first)
}

// couldDecide reports whether a call with no telling name can be a guard at all.
func (d *Finder) couldDecide(call *graph.Call) bool {
	r := resultsOf(call.Sig())
	if r.count == 0 || body.Observes(call) || lexicon.Changes(call.Name()) || lexicon.Works(call.Name()) || lexicon.SetsCookie(call.Name()) {
		return false
	}
	if slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return body.IsError(call.In.Type(arg)) }) {
		return false
	}
	if _, variable := call.Obj.(*types.Var); d.Owns(call.Obj) || variable {
		return r.flag >= 0 || r.decision >= 0 || r.err >= 0 || !flow.Zero(call.Sig().Results().At(0).Type()).Same(flow.Value{Const: `""`})
	}
	return r.flag >= 0 || opensCredential(call)
}

// opensCredential reports whether a dependency is asked for what a credential holds, and can fail.
func opensCredential(call *graph.Call) bool {
	return resultsOf(call.Sig()).err >= 0 && !standard(call) && !lexicon.Mints(call.Name()) && (lexicon.Extracts(call.Name()) || lexicon.Reads(call.Name())) &&
		lexicon.Credential(types.ExprString(call.Expr.Fun))
}

// guards reports whether a call whose verdict is heeded does a guard's job.
func (d *Finder) guards(c *Check) bool {
	if c.Fate == Returned {
		return c.Rank == lexicon.Strong || c.Rank == lexicon.Weak && c.Allow == "nil" && Named(c.In.Func) > lexicon.None && d.Owns(c.Call.Obj)
	}
	if c.Fate == Escapes {
		return false
	}
	_, protected := c.most(c.Protected())
	_, refusing := c.most(c.Branch())
	gatesNext := protected == body.Forwards && refusing < body.Forwards
	switch c.Rank {
	case lexicon.Strong:
		_, after := c.most(c.Refused.Order[1:])
		answers := lexicon.Checks(c.Call.Name()) && len(c.Branch()) > 0 && refusing <= body.Replies && protected >= body.Replies
		quietly := answers || refusing < protected && protected >= body.Changes || protected == body.Works && after <= body.Replies && slices.ContainsFunc(c.Branch(), body.IsReturn) ||
			protected >= body.Replies && after < body.Replies || refusing < body.Works && d.withholds(c) ||
			c.vets() && protected >= body.Works
		if c.breaks() && c.Guard() != nil && !d.Denies(c.Guard()) && d.Changes(c.Guard()) {
			return false
		}
		aborts := body.Chained(c.In.Sig) && d.Aborted(c.Branch()) && !d.Aborted(c.Protected())
		return c.Index < 0 || c.certain > body.Unmarked || c.Mark.Grade == body.Denies || gatesNext || aborts || quietly
	case lexicon.Weak:
		if c.Mark.Grade == body.Denies || gatesNext {
			c.Rank = lexicon.Strong
		}
		if c.Rank == lexicon.Weak && len(c.Call.Expr.Args) == 0 && lexicon.AsksState(c.Call.Name()) && !d.aboutRequest(c.Call) {
			return false
		}
		fails := c.certain == body.Fails && !c.breaks()
		return c.Rank == lexicon.Strong || c.certain == body.Rejects || fails || !c.breaks() && refusing < body.Works && protected == body.Changes && lexicon.Checks(c.Call.Name()) ||
			Named(c.In.Func) == lexicon.Strong && d.withholds(c)
	}
	return d.decidesByPlace(c)
}

// breaks reports whether a refusal is answered as the server's own failure.
func (c *Check) breaks() bool {
	return c.Mark.Grade == body.Fails && (strings.Contains(c.Mark.Text, "Status") || strings.HasPrefix(c.Mark.Text, "5"))
}

// withholds reports whether a refusal keeps the function from returning its own "allowed".
func (d *Finder) withholds(c *Check) bool {
	return slices.ContainsFunc(c.Protected(), func(n *flow.Node) bool {
		return d.Grants(c.In, n, c.Allowed) || body.IsReturn(n) && resultsOf(c.In.Sig).flag >= 0
	})
}

// suffices reports whether a call is one of the ways in which a guard comes to allow, and what it refuses is left to the others.
func (d *Finder) suffices(c *Check) bool {
	return c.Fate == Gates && Named(c.In.Func) == lexicon.Strong && d.withholds(c) &&
		slices.ContainsFunc(c.Branch(), func(n *flow.Node) bool { return body.IsReturn(n) && !d.Grants(c.In, n, c.Refused) })
}

// isReturnedPart reports whether a call is one of the alternatives that a guard returns.
func (c *Check) isReturnedPart() bool {
	ret, ok := c.Node.AST.(*ast.ReturnStmt)
	return ok && len(ret.Results) == 1 && Named(c.In.Func) > lexicon.None && slices.Contains(body.Parts(ret.Results[0], token.LOR), c.Expr)
}

// setsAside reports whether a refusal is added to a list of errors, or leads to other work in place of what the guard protects.
func (d *Finder) setsAside(c *Check) bool {
	effect := c.Effect()
	if c.Fate != Gates || effect == nil || c.In.Act(effect).Kind < body.Works {
		return c.Allow == "nil" && slices.ContainsFunc(c.Refused.Reads, func(id *ast.Ident) bool {
			call, ok := c.In.Above(id).(*ast.CallExpr)
			return ok && types.ExprString(call.Fun) == "append" && decidesBy(c.In, types.ExprString(call.Args[0]))
		})
	}
	work := c.In.Act(effect).Call
	return work != nil && !slices.ContainsFunc(c.Branch(), func(n *flow.Node) bool {
		return slices.ContainsFunc(d.CallsIn(n.AST), func(call *graph.Call) bool { return call.Obj == work.Obj || d.KindOf(call) == body.Forwards })
	})
}

// decidesBy reports whether a function tests or returns a variable.
func decidesBy(b *body.Body, variable string) bool {
	return slices.ContainsFunc(b.Nodes, func(n *flow.Node) bool {
		if n.Cond == nil && !body.IsReturn(n) {
			return false
		}
		for part := range ast.Preorder(n.AST) {
			if id, ok := part.(*ast.Ident); ok && id.Name == variable {
				return true
			}
		}
		return false
	})
}

// decidesByPlace reports whether a call is a guard because its failure is
// answered with a denial. One that only picks a credential out is noted as such.
func (d *Finder) decidesByPlace(c *Check) bool {
	r, f := resultsOf(c.Call.Sig()), c.In.Func
	if c.certain != body.Denies || c.Inline && r.decision < 0 {
		return false
	}
	fetches := r.hasData() || r.flag < 0 && r.decision < 0
	onlyRequest := !slices.ContainsFunc(c.Call.Expr.Args, func(arg ast.Expr) bool {
		return !body.IsRequest(f.Type(arg)) && f.Info().Types[arg].Value == nil
	})
	spelled := types.ExprString(c.Call.Expr)
	identifies := lexicon.Credential(spelled) || lexicon.Identity(spelled) && (onlyRequest || slices.Contains(lexicon.Split(spelled), "key")) || judgesCaller(c.Call)
	if fetches && r.flag < 0 && !identifies && (r.hasData() || slices.ContainsFunc(c.Call.Targets, d.Changes)) || c.Refuse == "0" {
		return false
	}
	c.lookup = fetches
	constant := slices.ContainsFunc(c.Call.Expr.Args, func(arg ast.Expr) bool { _, ok := f.Text(arg); return ok })
	switch {
	case !d.Owns(c.Call.Obj) && len(c.Call.Targets) == 0:
		c.presence = fetches && !opensCredential(c.Call) || constant && c.Call.PkgPath() == "strings" && !strings.Contains(c.Call.Name(), "Equal")
	case fetches && (r.count > 1 || r.err < 0):
		c.presence = onlyRequest || lexicon.Extracts(c.Call.Name()) && !slices.ContainsFunc(c.Call.Targets, d.verifies) || c.Call.Receiver() == nil && len(c.Call.Expr.Args) == 1 && !lexicon.Checks(c.Call.Name())
	}
	c.Rank = lexicon.Strong
	return true
}

// judgesCaller reports whether a call hands a user to a function of the tree.
func judgesCaller(call *graph.Call) bool {
	return len(call.Targets) == 1 && slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool {
		name := graph.TypeName(call.In.Type(arg))
		return name != nil && len(lexicon.Split(name.Name())) == 1 && lexicon.Identity(name.Name())
	})
}

// refusesItself reports whether a function with no result is a guard: it checks,
// and then panics, aborts or writes the refusal itself.
func (d *Finder) refusesItself(call *graph.Call) bool {
	if call.Dynamic || len(call.Targets) != 1 || len(d.Forwarding(call.Targets[0])) > 0 || lexicon.Works(call.Name()) || call.Targets[0].Deferred() {
		return false
	}
	if lexicon.SetsCookie(call.Name()) || lexicon.Mints(call.Name()) {
		return false // what it refuses to do is its own work
	}
	named := Named(call.Targets[0]) > lexicon.None
	return slices.ContainsFunc(d.all(call.Targets[0]), func(c *Check) bool {
		effect := c.Effect()
		idle := effect == nil && (named || len(call.Targets[0].Users) == 0 && c.certain == body.Denies && d.replies(c)) || named && effect != nil && c.In.Act(effect).Kind == body.Works
		return c.Rank == lexicon.Strong && c.certain > body.Unmarked && idle
	})
}

// readVoid notes the fault of a guard that writes its refusal and only returns,
// so that its caller cannot know.
func (d *Finder) readVoid(c *Check) {
	guard := c.Guard()
	if guard == nil || body.Aborts(c.Call) {
		return
	}
	for _, inner := range d.all(guard) {
		if inner.Fate != Gates || !slices.ContainsFunc(inner.Branch(), func(n *flow.Node) bool { return d.Writes(inner.In, n) }) || d.Changes(guard) && !d.replies(inner) {
			continue // one that adds its refusal to a list leaves the verdict for later
		}
		returns := slices.ContainsFunc(inner.Refused.Order, body.IsReturn)
		if next := c.Allowed.Order; returns && len(next) > 1 && next[1].Cond == nil {
			c.Fate, c.Mark, c.Spoiler = Continues, inner.Mark, c.Node
			if c.Effect() == nil {
				c.Fate = Gates
			}
		}
	}
}

// aboutRequest reports whether a method is called on something that came with the request.
func (d *Finder) aboutRequest(call *graph.Call) bool {
	return call.Receiver() != nil && d.FromRequest(graph.Place{In: call.In, Expr: call.Receiver()})
}
