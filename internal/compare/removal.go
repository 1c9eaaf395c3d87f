package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

// Removed gives the guards that a seam had and has lost, with nothing that does
// their job in their place. So a rename, an extracted helper or a move into
// middleware is none, and an unrelated check that comes with the loss is no excuse.
func (m *Maps) Removed() []Shift {
	if len(m.NewProblems()) > 0 {
		return nil
	}
	var shifts []Shift
	for _, seam := range slices.Sorted(maps.Keys(m.after)) {
		lost := m.unreplaced(m.before[seam], m.after[seam])
		if len(lost) > 0 {
			now := maps.Clone(m.after[seam])
			maps.Copy(now, m.handedOn(seam))
			for _, s := range m.head.Sites {
				if slices.Contains(s.Beyond, seam) || m.wrapsHolder(s, lost) {
					now[s.Guard] = s
				}
			}
			lost = m.unreplaced(m.before[seam], now)
		}
		for _, s := range outermost(lost) {
			if !m.ignores(s.File) && !m.toldBehind(s, seam) {
				shifts = addShift(shifts, s, seam)
			}
		}
	}
	return shifts
}

// wrapsHolder reports whether a site is a new decorator of the helper that held one of some lost guards.
func (m *Maps) wrapsHolder(s wiring.Site, lost map[string]wiring.Site) bool {
	return m.isNew(s) && slices.ContainsFunc(slices.Collect(maps.Values(lost)), func(old wiring.Site) bool {
		if len(old.Path) < 2 || old.Path[len(old.Path)-2].Name != s.Seam {
			return false
		}
		_, holds := parts(m.head, s.Guard)[old.Guard]
		return holds
	})
}

// toldBehind reports whether a seam only applied a middleware, and the handlers behind that tell what has become
// of it. They do not if they have all gone while others have come, or if they keep a library's middleware
// of that name from elsewhere, which may be set up otherwise.
func (m *Maps) toldBehind(s wiring.Site, seam string) bool {
	stays := func(handler string) bool { return m.after[m.seamNow(handler)] != nil }
	keepsTwin := func(handler string) bool {
		left := timesBefore(m.head, s.Guard, m.seamNow(handler))
		return isLibrary(s) && left > 0 && left < timesBefore(m.base, s.Guard, handler)
	}
	return s.Fronts && m.seamNow(s.Seam) == seam && !slices.ContainsFunc(s.Covers, keepsTwin) &&
		(slices.ContainsFunc(s.Covers, stays) || len(missing(m.after, m.before)) == 0)
}

// timesBefore counts the sites of a guard that stand before a handler.
func timesBefore(code *wiring.Map, guard, handler string) (n int) {
	for _, s := range code.Sites {
		if s.Guard == guard && slices.Contains(seamsOf(s), handler) {
			n++
		}
	}
	return n
}

// isLibrary reports whether a site's guard is a function from outside the tree.
func isLibrary(s wiring.Site) bool {
	return len(s.Path) > 1 && s.Path[len(s.Path)-1].File == "" && condition(s.Guard) == ""
}

// handedOn gives the guards that have come to every seam behind a middleware, when
// this seam is that middleware's own. They may have taken a check over from it.
func (m *Maps) handedOn(seam string) map[string]wiring.Site {
	var came map[string]wiring.Site
	for _, s := range m.head.Sites {
		if !partOf(seam, s.Guard) {
			continue
		}
		for _, behind := range seamsOf(s) {
			here := only(m.after[behind], m.before[behind])
			if came != nil {
				here = only(here, only(here, came))
			}
			if came = here; len(came) == 0 {
				return nil
			}
		}
	}
	return came
}

// Hidden gives the guards that the change moves from judged code into ignored files.
func (m *Maps) Hidden() []Shift {
	var shifts []Shift
	for _, seam := range slices.Sorted(maps.Keys(m.after)) {
		for _, s := range outermost(m.after[seam]) {
			if old, had := m.before[seam][s.Guard]; had && m.ignores(s.File) && !m.ignores(old.File) {
				shifts = addShift(shifts, s, seam)
			}
		}
	}
	return shifts
}

// unreplaced gives the guards that one seam has lost for good.
func (m *Maps) unreplaced(before, now map[string]wiring.Site) map[string]wiring.Site {
	lost := only(before, now)
	if len(lost) == 0 {
		return nil
	}
	present := maps.Clone(now)
	for _, guard := range slices.Sorted(maps.Keys(now)) {
		maps.Copy(present, only(parts(m.head, guard), present))
		if _, had := before[guard]; !had {
			maps.Copy(present, only(m.after[guard], present)) // a check that many seams share names a new middleware as one of them
		}
	}
	var came []wiring.Site
	for _, guard := range slices.Sorted(maps.Keys(present)) {
		_, direct := now[guard]
		_, had := before[guard]
		within := func(outer wiring.Site) bool { return inside(present[guard], outer.Guard) }
		if !had && (direct || slices.ContainsFunc(slices.Collect(maps.Values(only(now, before))), within)) {
			came = append(came, present[guard])
		}
	}
	maps.DeleteFunc(lost, func(_ string, s wiring.Site) bool {
		return m.livesOn(s, before, present, now) || optedInto(s, before, now)
	})
	for guard, s := range maps.Clone(lost) {
		if m.followsInterface(s, before) {
			maps.DeleteFunc(lost, func(_ string, inner wiring.Site) bool { return inner.Guard == guard || inside(inner, guard) })
		}
	}
	// A function that is gone has the first claim to a newcomer, which may be itself renamed.
	rank := func(guard string) int { return min(slices.Index(m.head.Names, guard), 0) }
	came = slices.DeleteFunc(came, func(s wiring.Site) bool {
		return condition(s.Guard) != "" && quotes(slices.Collect(maps.Keys(before)), s.Guard) // it is only laid out anew
	})
	for _, guard := range slices.SortedFunc(maps.Keys(lost), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) }) {
		if i := slices.IndexFunc(came, func(s wiring.Site) bool {
			return m.standsIn(s, lost[guard]) && !m.isOthersPart(s, lost[guard], before, now)
		}); i >= 0 {
			if delete(lost, guard); condition(guard) == "" && len(parts(m.base, guard)) == 0 {
				came = slices.Delete(came, i, i+1)
			}
		}
	}
	return lost
}

