package logic

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// Repeats finds work that one function only does for a record's holder, after a guard's yes or behind a decorator, and that another does in the same words, with no check of its own.
func Repeats(original, repeat Func) (Gap, bool) {
	c := compared(original, repeat, nil)
	if slices.ContainsFunc(c.is.gates(false), func(g gate) bool { return g.standing == sure && some(g.tested, c.isNew) }) ||
		slices.ContainsFunc(c.is.events, func(e event) bool {
			return e.Kind == Do && e.Weight > Answers && !c.wasDone(e) && !fetching.MatchString(e.Deed)
		}) {
		return Gap{}, false
	}
	chief, work := c.was.chiefWork(), c.heaviestFirst()
	if original.Screen != nil && repeat.Screen == nil {
		for _, e := range work {
			if e.Weight == Changes && slices.ContainsFunc(chief, func(old *Step) bool { return c.onSameRecord(old.Text, e.Text) }) {
				return Gap{Gate: *original.Screen, Work: *e.Step}, true
			}
		}
	}
	for _, g := range c.was.gates(false) {
		if g.standing != sure {
			continue
		}
		holder := some(g.tested, func(test int) bool { return c.isLost(test) && spelling.ComparesHolders(c.conds[test].Text) })
		right := some(g.tested, func(test int) bool { return c.isLost(test) && c.conds[test].Guard && c.conds[test].Meant })
		for _, e := range work {
			if (holder || right && e.Weight == Changes) && slices.ContainsFunc(g.behind, func(old event) bool { return old.Text == e.Text && slices.Contains(chief, old.Step) }) {
				return Gap{Gate: c.named(g.fork), Work: *e.Step}, !c.full()
			}
		}
	}
	return Gap{}, false
}

// fetching matches a callee that only fetches a record.
var fetching = regexp.MustCompile(`(^|\.)(?i:get|find)$`)

// onSameRecord reports whether two calls are alike, or start with an id that both versions come by in the same way.
func (c *change) onSameRecord(old, now string) bool {
	first, _, _ := strings.Cut(old, ",")
	id := recordID.FindStringSubmatch(first)
	return old == now || id != nil && strings.HasPrefix(now, first+",") && slices.Equal(c.was.sourcesOf(id[1]), c.is.sourcesOf(id[1]))
}

var recordID = regexp.MustCompile(`\( ?([\w.]*(?:_id|Id|ID))$`)

// sourcesOf spells what a variable is set to.
func (r *run) sourcesOf(variable string) (values []string) {
	for _, e := range r.events {
		if e.variable() == variable {
			values = append(values, e.Text)
		}
	}
	return values
}
