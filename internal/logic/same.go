package logic

import (
	"maps"
	"regexp"
	"slices"
)

// Same reports whether two versions of a function take the same steps in the same order, however their tests go.
func Same(before, after Func) bool {
	if before.Unread || after.Unread || squeezed(before.Head) != squeezed(after.Head) {
		return false
	}
	s := newSpace()
	was, is := s.run(before).deeds(), s.run(after).deeds()
	if !slices.Equal(slices.Sorted(maps.Keys(was)), slices.Sorted(maps.Keys(is))) {
		return false
	}
	for key, old := range was {
		if !slices.Equal(old.times, is[key].times) || !maps.Equal(old.after, is[key].after) {
			return false
		}
	}
	return !s.full()
}

// SameForks reports whether two versions of a function have their conditions written alike, and nested alike.
func SameForks(before, after Func) bool { return forksOf(before.Steps) == forksOf(after.Steps) }

func forksOf(steps []Step) (outline string) {
	for _, s := range steps {
		if inner := forksOf(s.Then) + "|" + forksOf(s.Else); s.Kind == If || inner != "|" {
			outline += squeezed(s.Text) + "{" + inner + "}"
		}
	}
	return outline
}

// history is when a statement runs.
type history struct {
	// times gives the outcomes in which it runs at least once, twice, and so on.
	times []formula
	// after gives, by statement, the outcomes in which it comes straight after that.
	after map[string]formula
}

func (r *run) deeds() map[string]*history {
	all, latest := map[string]*history{}, map[string]formula{}
	for i, e := range r.events {
		if e.Text == "" || e.when == never || r.namesTruth(i) || r.namesTruth(i-1) {
			continue
		}
		key := squeezed(e.within + e.Text)
		if all[key] == nil {
			all[key] = &history{after: map[string]formula{}}
		}
		h, again := all[key], e.when
		for i, times := range h.times {
			h.times[i], again = r.or(times, again), r.and(times, again)
		}
		if again != never {
			h.times = append(h.times, again)
		}
		for other, when := range latest {
			if both := r.and(when, e.when); both != never {
				h.after[other], latest[other] = r.or(h.after[other], both), r.and(when, r.not(both))
			}
		}
		latest[key] = r.or(latest[key], e.when)
	}
	return all
}

// namesTruth reports whether an event, with the statement after it, only gives a name to a compound condition, which no other statement reads.
func (r *run) namesTruth(i int) bool {
	if i < 0 || r.events[i].Kind != Set || r.events[i].Cond.Op != And && r.events[i].Cond.Op != Or || len(r.values[r.events[i].Var]) != 1 {
		return false
	}
	declared := declaration.FindStringSubmatch(r.events[i+1].Text)
	return declared != nil && !slices.ContainsFunc(r.events, func(e event) bool { return e.at != i+1 && mentions(e.Text+" "+e.within, declared[1]) }) &&
		!slices.ContainsFunc(r.conds, func(test *Cond) bool { return test != nil && mentions(test.Text, declared[1]) })
}

var declaration = regexp.MustCompile(`^(?:const |let )?([\pL_$][\pL\pN_$]*) :?= `)
