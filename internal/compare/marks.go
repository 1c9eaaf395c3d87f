package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// lostMark finds a guard that a function no longer gives to a route, while it keeps its routes and the change gives no guard anywhere.
func (r revision) lostMark() (wiring.Fault, bool) {
	lost := marksNotIn(r.was.Marks, r.is.Marks)
	isNew := func(name string) bool {
		// An old function of the tree that says nothing of access is no guard in its place.
		idle := func(old string) bool {
			return lastName(old) == name && !spelling.AboutAccess(remark.ReplaceAllString(sourceOf(r.head, old), "")) && !r.Rewrites(old)
		}
		return !slices.Contains(r.was.Setting, name) && !strings.Contains(r.was.Source, name) && !slices.ContainsFunc(r.base.Names, idle)
	}
	if len(lost) == 0 || !tally(r.is.Setting).holds(tally(r.was.Setting)) || slices.ContainsFunc(r.is.Setting, isNew) || r.gainsMark() || r.mayReplace(lost[0].Text) {
		return wiring.Fault{}, false
	}
	mark := lost[0]
	return wiring.Fault{
		Rule: evidence.GuardRemoved, Guard: mark.Name, Key: mark.On + " " + mark.Text, File: r.is.File, Line: r.lineNow(mark.Line),
		Message: fmt.Sprintf("the change takes `%s` off %s, and puts no check in its place", phrase.Brief(mark.Text, longestQuote), mark.On),
		Remedy:  "restore it, or have an owner accept its removal",
	}, true
}

// unmarkedRoute finds a handler that a function only registered with a guard, and now registers once more with none.
func (r revision) unmarkedRoute() (wiring.Fault, bool) {
	for _, mark := range r.is.Marks {
		for _, handler := range mark.Handlers {
			marked := len(slices.DeleteFunc(slices.Clone(r.is.Marks), func(other scope.Mark) bool {
				return other.Name != mark.Name || !slices.Contains(other.Handlers, handler)
			}))
			if tally(r.was.Setting)[handler] == marked && tally(r.is.Setting)[handler] > marked && !r.gainsMark() {
				return wiring.Fault{
					Rule: evidence.GuardBypassed, Guard: mark.Name, Key: handler, File: r.is.File, Line: mark.Line,
					Message: fmt.Sprintf("the change adds a way to %s without `%s`, which guards it on %s", handler, phrase.Brief(mark.Text, longestQuote), mark.On),
					Remedy:  "give the new route the same guard, or have an owner accept it",
				}, true
			}
		}
	}
	return wiring.Fault{}, false
}

func (r revision) gainsMark() bool {
	for function, now := range r.after.Functions {
		if len(marksNotIn(now.Marks, r.before.Functions[function].Marks)) > 0 {
			return true
		}
	}
	return false
}

// marksNotIn gives the marks for which others have no like one in a like place.
func marksNotIn(marks, others []scope.Mark) []scope.Mark {
	others = slices.Clone(others)
	return slices.DeleteFunc(slices.Clone(marks), func(mark scope.Mark) bool {
		i := slices.IndexFunc(others, func(other scope.Mark) bool { return other.On == mark.On && sameCode(other.Text, mark.Text) })
		if i >= 0 {
			others = slices.Delete(others, i, i+1)
		}
		return i >= 0
	})
}
