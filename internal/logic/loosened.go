package logic

import (
	"maps"
	"slices"
	"strings"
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
	// Stranded: the gate is still written, where it can never refuse.
	Stranded
	// Sidestepped: a new branch leaves out the helper that holds the gate.
	Sidestepped
)

// Gap is work that one version of a function kept back, and that the next does in the same case.
type Gap struct {
	Cause Cause
	// Gate is the If that kept it back, and Work the later version's step.
	Gate, Work Step
	// Case gives the outcomes of tests that bring it about: the new ones if it needs any, or else the gate's.
	Case []Outcome
	// Helper names the function that holds a Sidestepped gate.
	Helper string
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
	c := compared(before, after, nil)
	if alias := c.rewordedGuards(); len(alias) > 0 {
		c = compared(before, after, alias)
	}
	c.gates = c.is.gates(after.Guards)
	for _, g := range c.was.gates(before.Guards) {
		if gap, found := c.gapIn(g); found && !c.full() {
			return gap, true
		}
	}
	gap, found := c.sidestepped()
	return gap, found && !c.full()
}

func compared(before, after Func, alias map[string]string) *change {
	c := &change{space: newSpace()}
	c.alias = alias
	c.was, c.is = c.run(before), c.run(after)
	return c
}

// rewordedGuards gives, for the one new call of a guard, the key of the one call of it that has gone.
func (c *change) rewordedGuards() map[string]string {
	lost, came := map[string][]string{}, map[string][]string{}
	for key, test := range c.numbers {
		if callee, _, calls := strings.Cut(key, "("); calls && c.isLost(test) && c.conds[test].Guard {
			lost[callee] = append(lost[callee], key)
		} else if calls && c.isNew(test) && c.conds[test].Guard {
			came[callee] = append(came[callee], key)
		}
	}
	alias := map[string]string{}
	for callee, keys := range came {
		if len(keys) == 1 && len(lost[callee]) == 1 && afterCall(keys[0]) == afterCall(lost[callee][0]) {
			alias[keys[0]] = lost[callee][0]
		}
	}
	return alias
}

// afterCall gives what a test does with the result of its call.
func afterCall(key string) string { return key[strings.LastIndexByte(key, ')')+1:] }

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
	excused, replaced := c.excuses(g), c.askedAnew(g)
	for _, e := range c.heaviestFirst() {
		if !c.keptBack(g, e) || e.Step == end && !dropped && !c.isStranded(g) {
			continue
		}
		through := c.and(c.and(g.refuses, e.when), c.not(c.or(c.or(replaced, c.refusedAfter(e)), c.unlooped(g, e))))
		if open := c.and(c.usual, c.whatever(c.or(through, c.not(c.usual)), excused)); open != never {
			cause := c.causeOf(g, e, open, dropped)
			return Gap{Cause: cause, Gate: c.named(g.fork), Work: *e.Step, Case: c.caseOf(g.tested, open)}, c.matters(g, cause)
		}
		if (g.standing > plain || g.validates) && c.overtakes(e, g) {
			return Gap{Cause: Overtaken, Gate: c.named(g.fork), Work: *e.Step}, true
		}
	}
	return Gap{}, false
}
