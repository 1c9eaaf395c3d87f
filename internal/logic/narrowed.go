package logic

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// This file finds a gate that keeps its place, and has lost most of its force.

// oneError matches a test for one kind of error. One of its groups is the variable.
var oneError = regexp.MustCompile(`^errors\.Is\((\w+), [\w.]+\)$|^(err) == [\w.]*Err\w+$`)

// narrowed finds a gate that refused on any error of a guard, and now does so on one kind, while nothing looks at the others.
func (c *change) narrowed() (Gap, bool) {
	for _, g := range c.owed {
		failed := c.asksAny(g.fork, func(test *Cond) bool { return test.Guard && strings.HasSuffix(test.Text, " fails") })
		if !failed || len(g.tested) != 1 || !slices.ContainsFunc(c.heaviestFirst(), func(e event) bool { return c.keptBack(g, e) && c.meet(e.when, g.refuses) }) {
			continue
		}
		for _, now := range c.is.forks {
			if oneError.MatchString(now.Text) && some(now.tested, c.isNew) && now.exits(true) && (c.implies(now.cond, c.sideOf(g)) || some(g.tested, c.isUnheeded)) && !c.looksAgain(now) {
				return Gap{Cause: Narrowed, Gate: c.named(g.fork), Work: *now.Step}, true
			}
		}
	}
	return Gap{}, false
}

// looksAgain reports whether the later version has a new test or call, after a fork, that is given the error which that fork tests, or
// tests for another kind before it.
func (c *change) looksAgain(f fork) bool {
	variable := oneError.FindStringSubmatch(f.Text)
	isNew := func(text string) bool {
		return spelling.Mentions(text, variable[1]+variable[2]) && c.is.times(text) > c.was.times(text)
	}
	return slices.ContainsFunc(c.is.forks, func(other fork) bool {
		return other.Step != f.Step && (other.Line > f.Line || oneError.MatchString(other.Text)) && isNew(other.Text)
	}) ||
		slices.ContainsFunc(c.is.events[f.next:], func(e event) bool { return e.Deed != "" && !c.implies(e.when, f.cond) && isNew(e.Text) })
}

// times counts the steps and the tests that are written in some way.
func (r *run) times(text string) int {
	return len(slices.DeleteFunc(slices.Clone(r.forks), func(f fork) bool { return f.Text != text })) +
		len(slices.DeleteFunc(slices.Clone(r.events), func(e event) bool { return e.Text != text }))
}

// unaborted finds a gate that stopped its router's chain and left, and now only sends its answer or, in a middleware, only leaves.
func (c *change) unaborted() (Gap, bool) {
	aborts := func(code string) bool { return strings.Contains(code, ".Abort") }
	handsOn := func(e event) bool { return e.Weight == Admits && strings.HasSuffix(e.Text, ".Next()") }
	for _, g := range c.owed {
		for _, now := range c.is.forks {
			branch := now.branch(g.side)
			if now.cond == g.cond && g.says(aborts) && g.exits(g.side) && (!now.exits(g.side) && stillAnswers(branch) || now.exits(g.side) && slices.ContainsFunc(g.behind, handsOn)) &&
				!slices.ContainsFunc(branch, func(s Step) bool { return aborts(s.Text) || s.Callee != nil && s.Refusal > None }) {
				return Gap{Cause: Unaborted, Gate: c.named(g.fork), Work: Step{Kind: Exit, Line: now.Line}}, true
			}
		}
	}
	return Gap{}, false
}
