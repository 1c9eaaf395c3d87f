package compare

import (
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// This file tells the ways round a guard that open nothing new.

// Unexcused gives the head's faults, less the discovered bypasses that open nothing which the base kept shut. It needs the maps' Code.
func (m *Maps) Unexcused() []wiring.Fault {
	return slices.DeleteFunc(slices.Clone(m.head.Faults), func(f wiring.Fault) bool {
		return f.Rule == evidence.GuardBypassed && !f.Declared &&
			(m.narrows(f) || m.wentWithout(f) || m.cameToLight(f) || m.cameWithCheck(f) || m.onlyRearranged(f) || m.inBase(f) >= 0 && m.leavesAlone(f) || !f.OnRequest && (m.skipsOnlyAdditions(f) || m.followsFromLoss(f)))
	})
}

// narrows reports whether a way round a guard is one of the base's, with one more condition at its end.
func (m *Maps) narrows(f wiring.Fault) bool {
	return !alternated.MatchString(f.Key) && slices.ContainsFunc(m.base.Faults, func(old wiring.Fault) bool {
		more, longer := strings.CutPrefix(f.Key, old.Key)
		return old.Rule == f.Rule && old.Guard == f.Guard && old.Seam == f.Seam && longer && (strings.HasPrefix(more, " && ") || strings.HasPrefix(more, " and "))
	})
}

// followsFromLoss reports whether a seam lacks a guard that it never had before work that it did all along, and stands out for that only because
// the change takes another from it. That loss is the finding.
func (m *Maps) followsFromLoss(f wiring.Fault) bool {
	_, had := m.before[f.Seam][f.Guard]
	return len(f.Sites) == 0 && !had && len(m.before[f.Seam]) > len(m.after[f.Seam]) && len(f.Path) > 1 &&
		wordsIn(sourceOf(m.base, f.Path[0].Name))[lastName(f.Path[1].Name)] > 0
}

// wentWithout reports whether the base's seam went without the same guard, on its way to work that it did beside this. Only the first such work of a seam is named.
func (m *Maps) wentWithout(f wiring.Fault) bool {
	last := len(f.Path) - 1
	return len(f.Sites) == 0 && last > 0 && m.inBase(f) < 0 && wordsIn(sourceOf(m.base, f.Path[last-1].Name))[lastName(f.Path[last].Name)] > 0 &&
		slices.ContainsFunc(m.base.Faults, func(old wiring.Fault) bool {
			return old.Rule == f.Rule && old.Guard == f.Guard && old.Seam == f.Seam && len(old.Sites) == 0
		})
}

// cameToLight reports whether the base had each call on a seam's way round a guard, and the change neither takes a guard from that seam nor names it anywhere new.
func (m *Maps) cameToLight(f wiring.Fault) bool {
	if len(f.Sites) > 0 || len(f.Path) < 2 || f.Path[0].Name != f.Seam || m.before[f.Seam] == nil || m.inBase(f) >= 0 || len(only(m.before[f.Seam], m.after[f.Seam])) > 0 {
		return false
	}
	way := slices.DeleteFunc(slices.Clone(f.Path), func(step evidence.Step) bool { return step.Name != f.Seam && closure.MatchString(step.Name) })
	for i, step := range way[1:] {
		if wordsIn(sourceOf(m.base, way[i].Name))[lastName(step.Name)] == 0 {
			return false
		}
	}
	// One that was in use with no guard at all has none to miss where it is named anew.
	return mentions(m.head, f.Seam) <= mentions(m.base, f.Seam) || len(m.before[f.Seam]) == 0 && mentions(m.base, f.Seam) > 1
}

// cameWithCheck reports whether a way round lies in the very line that asks its guard, and the change only moves that line to a new function.
func (m *Maps) cameWithCheck(f wiring.Fault) bool {
	name, found := outermostAround(m.head, f.File, f.Line)
	function := minorsOf(m.head).Functions[name]
	lines := strings.Split(function.Source, "\n")
	if !found || !m.adds(function.Name) || f.Line-function.First >= len(lines) {
		return false
	}
	line := strings.TrimSpace(lines[f.Line-function.First])
	said := wordsIn(line)
	return said[lastName(f.Guard)] > 0 && timesWritten(m.base, line) >= timesWritten(m.head, line) && setting(f.Message) != "" &&
		!slices.ContainsFunc(spelling.Words(setting(f.Message)), func(word string) bool { return !strings.Contains(strings.ToLower(line), word) })
}

// skipsOnlyAdditions reports whether the change has added to a guard all that a bypass leaves out, as with a stricter check under a setting.
func (m *Maps) skipsOnlyAdditions(f wiring.Fault) bool {
	added, was := wordsIn(sourceOf(m.head, f.Guard)), wordsIn(sourceOf(m.base, f.Guard))
	for word, n := range was {
		added[word] -= n
	}
	return f.Skips != "" && len(was) > 0 && added.holds(wordsIn(f.Skips))
}
