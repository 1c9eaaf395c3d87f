// Package check finds the places where a function asks a guard, by following the
// function twice: once as if the guard refused, and once as if it allowed.
package check

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// Check is a call of a guard, or a condition that does a guard's job.
type Check struct {
	In *body.Body
	// Node is the statement or the operand that evaluates Expr.
	Node *flow.Node
	// Expr is the call, or for Inline the condition or one operand of it.
	Expr   ast.Expr
	Inline bool
	// Cases holds, for a switch, all the labels for which Expr stands.
	Cases []ast.Expr
	// Call is nil where no function gives the verdict.
	Call *graph.Call
	Name string
	Rank lexicon.Rank
	// Detail is set for what is a part of a guard's logic where a guard holds it:
	// a comparison, a predicate, a function of a dependency.
	Detail bool

	Verdict
	// Refused and Allowed are the two walks.
	Refused, Allowed *flow.Trace
	// Mark is the refusal that every refused path makes, or else one that some make.
	Mark body.Mark
	Fate Fate
	// Spoiler is the statement that overwrites the verdict, or the refusal after
	// which the function goes on.
	Spoiler *flow.Node

	// certain is the grade that every refused path reaches.
	certain body.Grade
	// presence is set when it only asks whether something is there or well-formed.
	presence bool
	// lookup is set when it asks whether something is stored under a credential.
	lookup bool
	// oneRound is set when the walks end where a loop around the check starts again.
	oneRound bool
}

// Verdict says how a guard's result reads. The first four fields are those of gosite.Site.
type Verdict struct {
	Index, Err    int
	Allow, Refuse string
	// Refusing and Allowing are the assumptions of the two walks.
	Refusing, Allowing map[ast.Expr][]flow.Value
}

// Finder finds checks, and remembers them.
type Finder struct {
	*body.Index
	// declared gives the name of the policy's guard that a call may run, if any.
	declared func(*graph.Call) string
	// known holds the guards that the base had and, with ": ", the functions that held inline ones.
	known        map[string]bool
	checks, kept map[*graph.Func][]*Check
	ranks        map[*graph.Func]lexicon.Rank
}

// NewFinder makes a Finder.
func NewFinder(x *body.Index, declared func(*graph.Call) string, known []string) *Finder {
	d := &Finder{x, declared, map[string]bool{}, map[*graph.Func][]*Check{}, map[*graph.Func][]*Check{}, map[*graph.Func]lexicon.Rank{}}
	for _, name := range known {
		d.known[name] = true
		if holder, _, inline := strings.Cut(name, ": "); inline {
			d.known[holder+": "] = true
		}
	}
	return d
}

// Known reports whether the base had a guard of this name.
func (d *Finder) Known(name string) bool { return d.known[name] }

// In gives a function's checks in the order of the source.
func (d *Finder) In(f *graph.Func) []*Check {
	kept, done := d.kept[f]
	if !done {
		kept = d.keep(f, d.all(f))
		d.kept[f] = kept
	}
	return kept
}

// all gives In's checks and those that only ask for presence.
func (d *Finder) all(f *graph.Func) []*Check {
	checks, done := d.checks[f]
	if done || f.Body == nil || f.Support || ast.IsGenerated(f.File) {
		return checks
	}
	d.checks[f] = nil
	var denying []*flow.Cond
	if f.Pkg.Name == "main" || d.MarkIn(f, f.Body).Grade == body.Denies {
		denying = d.Body(f).Denying(body.Denies)
	}
	tested := d.testedBy(f, denying)
	if len(denying) > 0 && len(d.Forwarding(f)) > 0 {
		denying = d.withVeiled(f, denying)
	}
	for _, call := range f.Calls {
		if c := d.ofCall(call, tested[call.Expr]); c != nil {
			checks = append(checks, c)
		}
	}
	if d.known[f.Name+": "] {
		denying = d.Body(f).Conds
	} else {
		denying = d.withEntitling(f, denying)
	}
	if len(denying) > 0 {
		checks = append(checks, d.inline(d.Body(f), denying, checks)...)
	}
	slices.SortStableFunc(checks, func(a, b *Check) int { return cmp.Compare(a.Pos().Pos(), b.Pos().Pos()) })
	checks = slices.DeleteFunc(slices.Clone(checks), func(c *Check) bool {
		return slices.ContainsFunc(checks, func(earlier *Check) bool { return d.picksRefusal(c, earlier) })
	})
	for i, c := range checks {
		c.presence = c.presence || c.lookup && !d.known[c.Name] && slices.ContainsFunc(checks[i+1:], func(later *Check) bool { return d.repeats(c, later) })
	}
	d.checks[f] = checks
	return checks
}

// testedBy gives the expressions on whose values some conditions rest.
func (d *Finder) testedBy(f *graph.Func, conds []*flow.Cond) map[ast.Expr]bool {
	tested := map[ast.Expr]bool{}
	for _, cond := range conds {
		for _, expr := range []ast.Expr{cond.Expr, cond.Tag} {
			if expr != nil {
				d.Trace(graph.Place{In: f, Expr: expr}, func(_ *graph.Func, part ast.Expr) { tested[part] = true })
			}
		}
	}
	return tested
}

// picksRefusal reports whether c only chooses how to answer the error of an earlier check.
func (d *Finder) picksRefusal(c, earlier *Check) bool {
	_, protected := c.most(c.Protected())
	return c != earlier && earlier.Allow == "nil" && earlier.Refused.Reached[c.Node] && !earlier.Allowed.Reached[c.Node] &&
		protected < body.Forwards && (c.Call == nil || d.rankOfCall(c.Call) == lexicon.None)
}

