package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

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
	told := sync.OnceValue(func() findings {
		return findings{m.Faults(), slices.Concat(m.Removed(), m.Thinned(), m.Weakened(), m.Unopted())}
	})
	// A function comes after those within it, whose faults it may see too.
	for _, function := range slices.Backward(slices.Sorted(maps.Keys(after.Functions))) {
		was, is := before.Functions[function], after.Functions[function]
		r := revision{m, function, was, is, before, after}
		f, found := r.spoiled()
		if found = found && !m.toldOf(told(), was, is, f) && !m.succeeded(was, is, f); !found {
			f, found = r.loosenedInHelper()
			found = found && !m.toldOf(told(), was, is, f)
		}
		repeated := func(other wiring.Fault) bool {
			return other.Rule == evidence.GuardUnwired && other.Guard == f.Guard || len(is.Logic) > 0 && other.File == is.File && is.First <= other.Line && other.Line <= is.Last
		}
		if found && !m.ignores(f.File) && !slices.ContainsFunc(faults, repeated) {
			f.Key, f.Hash, f.Introduced = function+" "+f.Key, evidence.Digest(f.Message), true
			faults = append(faults, f)
		}
	}
	slices.Reverse(faults)
	return faults
}

// revision is one function before and after a change, with all that the two trees tell of their edited files.
type revision struct {
	*Maps
	function      string
	was, is       scope.Refuser
	before, after scope.Minors
}

// name gives the function's name among the map's Names.
func (r revision) name() string { return r.is.Name }

// lineNow gives the place in the head's function of a line that the base's had.
func (r revision) lineNow(old int) int { return min(r.is.First+old-r.was.First, r.is.Last) }

// spoiled gives the fault of the first rule that finds one. Those that can say more come first.
func (r revision) spoiled() (wiring.Fault, bool) {
	rules := []func() (wiring.Fault, bool){
		r.spoiledCheck, r.lostExit, r.orphanedCheck, r.droppedCheck, r.orphanedGuard, r.loosenedCheck, r.lostMark, r.unmarkedRoute, r.copiedHandler, r.exemptedPath, r.shortcut,
	}
	for _, rule := range rules {
		if f, found := rule(); found {
			return f, true
		}
	}
	return wiring.Fault{}, false
}

func minorsOf(m *wiring.Map) scope.Minors {
	if code, ok := m.Code.(scope.Program); ok {
		return code.Minors()
	}
	return scope.Minors{}
}

// spoiledCheck finds the first check that worked, and now cannot refuse, comes too late or has a new way round it.
func (r revision) spoiledCheck() (wiring.Fault, bool) {
	for i, now := range r.is.Checks {
		j := earlierCheck(r.was, r.is, i)
		if j < 0 || !r.was.Fates[j].Stops || r.was.Fates[j].Fault.Rule != "" {
			continue
		}
		old, fate := r.was.Fates[j], r.is.Fates[i]
		f, found := fate.Fault, fate.Fault.Rule != "" && (!fate.Logs || old.Serves)
		if !found && old.Reads && fate.Drops {
			f, found = wiring.Fault{Rule: evidence.VerdictIgnored, Line: now.Line, Message: "the change drops the verdict of " + now.Title, Remedy: "test it again"}, true
		}
		if !found && old.Serves {
			f, found = freedErrand(r.was.Checks[j:], r.is.Checks, now)
		}
		if !found && fate.Stops {
			// A condition may have been part of what the function returned.
			now.Ways = slices.DeleteFunc(slices.Clone(now.Ways), func(way scope.Way) bool {
				return strings.Count(bare(r.is.Source), bare(way.Operand)) <= strings.Count(bare(r.was.Source), bare(way.Operand))
			})
			f, found = addedWay(r.was.Outline, r.is.Outline, r.was.Checks[j], now)
		}
		if found {
			f.Guard, f.File = fate.Guard, r.is.File
			return f, true
		}
	}
	return wiring.Fault{}, false
}

// lostExit finds a branch that speaks of refusing, and has lost its exit and nothing else, or does nothing in its place.
func (r revision) lostExit() (wiring.Fault, bool) {
	for _, now := range r.is.Branches {
		ended := func(leaves bool) func(scope.Branch) bool {
			return func(old scope.Branch) bool {
				return old.Guard == now.Guard && (old.Text == now.Text || now.Inert) && old.Leaves == leaves
			}
		}
		if !now.Leaves && slices.ContainsFunc(r.was.Branches, ended(true)) && !slices.ContainsFunc(r.was.Branches, ended(false)) && !gainsCheck(r.was, r.is) {
			return wiring.Fault{
				Rule: evidence.RefusalContinues, Guard: now.Guard, File: r.is.File, Line: now.Line, Remedy: "restore the exit",
				Message: fmt.Sprintf("the change takes the exit out of the refusal for `%s`, so the work goes on", now.Condition),
			}, true
		}
	}
	return wiring.Fault{}, false
}

// earlierCheck gives the index of the base's version of a check, or -1: the only one of its name, or else the one that is written alike.
func earlierCheck(was, is scope.Refuser, i int) int {
	if guard := is.Fates[i].Guard; len(usesOf(was, guard)) == 1 && len(usesOf(is, guard)) == 1 {
		return usesOf(was, guard)[0]
	}
	if is.Fates[i].Logs {
		return -1
	}
	return earlierSelf(was.Checks, is.Checks, i)
}

func usesOf(r scope.Refuser, guard string) (indexes []int) {
	for i, fate := range r.Fates {
		if fate.Guard == guard {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
