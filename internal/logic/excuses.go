package logic

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// refusedAfter gives the outcomes in which the later version refuses after some work, or for a mere answer before it too.
func (c *change) refusedAfter(work event) formula {
	return c.is.whenAny(c.is.events, func(e event) bool { return e.Refusal > None && (e.at >= work.at || work.Weight == Answers) })
}

// askedAnew gives the outcomes in which the later version asks a guard that had no say where a gate refused.
func (c *change) askedAnew(g gate) formula {
	own := g.tested
	asked := func(r *run, test int) formula {
		when := never
		for _, f := range r.forks {
			if f.tested[test] {
				when = c.or(when, f.asked)
			}
		}
		return when
	}
	when := never
	for test := range c.is.asks {
		if cond := c.conds[test]; cond != nil && cond.Guard && !own[test] {
			unasked := c.whatever(c.not(asked(c.was, test)), func(t int) bool { return own[t] })
			when = c.or(when, c.and(asked(c.is, test), unasked))
		}
	}
	return when
}

// unlooped gives the outcomes in which a gate's loop, which some work lies outside, skips its item or does not run.
func (c *change) unlooped(g gate, work event) formula {
	if strings.HasPrefix(work.within, g.within) {
		return never
	}
	inLoop := func(e event) bool { return strings.HasPrefix(e.within, g.within) }
	runs := c.is.whenAny(c.is.events, inLoop)
	for _, f := range c.is.forks {
		if strings.HasPrefix(f.within, g.within) {
			runs = c.or(runs, f.asked)
		}
	}
	if runs == never {
		return never // the loop has gone with its check
	}
	return c.or(c.not(runs), c.is.whenAny(c.is.events, func(e event) bool { return e.Kind == Continue && inLoop(e) }))
}

// excuses tells the new tests that open no way round a gate, so that a gap only counts if it is there however they go.
func (c *change) excuses(g gate) func(test int) bool {
	own, known := g.tested, map[int]bool{}
	isOwn := func(test int) bool { return own[test] }
	excused := func(test int) bool {
		cond := c.conds[test]
		switch {
		case cond.Failure && !cond.Guard && g.says(func(call string) bool { return call+" fails" == cond.Text }):
			return false // it is the refusal's own errand that is now tested
		case cond.admits():
			return true
		case g.vets && !proof.MatchString(cond.Subject) && c.asksAny(g.fork, func(old *Cond) bool {
			return spelling.Mentions(arguments.FindString(old.Text), name.FindString(cond.Text))
		}):
			return true // it looks at what the check is given
		case password.MatchString(cond.Subject) && slices.ContainsFunc(g.behind, func(e event) bool { return e.Weight == Admits }):
			return false
		case cond.Subject != "" && !proof.MatchString(cond.Subject) && c.asksAny(g.fork, func(old *Cond) bool {
			return spelling.Mentions(old.Text, cond.Subject) || c.was.wasSet(old.Uses, cond.Subject)
		}):
			return true // there is nothing to judge
		case c.is.wasSet(cond.Uses, g.Text) && spelling.Mentions(g.Text, name.FindString(cond.Text)):
			return true // it looks at the value that the guard gives back in another form
		}
		return c.readsRefusal(g, test) ||
			slices.ContainsFunc(c.gates, func(other gate) bool {
				tests := other.tested
				return other.standing >= slight && tests[test] && !some(tests, isOwn) && !other.holdsStep(g.Text)
			}) ||
			// What a guard returns is its own rule.
			slices.ContainsFunc(c.is.forks, func(f fork) bool {
				tests := f.tested
				return f.Returns && tests[test] && some(tests, isOwn)
			})
	}
	return func(test int) bool {
		if _, done := known[test]; !done {
			known[test] = c.isNew(test) && excused(test)
		}
		return known[test]
	}
}

// admits reports whether a test may be another way to be let in.
func (c *Cond) admits() bool {
	return c.Guard || c.Meant || c.Subject == "" && letsIn.MatchString(spelling.Spaced(c.Text))
}

var (
	letsIn = regexp.MustCompile(`\b(tokens?|keys?|secrets?|passwords?|sessions?|signatures?|bearer|authorization|credentials?|options|public)\b`)
	// proof matches what a caller must send, so that its absence is no reason to skip a check.
	proof = regexp.MustCompile(`(^|\.)(?i:token|signature)$`)
	// password matches what is a proof too where its check lets a caller in. Elsewhere a new one may be optional.
	password = regexp.MustCompile(`^(?i:pass(word|wd|phrase))\w*$`)
	name     = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)
)

// readsRefusal reports whether a test reads what the gate's branch now writes to, such as a list of errors.
func (c *change) readsRefusal(g gate, test int) bool {
	return slices.ContainsFunc(c.is.events, func(e event) bool {
		target := name.FindString(e.Text)
		return e.Kind == Do && e.when != never && target != "" && c.implies(e.when, c.sideOf(g)) && spelling.Mentions(c.conds[test].Text, target) &&
			slices.ContainsFunc(c.is.forks, func(f fork) bool { return f.tested[test] && f.next > e.at })
	})
}
