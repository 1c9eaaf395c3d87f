package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// This file tells whether a change adds anything that may do the job of a check which it takes out of a function.

// mayReplace reports whether the change adds a check near this function, or further off one that is like the lost code and not only for other handlers.
func (r revision) mayReplace(lost string) bool {
	if r.gainsNearby() || r.isWrappedWith(lost) {
		return true
	}
	for function, is := range r.after.Functions {
		if was := r.before.Functions[function]; stops(is) > stops(was) && sharesTopic(lost, is.Source) && !names(lost, is.Name) && !r.servesOthers(is) {
			return true
		}
	}
	likeSite := func(s wiring.Site) bool { return sharesTopic(lost, askedBy(r.head, s)+" "+sourceOf(r.head, s.Guard)) }
	return r.comesBehind(likeSite) || slices.ContainsFunc(r.head.Sites, func(s wiring.Site) bool {
		return r.isNew(s) && !within(r.is, s.File, s.Line) && likeSite(s) && !r.isOtherHandler(s.Seam) && (!r.isHandler(r.name()) || r.liesBehind(s))
	})
}

// isWrappedWith reports whether a new function holds some code, and this one is handed to it wherever the edited files name it.
func (r revision) isWrappedWith(code string) bool {
	for function, wrapper := range r.after.Functions {
		if r.before.Functions[function].Source != "" || !strings.Contains(wrapper.Source, code) {
			continue
		}
		wraps := regexp.MustCompile(`\b` + regexp.QuoteMeta(lastName(wrapper.Name)) + `\([\w.(]*\b` + regexp.QuoteMeta(lastName(r.name())) + `\b`)
		wrapped := 0
		for _, other := range r.after.Functions {
			wrapped += len(wraps.FindAllString(other.Source, -1))
		}
		if wrapped > 0 && wrapped+wordsIn(r.is.Source)[lastName(r.name())] >= mentions(r.head, r.name()) {
			return true
		}
	}
	return false
}

// gainsNearby reports whether this function gains a check, a site or a filter for the caller, or one that it calls or is called by gains a check.
func (r revision) gainsNearby() bool {
	for function, is := range r.after.Functions {
		if !gainsCheck(r.before.Functions[function], is) {
			continue
		}
		namesake := lastName(is.Name) == lastName(r.name()) && !calls(r.head, r.is, is.Name)
		if function == r.function || !namesake && (!r.isSeam(is.Name) && names(r.is.Source, is.Name) || !r.isSeam(r.name()) && calls(r.head, is, r.name())) {
			return true
		}
	}
	return logic.CallersFilter(r.is.Source) != "" && logic.CallersFilter(r.was.Source) == "" || slices.ContainsFunc(r.head.Sites, func(s wiring.Site) bool {
		return r.isNew(s) && within(r.is, s.File, s.Line) && !keepsCheckAt(r.was, r.is, s.Line)
	})
}

func names(source, function string) bool { return wordsIn(source)[lastName(function)] > 0 }

func calls(code *wiring.Map, caller scope.Refuser, function string) bool {
	return caller.Name != function && timesCalled(code, caller, function) > 0
}

func (m *Maps) isSeam(function string) bool { return slices.Contains(m.head.Seams, function) }

// stops counts the checks that keep a function's work back.
func stops(function scope.Refuser) int {
	return len(slices.DeleteFunc(slices.Clone(function.Fates), func(fate scope.Fate) bool { return !fate.Stops }))
}

// servesOthers reports whether a function is another handler, or has sites whose handlers are known, and none of them is this one.
func (r revision) servesOthers(function scope.Refuser) bool {
	own := slices.DeleteFunc(slices.Clone(r.head.Sites), func(s wiring.Site) bool {
		return !within(function, s.File, s.Line) && !partOf(function.Name, s.Guard) || len(s.Covers) == 0 && !r.isHandler(s.Seam)
	})
	return r.isOtherHandler(function.Name) || r.isHandler(r.name()) && len(own) > 0 && !slices.ContainsFunc(own, r.liesBehind)
}

