package logic

import (
	"regexp"
	"slices"
	"strings"
)

// This file finds a token or a signature that is no longer refused when its verification fails.

// verifying matches a call that fails on a token or a signature which is not good.
var verifying = regexp.MustCompile(`^(await )?([\w.]*\.)?(jwt\.(decode|Parse(WithClaims)?)\([^,]+, |_?(?i:verify|authenticate|unsign)\w*\()`)

// rescued finds a try whose handler refused, and now only logs, or comes by the same value in a way that cannot refuse.
func (c *change) rescued() (Gap, bool) {
	if some(c.is.asks, c.isNew) {
		return Gap{}, false
	}
	for _, check := range c.was.events {
		tries := strings.Split(strings.TrimSpace(check.within), "\n")
		try := tries[len(tries)-1]
		if !strings.HasPrefix(try, "try") || !verifying.MatchString(check.Text) {
			continue
		}
		handles := func(e event) bool { return e.within == check.within && c.meet(e.when, c.not(c.goesWell(try))) }
		if !slices.ContainsFunc(c.was.events, func(e event) bool { return e.Refusal > None && handles(e) }) {
			continue
		}
		if check.variable() == "" {
			if c.swallows(check, handles) {
				return Gap{Cause: Rescued, Gate: *check.Step}, true
			}
			continue
		}
		for _, e := range c.is.events {
			standsIn := e.variable() == check.variable() && e.Cond.Op == Test && strings.Contains(e.Text, "(") && !verifying.MatchString(e.Text) && !e.Cond.Guard
			if standsIn && handles(e) && c.was.times(e.Text) == 0 && !c.implies(e.when, c.refusedAfter(e)) {
				return Gap{Cause: Rescued, Gate: *check.Step, Work: *e.Step}, true
			}
		}
	}
	return Gap{}, false
}

// swallows reports whether a verification that is called for its error stays in its try, whose handler does nothing now.
func (c *change) swallows(check event, handles func(event) bool) bool {
	stays := slices.ContainsFunc(c.is.events, func(e event) bool { return e.Text == check.Text && e.within == check.within })
	sets := func(e event) bool { return e.Kind == Set && e.within == check.within }
	acts := func(e event) bool {
		return handles(e) && (e.Kind != Do || e.Weight > Idle || e.Refusal > None || e.Replies)
	}
	return stays && !slices.ContainsFunc(c.is.events, sets) && !slices.ContainsFunc(c.is.events, acts) && !slices.ContainsFunc(c.is.events, func(e event) bool {
		return e.within == check.within && e.Weight > Idle && e.Text != check.Text // work in the try is still left out
	})
}

// forgiven finds a new branch for one kind of a verification's errors, that wipes the error out.
func (c *change) forgiven() (Gap, bool) {
	for _, now := range c.is.forks {
		variable := oneError.FindStringSubmatch(now.Text)
		if variable == nil || !some(now.tested, c.isNew) || slices.ContainsFunc(now.Then, func(s Step) bool { return s.Kind == If || s.Weight > Answers && s.Kind == Do }) {
			continue
		}
		var failed event
		for _, e := range c.is.events[:now.next] {
			if e.variable() == variable[1]+variable[2] {
				failed = e
			}
		}
		if failed.Step == nil || !verifying.MatchString(failed.Text) || c.was.times(failed.Text) == 0 {
			continue
		}
		if slices.ContainsFunc(now.Then, func(s Step) bool { return s.Var == failed.Var && s.Text == "nil" }) {
			return Gap{Cause: Forgiven, Gate: *failed.Step, Work: *now.Step}, true
		}
	}
	return Gap{}, false
}