// repeats reports whether a later check examines what a lookup found and refuses
// in the same way, so that no test could tell whether the lookup's own check is there.
func (d *Finder) repeats(lookup, later *Check) bool {
	if later.presence || later.Mark != lookup.Mark || !lookup.Allowed.Reached[later.Node] {
		return false
	}
	f, sources, shared := lookup.In.Func, map[ast.Expr]bool{}, false
	d.Trace(graph.Place{In: f, Expr: lookup.Asking()}, func(_ *graph.Func, expr ast.Expr) {
		_, index := expr.(*ast.IndexExpr)
		sources[expr] = index || expr == lookup.Asking()
	})
	d.Trace(graph.Place{In: f, Expr: later.Asking()}, func(_ *graph.Func, expr ast.Expr) { shared = shared || sources[expr] })
	return shared
}

// Presence reports whether a check only asks whether something is there.
func (c *Check) Presence() bool { return c.presence }

// worded reports whether only the words of a message show that a check refuses.
func (c *Check) worded() bool { return strings.HasPrefix(c.Mark.Text, `"`) }

// Fetches reports whether a call is made for what it finds, and is a guard only because its failure is denied.
func (c *Check) Fetches() bool { return c.lookup && c.Call != nil }

// Pos gives the syntax at which a report points.
func (c *Check) Pos() ast.Node {
	if c.Call != nil {
		return c.Call.Expr
	}
	return c.Expr
}

// Asking gives the call, or the operand of an inline condition that does the comparing.
func (c *Check) Asking() ast.Expr {
	if c.Call != nil {
		return c.Call.Expr
	}
	return c.Node.Test()
}

// Guard gives the guard's own function, where the tree holds exactly one.
func (c *Check) Guard() *graph.Func {
	if c.Call != nil && len(c.Call.Targets) == 1 {
		return c.Call.Targets[0]
	}
	return nil
}

// Decision gives the first operand that tests the verdict, or else Node.
func (c *Check) Decision() *flow.Node {
	if len(c.Refused.Decided) > 0 {
		return c.Refused.Decided[0]
	}
	return c.Node
}

// Protected gives the statements that run only when the guard allows.
func (c *Check) Protected() []*flow.Node { return minus(c.Allowed, c.Refused) }

// Branch gives the statements that run only when the guard refuses.
func (c *Check) Branch() []*flow.Node { return minus(c.Refused, c.Allowed) }

func minus(a, b *flow.Trace) []*flow.Node {
	return slices.DeleteFunc(slices.Clone(a.Order), func(n *flow.Node) bool { return b.Reached[n] })
}

// most gives the first of the nodes that does the most, or nil.
func (c *Check) most(nodes []*flow.Node) (found *flow.Node, kind body.Kind) {
	for _, n := range nodes {
		if act := c.In.Act(n); act.Kind > kind {
			found, kind = n, act.Kind
		}
	}
	return found, kind
}

// behind gives the statements that the guard protects, or would if its verdict were heeded.
func (c *Check) behind() []*flow.Node {
	if c.Fate == Gates {
		return c.Protected()
	}
	return slices.DeleteFunc(slices.Clone(c.Allowed.Order), func(n *flow.Node) bool {
		return n == c.Node || c.Fate == Continues && c.Index >= 0 && !c.Refused.Reached[n]
	})
}

// Effect gives the statement that the guard is there to protect, or nil.
func (c *Check) Effect() *flow.Node {
	nodes := slices.DeleteFunc(c.behind(), func(n *flow.Node) bool {
		call := c.In.Act(n).Call
		return c.In.Mark(n).Grade > body.Unmarked && !c.passesOutcome(n) || call != nil && body.IsReturn(n) && lexicon.Failure(call.Name())
	})
	if n, kind := c.most(nodes); kind >= body.Replies {
		return n
	}
	return nil
}

// follow makes the two walks, and reads from them what becomes of the verdict.
func (d *Finder) follow(c *Check) {
	refused, allowed := c.walk(c.Refusing), c.walk(c.Allowing)
	c.Refused, c.Allowed = c.In.Follow(refused), c.In.Follow(allowed)
	c.Mark, c.certain = body.Mark{}, body.Unmarked
	if mark := c.In.Refusal(refused); mark.Grade > c.In.Refusal(allowed).Grade {
		c.Mark, c.certain = mark, mark.Grade
	}
	for _, n := range c.Branch() {
		if mark := c.In.Mark(n); mark.Grade > c.Mark.Grade {
			c.Mark = mark
		}
	}
	c.Fate = d.fate(c)
	// After "continue" a later round may get to the same work by another way, which says nothing of this one.
	if fate := c.Fate; (fate == Swallowed || fate == Escapes && c.vets()) && !c.oneRound && flow.Before(c.Node, true)[c.Decision().Succs[0]] {
		c.oneRound = true
		if d.follow(c); c.Fate != Gates && c.Fate != Swallowed {
			c.Fate = fate
		}
	}
}

func (c *Check) walk(assume map[ast.Expr][]flow.Value) flow.Walk {
	walk := flow.Walk{From: c.Node, Assume: assume, Decisive: true}
	if c.oneRound {
		before := flow.Before(c.Node, false)
		walk.Stop = func(n *flow.Node) bool { return n != c.Node && before[n] }
	}
	return walk
}

// either follows a check both ways round, and keeps the way whose refusal is
// plainer, or else the first.
func (d *Finder) either(c *Check, first, second Verdict) *Check {
	other := *c
	c.Verdict, other.Verdict = first, second
	d.follow(c)
	if c.certain < body.Denies {
		if d.follow(&other); other.certain > c.certain {
			return &other
		}
	}
	return c
}