// isOtherHandler reports whether the checks of a seam are nothing to this function. It is a handler, it is new or this
// function is one too, and neither names the other.
func (r revision) isOtherHandler(seam string) bool {
	return seam != r.name() && r.isHandler(seam) && (r.Maps.before[seam] == nil || r.isHandler(r.name())) &&
		!names(sourceOf(r.head, seam), r.name()) && !names(r.is.Source, seam)
}

// liesBehind reports whether this function is one of a site's seams.
func (r revision) liesBehind(s wiring.Site) bool { return slices.Contains(seamsOf(s), r.name()) }

// isHandler reports whether a function is a seam that is no middleware's, and applies none.
func (m *Maps) isHandler(seam string) bool {
	return m.isSeam(seam) && !handsOn.MatchString(sourceOf(m.head, seam)) && !slices.ContainsFunc(m.head.Sites, func(s wiring.Site) bool {
		return s.Seam == seam && len(s.Covers) > 0 || partOf(seam, s.Guard) || slices.Contains(s.Gates, seam)
	})
}

// handsOn matches how a middleware calls what lies behind it, also where its router is not known.
var handsOn = regexp.MustCompile(`\b([nN]ext|call_next|ServeHTTP|get_response)\(`)

// recordName matches the variable whose field a test reads.
var recordName = regexp.MustCompile(`(^|[^.\w])\w+\??\.`)

// commonplaces are words that any check may have.
var commonplaces = strings.Fields(`none null true false await fails raises result user request check require middleware`)

// sharesTopic reports whether some code has one of the words that say what a lost test is about. Where there are none, it may.
func sharesTopic(lost, code string) bool {
	topics := slices.DeleteFunc(spelling.Words(recordName.ReplaceAllString(lost, " ")), func(word string) bool {
		return len(word) < 4 || slices.Contains(commonplaces, word)
	})
	return len(topics) == 0 || slices.ContainsFunc(spelling.Words(code), func(word string) bool { return slices.Contains(topics, word) })
}

// askedBy spells what a site of a tree asks: its condition or its guard's name, its constants, and the checks in its guard.
func askedBy(code *wiring.Map, s wiring.Site) string {
	return strings.Join(append([]string{cmp.Or(condition(s.Guard), s.Guard), s.Demand}, code.Checks[s.Guard]...), " ")
}

// isOthersPart reports whether a newcomer is a part of a guard that the seam keeps beside a lost one, and speaks of something else.
func (m *Maps) isOthersPart(came, lost wiring.Site, before, now map[string]wiring.Site) bool {
	for _, kept := range slices.Sorted(maps.Keys(before)) {
		if _, stays := now[kept]; stays && inside(came, kept) && !leadsThrough(lost, kept) {
			return !sharesTopic(askedBy(m.base, lost), askedBy(m.head, came))
		}
	}
	return false
}

// comesBehind reports whether each seam of a middleware that holds this function has gained a guard of some kind.
func (r revision) comesBehind(chosen func(wiring.Site) bool) bool {
	lacks := func(seam string) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(only(r.Maps.after[seam], r.Maps.before[seam]))), chosen)
	}
	return slices.ContainsFunc(r.head.Sites, func(s wiring.Site) bool {
		if _, written := spanOf(s); written || !within(r.is, s.File, s.Line) && !slices.Contains(s.Gates, r.name()) {
			return false
		}
		return len(s.Covers) > 0 && !slices.ContainsFunc(s.Covers, lacks)
	})
}

// gainsCheck reports whether a function stops work in a way that it did not.
func gainsCheck(was, is scope.Refuser) bool {
	for i, now := range is.Checks {
		if is.Fates[i].Stops && !slices.ContainsFunc(was.Checks, func(old scope.Check) bool { return sameCode(old.Text, now.Text) }) {
			return true
		}
	}
	return false
}
