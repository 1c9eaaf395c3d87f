package script

import (
	"fmt"
	"net"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// fault is a wiring.Fault before it has its sites and its seam.
type fault struct {
	rule            evidence.Rule
	at              *syntax.Node
	key, route      string
	early, skips    string
	message, remedy string
	onRequest       bool
	fix             []evidence.Edit
}

func (c *check) fail(f fault) bool {
	if f.at == nil {
		f.at = c.expr
	}
	c.faults = append(c.faults, f)
	return true
}

// what names a check in a sentence.
func (c *check) what() string {
	if c.expr.IsLabel() {
		return "the switch on `" + c.expr.X.Brief() + "`"
	} else if c.code.Form == scriptsite.Inline {
		return "the check `" + c.expr.Brief() + "`"
	}
	return c.guard.name
}

func (a *analysis) judgeDead(c *check) bool {
	f := fault{rule: evidence.GuardDead, message: c.what() + " never runs: it comes after an exit",
		remedy: "Move it before the exit, or remove the exit."}
	if len(c.free.blocked) > 0 {
		way := c.free.blocked[0]
		f.message = fmt.Sprintf("%s never runs: `%s` is always %t", c.what(), way.cond.Brief(), way.value)
		f.remedy, f.fix = "Remove the constant condition.", a.withoutConstant(way)
		if way.cond == c.expr {
			f.message = fmt.Sprintf("%s never refuses: it is always %t", c.what(), way.value)
		}
	} else if c.expr.In.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.If && n.End < c.expr.Start && a.isConstantGate(n) }) {
		f.message = c.what() + " never runs: it comes after an exit that is always taken"
	}
	return c.fail(f)
}

func (a *analysis) isConstantGate(gate *syntax.Node) bool {
	_, known := decide(gate.X, a.constant)
	return known
}

// judgeUnawaited finds an async guard whose result is used, or dropped, before it exists.
func (a *analysis) judgeUnawaited(c *check) bool {
	g := c.guard
	if !a.isPromised(c) || c.code.Await != nil || isHandedBack(c.expr) && !isMadeTruth(c.expr) || c.code.Among && a.isParam(c.expr.X) || a.isGivenContinuation(c.expr) {
		return false
	}
	use := c.expr.Parent
	if use.Last() == "catch" && use.Parent.Is(syntax.Call) && !use.Parent.Parent.Is(syntax.Block) {
		use = use.Parent.Parent // it is a promise still
	}
	switch {
	case isMadeTruth(c.expr):
	case use.Is(syntax.Assign) && use.X.Is(syntax.Name):
		if slices.ContainsFunc(c.free.uses, func(n *syntax.Node) bool { return n.Parent.Is(syntax.Await) }) ||
			len(c.free.tests) == 0 && len(c.free.uses) > 0 {
			return false
		}
	case !use.Is(syntax.Block, syntax.If, syntax.Not, syntax.And, syntax.Or, syntax.Compare):
		return false
	}
	f := fault{rule: evidence.VerdictIgnored, message: g.name + " is not awaited, so its verdict is never seen", remedy: "Await it."}
	if c.expr.In.Async {
		f.fix = []evidence.Edit{insert(c.expr, c.expr.Start, "await ")}
	} else {
		f.remedy = "Make " + a.nameOf(c.expr.In) + " async and await it."
	}
	return c.fail(f)
}

// judgeUnread finds a verdict that nothing reads.
func (a *analysis) judgeUnread(c *check) bool {
	g, use := c.guard, carrier(c.expr).Parent
	if !a.isSure(c) || !g.returns || g.works && (!g.boolean || !g.relays) || g.allow == "" && g.strength != evident || a.wraps(c.expr.In) && a.isLastCall(c.expr) {
		return false
	}
	switch {
	case isDecoy(c.expr), a.refusesAnyway(c), a.opensOwnToken(c.expr), !a.refusesByResultAlone(c), !a.isNamed(g) && wordsOf(c.expr.In.Name).starts(vocab("log print describe")) && !wordsOf(c.expr.In.Name).any(vocab("in out")):
		return false
	case use.Is(syntax.Block) && !a.isNamed(g) && a.hasOtherUse(c):
		return false
	case use.Is(syntax.Block):
		return c.fail(fault{rule: evidence.VerdictIgnored, message: "the verdict of " + g.name + " is discarded",
			remedy: "Test the verdict, and stop when it refuses.", fix: a.withVerdictTested(c)})
	case !use.Is(syntax.Assign) || !use.X.Is(syntax.Name, syntax.Sequence, syntax.Dict) || !a.isLocal(use.X), use.Text != "", use.Parent.Is(syntax.Assign, syntax.If, syntax.Not, syntax.And, syntax.Or, syntax.Compare):
		return false
	case use.X.Has(func(n *syntax.Node) bool { return n.Is(syntax.Attr, syntax.Index) }):
		return false
	case slices.ContainsFunc(c.free.uses, func(n *syntax.Node) bool { return !isLog(n.Statement()) }), a.isSpareQuestion(c):
		return false
	}
	f := fault{rule: evidence.VerdictIgnored, message: "the verdict of " + g.name + " is stored and never tested",
		remedy: "Test the verdict, and stop when it refuses.", fix: a.withVerdictTested(c)}
	if d := a.Values.Definitions(use.X); slices.ContainsFunc(d, func(other *syntax.Node) bool { return other.Start > use.Start }) {
		f.message, f.fix = "the verdict of "+g.name+" is overwritten before it is tested", nil
		f.remedy = "Test the verdict before `" + use.X.Brief() + "` is set again."
	}
	return c.fail(f)
}

