package compare

import (
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// This file tells whether the sites already say what a spoiled minor check would.

// findings is what the sites tell of a change.
type findings struct {
	faults []Fault
	losses []Shift
}

// toldOf reports whether a site tells of a guard, or of what the change does to a function: by a new fault or a loss.
func (m *Maps) toldOf(told findings, was, is scope.Refuser, fault wiring.Fault) bool {
	guard := fault.Guard
	return slices.ContainsFunc(told.faults, func(f Fault) bool {
		breaks := fault.Rule == evidence.GuardBypassed && f.Disables() && slices.ContainsFunc(f.Sites, func(id string) bool { return m.headSites[id].File == fault.File && m.headSites[id].Line == fault.Line })
		holds := f.Rule == evidence.GuardUnwired && fault.Rule == f.Rule && slices.ContainsFunc(f.Path, func(step evidence.Step) bool { return step.Name == guard })
		return f.New && (f.Guard == guard || holds || f.Rule == evidence.GuardUnwired && lastName(f.Guard) == guard || breaks || within(is, f.File, f.Line) || strings.HasSuffix(fault.Key, f.Key) && strings.HasPrefix(f.Key, "exempt "))
	}) ||
		slices.ContainsFunc(told.losses, func(loss Shift) bool {
			return loss.Site.Guard == guard || slices.ContainsFunc(loss.Site.Path, func(step evidence.Step) bool { return within(was, step.File, step.Line) })
		})
}

func within(r scope.Refuser, file string, line int) bool {
	return file == r.File && r.First <= line && line <= r.Last
}

// succeeded reports whether a function has a new site, which may take the place of a spoiled check.
func (m *Maps) succeeded(was, is scope.Refuser, fault wiring.Fault) bool {
	return slices.ContainsFunc(m.head.Sites, func(s wiring.Site) bool {
		return m.isNew(s) && !isSwitch(s.Guard) && !isOpposite(condition(s.Guard), condition(fault.Guard)) && within(is, s.File, s.Line) && !keepsCheckAt(was, is, s.Line) && !m.keepsCalls(was, is, s.Guard) &&
			(fault.Rule != evidence.GuardBypassed || !repeatsCheckAt(was, is, s.Line)) && (fault.Rule != evidence.GuardLate || s.Line <= fault.Line)
	})
}

// isOpposite reports whether two conditions make one comparison, each the other way round.
func isOpposite(a, b string) bool {
	return a != b && strings.ReplaceAll(a, "!=", "==") == strings.ReplaceAll(b, "!=", "==")
}

// repeatsCheckAt reports whether a line holds one more copy of a check. A way round another check is no safer for that.
func repeatsCheckAt(was, is scope.Refuser, line int) bool {
	return slices.ContainsFunc(is.Checks, func(now scope.Check) bool {
		return now.Line == line && now.Text != "" && slices.ContainsFunc(was.Checks, func(old scope.Check) bool { return old.Text == now.Text })
	})
}

// keepsCheckAt reports whether a line holds a check that the base has too. It may have come to count as a site, and is no successor for that.
func keepsCheckAt(was, is scope.Refuser, line int) bool {
	for i, now := range is.Checks {
		if now.Line != line {
			continue
		}
		if j := earlierCheck(was, is, i); j >= 0 && was.Fates[j].Guard == is.Fates[i].Guard {
			return true
		}
	}
	return false
}

// keepsCalls reports whether a function called a guard, and does so no more often.
func (m *Maps) keepsCalls(was, is scope.Refuser, guard string) bool {
	before := timesCalled(m.base, was, guard)
	return before > 0 && timesCalled(m.head, is, guard) <= before
}

// timesCalled counts the calls that one function makes of another, by its last name.
func timesCalled(code *wiring.Map, caller scope.Refuser, function string) int {
	return len(slices.DeleteFunc(callsWithin(code, caller), func(c scope.Call) bool { return lastName(c.Callee) != lastName(function) }))
}
