package compare

import (
	"fmt"
	"maps"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// Spoiled gives a fault for each function with a minor check that stopped work in the base, and whose code the change
// keeps and makes useless. That the check worked says more than any name. It needs the maps' Code.
func (m *Maps) Spoiled() []wiring.Fault {
	before, after := minorsOf(m.base), minorsOf(m.head)
	if len(before.Functions) == 0 || len(m.NewProblems()) > 0 {
		return nil
	}
	var faults []wiring.Fault
	for _, function := range slices.Sorted(maps.Keys(after.Functions)) {
		was, is := before.Functions[function], after.Functions[function]
		f, found := spoiledCheck(was, is)
		if !found {
			f, found = orphanedCheck(was, is, after.Idle)
		}
		repeated := func(other wiring.Fault) bool { return other.Rule == evidence.GuardUnwired && other.Guard == f.Guard }
		if found && !m.ignores(f.File) && !slices.ContainsFunc(faults, repeated) && !m.toldOf(was, is, f.Guard) {
			f.Key, f.Hash, f.Introduced = function+" "+f.Key, evidence.Digest(f.Message), true
			faults = append(faults, f)
		}
	}
	return faults
}

func minorsOf(m *wiring.Map) scope.Minors {
	if code, ok := m.Code.(scope.Program); ok {
		return code.Minors()
	}
	return scope.Minors{}
}

// spoiledCheck finds the first check that worked, and now cannot refuse, comes too late or has a new way round it.
func spoiledCheck(was, is scope.Refuser) (wiring.Fault, bool) {
	for i, now := range is.Checks {
		j := earlierSelf(was.Checks, is.Checks, i)
		fate := is.Fates[i]
		if fate.Logs {
			j = silenced(was, is, fate.Guard)
		}
		if j < 0 || !was.Fates[j].Stops {
			continue
		}
		f, found := fate.Fault, fate.Fault.Rule != ""
		if !found && fate.Stops && was.Fates[j].Blames {
			// A branch that does without a minor check may have no need of it.
			now.Ahead = slices.DeleteFunc(slices.Clone(now.Ahead), func(errand scope.Errand) bool { return errand.When != "" })
			f, found = freedErrand(was.Checks[j:], is.Checks, now)
		}
		if !found && fate.Stops {
			f, found = addedWay(was.Outline, is.Outline, was.Checks[j], now)
		}
		if found {
			f.Guard, f.File = fate.Guard, is.File
			return f, true
		}
	}
	return wiring.Fault{}, false
}

// silenced gives the index of the base's check that blamed the request on a condition for which nothing stops the work now, or -1.
func silenced(was, is scope.Refuser, guard string) int {
	if slices.ContainsFunc(is.Fates, func(now scope.Fate) bool { return now.Guard == guard && now.Stops }) {
		return -1
	}
	return slices.IndexFunc(was.Fates, func(old scope.Fate) bool { return old.Guard == guard && old.Blames })
}

// orphanedCheck finds a function that another asked, and that the change leaves in the tree with no use and no successor.
func orphanedCheck(was, is scope.Refuser, idle map[string]scope.Position) (wiring.Fault, bool) {
	for i, now := range is.Checks {
		if is.Fates[i].Stops && !slices.ContainsFunc(was.Checks, func(old scope.Check) bool { return sameCode(old.Text, now.Text) }) {
			return wiring.Fault{}, false
		}
	}
	for _, fate := range was.Fates {
		if at, unused := idle[fate.Guard]; unused && fate.Stops {
			return wiring.Fault{
				Rule: evidence.GuardUnwired, Guard: fate.Guard, File: at.File, Line: at.Line,
				Message: fmt.Sprintf("the change takes away the last use of %s, whose refusal stopped work in %s", fate.Guard, is.File),
				Remedy:  "call it again, or delete it if the check is no longer wanted",
			}, true
		}
	}
	return wiring.Fault{}, false
}

// toldOf reports whether a site tells of a guard, or of what the change does to a function: by a new fault, a loss or a successor.
func (m *Maps) toldOf(was, is scope.Refuser, guard string) bool {
	within := func(r scope.Refuser, file string, line int) bool {
		return file == r.File && r.First <= line && line <= r.Last
	}
	return slices.ContainsFunc(m.Faults(), func(f Fault) bool { return f.New && (f.Guard == guard || within(is, f.File, f.Line)) }) ||
		slices.ContainsFunc(slices.Concat(m.Removed(), m.Thinned(), m.Weakened()), func(loss Shift) bool {
			return loss.Site.Guard == guard || slices.ContainsFunc(loss.Site.Path, func(step evidence.Step) bool { return within(was, step.File, step.Line) })
		}) ||
		slices.ContainsFunc(m.head.Sites, func(s wiring.Site) bool {
			_, had := m.baseSites[s.ID]
			return !had && within(is, s.File, s.Line)
		})
}
