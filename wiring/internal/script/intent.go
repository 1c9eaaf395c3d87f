package script

import (
	"slices"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// This file tells a fault from code that only has its shape. A guard that the policy
// or the base names needs less of that, since it is known to be meant to refuse.

func (a *analysis) isNamed(g *guard) bool {
	return g.presumed || a.named[g.fn] || a.namedOutside[g.name]
}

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
	case a.actsItself(g.fn, 2), answersOnYes(g), g.boolean && neverSaysNo(g), a.isUsuallyDiscarded(c):
		return false
	case g.strength != evident && !g.denies && !g.relays && a.seams[c.expr.In] < dispatcher && !a.isTestedElsewhere(c) && !a.changesAfter(c):
		return false
	}
	return g.allow != "" || a.isTestedElsewhere(c) || !g.fn.Body.Has(func(n *syntax.Node) bool {
		result := withoutAwait(n.X)
		return n.Kind == syntax.Return && result.Is(syntax.Call) && !wordsOf(result.Last()).starts(vocab("get find lookup first"))
	})
}

// isSpareQuestion tells whether a fact about someone is looked up in a helper that neither refuses nor changes anything.
func (a *analysis) isSpareQuestion(c *check) bool {
	f := c.expr.In
	return !a.isNamed(c.guard) && wordsOf(c.expr.Last()).starts(vocab("is has")) && a.seams[f] < dispatcher && !a.guardOf(f).denies && !a.standsAsGuard(f) && !a.changesAfter(c)
}

// answersOnYes tells whether a function with no guard's name sends the answer itself, and only says whether it has.
func answersOnYes(g *guard) bool {
	return g.strength != evident && !g.denies && g.boolean && g.fn.Body.Has(func(n *syntax.Node) bool {
		call := withoutAwait(n)
		if !call.Is(syntax.Call) || !n.Parent.Is(syntax.Block) || !isReply(call) || len(following(n)) == 0 {
			return false
		}
		next := following(n)[0]
		return next.Kind == syntax.Return && next.X.Is(syntax.Bool) && next.X.Text == g.allow
	})
}

// neverSaysNo tells whether a guard's only answer is yes, so that it must refuse in another way.
func neverSaysNo(g *guard) bool {
	return !g.fn.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Return && (!n.X.Is(syntax.Bool) || n.X.Text != g.allow)
	})
}

// isUsuallyDiscarded tells whether a function's other callers show that it is called for what it does.
func (a *analysis) isUsuallyDiscarded(c *check) bool {
	discards, heeds := 0, 0
	for _, e := range a.callers[c.guard.fn] {
		if carrier(e.at).Parent.Is(syntax.Block) {
			discards++
		} else {
			heeds++
		}
	}
	return discards > heeds && (discards > 2 || discards > 1 && c.guard.strength != evident)
}

func (a *analysis) changesAfter(c *check) bool {
	_, weight := a.heaviest(without(c.free.after, nil))
	return weight >= changing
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
	return w.starts(vocab("add set push append collect")) && w.any(vocab("error errors issue issues violation"))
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
	case s.Kind == syntax.Assign && s.X.Is(syntax.Name):
		return s.Y.Is(syntax.Call) && isConstruction(s.Y) && !a.keepsRefusal(s) // it is made, and nothing reads it
	case s.Kind == syntax.Assign:
		return s.X.Is(syntax.Attr) && wordsOf(chain(s.X)).any(replyWords, vocab("error")) && !wordsOf(chain(s.X)).any(vocab("header headers"))
	case s.Kind != syntax.Call:
		return false
	case a.asksToSignIn(denial):
		return true
	case denial.Kind == syntax.Number || denial.Kind != syntax.String && namesDenial(denial.Text):
		deed := s.X.Holds(denial) && (!wordsOf(s.Last()).starts(vocab("set mark")) || slices.ContainsFunc(s.List, a.isParam))
		return deed || isReply(s) || a.isParam(s.X) || wordsOf(chain(s)).any(answerWords)
	case denial.Kind != syntax.String:
		// A helper that holds a denial answers if it is given what to answer through.
		return s.X == denial && (slices.ContainsFunc(s.List, a.isParam) || s.Root().Is(syntax.Self)) || isReply(s) || wordsOf(s.Last()).any(answerWords)
	}
	name := wordsOf(s.Last())
	return !name.any(vocab("set header headers append")) && (name.any(answerWords) || wordsOf(c.expr.Source()).any(subjects, identities))
}

var answerWords = vocab(`send end json write reply respond error fail reject abort close emit`)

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

// picksPartOfResult tells whether a condition only picks one of the values from which a function builds its result.
func picksPartOfResult(c *check) bool {
	return c.code.Form == scriptsite.Inline && c.expr.Parent.Is(syntax.Choice) && c.expr.Statement().Is(syntax.Return)
}

// advisesOnSetUp tells whether a check is given nothing but the program's own settings, and answers bad ones with a line in the log.
func (a *analysis) advisesOnSetUp(c *check) bool {
	isSetting := func(n *syntax.Node) bool {
		return n.Is(syntax.Name, syntax.Attr) && wordsOf(n.Text).ends(vocab("config settings"))
	}
	return c.code.Form == scriptsite.Call && !a.isNamed(c.guard) && len(c.expr.List) > 0 && len(c.refusing) > 0 &&
		!slices.ContainsFunc(c.refusing, func(n *syntax.Node) bool { return !isLog(n.Statement()) }) &&
		!slices.ContainsFunc(c.expr.List, func(arg *syntax.Node) bool { return !a.drawsOn(arg, 2, isSetting) || a.drawsOn(arg, 2, a.isParam) })
}

// isWholeWork tells whether a call is all that a route does, with only an empty answer after it.
// The error is then hidden on purpose, so as not to tell who has an account.
func (a *analysis) isWholeWork(c *check) bool {
	return !a.isNamed(c.guard) && a.seams[c.expr.In] == routed && c.effect.Is(syntax.Return) && (c.effect.X == nil || c.effect.X.Is(syntax.Null))
}

// notesSuccess tells whether a guard that is tried keeps back the setting of a variable which the function reads after the try.
func notesSuccess(c *check) bool {
	handler := handlerOf(c.expr, c.guard.names)
	return handler != nil && slices.ContainsFunc(following(c.expr.Statement()), func(s *syntax.Node) bool {
		return s.Has(func(set *syntax.Node) bool {
			return set.Kind == syntax.Assign && !set.Declares && set.X.Is(syntax.Name) && c.expr.In.Body.Has(func(use *syntax.Node) bool {
				return use.Kind == syntax.Name && use.Text == set.X.Text && use.Start > handler.End
			})
		})
	})
}

// isOptional tells whether a guard's error is caught on purpose: the function only
// wants the guard's data where there is some, and is not itself there to refuse.
func (a *analysis) isOptional(c *check) bool {
	if a.isDeclared(c.guard) || !carrier(c.expr).Parent.Is(syntax.Assign) {
		return !a.isDeclared(c.guard) && !a.isNamed(c.guard) && notesSuccess(c)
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
