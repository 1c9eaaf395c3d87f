package logic

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// Cause says how a change lets work past a gate.
type Cause uint8

// The causes.
const (
	// Opened: the function decides otherwise, or by a new test.
	Opened Cause = iota
	// Dropped: a test of the gate has gone, and nothing has come.
	Dropped
	// Unheeded: the call whose result was tested is still made.
	Unheeded
	// Overrun: the gate's branch is still taken, and no longer ends the work.
	Overrun
	// Overtaken: the gate still refuses, after the work.
	Overtaken
)

// Gap is work that one version of a function kept back, and that the next does in the same case.
type Gap struct {
	Cause Cause
	// Gate is the If that kept it back, and Work the later version's step.
	Gate, Work Step
	// Case gives the outcomes of tests that bring it about: the new ones if it needs any, or else the gate's.
	Case []Outcome
}

// Outcome is how a test went.
type Outcome struct {
	Test  string
	Holds bool
}

// change is two versions of a function, over the same tests.
type change struct {
	*space
	was, is *run
	// gates holds those of the later version.
	gates []gate
}

// Loosened finds the first guard's refusal after which the later version does the work all the same. Where a test
// on the way has been reworded it cannot tell, and finds none.
func Loosened(before, after Func) (Gap, bool) {
	c := &change{space: newSpace()}
	c.was, c.is = c.run(before), c.run(after)
	c.gates = c.is.gates(after.Guards)
	for _, g := range c.was.gates(before.Guards) {
		if gap, found := c.gapIn(g); found && !c.full() {
			return gap, true
		}
	}
	return Gap{}, false
}

func (c *change) isLost(test int) bool {
	return c.conds[test] != nil && c.was.asks[test] && !c.is.asks[test]
}
func (c *change) isNew(test int) bool {
	return c.conds[test] != nil && c.is.asks[test] && !c.was.asks[test]
}

func some(tests map[int]bool, match func(int) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(tests)), match)
}

func (c *change) gapIn(g gate) (Gap, bool) {
	dropped := some(c.tests(g.cond), c.isLost)
	if dropped && !c.onlyLoses(g) || some(c.tests(g.refuses), c.isLost) && some(c.is.asks, c.isNew) {
		return Gap{}, false
	}
	excused, settled := c.excuses(g), c.settled(g)
	for _, e := range c.heaviestFirst() {
		if !c.keptBack(g, e) {
			continue
		}
		open := c.whatever(c.or(c.not(c.usual), c.and(c.and(g.refuses, e.when), c.not(c.or(settled, c.unlooped(g, e))))), excused)
		if open = c.and(open, c.usual); open != never {
			cause := c.causeOf(g, e, open, dropped)
			return Gap{cause, *g.Step, *e.Step, c.caseOf(g, open)}, c.matters(g, cause)
		}
		if g.standing > plain && c.overtakes(e, g) {
			return Gap{Cause: Overtaken, Gate: *g.Step, Work: *e.Step}, true
		}
	}
	return Gap{}, false
}

// matters reports whether a gap is one in a guard, or one that is hardly ever meant.
func (c *change) matters(g gate, cause Cause) bool {
	switch {
	case cause == Unheeded && g.standing < slight:
		return some(c.tests(g.cond), func(test int) bool {
			return c.isLost(test) && (spelling.AboutAccess(c.conds[test].Text) || asksDigest.MatchString(c.conds[test].Text))
		})
	case cause == Overrun && g.standing == plain:
		// A branch may be changed to carry on with a warning or a default, but not after it has given its answer.
		return slices.ContainsFunc(c.is.forks, func(now fork) bool { return now.cond == g.cond && stillAnswers(now.branch(g.side)) })
	case cause == Dropped:
		return g.standing == sure
	}
	return cause == Overrun || g.standing >= slight
}

var asksDigest = regexp.MustCompile(`(?i)fingerprint|hash|checksum`)

// stillAnswers reports whether a branch sends an error, or builds one and drops it.
func stillAnswers(branch []Step) bool {
	last := len(branch) - 1
	return last >= 0 && branch[last].Replies && slices.ContainsFunc(branch, func(s Step) bool {
		return s.Refusal > None || spelling.Refuses(s.Text) || slices.Contains(spelling.Words(s.Text), "error")
	})
}

func (c *change) heaviestFirst() []event {
	work := slices.DeleteFunc(slices.Clone(c.is.events), func(e event) bool { return e.Weight == Idle })
	slices.SortStableFunc(work, func(a, b event) int { return int(b.Weight) - int(a.Weight) })
	return work
}

// onlyLoses reports whether the function keeps all the work behind a gate, and has no new work that might hold its test.
func (c *change) onlyLoses(g gate) bool {
	return !slices.ContainsFunc(g.behind, func(e event) bool { return e.Weight > Answers && c.is.count(e.Deed) == 0 }) &&
		!slices.ContainsFunc(c.is.events, func(e event) bool { return e.Deed != "" && e.Kind == Do && !c.wasDone(e) })
}