// hasOtherUse tells whether a guard may be called for something other than its result: to try out a setting on a fixed
// address, for the errors of what it fetches, or for what it sets up, where another caller drops it too.
func (a *analysis) hasOtherUse(c *check) bool {
	f := c.guard.fn
	if f == nil {
		return false
	}
	triesOut := len(c.expr.List) > 1 && c.expr.List[0].Is(syntax.String) && net.ParseIP(c.expr.List[0].Text) != nil && f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Raise })
	fetches := len(f.Body.List) == 1 && f.Body.List[0].Is(syntax.Return) && wordsOf(withoutAwait(f.Body.List[0].X).Last()).starts(vocab("get")) && !c.guard.boolean &&
		wordsOf(f.Name).starts(vocab("validate assert require ensure")) && f.Result.Is(syntax.Name)
	setsUp := f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && a.weightOf(n) >= changing }) &&
		slices.ContainsFunc(a.callers[f], func(e edge) bool { return e.at != c.expr && carrier(e.at).Parent.Is(syntax.Block) })
	return triesOut || fetches || setsUp
}

// opensOwnToken tells whether a guard is given a token that its caller has just made, and so only reads that.
func (a *analysis) opensOwnToken(call *syntax.Node) bool {
	if !call.Arg(0, "").Is(syntax.Name) {
		return false
	}
	made := wordsOf(a.onlyValue(call.List[0]).Last())
	return made.starts(vocab("generate sign issue mint")) && made.any(vocab("token jwt"))
}

// isDecoy tells whether a guard runs only to take its time: on a value and itself,
// or on a dummy password for a user who does not exist.
func isDecoy(call *syntax.Node) bool {
	return len(call.List) == 2 && call.List[0].Source() == call.List[1].Source() ||
		wordsOf(call.In.Name+" "+call.Source()).any(vocab("dummy fake decoy"))
}

// refusesAnyway tells whether a library's check is run only to take its time, on the way to a refusal that is certain.
func (a *analysis) refusesAnyway(c *check) bool {
	rest := lead(following(c.expr.Statement()))
	i := slices.IndexFunc(rest, a.isExit)
	if c.guard.fn != nil || i < 0 || slices.ContainsFunc(rest[:i], func(s *syntax.Node) bool { return !isLog(s) }) {
		return false
	}
	value, known := literalFact(rest[i].X).truth()
	return a.isRaise(rest[i]) || a.denialIn(rest[i]) != nil || known && !value || rest[i].Has(isErrorValue)
}

func (a *analysis) isLastCall(call *syntax.Node) bool {
	return !call.In.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && n.Start >= call.End })
}

// isLocal tells whether the walk sees every use of the variables in a pattern.
func (a *analysis) isLocal(pattern *syntax.Node) bool {
	return !slices.ContainsFunc(values.Targets(pattern), func(name *syntax.Node) bool {
		v := a.Values.Variable(name)
		if v == nil || v.Owner != name.In {
			return true
		}
		for n := range name.In.Body.Deep() {
			if n.Kind == syntax.Name && n.Text == name.Text && (n.In != name.In || !isTarget(n) && inSameLoop(n, name) && n.Start < name.Start) {
				return true
			}
		}
		return false
	})
}

func inSameLoop(n, other *syntax.Node) bool {
	for ; n != nil; n = n.Parent {
		if n.Kind == syntax.Loop && n.Holds(other) {
			return true
		}
	}
	return false
}