// parts gives the guards that a guard is built from.
func parts(code *wiring.Map, guard string) map[string]wiring.Site {
	found := map[string]wiring.Site{}
	for _, s := range code.Sites {
		if inside(s, guard) {
			found[s.Guard] = s
		}
	}
	return found
}

// condition gives the text of an inline guard, or "" for a function.
func condition(guard string) string {
	_, text, _ := strings.Cut(guard, ": ")
	return text
}

// holder gives the function that holds an inline guard.
func holder(guard string) string {
	function, _, _ := strings.Cut(guard, ": ")
	return function
}

var plainPredicate = regexp.MustCompile(`^(slices|strings|bytes|maps)\.`)

// livesOn reports whether a lost guard's own code still runs at its seam: within
// another guard, or taken apart. It also excuses one within a guard that has a fault.
func (m *Maps) livesOn(lost wiring.Site, before, present, now map[string]wiring.Site) bool {
	runs := func(guard string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(present)), func(other string) bool {
			// A twin that was there already, off the lost guard's way, guards other work.
			_, had := before[other]
			shared := !had || leadsThrough(lost, holder(other)) || leadsThrough(present[other], holder(guard))
			return other == guard || shared && condition(guard) != "" && sameCode(condition(other), condition(guard))
		})
	}
	inner := slices.Collect(maps.Keys(parts(m.base, lost.Guard)))
	// Parts that ran there anyway are no sign of it, and they are not all of a guard with checks of its own.
	stirred := slices.ContainsFunc(slices.Collect(maps.Values(now)), m.Edits)
	whole := stirred && len(m.base.Checks[lost.Guard]) == 0 && !slices.ContainsFunc(inner, func(guard string) bool { return !runs(guard) })
	dissolved := !slices.Contains(m.head.Names, lost.Guard) && slices.ContainsFunc(inner, runs)
	// A library's predicate may be written out in the guard that asked it.
	spelled := isLibrary(lost) && plainPredicate.MatchString(lost.Guard) && m.gainsChecks(lost.Path[len(lost.Path)-2].Name, lost.Path[len(lost.Path)-2].Name)
	handedOver := condition(lost.Guard) != "" && slices.ContainsFunc(slices.Collect(maps.Keys(only(now, before))), func(came string) bool {
		return quotes(m.head.Checks[came], condition(lost.Guard))
	})
	// In a base that does not compile, a call may go by the name of its interface.
	unresolved := slices.Contains(m.base.Unjudged, lost.File) && slices.ContainsFunc(slices.Collect(maps.Values(now)), func(s wiring.Site) bool {
		return s.File == lost.File && lastName(s.Guard) == lastName(lost.Guard)
	})
	return spelled || handedOver || unresolved || runs(lost.Guard) || extracted(lost, before, now) || guessedAnew(lost, now) || isListed(m.head, lost.Guard) || len(inner) > 0 && whole || dissolved ||
		slices.ContainsFunc(slices.Collect(maps.Keys(now)), func(kept string) bool {
			return m.faulty(kept) && (inside(lost, kept) || implements(lost, kept) ||
				slices.ContainsFunc(slices.Collect(maps.Keys(parts(m.base, kept))), func(part string) bool { return inside(lost, part) }))
		})
}

// extracted reports whether a guard that was known by a check in its own body now leaves that to a new helper.
func extracted(lost wiring.Site, before, now map[string]wiring.Site) bool {
	own := len(lost.Path) > 1 && lost.Path[len(lost.Path)-2].Name == lost.Guard
	return own && slices.ContainsFunc(slices.Collect(maps.Values(only(now, before))), func(s wiring.Site) bool { return inside(s, lost.Guard) })
}

// implements reports whether a site lies in a method that has the name of another guard, as an interface's has.
func implements(s wiring.Site, guard string) bool {
	return len(s.Path) > 1 && condition(guard) == "" && lastName(s.Path[len(s.Path)-2].Name) == lastName(guard)
}

// followsInterface reports whether a site lies behind a method that one of a seam's guards stands for, and is still there. It comes and goes with that guard.
func (m *Maps) followsInterface(s wiring.Site, before map[string]wiring.Site) bool {
	behind := func(guard string) bool {
		return condition(guard) == "" && guard != s.Guard && !leadsThrough(s, guard) &&
			slices.ContainsFunc(s.Path[:max(len(s.Path)-1, 0)], func(step evidence.Step) bool { return lastName(step.Name) == lastName(guard) })
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(before)), behind) &&
		slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool { return now.Guard == s.Guard && now.Hash == s.Hash })
}

// guessedAnew reports whether a site was a guess at a call, or within one, that is now taken
// for another function of that name. The guesses turn on code that has nothing to do with the call.
func guessedAnew(lost wiring.Site, now map[string]wiring.Site) bool {
	for _, s := range now {
		named := func(step evidence.Step) bool {
			return condition(step.Name) == "" && lastName(step.Name) == lastName(s.Guard)
		}
		if (lost.Unsure != "" || s.Unsure != "") && !inside(lost, s.Guard) && slices.ContainsFunc(lost.Path[min(1, len(lost.Path)):], named) {
			return true
		}
	}
	return false
}
