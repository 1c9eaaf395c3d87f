package logic

import (
	"regexp"
	"slices"
	"strings"
)

// This file finds a gate that keeps its place, and has lost most of its force.

// oneError matches a test for one kind of error.
var oneError = regexp.MustCompile(`^errors\.(Is|As)\(\w+,|^err == [\w.]*Err\w+$`)

// narrowed finds a gate that refused on any error of a guard, and now does so on one kind, while nothing looks at the others.
func (c *change) narrowed() (Gap, bool) {
	for _, g := range c.owed {
		lost := func(test int) bool {
			return c.isUnheeded(test) && c.conds[test].Guard && strings.HasSuffix(c.conds[test].Text, " fails")
		}
		if len(g.tested) != 1 || !g.side || !some(g.tested, lost) {
			continue
		}
		for _, now := range c.is.forks {
			if len(now.tested) == 1 && some(now.tested, c.isNew) && oneError.MatchString(now.Text) && now.Else == nil && now.exits(true) && g.says(func(code string) bool { return code == now.Then[len(now.Then)-1].Text }) {
				return Gap{Cause: Narrowed, Gate: c.named(g.fork), Work: *now.Step}, true
			}
		}
	}
	return Gap{}, false
}

// unaborted finds a gate that stopped its router's chain and left, and now only sends its answer.
func (c *change) unaborted() (Gap, bool) {
	aborts := func(code string) bool { return strings.Contains(code, ".Abort") }
	for _, g := range c.owed {
		for _, now := range c.is.forks {
			branch := now.branch(g.side)
			if now.cond == g.cond && g.says(aborts) && g.exits(g.side) && !now.exits(g.side) && stillAnswers(branch) &&
				!slices.ContainsFunc(branch, func(s Step) bool { return aborts(s.Text) || s.Callee != nil && s.Refusal > None }) {
				return Gap{Cause: Overrun, Gate: c.named(g.fork), Work: Step{Kind: Exit, Line: now.Line}}, true
			}
		}
	}
	return Gap{}, false
}
