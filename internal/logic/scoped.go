package logic

import (
	"regexp"
	"slices"

	"github.com/org/verify-action/internal/spelling"
)

var (
	// lookUp matches the call by which a database's library finds records.
	lookUp = regexp.MustCompile(`\b(?:filter|filter_by|[wW]here|get|get_or_404|get_object_or_404|find(?:One|First|Unique|ById|ByPk)?)\(`)
	// ownFilter matches one that only finds the caller's own. Its groups are the filter, and who calls.
	ownFilter = regexp.MustCompile(lookUp.String() + `[^()]*?` +
		`\b((?:\w*_)?(?:user|owner|account|author)(?:_id|Id)? ?(?:==?|:) ?((?:request|req|g)\.user|current_user|currentUser|user)\b(?:\.(?:id|pk))?)`)
	// ownQuery is ownFilter, for a query in SQL.
	ownQuery    = regexp.MustCompile(`"[^"]*\b((?:user|owner|account|author)_id ?= ?(?:\?|\$\d+))[^"]*",[^()]*?\b(user|currentUser|userID)\b`)
	findsMember = regexp.MustCompile(`[mM]ember(ship)?\(`)
	// caller matches the names by which a handler knows who calls.
	caller = regexp.MustCompile(`\b(principal|current_?[uU]ser|(req|request|g)\.user|user(ID|Id|_id|Uid)|uid)\b`)
)

// unscoped finds a look-up that has lost its filter for the caller, in a function that does the same work and no longer asks who that is.
func (c *change) unscoped() (Gap, bool) {
	for _, e := range c.was.events {
		if e.Kind != Set {
			continue
		}
		if filter := callersFilter(e.Text); filter != nil && c.forgets(filter[1], filter[2]) {
			work := slices.IndexFunc(c.is.events, func(now event) bool { return now.Weight == Changes && c.wasDone(now) })
			if work < 0 || !c.looksUpAnew() {
				break
			}
			return Gap{Cause: Unscoped, Gate: Step{Text: filter[1], Line: e.Line}, Work: *c.is.events[work].Step}, true
		}
	}
	return Gap{}, false
}

// CallersFilter spells who calls, if some code looks up only that one's own records. Otherwise it gives "".
func CallersFilter(code string) string {
	if filter := callersFilter(code); filter != nil {
		return filter[2]
	}
	return ""
}

func callersFilter(code string) []string {
	if filter := ownFilter.FindStringSubmatch(code); filter != nil {
		return filter
	}
	return ownQuery.FindStringSubmatch(code)
}

// forgetsCaller reports whether a gate that compares, or looks a member up, goes together with all that a function made of who calls.
func (c *change) forgetsCaller(g gate) bool {
	uses := func(r *run) bool {
		return slices.ContainsFunc(r.events, func(e event) bool { return (e.Deed != "" || e.Kind == Set) && caller.MatchString(e.within+e.Text) }) ||
			some(r.asks, func(test int) bool { return c.conds[test] != nil && caller.MatchString(c.conds[test].Text) })
	}
	isMember := c.asksAny(g.fork, func(test *Cond) bool {
		return caller.MatchString(test.Text) && findsMember.MatchString(test.Text)
	})
	return (g.validates || isMember) && uses(c.was) && !uses(c.is)
}

// forgets reports whether the later version lacks a filter, names the caller less often, and has no new test of the caller.
func (c *change) forgets(filter, who string) bool {
	names := func(r *run) int {
		return len(slices.DeleteFunc(slices.Clone(r.events), func(e event) bool { return e.Kind == Do && e.Deed != "" || !spelling.Mentions(e.Text, who) }))
	}
	return !slices.ContainsFunc(c.is.events, func(now event) bool { return spelling.Mentions(now.Text, filter) }) && names(c.is) < names(c.was) &&
		!some(c.is.asks, func(test int) bool { return c.isNew(test) && spelling.Mentions(c.conds[test].Text, who) })
}

// looksUpAnew reports whether the later version has a new look-up of its own, and no new call of a helper that may hold the filter.
func (c *change) looksUpAnew() bool {
	return slices.ContainsFunc(c.is.events, func(now event) bool {
		return now.Kind == Set && lookUp.MatchString(now.Text) && !slices.ContainsFunc(c.was.events, func(old event) bool { return old.Text == now.Text })
	}) && !slices.ContainsFunc(c.is.events, func(now event) bool { return now.Callee != nil && !c.wasDone(now) })
}
