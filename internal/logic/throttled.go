package logic

import (
	"regexp"
	"slices"

	"github.com/org/verify-action/internal/spelling"
)

var (
	throttling = regexp.MustCompile(`\b(rate ?limit\w*|throttl\w+|too many)\b`)
	guessing   = regexp.MustCompile(`\b(check|verify|validate|compare) (\w+ ){0,2}(password|passcode|credentials|t?otp)\b`)
)

// unthrottled finds a limit on attempts that stood before the test of a secret, and is now only asked once that has passed.
func (c *change) unthrottled() (Gap, bool) {
	limits := func(g gate) bool {
		return g.says(func(code string) bool { return throttling.MatchString(spelling.Spaced(code)) })
	}
	guess := func(e event) bool {
		return e.Kind == Do && e.Deed != "" && guessing.MatchString(spelling.Spaced(e.Deed))
	}
	was, is := slices.IndexFunc(c.was.events, guess), slices.IndexFunc(c.is.events, guess)
	if was < 0 || is < 0 || slices.ContainsFunc(c.gates, func(g gate) bool { return g.next <= is && limits(g) }) {
		return Gap{}, false
	}
	for _, g := range c.was.gates(false) {
		if g.next <= was && limits(g) && slices.ContainsFunc(c.is.forks, func(now fork) bool { return now.cond == g.cond && now.next > is }) {
			return Gap{Cause: Overtaken, Gate: c.named(g.fork), Work: *c.is.events[is].Step}, true
		}
	}
	return Gap{}, false
}
