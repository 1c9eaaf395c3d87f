package logic

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// This file finds new branches that end a request well before its guard is asked, by other calls than those behind the guard.

// changedAhead finds a new branch that makes a lasting change to the store or the record which a guard's gate keeps safe.
func (c *change) changedAhead() (Gap, bool) {
	for _, g := range c.owed {
		verdict := c.verdictOf(g)
		if verdict == nil {
			continue
		}
		for _, e := range c.is.events {
			call := alters.FindStringSubmatch(e.Text)
			if e.Kind != Do || call == nil || c.is.times(e.Text) <= c.was.times(e.Text) {
				continue
			}
			target := call[2]
			same := func(old event) bool { return old.Weight >= Changes && receiver(old.Deed) == target }
			if !slices.ContainsFunc(g.behind, same) && !strings.HasPrefix(verdict.Text, target+".") || c.meet(c.was.whenAny(c.was.events, same), g.refuses) {
				continue
			}
			open := c.whatever(c.through(g, e), func(test int) bool { return c.isNew(test) && c.conds[test].admits() })
			if some(c.tests(open), c.isNew) && !c.mayAsk(g, open) && !c.asksAnother(open, nil, helpers{}) {
				work := Step{Deed: call[1], Line: e.Line}
				return Gap{Cause: Opened, Gate: Step{Text: strings.TrimSuffix(verdict.Text, " fails"), Line: g.Line}, Work: work, Case: c.caseOf(g.tested, c.and(e.when, g.refuses))}, true
			}
		}
	}
	return Gap{}, false
}

// alters matches the call of a method that is named for changing or deleting a record. Its groups are the callee and the receiver.
var alters = regexp.MustCompile(`^(([\w.]+)\.(?i:delete|remove|destroy|purge|update|set_?(?:status|role|owner))\w*)\(`)

// cachedAhead finds an answer from a cache that is filled behind a guard's gate, under a key that is the same for every caller.
func (c *change) cachedAhead() (Gap, bool) {
	for _, g := range c.owed {
		if c.verdictOf(g) == nil {
			continue
		}
		for _, read := range c.is.events {
			parts := cacheRead.FindStringSubmatch(read.Text)
			if parts == nil || read.variable() == "" || c.was.times(read.Text) > 0 || c.is.namesCaller(parts[2]) || !slices.ContainsFunc(c.is.events, func(e event) bool {
				return strings.HasPrefix(e.Text, parts[1]+".Set("+parts[2]+",") && !c.meet(e.when, g.refuses)
			}) {
				continue
			}
			for _, e := range c.is.events[read.at:] {
				if open := c.and(e.when, g.refuses); e.sendsData() && spelling.Mentions(e.Text, read.variable()) && open != never {
					return c.answered(g, e, open), true
				}
			}
		}
	}
	return Gap{}, false
}

var (
	cacheRead = regexp.MustCompile(`^(.*(?i:cache).*)\.Get\((\w+)\)$`)
	ofCaller  = regexp.MustCompile(`(?i)user|caller|principal|session|token|viewer`)
)

// namesCaller reports whether a variable, or what it is set to, speaks of who calls.
func (r *run) namesCaller(variable string) bool {
	return ofCaller.MatchString(variable) || slices.ContainsFunc(r.events, func(e event) bool { return e.variable() == variable && ofCaller.MatchString(e.Text) })
}

// verdictOf gives the guard's verdict on which a gate refuses, if both versions test it. It may be that of the branch which holds the gate.
func (c *change) verdictOf(g gate) *Cond {
	if g.standing < slight {
		return nil
	}
	for _, f := range slices.Backward(c.was.forks) {
		if holds := f.Step == g.Step || f.next <= g.next && len(f.Then) > 0 && &f.Then[0] == g.Step; !holds {
			continue
		}
		for _, test := range slices.Sorted(maps.Keys(f.tested)) {
			if cond := c.conds[test]; cond != nil && cond.Guard && !c.isLost(test) {
				return cond
			}
		}
	}
	return nil
}

// mayAsk reports whether the later version gets to a gate in some of these outcomes.
func (c *change) mayAsk(g gate, outcomes formula) bool {
	return slices.ContainsFunc(c.is.forks, func(now fork) bool { return now.cond == g.cond && c.meet(now.asked, outcomes) })
}

// receiver gives what a callee is a method of, or "".
func receiver(deed string) string { return deed[:max(strings.LastIndexByte(deed, '.'), 0)] }

// answeredAhead finds a new branch that a request's input picks, and that answers with the data of something whose method, now left out, denies.
func (c *change) answeredAhead() (Gap, bool) {
	chosen := func(test int) bool { return c.isNew(test) && input.MatchString(c.conds[test].Text) }
	if !some(c.is.asks, chosen) {
		return Gap{}, false
	}
	for _, call := range c.was.events {
		source := receiver(call.Deed)
		if call.Callee == nil || source == "" || c.is.whenCalled(call.Deed) == never {
			continue
		}
		skips := c.and(c.and(call.when, c.usual), c.not(c.is.whenCalled(call.Deed)))
		for _, e := range c.is.events {
			if !e.sendsData() || c.was.times(e.Text) > 0 || !strings.Contains(e.Text, source+".") {
				continue
			}
			open := c.whatever(c.and(skips, e.when), c.mayDecide)
			if !some(c.tests(open), chosen) {
				continue
			}
			if g, denies := firstDenial(call.Callee()); denies && !c.asksAnother(open, nil, helpers{}) {
				return Gap{Cause: Sidestepped, Gate: g, Helper: call.Callee().Name, Work: Step{Kind: Exit, Text: e.Text, Line: e.Line}, Case: c.caseOf(nil, open)}, true
			}
		}
	}
	return Gap{}, false
}

func (e event) sendsData() bool { return e.answers() || e.Refusal == None && sends.MatchString(e.Text) }

// sends matches a call that writes the body of a response.
var sends = regexp.MustCompile(`^(w|rw|c|ctx)\.(Write|JSON|Data)\(|^json\.NewEncoder\(r?w\)\.Encode\(`)

// firstDenial gives the gate with which a function begins, if that is a guard's.
func firstDenial(f Func) (Step, bool) {
	r := newSpace().run(f)
	gates := r.gates(false)
	if len(gates) == 0 || gates[0].standing < sure || !r.asksAny(gates[0].fork, func(test *Cond) bool { return test.Guard }) {
		return Step{}, false
	}
	return r.named(gates[0].fork), true
}
