package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// Overtaken gives the faults that only the base can show: work that has come out from behind a check, and a
// condition that has been put in its way. What a check stood before says more than any name. It needs the maps' Code.
func (m *Maps) Overtaken() []wiring.Fault {
	if len(m.NewProblems()) > 0 {
		return nil
	}
	told, known := map[string]bool{}, m.Faults()
	for _, f := range known {
		for _, id := range f.Sites {
			told[id] = told[id] || f.New
		}
	}
	var faults []wiring.Fault
	before, after := outlinesOf(m.base), outlinesOf(m.head)
	for _, function := range slices.Sorted(maps.Keys(after)) {
		was, is := before[function], after[function]
		for i, now := range is.Checks {
			if slices.ContainsFunc(now.Sites, func(id string) bool { return told[id] }) {
				continue
			}
			f, found := lostAwait(was.Checks, now)
			j := earlierSelf(was.Checks, is.Checks, i)
			if !found && j >= 0 {
				f, found = freedErrand(was.Checks[j:], is.Checks, now)
			}
			if !found && j >= 0 {
				f, found = doneRegardless(was.Checks[j], now)
			}
			if !found && j >= 0 {
				f, found = addedWay(was, is, was.Checks[j], now)
			}
			if !found && j >= 0 {
				f, found = sideDoor(was, was.Checks[j], now)
			}
			found = found && (f.Rule != evidence.GuardBypassed || !m.upholdsAt(m.head, is.File, now.Line))
			sameWay := func(other Fault) bool {
				return other.New && other.Rule == f.Rule && other.File == is.File && strings.Contains(other.Message, "`"+f.Key+"`")
			}
			if site, listed := m.headSites[now.Sites[0]]; found && listed && !slices.ContainsFunc(known, sameWay) {
				f.Guard, f.Declared, f.Seam, f.Path, f.Sites = site.Guard, site.Declared, site.Seam, site.Path, now.Sites
				f.File, f.Hash, f.Introduced = is.File, evidence.Digest(now.Text, f.Key), true
				faults = append(faults, f)
			}
		}
	}
	return faults
}

func outlinesOf(m *wiring.Map) map[string]scope.Outline {
	if code, ok := m.Code.(scope.Program); ok {
		return code.Outlines()
	}
	return nil
}

// earlierSelf gives the index of the base's version of a check, or -1: the one that is written alike, or else the
// one that has gone and of which it holds every word. Like checks are paired in order, if there are as many as before.
func earlierSelf(before, now []scope.Check, i int) int {
	alike := func(checks []scope.Check, text string) (found []int) {
		for k, c := range checks {
			if sameCode(c.Text, text) {
				found = append(found, k)
			}
		}
		return found
	}
	switch olds, twins := alike(before, now[i].Text), alike(now, now[i].Text); {
	case len(olds) == len(twins):
		return olds[slices.Index(twins, i)]
	case len(olds) > 0 || len(twins) > 1:
		return -1
	}
	return slices.IndexFunc(before, func(old scope.Check) bool {
		return old.Text != "" && len(alike(now, old.Text)) < len(alike(before, old.Text)) && wordsIn(now[i].Text).holds(wordsIn(old.Text))
	})
}

// lostAwait finds a library's guard that its function awaited each time, and no longer does. Only an owner can
// tell whether the await was needless.
func lostAwait(before []scope.Check, now scope.Check) (wiring.Fault, bool) {
	olds := slices.DeleteFunc(slices.Clone(before), func(old scope.Check) bool { return old.Title != now.Title })
	return wiring.Fault{
		Rule: evidence.GuardBypassed, Key: "unawaited", Line: now.Line,
		Message: fmt.Sprintf("the change no longer awaits %s; if that gives a promise, the work goes on whatever its verdict", now.Title),
		Remedy:  "await it, or have an owner accept that it answers at once",
	}, now.Unawaited && len(olds) > 0 && !slices.ContainsFunc(olds, func(old scope.Check) bool { return !old.Awaited })
}

