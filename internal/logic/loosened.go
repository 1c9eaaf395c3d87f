package logic

import (
	"maps"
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
	// Unaborted: the gate's branch no longer stops its router's chain.
	Unaborted
	// Overtaken: the gate still refuses, after the work.
	Overtaken
	// Stranded: the gate is still written, where it can never refuse.
	Stranded
	// Sidestepped: a new branch leaves out the helper that holds the gate.
	Sidestepped
	// Unscoped: a record that was sought among the caller's own is sought among all.
	Unscoped
	// Curtailed: the gate's loop, which is the Work, no longer puts every item to it.
	Curtailed
	// Misled: the gate takes from the request, in the Work, what the server had told it of who calls.
	Misled
	// Narrowed: the gate took any error of its guard for a refusal, and as the Work it takes one kind.
	Narrowed
	// Supplied: the gate is given the server's own value, in the Work, where the request has no credential.
	Supplied
	// Rescued: the gate is a call whose failure was refused. The Work, if it has a Text, now gives its result in its place.
	Rescued
	// Forgiven: the gate is such a call too, and the Work tests for one kind of its errors, and lets that pass.
	Forgiven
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
	// owed holds the gates of the earlier version, and gates those of the later.
	owed, gates []gate
}

// Loosened finds the first guard's refusal after which the later version does the work all the same. Where a test
// on the way has been reworded it cannot tell, and finds none.
func Loosened(before, after Func) (Gap, bool) {
	c := compared(before, after, nil)
	if alias := c.aliases(); len(alias) > 0 {
		c = compared(before, after, alias)
	}
	c.owed, c.gates = c.was.gates(before.Guards), c.is.gates(after.Guards)
	for _, g := range c.owed {
		if gap, found := c.gapIn(g); found && !c.full() {
			return gap, true
		}
	}
	return c.firstOf(c.unanswered, c.sidestepped, c.answeredAhead, c.changedAhead, c.cachedAhead, c.unscoped, c.unthrottled, c.approved, c.shown,
		c.curtailed, c.misled, c.overridden, c.supplied, c.narrowed, c.rescued, c.forgiven, c.unaborted)
}

// LoosenedInHelper finds a check that has moved into an edited helper, or out of one, and has been spoiled on the way.
func LoosenedInHelper(before, after Func, edited func(function string) bool) (Gap, bool) {
	opened := func(f Func) bool { return edited(f.Name) }
	if slices.Equal(calleesOf(before), calleesOf(after)) {
		return Gap{}, false
	}
	c := compared(inlined(before, opened), inlined(after, opened), nil)
	if len(c.was.helpers)+len(c.is.helpers) == 0 {
		return Gap{}, false
	}
	c.owed, c.gates = c.was.gates(before.Guards), c.is.gates(after.Guards)
	lost := some(c.was.asks, c.isLost)
	for _, g := range c.owed {
		if lost && !c.isSwallowed(g) || g.standing < sure {
			continue
		}
		// A new test may only be that of what the helper gives, in a form that is not followed.
		if gap, found := c.gapIn(g); found && (gap.Cause == Opened || c.isSwallowed(g) || !some(c.is.asks, c.isNew)) {
			return gap, !c.full()
		}
	}
	return c.firstOf(c.curtailed, c.misled)
}

func (c *change) firstOf(rules ...func() (Gap, bool)) (Gap, bool) {
	for _, rule := range rules {
		if gap, found := rule(); found {
			return gap, !c.full()
		}
	}
	return Gap{}, false
}

// unanswered finds a branch that returned an answer, and now builds that and goes on, or that passed over an item for want of a right, and now only logs.
func (c *change) unanswered() (Gap, bool) {
	for _, now := range c.is.forks {
		for _, side := range []bool{true, false} {
			branch := now.branch(side)
			if last := len(branch) - 1; last >= 0 && slices.ContainsFunc(c.was.forks, func(old fork) bool {
				return old.cond == now.cond && (branch[last].Futile && old.exits(side) || onlyPassesOver(old.branch(side)) && c.logsAndGoesOn(now, side))
			}) {
				return Gap{Cause: Overrun, Gate: *now.Step, Work: Step{Kind: Exit, Line: branch[last].Line}}, true
			}
		}
	}
	return Gap{}, false
}

func onlyPassesOver(branch []Step) bool { return len(branch) == 1 && branch[0].Kind == Continue }

