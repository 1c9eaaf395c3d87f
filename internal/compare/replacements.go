package compare

import (
	"maps"
	"regexp"
	"slices"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// This file tells whether a change adds anything that may do the job of a check which it takes out of a function.

// mayReplace reports whether the change gives this function a check or a filter for the caller, or adds a check elsewhere
// that is like the lost one. With no lost test to go by, any is.
func (r revision) mayReplace(lost string) bool {
	if gainsCheck(r.was, r.is) || logic.CallersFilter(r.is.Source) != "" && logic.CallersFilter(r.was.Source) == "" {
		return true
	}
	topics := topicsOf(lost)
	alike := func(code string) bool {
		return len(topics) == 0 || slices.ContainsFunc(spelling.Words(code), func(word string) bool { return slices.Contains(topics, word) })
	}
	for function, is := range r.after.Functions {
		if was := r.before.Functions[function]; gainsCheck(was, is) && alike(is.Source) && (was.Source != "" || !r.isNewHandler(is.Name)) {
			return true
		}
	}
	likeSite := func(s wiring.Site) bool { return alike(s.Guard + " " + s.Demand + " " + sourceOf(r.head, s.Guard)) }
	return r.comesBehind(likeSite) || slices.ContainsFunc(r.head.Sites, func(s wiring.Site) bool {
		if within(r.is, s.File, s.Line) {
			return r.isNew(s) && !keepsCheckAt(r.was, r.is, s.Line)
		}
		return r.isNew(s) && !r.isNewHandler(s.Seam) && likeSite(s)
	})
}

// isNewHandler reports whether the change adds a seam whose checks are its own: it is no middleware, and neither it nor this function names the other.
func (r revision) isNewHandler(seam string) bool {
	names := func(source, function string) bool { return wordsIn(source)[lastName(function)] > 0 }
	screens := func(s wiring.Site) bool {
		return s.Seam == seam && len(s.Covers) > 0 || partOf(seam, s.Guard) || slices.Contains(s.Gates, seam)
	}
	return r.Maps.before[seam] == nil && slices.Contains(r.head.Seams, seam) && !names(sourceOf(r.head, seam), r.name()) && !names(r.is.Source, seam) &&
		!slices.ContainsFunc(r.head.Sites, screens)
}

// recordName matches the variable whose field a test reads.
var recordName = regexp.MustCompile(`(^|[^.\w])\w+\??\.`)

// topicsOf gives the words that say what a test is about.
func topicsOf(test string) []string {
	return slices.DeleteFunc(spelling.Words(recordName.ReplaceAllString(test, " ")), func(word string) bool {
		return len(word) < 4 || slices.Contains([]string{"none", "null", "true", "false", "await", "fails", "raises", "result", "user"}, word)
	})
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
