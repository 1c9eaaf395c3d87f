package logic

import (
	"regexp"
	"slices"
	"strings"
)

// curtailed finds a loop that put each item to a guard's gate, and that now does so with only its first or its last.
func (c *change) curtailed() (Gap, bool) {
	for _, old := range c.was.loops {
		i := slices.IndexFunc(c.is.loops, func(now loop) bool { return squeezed(now.Text) == squeezed(old.Text) })
		if i < 0 || slices.ContainsFunc(c.is.loops[i+1:], func(twin loop) bool { return twin.Text == c.is.loops[i].Text }) {
			continue
		}
		for _, f := range old.forks {
			if line, found := c.judgesOne(c.is.loops[i], f); found && c.turnsAway(f, old) {
				return Gap{Cause: Curtailed, Gate: c.named(f), Work: Step{Line: line}}, true
			}
		}
	}
	return Gap{}, false
}

// judgesOne finds the tests of a fork in a loop that ends with its first round, or after one that only keeps its last item or verdict.
func (c *change) judgesOne(in loop, old fork) (line int, found bool) {
	lacks := func(f, other fork) bool {
		return some(other.tested, func(test int) bool { return c.conds[test] != nil && !f.tested[test] })
	}
	alike := func(f fork) bool { return f.asked != never && !lacks(f, old) && !lacks(old, f) }
	if i := slices.IndexFunc(in.forks, alike); i >= 0 {
		return in.forks[i].Line, in.again == never
	}
	gathers := slices.ContainsFunc(in.Then, func(s Step) bool {
		return s.Kind != Do && s.Kind != Set || s.Kind == Set && s.Cond.uses(s.Var) || updates.MatchString(s.Text)
	})
	head, _, _ := strings.Cut(strings.Replace(in.Text, ":=", " in ", 1), " in ")
	ofItem := slices.ContainsFunc(name.FindAllString(head, -1), func(item string) bool { return c.reads(old, item) })
	looped := slices.ContainsFunc(c.is.loops, func(other loop) bool { return slices.ContainsFunc(other.forks, alike) })
	if i := slices.IndexFunc(c.is.forks, alike); i >= 0 && ofItem && !gathers && !looped {
		return c.is.forks[i].Line, true
	}
	return 0, false
}

var updates = regexp.MustCompile(`[&|+]=`)

// turnsAway reports whether one item of a loop is enough for a fork to deny the caller, while the loop goes on for those that pass.
func (c *change) turnsAway(f fork, in loop) bool {
	refused := c.was.whenAny(c.was.events, func(e event) bool { return e.Refusal == Denies })
	for _, g := range c.owed {
		if g.standing == sure && some(g.tested, func(test int) bool { return f.tested[test] }) {
			refused = c.or(refused, g.refuses)
		}
	}
	return slices.ContainsFunc([]formula{f.cond, c.not(f.cond)}, func(side formula) bool {
		taken := c.and(c.and(f.asked, c.usual), side)
		return taken != never && c.implies(taken, refused) && c.meet(in.again, c.not(side))
	})
}