// freedErrand finds an errand that only ran behind a check, and now runs without it. fromOld holds the base's
// checks from that one on. Two steps may change places, each with the check that is its own.
func freedErrand(fromOld, checks []scope.Check, now scope.Check) (wiring.Fault, bool) {
	for _, errand := range now.Ahead {
		same := func(other scope.Errand) bool { return sameCode(other.Callee, errand.Callee) }
		tookItsCheck := func() bool {
			return len(now.Behind) > 0 && slices.ContainsFunc(fromOld[1:], func(later scope.Check) bool {
				ownStep := slices.ContainsFunc(fromOld[0].Behind, func(own scope.Errand) bool { return own.Line <= later.Line })
				return ownStep && slices.ContainsFunc(checks, func(c scope.Check) bool {
					return sameCode(c.Text, later.Text) && c.Line < now.Line && slices.ContainsFunc(c.Behind, func(own scope.Errand) bool {
						return same(own) && own.Line == errand.Line
					})
				})
			})
		}
		switch old := fromOld[0]; {
		case !slices.ContainsFunc(old.Behind, same) || slices.ContainsFunc(slices.Concat(old.Unasked, old.Ahead), same) || tookItsCheck():
		case errand.When == "":
			return wiring.Fault{
				Rule: evidence.GuardLate, Key: "before " + errand.Callee, Line: now.Line, Early: errand.Callee,
				Message: fmt.Sprintf("the change runs `%s` before %s, so a refusal comes too late", errand.Callee, now.Title),
				Remedy:  fmt.Sprintf("move the check back above `%s`", errand.Callee),
			}, true
		default:
			return newWay(errand.When, errand.Line, fmt.Sprintf("`%s` now runs without %s", errand.Callee, now.Title)), true
		}
	}
	return wiring.Fault{}, false
}

// sideDoor finds a new branch ahead of a check of who may, that makes a change in a function whose errands all lay behind that check.
func sideDoor(was scope.Outline, old, now scope.Check) (wiring.Fault, bool) {
	for _, errand := range now.Ahead {
		tested := slices.ContainsFunc(was.Conditions, func(operand string) bool { return wordsIn(errand.When).holds(wordsIn(operand)) })
		if errand.Changes && errand.When != "" && !tested && errand.Line < now.Line && old.Denies && len(old.Behind) > 0 && len(old.Unasked) == 0 {
			return newWay(errand.When, errand.Line, fmt.Sprintf("`%s` runs without %s", errand.Callee, now.Title)), true
		}
	}
	return wiring.Fault{}, false
}

// addedWay finds a way round a check that rests on a new condition. A function that has lost a
// condition too may only have reworded it.
func addedWay(was, is scope.Outline, old, now scope.Check) (wiring.Fault, bool) {
	before, after := conditionsOf(was), conditionsOf(is)
	if !after.holds(before) {
		return wiring.Fault{}, false
	}
	for _, way := range now.Ways {
		had := slices.ContainsFunc(old.Ways, func(other scope.Way) bool {
			return sameCode(other.When, way.When) || slices.Contains(way.With, other.Operand) // one more condition narrows an old way
		})
		if operand := bare(way.Operand); after[operand] > before[operand] && !had {
			return newWay(way.When, way.Line, "the work now goes on without "+now.Title), true
		}
	}
	return wiring.Fault{}, false
}

func conditionsOf(outline scope.Outline) wording {
	counts := wording{}
	for _, condition := range outline.Conditions {
		counts[bare(condition)]++
	}
	return counts
}

func newWay(when string, line int, what string) wiring.Fault {
	return wiring.Fault{
		Rule: evidence.GuardBypassed, Key: when, Line: line, Message: fmt.Sprintf("when `%s`, %s", when, what),
		Remedy: "take this way round out, or have an owner accept it",
	}
}
