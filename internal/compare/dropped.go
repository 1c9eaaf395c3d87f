package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// orphanedCheck finds a function that another asked, and that the change leaves in the tree with no use and no successor.
func (r revision) orphanedCheck() (wiring.Fault, bool) {
	for _, fate := range r.was.Fates {
		_, always := r.before.Idle[fate.Guard]
		if at, unused := r.after.Idle[fate.Guard]; unused && !always && fate.Stops && !gainsCheck(r.was, r.is) && !r.writesOut(fate.Guard, r.name()) {
			return wiring.Fault{
				Rule: evidence.GuardUnwired, Guard: fate.Guard, File: at.File, Line: at.Line,
				Message: fmt.Sprintf("the change takes away the last use of %s, whose refusal stopped work in %s", fate.Guard, r.is.File),
				Remedy:  "call it again, or delete it if the check is no longer wanted",
			}, true
		}
	}
	return wiring.Fault{}, false
}

// orphanedGuard finds a function that keeps callers out, by its name or by a denial, and of which another takes away the last use, with nothing in its place.
func (r revision) orphanedGuard() (wiring.Fault, bool) {
	if r.was.Source == r.is.Source {
		return wiring.Fault{}, false
	}
	was := wordsIn(r.was.Source)
	for _, name := range slices.Sorted(maps.Keys(r.after.Idle)) {
		_, always := r.before.Idle[name]
		// A library calls the methods of a middleware that it is given.
		named := was[lastName(name)] > 0 || r.after.Screens[name] && was[lastName(strings.TrimSuffix(name, "."+lastName(name)))] > 0
		if always || !named || !slices.Contains(r.base.Names, name) {
			continue
		}
		denies := r.after.Screens[name] || slices.ContainsFunc(r.was.Logic, func(f func() logic.Func) bool { return logic.AsksHelper(f(), name) })
		if at := r.after.Idle[name]; (denies || spelling.Restricts(lastName(name)) && r.onlyShrinks()) && !r.mayReplace(lastName(name)) {
			return wiring.Fault{
				Rule: evidence.GuardUnwired, Guard: name, File: at.File, Line: at.Line,
				Message: fmt.Sprintf("the change takes away the last use of %s, in %s, and puts nothing in its place", name, r.is.File),
				Remedy:  "call it again, or delete it if the check is no longer wanted",
			}, true
		}
	}
	return wiring.Fault{}, false
}

// onlyShrinks reports whether a function gains no word, other than to make a truth of a value.
func (r revision) onlyShrinks() bool {
	was := wordsIn(r.was.Source)
	for word, times := range wordsIn(r.is.Source) {
		if times > was[word] && word != "Boolean" && word != "bool" {
			return false
		}
	}
	return true
}

// droppedCheck finds a check that a function no longer makes, while its work stays and nothing in the change may do that job.
func (r revision) droppedCheck() (wiring.Fault, bool) {
	for j, fate := range r.was.Fates {
		old := r.was.Checks[j]
		kept := slices.ContainsFunc(r.is.Checks, func(now scope.Check) bool { return sameCode(old.Text, now.Text) })
		if !fate.Owed || !fate.Stops || kept || totalUses(r.after, fate.Guard) >= totalUses(r.before, fate.Guard) {
			continue
		}
		if !r.onlyLoses(r.was, r.is, fate.Guard) || r.mayReplace(old.Text) || r.writesOut(fate.Guard, r.name()) {
			continue
		}
		return wiring.Fault{
			Rule: evidence.GuardRemoved, Guard: fate.Guard, Key: old.Text, File: r.is.File, Line: r.lineNow(old.Line),
			Message: fmt.Sprintf("the change takes out `%s`, keeps the work behind it, and puts no check in its place", phrase.Brief(old.Text, longestQuote)),
			Remedy:  "restore the check, or have an owner accept its removal",
		}, true
	}
	return wiring.Fault{}, false
}

const longestQuote = 100

func totalUses(code scope.Minors, guard string) (n int) {
	for _, r := range code.Functions {
		n += len(usesOf(r, guard))
	}
	return n
}

// onlyLoses reports whether a function keeps all the deeds that the uses of a guard stood before.
func (m *Maps) onlyLoses(was, is scope.Refuser, guard string) bool {
	now := map[string]bool{}
	for _, c := range callsOf(m.head, is.File) {
		now[c.Callee] = now[c.Callee] || is.First <= c.Line && c.Line <= is.Last
	}
	return !slices.ContainsFunc(usesOf(was, guard), func(j int) bool {
		return slices.ContainsFunc(was.Checks[j].Behind, func(errand scope.Errand) bool {
			callee, _, _ := strings.Cut(errand.Callee, "(")
			return !now[errand.Callee] && !now[callee]
		})
	})
}
