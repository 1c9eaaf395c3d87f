package logic

import (
	"maps"
	"slices"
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
	dropped := some(g.tested, c.isLost)
	if dropped && (!c.onlyLoses(g) || some(g.tested, c.isUsedOtherwise)) || some(c.tests(g.refuses), c.isLost) && some(c.is.asks, c.isNew) {
		return Gap{}, false
	}
	excused, settled := c.excuses(g), c.settled(g)
	for _, e := range c.heaviestFirst() {
		if !c.keptBack(g, e) || e.Step == end && !dropped {
			continue
		}
		through := c.and(c.and(g.refuses, e.when), c.not(c.or(settled, c.unlooped(g, e))))
		if open := c.and(c.usual, c.whatever(c.or(through, c.not(c.usual)), excused)); open != never {
			cause := c.causeOf(g, e, open, dropped)
			return Gap{cause, *g.Step, *e.Step, c.caseOf(g, open)}, c.matters(g, cause)
		}
		if g.standing > plain && c.overtakes(e, g) {
			return Gap{Cause: Overtaken, Gate: *g.Step, Work: *e.Step}, true
		}
	}
	return Gap{}, false
}
