package logic

import (
	"regexp"
	"slices"
	"strings"
)

// This file tells which work of the later version is work that a gate kept back.

func (c *change) heaviestFirst() []event {
	work := slices.DeleteFunc(slices.Clone(c.is.events), func(e event) bool { return e.Weight == Idle })
	slices.SortStableFunc(work, func(a, b event) int { return int(b.Weight) - int(a.Weight) })
	return work
}

// keptBack reports whether a step of the later version does what only ran once a gate had allowed. A copy of such a
// step must be weighty, or one of most: any branch may look something up, or return.
func (c *change) keptBack(g gate, e event) bool {
	same := func(old event) bool {
		return old.Weight > Idle && (old.Deed == e.Deed || old.Callee != nil && verb(old.Deed) == verb(e.Deed) && sameWork(*old.Step, *e.Step) || old.Weight == e.Weight && e.Weight > Answers && !c.wasDone(e) && verb(old.Deed) == verb(e.Deed))
	}
	if signsIn.MatchString(e.Text) && c.is.times(e.Text) == c.was.times(e.Text) {
		// Each way to sign in has a call of its own, and a check of its own.
		return slices.ContainsFunc(g.behind, func(old event) bool { return old.Text == e.Text && c.was.turnOf(old) == c.is.turnOf(e) })
	}
	if !slices.ContainsFunc(g.behind, same) || c.meet(c.was.whenAny(c.was.events, same), g.refuses) {
		return false
	}
	if e.Weight >= Changes || e.Lasts || c.is.count(e.Deed) <= c.was.count(e.Deed) {
		return true
	}
	// The last that the new branch does may be the very call that was kept back.
	path := c.and(e.when, g.refuses)
	whole := strings.Contains(e.Text, "(") || g.standing == sure && !some(c.tests(e.when), c.isNew)
	serves := g.standing == sure && e.Callee != nil && serving.MatchString(verb(e.Deed)) && c.was.count(e.Deed) == 1
	if (serves || whole && slices.ContainsFunc(g.behind, func(old event) bool { return old.Text == e.Text })) &&
		!slices.ContainsFunc(c.is.events, func(now event) bool { return now.Weight > Answers && now.Line > e.Line && c.meet(now.when, path) }) {
		return true
	}
	repeated, all := 0, 0
	for _, old := range g.behind {
		if old.Weight == Works || old.Weight == Changes {
			all++
			if slices.ContainsFunc(c.is.events, func(now event) bool {
				return verb(now.Deed) == verb(old.Deed) && c.meet(now.when, path)
			}) {
				repeated++
			}
		}
	}
	return e.Weight == Works && 2*repeated > all
}

// turnOf counts the earlier steps that are written like one.
func (r *run) turnOf(e event) int {
	return len(slices.DeleteFunc(slices.Clone(r.events[:e.at]), func(earlier event) bool { return earlier.Text != e.Text }))
}

// serving matches a function that is named for doing the whole of what a request asks.
var serving = regexp.MustCompile(`^_?([hH]andle|[sS]erve)[A-Z_]`)

// verb gives the method of a callee.
func verb(deed string) string { return deed[strings.LastIndexByte(deed, '.')+1:] }

func (c *change) wasDone(e event) bool {
	return slices.ContainsFunc(c.was.events, func(old event) bool { return old.Deed == e.Deed })
}

// onlyLoses reports whether the function keeps all the work behind a gate, and has no new work that might hold its test.
func (c *change) onlyLoses(g gate) bool {
	return !slices.ContainsFunc(g.behind, func(e event) bool { return e.Weight > Answers && c.is.count(e.Deed) == 0 }) &&
		!slices.ContainsFunc(c.is.events, func(e event) bool { return e.Deed != "" && e.Kind == Do && !c.wasDone(e) })
}

// overtakes reports whether lasting work has come ahead of a gate, while the gates keep their order.
func (c *change) overtakes(e event, g gate) bool {
	if !e.Lasts || c.is.count(e.Deed) > c.was.count(e.Deed) {
		return false
	}
	i := slices.IndexFunc(c.is.forks, func(now fork) bool {
		return (now.cond == g.cond || now.Text == g.Text && !variableTest.MatchString(g.Text)) && now.next > e.at && c.meet(c.and(e.when, g.refuses), now.asked)
	})
	if i < 0 {
		return false
	}
	// A copy of the gate may come after the work, while the gate itself stays ahead.
	if slices.ContainsFunc(c.is.forks, func(now fork) bool { return now.Text == g.Text && now.next <= e.at && now.within == g.within }) && countForks(c.is, g.Text) > countForks(c.was, g.Text) {
		return false
	}
	// Two steps may change places, each with the check that is its own.
	return !slices.ContainsFunc(c.gates, func(now gate) bool {
		wasAhead := slices.ContainsFunc(c.was.forks, func(old fork) bool { return old.cond == now.cond && old.Line < g.Line })
		return now.next < c.is.forks[i].next && !wasAhead && !c.meet(e.when, now.refuses) && slices.ContainsFunc(g.behind, func(own event) bool {
			return own.Lasts && slices.ContainsFunc(c.was.forks, func(old fork) bool { return old.cond == now.cond && old.Line > own.Line })
		})
	})
}

func countForks(r *run, text string) int {
	return len(slices.DeleteFunc(slices.Clone(r.forks), func(f fork) bool { return f.Text != text }))
}