func (c *change) wasDone(e event) bool {
	return slices.ContainsFunc(c.was.events, func(old event) bool { return old.Deed == e.Deed })
}

// keptBack reports whether a step of the later version does what only ran once a gate had allowed. A copy of such a
// step must be weighty, or one of most: any branch may look something up, or return.
func (c *change) keptBack(g gate, e event) bool {
	same := func(old event) bool {
		return old.Weight > Idle && (old.Deed == e.Deed || old.Weight == e.Weight && e.Weight > Answers && !c.wasDone(e) && verb(old.Deed) == verb(e.Deed))
	}
	if !slices.ContainsFunc(g.behind, same) || c.meet(c.was.whenAny(c.was.events, same), g.refuses) {
		return false
	}
	if e.Weight >= Changes || e.Lasts || c.is.count(e.Deed) <= c.was.count(e.Deed) {
		return true
	}
	// The last that the new branch does may be the very call that was kept back.
	path := c.and(e.when, g.refuses)
	if strings.Contains(e.Text, "(") && slices.ContainsFunc(g.behind, func(old event) bool { return old.Text == e.Text }) &&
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

// verb gives the method of a callee.
func verb(deed string) string { return deed[strings.LastIndexByte(deed, '.')+1:] }

// overtakes reports whether lasting work has come ahead of a gate, while the gates keep their order.
func (c *change) overtakes(e event, g gate) bool {
	i := slices.IndexFunc(c.gates, func(now gate) bool {
		return now.cond == g.cond && now.side == g.side && c.meet(c.and(e.when, g.refuses), now.refuses)
	})
	if !e.Lasts || i < 0 || c.is.count(e.Deed) > c.was.count(e.Deed) {
		return false
	}
	// Two steps may change places, each with the check that is its own.
	return !slices.ContainsFunc(c.gates[:i], func(now gate) bool {
		wasAhead := slices.ContainsFunc(c.was.forks, func(old fork) bool { return old.cond == now.cond && old.Line < g.Line })
		return !wasAhead && !c.meet(e.when, now.refuses) && slices.ContainsFunc(g.behind, func(own event) bool {
			return own.Lasts && slices.ContainsFunc(c.was.forks, func(old fork) bool { return old.cond == now.cond && old.Line > own.Line })
		})
	})
}

// isUnheeded reports whether a lost test was of the result of a call that is made as often as before.
func (c *change) isUnheeded(test int) bool {
	times := func(r *run, call string) int {
		return len(slices.DeleteFunc(slices.Clone(r.events), func(e event) bool { return e.Text != call || e.Deed == "" }))
	}
	return c.isLost(test) && slices.ContainsFunc(c.is.events, func(e event) bool {
		return e.Kind == Do && e.Deed != "" && strings.Contains(c.conds[test].Text, e.Text) && times(c.is, e.Text) >= times(c.was, e.Text)
	})
}

func (c *change) causeOf(g gate, e event, open formula, dropped bool) Cause {
	switch {
	case dropped && some(c.tests(g.cond), c.isUnheeded):
		return Unheeded
	case dropped:
		return Dropped
	case !some(c.tests(open), c.isNew) && slices.ContainsFunc(c.is.forks, func(now fork) bool {
		return now.cond == g.cond && now.Line < e.Line && c.implies(open, now.asked) && g.exits(g.side) && !now.exits(g.side)
	}):
		return Overrun
	}
	return Opened
}

// caseOf gives outcomes of tests that lie in a set: of the new tests on which it depends, or else of a gate's.
func (c *change) caseOf(g gate, open formula) []Outcome {
	tests := c.tests(open)
	if some(tests, c.isNew) {
		maps.DeleteFunc(tests, func(test int, _ bool) bool { return !c.isNew(test) })
	} else {
		tests = c.tests(g.cond)
	}
	var needed, any []Outcome
	for _, test := range slices.Sorted(maps.Keys(tests)) {
		yes, no := c.and(open, c.holds(test)), c.and(open, c.not(c.holds(test)))
		switch {
		case c.conds[test] == nil:
		case yes == never || no == never:
			needed = append(needed, Outcome{c.conds[test].Text, no == never})
		case any == nil:
			// It is the outcome under which more gets through.
			any = []Outcome{{c.conds[test].Text, c.implies(c.sometimes(no, test), c.sometimes(yes, test))}}
		}
	}
	if needed == nil {
		return any
	}
	return needed
}

// sometimes gives the outcomes in which a formula holds for one way or the other of a test.
func (c *change) sometimes(f formula, test int) formula {
	return c.not(c.whatever(c.not(f), func(t int) bool { return t == test }))
}