// logsAndGoesOn reports whether a side of a test of access does nothing of weight, and is followed by more of its loop.
func (c *change) logsAndGoesOn(f fork, side bool) bool {
	branch := f.branch(side)
	return spelling.AboutAccess(f.Text) && len(f.branch(!side)) == 0 && onlyLogs(branch) &&
		slices.ContainsFunc(c.is.events[f.next:], func(e event) bool {
			return e.Line > branch[len(branch)-1].Line && strings.HasPrefix(e.within, f.within) && c.meet(e.when, c.and(f.asked, c.sideOf(gate{fork: f, side: side})))
		})
}

func compared(before, after Func, alias map[string]string) *change {
	c := &change{space: newSpace()}
	c.alias = alias
	c.was, c.is = c.run(before), c.run(after)
	return c
}

func (c *change) isLost(test int) bool {
	return c.conds[test] != nil && c.was.asks[test] && !c.is.asks[test]
}

func (c *change) isNew(test int) bool {
	return c.conds[test] != nil && c.is.asks[test] && !c.was.asks[test]
}

func some(tests map[int]bool, match func(int) bool) bool {
	return slices.ContainsFunc(slices.Sorted(maps.Keys(tests)), match)
}

func (c *change) gapIn(g gate) (Gap, bool) {
	dropped := some(g.tested, c.isLost)
	reworded := some(c.tests(g.refuses), c.isLost) && (some(c.is.asks, c.isNew) || c.gainsTest(g))
	excused := c.excuses(g)
	if c.isOverwritten(g) {
		excused = func(int) bool { return false }
	} else if reworded || dropped && !c.isStranded(g) && (!c.onlyLoses(g) || some(g.tested, c.isUsedOtherwise)) {
		return c.lateness(g)
	}
	overtaken, late := c.lateness(g)
	if late && !dropped && !some(c.is.asks, c.isNew) {
		return overtaken, true
	}
	replaced := c.askedAnew(g)
	for _, e := range c.heaviestFirst() {
		if !c.keptBack(g, e) || e.Step == end && !dropped && !c.isStranded(g) {
			continue
		}
		through := c.and(c.and(g.refuses, e.when), c.not(c.or(c.or(replaced, c.refusedAfter(e)), c.unlooped(g, e))))
		if open := c.and(c.usual, c.whatever(c.or(through, c.not(c.usual)), excused)); c.possible(open) {
			cause := c.causeOf(g, e, open, dropped)
			return Gap{Cause: cause, Gate: c.named(g.fork), Work: *e.Step, Case: c.caseOf(g.tested, open)}, c.matters(g, cause)
		}
	}
	if gap, found := c.answersAnyway(g); found {
		return gap, true
	}
	return overtaken, late
}

// gainsTest reports whether the way to a gate has come to turn on a test that the function only made elsewhere.
func (c *change) gainsTest(g gate) bool {
	old := c.tests(g.refuses)
	return slices.ContainsFunc(c.gates, func(now gate) bool {
		return now.cond == g.cond && some(c.tests(now.refuses), func(test int) bool { return !old[test] })
	})
}

// answersAnyway finds the answer that a guard's gate, which has lost its exit, now lets be sent to those whom it refuses.
func (c *change) answersAnyway(g gate) (Gap, bool) {
	answers := func(e event) bool { return e.Replies && e.Refusal == None && c.is.helperOf(e.Text) == nil }
	if g.standing < sure || !g.exits(g.side) || c.meet(c.was.whenAny(c.was.events, answers), g.refuses) {
		return Gap{}, false
	}
	for _, now := range c.is.forks {
		for _, e := range c.is.events[now.next:] {
			if now.cond == g.cond && !now.exits(g.side) && answers(e) && c.meet(e.when, g.refuses) && c.meet(e.when, c.not(g.refuses)) {
				return Gap{Cause: Overrun, Gate: c.named(g.fork), Work: Step{Kind: Exit, Text: e.Text, Line: e.Line}}, true
			}
		}
	}
	return Gap{}, false
}

// lateness finds work that has come ahead of a gate which still refuses.
func (c *change) lateness(g gate) (Gap, bool) {
	if g.standing <= plain && !g.validates {
		return Gap{}, false
	}
	for _, e := range c.heaviestFirst() {
		if c.overtakes(e, g) && c.keptBack(g, e) {
			return Gap{Cause: Overtaken, Gate: c.named(g.fork), Work: *e.Step}, true
		}
	}
	return Gap{}, false
}
