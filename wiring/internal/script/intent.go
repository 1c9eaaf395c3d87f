package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// This file tells a fault from code that only has its shape. A guard that the policy
// or the base names needs less of that, since it is known to be meant to refuse.

func (a *analysis) isNamed(g *guard) bool { return a.named[g.fn] || a.namedOutside[g.name] }

// refusesByResultAlone tells whether a refusal is lost when a guard's result is.
func (a *analysis) refusesByResultAlone(c *check) bool {
	g := c.guard
	switch {
	case a.isGivenContinuation(c.expr):
		return false
	case g.fn == nil:
		return a.isNamed(g) || comparisons.has(lastName(g.name)) || predicates.has(lastName(g.name)) || !a.mayBeOwnRaiser(c.expr) && (a.isImported(c.expr.X) || a.isTestedElsewhere(c))
	case a.isNamed(g):
		return true
	case a.actsItself(g.fn, 2):
		return false
	}
	return g.allow != "" || a.isTestedElsewhere(c) || !g.fn.Body.Has(func(n *syntax.Node) bool {
		result := withoutAwait(n.X)
		return n.Kind == syntax.Return && result.Is(syntax.Call) && !wordsOf(result.Last()).starts(vocab("get find lookup first"))
	})
}

// predicates are the libraries' methods that are known to answer yes or no.
var predicates = vocab(`check_password check_password_hash verify_password has_perm has_perms`)

func (a *analysis) isImported(callee *syntax.Node) bool {
	return slices.ContainsFunc(a.Values.Definitions(callee.Root()), func(d *syntax.Node) bool {
		return d.Kind == syntax.Assign && d.Y.Root().Is(syntax.Import) && d.Y.Root().Module == nil
	})
}

// mayBeOwnRaiser tells whether an unresolved call has the name of a function of the repository that raises.
func (a *analysis) mayBeOwnRaiser(call *syntax.Node) bool {
	return slices.ContainsFunc(a.funcs, func(f *syntax.Func) bool { return f.Name == call.Last() && a.guardOf(f).raises })
}

// isTestedElsewhere tells whether another call by the same name has its result tested.
func (a *analysis) isTestedElsewhere(c *check) bool {
	return slices.ContainsFunc(a.funcs, func(f *syntax.Func) bool {
		return f.Body.Has(func(n *syntax.Node) bool {
			if n.Kind != syntax.Call || n == c.expr || n.Last() != c.expr.Last() {
				return false
			}
			use := carrier(n).Parent
			return use.Is(syntax.If, syntax.Not, syntax.And, syntax.Or) || use.Is(syntax.Assign) && use.X.Is(syntax.Name) && f.Body.Has(func(gate *syntax.Node) bool {
				return gate.Kind == syntax.If && gate.Start > n.End && mentionsName(gate.X, use.X.Text)
			})
		})
	})
}

// isGivenContinuation tells whether a call is handed what comes next, so that it stops the work by not calling that.
func (a *analysis) isGivenContinuation(call *syntax.Node) bool {
	if !a.Dialect.Braces || len(call.List) == 0 || !carrier(call).Parent.Is(syntax.Block) {
		return false
	}
	last := call.List[len(call.List)-1]
	if last.Kind == syntax.Def {
		return len(last.Func.Params) > 0 && vocab("err error").has(last.Func.Params[0].Text)
	}
	return a.isParam(last) && continuations.has(last.Text)
}

var continuations = vocab(`next done callback cb`)

// actsItself tells whether a function is worth calling whatever it returns: it reports
// what it finds in some other way, or changes more than its own counts.
func (a *analysis) actsItself(f *syntax.Func, depth int) bool {
	return f.Body.Has(func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Assign:
			return n.X.Is(syntax.Attr, syntax.Index) && a.isParam(n.X.Root()) && !isScratch(n.X) && !isReply(n.X)
		case n.Kind != syntax.Call || isLog(n) && !a.isParam(n.X):
			return false
		case depth > 0 && slices.ContainsFunc(a.targets[n], func(e edge) bool {
			return !e.unsure && carrier(n).Parent.Is(syntax.Return) && a.actsItself(e.to, depth-1)
		}):
			return true
		case !carrier(n).Parent.Is(syntax.Block):
			return false
		}
		sets := n.X.Is(syntax.Name) && wordsOf(n.X.Text).starts(vocab("set"))
		return collectsError(n) || a.isParam(n.X) || sets || vocab("save commit").has(n.Last())
	})
}

