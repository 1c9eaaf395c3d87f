package logic

import (
	"regexp"
	"slices"
	"strings"
)

// Upholds reports whether a function still asks all that it asked, and refuses all that it refused. It may say more on the
// way, or refuse more, and checks may have moved into helpers or out of them. anew is set where they have, or are written in another way.
func Upholds(before, after Func, edited func(function string) bool) (kept, anew bool) {
	if before.Unread || after.Unread || squeezed(before.Head) != squeezed(after.Head) {
		return false, false
	}
	was, is := calleesOf(before), calleesOf(after)
	// A helper that the change leaves alone may take the place of a copy, or give way to one.
	for i, unedited := range [][]string{nil, without(is, was), without(was, is)} {
		if i > 0 && len(unedited) == 0 {
			continue
		}
		opened := func(f Func) bool { return edited(f.Name) || slices.Contains(unedited, f.Name) }
		old, now := inlined(before, opened), inlined(after, opened)
		if c := compared(old, now, nil); old.Unread || now.Unread || c.full() {
			break
		} else if c.asksAll() && !c.tampers() && c.refusesAll() && c.deniesAll() && !c.full() {
			return true, forksOf(before.Steps) != forksOf(after.Steps) || !slices.Equal(was, is) && len(c.was.helpers)+len(c.is.helpers) > 0
		}
	}
	return false, false
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

func calleesOf(f Func) (names []string) {
	for _, e := range newSpace().run(f).events {
		if e.Call != nil {
			names = append(names, e.Callee().Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// forksOf spells how a function's conditions are written and nested.
func forksOf(steps []Step) (outline string) {
	for _, s := range steps {
		if inner := forksOf(s.Then) + "|" + forksOf(s.Else); s.Kind == If || inner != "|" {
			outline += squeezed(s.Text) + "{" + inner + "}"
		}
	}
	return outline
}

// refused gives the outcomes in which a function turns its caller away.
func (r *run) refused() formula {
	return r.or(r.relays, r.whenAny(r.events, func(e event) bool { return e.Refusal > None && !e.Caught }))
}

// asksAll reports whether the later version has every test of the earlier one, on the same values, and makes each call that came before a success.
func (c *change) asksAll() bool {
	made := map[string]formula{}
	for _, e := range c.is.events {
		made[squeezed(e.Text)] = c.or(made[squeezed(e.Text)], e.when)
	}
	lacks := func(value string) bool {
		_, kept := made[squeezed(value)]
		shortened := slices.ContainsFunc(c.was.events, func(e event) bool { return e.Name != "" && e.Text == value && field.MatchString(value) })
		return !kept && !shortened && c.was.helperOf(value) == nil
	}
	for test := range c.was.asks {
		if cond := c.conds[test]; cond != nil && (!c.is.asks[test] || slices.ContainsFunc(cond.Uses, func(v any) bool { return slices.ContainsFunc(c.was.values[v], lacks) })) {
			return false
		}
	}
	succeeds := c.not(c.is.refused())
	return !slices.ContainsFunc(c.was.events, func(e event) bool {
		when := made[squeezed(e.Text)]
		if e.Weight == Changes {
			when = c.is.whenCalled(e.Deed) // it is work and no check, whatever it is given
		} else if when != never && onlyAsks.MatchString(e.Text) {
			return false // a question may be spared where its answer makes no difference
		}
		return e.Kind == Do && e.Deed != "" && !c.implies(c.and(e.when, succeeds), when)
	})
}

// assignment matches a statement that sets something. Its groups are the targets and the value.
var assignment = regexp.MustCompile(`^(?:const |let |var )?([\pL\pN_$.,{}\[\] ]+?) (?::=|[-+|]?=) (.*?);?$`)

// tampers reports whether the later version has a new statement that sets what one of the earlier one's tests reads.
func (c *change) tampers() bool {
	return slices.ContainsFunc(c.is.events, func(e event) bool {
		set := assignment.FindStringSubmatch(e.Text)
		if e.Kind != Do || set == nil || c.is.helperOf(set[2]) != nil || slices.ContainsFunc(c.was.events, func(old event) bool { return squeezed(old.Text) == squeezed(e.Text) }) {
			return false
		}
		return slices.ContainsFunc(strings.FieldsFunc(set[1], func(r rune) bool { return strings.ContainsRune(",{}[] ", r) }), func(target string) bool {
			read := regexp.MustCompile(`(^|[^\pL\pN_$.])` + regexp.QuoteMeta(target) + `($|[^\pL\pN_$])`)
			return target != set[2] && some(c.was.asks, func(test int) bool { return c.conds[test] != nil && read.MatchString(c.conds[test].Text) })
		})
	})
}

// deniesAll reports whether what was denied is still denied, or refused by a helper, whose caller may not say how.
func (c *change) deniesAll() bool {
	denies := func(e event) bool { return e.Refusal == Denies && !e.Caught }
	when := c.is.whenAny(c.is.events, denies)
	for _, own := range c.is.helpers {
		when = c.or(when, own.refuses)
	}
	return c.implies(c.was.whenAny(c.was.events, denies), when)
}

// refusesAll reports whether the later version refuses wherever the earlier one did, and does its work and gives its answers in no further case.
func (c *change) refusesAll() bool {
	refused := c.was.refused()
	chief := append(c.was.chiefWork(), c.is.chiefWork()...)
	return c.implies(refused, c.is.refused()) && !slices.ContainsFunc(c.is.events, func(e event) bool {
		answers := e.Kind == Exit && e.Refusal == None && e.Text != ""
		if !answers && e.Weight < Changes && !slices.ContainsFunc(chief, func(s *Step) bool { return s.Deed == e.Deed }) {
			return false
		}
		same := func(old event) bool {
			return answers && squeezed(old.Text) == squeezed(e.Text) || e.Deed != "" && old.Deed == e.Deed
		}
		allowed := c.not(refused)
		if slices.ContainsFunc(c.was.events, same) {
			allowed = c.was.whenAny(c.was.events, same)
		}
		if answers {
			allowed = c.or(allowed, c.is.relays)
		}
		return !c.implies(e.when, allowed)
	})
}
