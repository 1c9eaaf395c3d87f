package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// lostMark finds a guard that a function no longer gives to a route, while it keeps its routes and the change gives no guard anywhere.
func (m *Maps) lostMark(was, is scope.Refuser, before, after scope.Minors) (wiring.Fault, bool) {
	lost := marksNotIn(was.Marks, is.Marks)
	isNew := func(name string) bool { return !strings.Contains(was.Source, name) }
	if len(lost) == 0 || !tally(is.Setting).holds(tally(was.Setting)) || slices.ContainsFunc(is.Setting, isNew) || m.mayReplace(before, after) {
		return wiring.Fault{}, false
	}
	for function, now := range after.Functions {
		if len(marksNotIn(now.Marks, before.Functions[function].Marks)) > 0 {
			return wiring.Fault{}, false
		}
	}
	mark := lost[0]
	return wiring.Fault{
		Rule: evidence.GuardRemoved, Guard: mark.Name, Key: mark.On + " " + mark.Text, File: is.File, Line: min(is.First+mark.Line-was.First, is.Last),
		Message: fmt.Sprintf("the change takes `%s` off %s, and puts no check in its place", phrase.Brief(mark.Text, longestQuote), mark.On),
		Remedy:  "restore it, or have an owner accept its removal",
	}, true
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
