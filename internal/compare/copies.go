package compare

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// To be a copy, a function makes at least leastCalls of another's calls, leastWork of them from behind its check.
const leastCalls, leastWork = 3, 2

// Copies gives a bypass for each new function that repeats the guarded work of another in its
// file, does nothing else, and leaves the denial out. It needs the maps' Code.
func (m *Maps) Copies() []wiring.Fault {
	var faults []wiring.Fault
	files, told := map[string]*fileCalls{}, map[string]bool{}
	for _, s := range m.head.Sites {
		span, written := spanOf(s)
		if m.isNew(s) || !written {
			continue
		}
		if files[s.File] == nil {
			files[s.File] = m.fileCalls(s.File)
		}
		file := files[s.File]
		for _, name := range file.added {
			calls := file.by[name]
			if !told[s.File+name] && isCopy(calls, file.by[span.In], span) && slices.Contains(refusals(m.head, s), denial) && m.runsWithout(name, file, s, span) {
				told[s.File+name] = true
				faults = append(faults, wiring.Fault{
					Rule: evidence.GuardBypassed, Guard: s.Guard, Seam: s.Seam, Key: "copy " + name, File: s.File, Line: calls[0].Line,
					Hash:    evidence.Digest(slices.Sorted(maps.Keys(deeds(calls)))...),
					Message: fmt.Sprintf("the new function %s repeats the work of %s without %s, which guards it there", lastName(name), lastName(span.In), s.Guard),
					Remedy:  "make the same check in it, or have an owner accept it",
					Path:    []evidence.Step{{Name: lastName(name), File: s.File, Line: calls[0].Line}},
				})
			}
		}
	}
	return faults
}

// fileCalls holds the calls of a file in the head, by function, and the functions that the change adds to it.
type fileCalls struct {
	by    map[string][]scope.Call
	added []string
}

func (m *Maps) fileCalls(name string) *fileCalls {
	file := &fileCalls{by: map[string][]scope.Call{}}
	for _, c := range callsOf(m.head, name) {
		file.by[c.In] = append(file.by[c.In], c)
	}
	added := maps.Clone(file.by)
	for _, c := range callsOf(m.base, name) {
		delete(added, c.In)
	}
	file.added = slices.Sorted(maps.Keys(added))
	return file
}

// routine matches the calls that any function makes: of a plain name, and to log, to format or to answer.
var routine = regexp.MustCompile(`(?i)^[^.]*$|log|err|^(fmt|strings|strconv|json|http|time|c|w|rw|r|req|request|res|reply|ctx)\.`)

func deeds(calls []scope.Call) map[string]bool {
	found := map[string]bool{}
	for _, c := range calls {
		if !routine.MatchString(c.Callee) {
			found[c.Callee] = true
		}
	}
	return found
}

// isCopy reports whether some calls are all among an original's, and are much of those behind its check.
func isCopy(calls, original []scope.Call, span scope.Span) bool {
	own, all := deeds(calls), deeds(original)
	work := deeds(slices.DeleteFunc(slices.Clone(original), func(c scope.Call) bool { return !span.Holds(c) }))
	shared := 0
	for callee := range own {
		if !all[callee] {
			return false
		} else if work[callee] {
			shared++
		}
	}
	return len(own) >= leastCalls && shared >= leastWork && 3*shared > len(work)
}

// runsWithout reports whether a new function is in use, has no finding yet, and nothing in or before it may do a site's job.
func (m *Maps) runsWithout(name string, file *fileCalls, s wiring.Site, span scope.Span) bool {
	calls := func(function, callee string) bool {
		return slices.ContainsFunc(file.by[function], func(c scope.Call) bool { return lastName(c.Callee) == lastName(callee) })
	}
	near := []string{name}
	for function := range file.by {
		if calls(function, name) {
			near = append(near, function)
		}
	}
	isOwn := func(seam string) bool { return lastName(seam) == lastName(name) }
	reported := slices.ContainsFunc(m.head.Faults, func(f wiring.Fault) bool { return f.Rule == evidence.GuardBypassed && isOwn(f.Seam) })
	if reported || slices.Contains(near, span.In) || len(near) == 1 && !slices.ContainsFunc(m.head.Seams, isOwn) {
		return false
	}
	// A guard that the original has too, and that is not this one, is no substitute.
	return !slices.ContainsFunc(m.head.Sites, func(other wiring.Site) bool {
		at, _ := spanOf(other)
		_, shared := m.after[s.Seam][other.Guard]
		here := other.File == s.File && slices.Contains(near, at.In) && (at.In == name || m.isNew(other) || other.Guard == s.Guard) || slices.ContainsFunc(seamsOf(other), isOwn)
		return here && (other.Guard == s.Guard || !shared)
	})
}

// copiedHandler finds a new handler that does another's work without its decorator or its test of whose the record is, and has no guard which that lacks.
func (r revision) copiedHandler() (wiring.Fault, bool) {
	name := r.name()
	if r.was.Source != "" || len(r.is.Logic) == 0 || !slices.Contains(r.head.Seams, name) && len(r.is.Marks) == 0 || len(callsTo(r.head, r.is.File, name)) > 0 {
		return wiring.Fault{}, false
	}
	repeat := r.is.Logic[0]()
	demands := tally(demand.FindAllString(repeat.Head, -1))
	for _, function := range slices.Sorted(maps.Keys(r.after.Functions)) {
		other := r.after.Functions[function]
		if other.File != r.is.File || r.before.Functions[function].Source == "" || len(other.Logic) == 0 {
			continue
		}
		original := other.Logic[0]()
		stricter := len(only(r.Maps.after[name], r.Maps.after[original.Name])) > 0 ||
			!tally(demand.FindAllString(original.Head, -1)).holds(demands) ||
			slices.ContainsFunc(r.is.Marks, func(mark scope.Mark) bool { return !strings.Contains(other.Source, mark.Text) })
		if stricter {
			continue
		}
		if own := r.ownMiddleware(original.Name, name); own != "" && original.Screen == nil {
			original.Screen = &logic.Step{Kind: logic.If, Text: own}
		}
		if gap, found := logic.Repeats(original, repeat); found {
			check := phrase.Brief(gap.Gate.Text, longestQuote)
			return wiring.Fault{
				Rule: evidence.GuardBypassed, Guard: original.Name + ": " + check, Key: "copy", File: r.is.File, Line: gap.Work.Line,
				Message: fmt.Sprintf("the new function %s calls `%s` without the check `%s`, which guards that in %s",
					lastName(name), gap.Work.Deed, check, lastName(original.Name)),
				Remedy: "make the same check in it, or have an owner accept it",
			}, true
		}
	}
	return wiring.Fault{}, false
}

// ownMiddleware names a guard of access that is put before one handler alone, and that another lacks, or gives "".
func (m *Maps) ownMiddleware(handler, other string) string {
	lacked := only(m.after[handler], m.after[other])
	for _, guard := range slices.Sorted(maps.Keys(lacked)) {
		s := lacked[guard]
		if _, written := spanOf(s); !written && s.Seam == handler && len(s.Covers) == 0 && ControlsAccess(s) {
			return guard
		}
	}
	return ""
}

// demand matches what a handler's decorators may ask of callers: a named constant, or a high rank.
var demand = regexp.MustCompile(`\b[A-Z][A-Z_]{2,}\b|(?i:admin|staff|superuser)`)