// collectsError tells whether a call adds to the errors that a form or a schema will be refused for.
func collectsError(call *syntax.Node) bool {
	w := wordsOf(call.Last())
	return w.starts(vocab("add set push append")) && w.any(vocab("error errors issue issues violation"))
}

// isAnswered tells whether the refusing branch of a check that is known only by that branch
// turns the caller away, and does not just use a word of denial in other work.
func (a *analysis) isAnswered(c *check) bool {
	if !a.isDenied(c) {
		return false
	}
	denial := c.denial()
	s := withoutAwait(denial.Statement())
	switch {
	case a.isExit(s), isConstruction(s):
		return true
	case s.Kind == syntax.Assign:
		return s.X.Is(syntax.Attr) && wordsOf(chain(s.X)).any(replyWords, vocab("error")) && !wordsOf(chain(s.X)).any(vocab("header headers"))
	case s.Kind != syntax.Call:
		return false
	case denial.Kind == syntax.Number, denial.Kind != syntax.String && namesDenial(denial.Text):
		return true
	case denial.Kind != syntax.String:
		// A helper that holds a denial answers if it is given what to answer through.
		return slices.ContainsFunc(s.List, a.isParam) || s.Root().Is(syntax.Self) || isReply(s)
	}
	name := wordsOf(s.Last())
	return !name.any(vocab("set header headers append")) && (name.any(vocab("send end json write reply respond error")) || wordsOf(c.expr.Source()).any(subjects, identities))
}

// handsVerdictOn tells whether a yes or no is passed to other code after it was looked at, as in callback(null, valid).
func (a *analysis) handsVerdictOn(c *check) bool {
	holder := c.expr
	if use := carrier(c.expr).Parent; use.Is(syntax.Assign) {
		holder = use.X
	}
	if !holder.Is(syntax.Name) || c.code.Form == scriptsite.Call && !c.guard.boolean || slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return n.Kind == syntax.Call && isReply(n) }) {
		return false
	}
	return c.standing && slices.ContainsFunc(c.unprotected, func(n *syntax.Node) bool {
		return n.Kind == syntax.Call && !isLog(n) && slices.ContainsFunc(n.List, func(arg *syntax.Node) bool { return arg.Kind == syntax.Name && arg.Text == holder.Text })
	})
}

// isOptional tells whether a guard's error is caught on purpose: the function only
// wants the guard's data where there is some, and is not itself there to refuse.
func (a *analysis) isOptional(c *check) bool {
	if a.isDeclared(c.guard) || !carrier(c.expr).Parent.Is(syntax.Assign) {
		return false
	}
	switch name := wordsOf(c.expr.In.Path); {
	case name.any(vocab("optional maybe attach identify")):
		return true
	case a.isNamed(c.guard):
		return false
	case a.wraps(c.expr.In):
		return !a.guardOf(c.expr.In).denies && !name.any(subjects, guardWords, checkVerbs, vocab("user session"))
	}
	return slices.ContainsFunc(values.Targets(carrier(c.expr).Parent.X), func(data *syntax.Node) bool {
		return c.expr.In.Body.Has(func(gate *syntax.Node) bool {
			return gate.Kind == syntax.If && gate.Start > c.expr.End && mentionsName(gate.X, data.Text)
		})
	})
}

// isLastWord tells whether a check that follows a change has nothing else to be there for:
// it is about access, it runs whenever the change has and soon after it, and no further
// change follows. A long function that is no route is taken for a sequence of steps, each with its own checks.
func (a *analysis) isLastWord(c *check, change *syntax.Node) bool {
	const mostBetween, shortBody = 3, 12
	f := c.expr.In
	if isNameOfDenial(f.Name) || c.code.Form == scriptsite.Inline && !wordsOf(c.expr.Source()).any(subjects, identities, approvals, vocab("id")) {
		return false
	}
	if a.seams[f] < routed && len(f.Body.List) > shortBody {
		return false
	}
	for n := c.expr.Statement(); !n.Holds(change); n = n.Parent {
		between := slices.DeleteFunc(slices.Clone(n.Parent.List), func(s *syntax.Node) bool { return s.Start < change.End || s.Start >= n.Start || isLog(s) })
		if n.Parent.Is(syntax.If, syntax.Loop, syntax.Catch) && !n.Parent.Holds(change) || len(between) > mostBetween {
			return false
		}
	}
	return !f.Body.Has(func(n *syntax.Node) bool {
		return n.Start > c.expr.End && a.weightOf(n) >= changing && !slices.ContainsFunc(c.refusing, func(s *syntax.Node) bool { return s.Holds(n) })
	})
}

