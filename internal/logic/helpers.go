package logic

import (
	"regexp"
	"slices"
)

// This file follows calls into the helpers that hold gates.

// helperDepth is how many calls away a gate is sought.
const helperDepth = 3

// held is work that a helper only does once one of its gates has allowed.
type held struct {
	helper     string
	gate, work Step
}

// sidestepped finds a new branch that leaves a helper out, and does what that only does behind a gate.
func (c *change) sidestepped() (Gap, bool) {
	fresh := slices.DeleteFunc(c.heaviestFirst(), func(e event) bool { return e.Kind != Do || c.is.count(e.Deed) <= c.was.count(e.Deed) })
	refused := c.is.whenAny(c.is.events, func(e event) bool { return e.Refusal > None })
	known := helpers{}
	for _, call := range c.was.events {
		if call.Callee == nil || len(fresh) == 0 || c.is.whenCalled(call.Deed) == never {
			continue
		}
		skips := c.and(c.and(call.when, c.usual), c.not(c.or(refused, c.is.whenCalled(call.Deed))))
		for _, e := range fresh {
			open := c.whatever(c.and(skips, e.when), c.mayDecide)
			if open == never || !some(c.tests(open), c.isNew) {
				continue
			}
			kept := known.heldBy(call.Callee(), helperDepth)
			if i := slices.IndexFunc(kept, func(h held) bool { return sameWork(h.work, *e.Step) }); i >= 0 && !c.asksAnother(open, kept, known) {
				return Gap{Cause: Sidestepped, Gate: kept[i].gate, Helper: kept[i].helper, Work: *e.Step, Case: c.caseOf(nil, open)}, true
			}
		}
	}
	return Gap{}, false
}

func (r *run) whenCalled(deed string) formula {
	return r.whenAny(r.events, func(e event) bool { return e.Deed == deed })
}

// mayDecide reports whether a test is new, and may do a gate's job.
func (c *change) mayDecide(test int) bool {
	return c.isNew(test) && (c.conds[test].admits() || slices.ContainsFunc(c.gates, func(g gate) bool { return g.standing == sure && g.tested[test] }))
}

// asksAnother reports whether a new branch makes a new call to a helper with a gate, other than as a copy of the work that was held.
func (c *change) asksAnother(branch formula, kept []held, known helpers) bool {
	return slices.ContainsFunc(c.is.events, func(e event) bool {
		return e.Callee != nil && c.meet(e.when, branch) && !c.meet(c.was.whenCalled(e.Deed), branch) &&
			!slices.ContainsFunc(kept, func(h held) bool { return sameWork(h.work, *e.Step) }) && len(known.heldBy(e.Callee(), helperDepth)) > 0
	})
}

func sameWork(a, b Step) bool {
	if a.Callee != nil && b.Callee != nil {
		return a.Callee().Name == b.Callee().Name
	}
	return a.Callee == nil && b.Callee == nil && SameMethod(a.Deed, b.Deed)
}

// SameMethod reports whether two callees do the same to the same thing, however they come by that.
func SameMethod(a, b string) bool { return method.FindString(a) == method.FindString(b) }

// method matches the end of a callee: what is done, and to what.
var method = regexp.MustCompile(`([^.]*\.)?[^.]*$`)

// AsksHelper reports whether a function calls another, by its name, that keeps work behind a guard's gate.
func AsksHelper(f Func, helper string) bool {
	return slices.ContainsFunc(newSpace().run(f).events, func(e event) bool {
		return e.Callee != nil && e.Callee().Name == helper &&
			slices.ContainsFunc(newSpace().run(e.Callee()).gates(false), func(g gate) bool {
				return g.standing == sure && slices.ContainsFunc(g.taken, func(e event) bool { return e.Refusal == Denies })
			})
	})
}

// helpers remembers what each function holds back by itself.
type helpers map[string][]held

// heldBy gives what a function, or one that it calls, does behind a guard's gate.
func (known helpers) heldBy(f Func, depth int) []held {
	if found, done := known[f.Name]; done || depth == 0 {
		return found
	}
	known[f.Name] = nil
	r := newSpace().run(f)
	chief := r.chiefWork()
	var found []held
	if f.Screen != nil {
		for _, work := range chief {
			found = append(found, held{f.Name, *f.Screen, *work})
		}
	}
	for _, g := range r.gates(f.Guards) {
		for _, e := range g.behind {
			if g.standing < sure || !slices.Contains(chief, e.Step) || r.meet(r.whenCalled(e.Deed), g.refuses) {
				continue
			}
			work := []*Step{e.Step}
			if e.Callee != nil {
				work = append(work, newSpace().run(e.Callee()).chiefWork()...)
			}
			for _, step := range work {
				found = append(found, held{f.Name, r.named(g.fork), *step})
			}
		}
	}
	for _, e := range r.events {
		if e.Callee != nil && e.when != never {
			found = append(found, known.heldBy(e.Callee(), depth-1)...)
		}
	}
	if r.full() {
		return nil
	}
	known[f.Name] = found
	return found
}

// chiefWork gives the calls that a function is there for: the changes that it makes, and the last work on each way to success.
func (r *run) chiefWork() (chief []*Step) {
	later := r.whenAny(r.events, func(e event) bool { return e.Refusal > None })
	for _, e := range slices.Backward(r.events) {
		if e.Kind != Do || e.Weight <= Answers {
			continue
		}
		if e.Weight >= Changes || e.Lasts || !r.implies(r.and(e.when, r.usual), later) {
			chief = append(chief, e.Step)
		}
		later = r.or(later, e.when)
	}
	return chief
}