// callerChooses tells whether anybody can take a turn: by sending something more, or by
// sending no credential. Asking for less, being someone in particular and only reading
// are how working code says when a check is due.
func (a *analysis) callerChooses(way turn, c *check) bool {
	n, holds := way.cond, way.value
	switch n.Kind {
	case syntax.Not:
		return a.callerChooses(turn{n.X, !holds}, c)
	case syntax.And, syntax.Or:
		return a.callerChooses(turn{n.X, holds}, c) || a.callerChooses(turn{n.Y, holds}, c)
	case syntax.Compare:
		if n.Y.Is(syntax.String) && vocab("GET HEAD OPTIONS").has(n.Y.Text) || !isConstant(n.Y) && !isConstant(n.X) {
			return false
		}
		holds = holds == (n.Text == "==" || n.Text == "in")
		if isSet, _ := literalFact(n.Y).truth(); !isSet {
			holds = !holds
		} else if !holds {
			return false
		}
		n = n.X
	}
	if !a.onRequest(n, 2) {
		return false
	}
	name := wordsOf(n.Last())
	for part := range n.All() {
		if part.Kind == syntax.String {
			name = append(name, wordsOf(part.Text)...)
		}
	}
	proves := name.any(vocab("auth authorization token jwt bearer apikey signature sig credential credentials cookie"))
	isSomeone := name.ends(identities) || name.ends(vocab("agent tenant identity auth")) || name.ends(vocab("id")) && name.any(vocab("agent user tenant session caller"))
	sent := wordsOf(chain(n)).any(vocab("header headers query cookie cookies args params body"))
	switch {
	case c.code.Form == scriptsite.Inline && (!sent || !holds) && !strings.Contains(c.expr.Source(), n.Source()):
		return false // one comparison among the steps of some other work
	case !holds:
		return proves || isSomeone && !name.ends(vocab("password key"))
	}
	return sent || proves || !isSomeone && !wordsOf(way.cond.Source()).any(subjects)
}

// isLocalValue tells whether n is a collection that its function has made itself.
func (a *analysis) isLocalValue(n *syntax.Node) bool {
	d := a.Values.Definitions(n)
	return n.Is(syntax.Name) && len(d) > 0 && d[0].Kind == syntax.Assign && d[0].In == n.In &&
		(d[0].Y.Is(syntax.Sequence, syntax.Dict) || d[0].Y.Is(syntax.Call) && vocab("set list dict Set Map").has(d[0].Y.Last()))
}

// onlyPrepares tells whether a call that is named like a change makes something for the
// request's own use, or tidies its session, so that it may come before a check.
func (a *analysis) onlyPrepares(call *syntax.Node, c *check) bool {
	if call.Kind != syntax.Call || a.weightOf(call) != changing {
		return false
	}
	name, callees := wordsOf(call.Last()), funcsOf(a.targets[call])
	switch {
	case len(call.List) == 0 && call.X.Is(syntax.Attr) && wordsOf(chain(call.X.X)).ends(vocab("session")) && name.starts(vocab("delete clear destroy save")):
		return true
	case name.any(askVerbs, checkVerbs) && !name.starts(changeWords) && !name.ends(changeWords), call.X.Is(syntax.Attr) && a.isLocalValue(call.X.X):
		return true
	case wordsOf(chain(call)).any(vocab("nonce* challenge* otp verification* attempt*")):
		return true // what may be used once is spent before it is checked
	case name.any(vocab("builder client context group logger stream hash hmac query for")) && name.starts(vocab("create")):
		return true
	case len(callees) == 0 || c.guard.strength == evident && !name.starts(vocab("create")):
		return false
	}
	return name.starts(vocab("create handle process apply")) && carrier(call).Parent.Is(syntax.Assign, syntax.Call) &&
		!slices.ContainsFunc(a.reachedWithin(callees[0], 1), func(f *syntax.Func) bool {
			return f.Body.Has(func(n *syntax.Node) bool { return a.weightOf(n) >= changing })
		})
}
