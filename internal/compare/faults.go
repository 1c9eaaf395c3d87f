package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

// This file tells which faults of the head the base had too, and which count.

// Fault is a fault of the head that is to be reported.
type Fault struct {
	wiring.Fault
	// New is false when the base has it too, in code that the change leaves alone.
	New bool
}

// Faults gives the head's faults, less the bypasses that are probably meant.
func (m *Maps) Faults() []Fault {
	var faults []Fault
	for _, f := range m.head.Faults {
		// Where no rule was applied to the base, only its sites can tell what is new.
		unjudged := slices.Contains(m.base.Unjudged, f.File) || len(f.Sites) == 0 && len(m.base.Unjudged) > 0 && !f.Introduced
		i := m.inBase(f)
		edited := slices.ContainsFunc(f.Sites, func(id string) bool {
			// An unwired guard shares its helpers with guards that run, and an edit of those says nothing of it.
			return m.Edits(m.headSites[id]) && (f.Rule != evidence.GuardUnwired || m.headSites[id].Guard == f.Guard)
		})
		introduced := i < 0 && (!unjudged || len(f.Sites) == 0 && !m.wasIdle(f) || slices.ContainsFunc(f.Sites, func(id string) bool { return m.Affects(m.headSites[id]) }))
		if f.Rule == evidence.GuardBypassed && !f.Declared && !m.bypassCounts(f, introduced && (!unjudged || edited), edited) {
			continue
		}
		faults = append(faults, Fault{f, introduced || edited || i >= 0 && m.base.Faults[i].Hash != f.Hash})
	}
	return faults
}

// wasIdle reports whether the base had an unwired guard's function too, and no site of it.
func (m *Maps) wasIdle(f wiring.Fault) bool {
	return f.Rule == evidence.GuardUnwired && slices.Contains(m.base.Names, f.Guard) &&
		!slices.ContainsFunc(m.base.Sites, func(s wiring.Site) bool { return leadsThrough(s, f.Guard) })
}

// inBase gives the index of the base's version of a fault, or -1.
func (m *Maps) inBase(f wiring.Fault) int {
	// Faults that share a key are counted through the tree, so a new one may take an old one's number.
	if was := toldAs(m.base.Faults, f); len(was) == 1 && len(toldAs(m.head.Faults, f)) == 1 && sameKey(uncounted(m.base.Faults[was[0]].Key), uncounted(f.Key)) {
		return was[0]
	}
	return slices.IndexFunc(m.base.Faults, func(old wiring.Fault) bool {
		return old.Rule == f.Rule && (m.sameGuard(old.Guard, f.Guard) || f.Rule == evidence.GuardBypassed && (m.nowHolds(f.Guard, old.Guard) || m.isOwnWay(old, f))) && m.sameSeam(old, f) &&
			(sameKey(old.Key, f.Key) && !m.staysApart(old, f) || m.moved(old, f) || old.Seam != f.Seam && f.Rule != evidence.GuardBypassed && old.Hash == f.Hash)
	})
}

// toldAs gives the indexes of the faults that say just what f says, in its file.
func toldAs(faults []wiring.Fault, f wiring.Fault) (indexes []int) {
	for i, other := range faults {
		if other.Rule == f.Rule && other.Guard == f.Guard && other.Seam == f.Seam && other.File == f.File && other.Message == f.Message {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// staysApart reports whether the head still has a fault of the base, as one other than f.
func (m *Maps) staysApart(old, f wiring.Fault) bool {
	return (old.File != f.File || old.Message != f.Message) && len(toldAs(m.head.Faults, old)) >= len(toldAs(m.base.Faults, old))
}

func uncounted(key string) string { return ordinal.ReplaceAllString(key, "$1") }

var ordinal = regexp.MustCompile(`#\d+( by default)?$`)

// isOwnWay reports whether a setting that took a guard round its helper now takes it round its own checks.
func (m *Maps) isOwnWay(old, now wiring.Fault) bool {
	return !old.OnRequest && !now.OnRequest && sameKey(old.Key, now.Key) && strings.HasPrefix(old.Message, now.Guard+" ") && strings.HasPrefix(now.Message, now.Guard+" ")
}

// emptiness gives one spelling to the tests of whether a text or a list is empty.
var emptiness = strings.NewReplacer("len ", "", " <= 0", " == 0", " < 1", " == 0", ` == ""`, " == 0", " > 0", " ! = 0", " >= 1", " ! = 0", ` ! = ""`, " ! = 0")

// sameKey reports whether a fault's key is what it was, or has only ceased to hold by default.
func sameKey(old, now string) bool {
	old, now = emptiness.Replace(old), emptiness.Replace(now)
	return sameCode(old, now) || sameCode(old, now+" by default")
}

// Undoubted gives the head's faults, less those that the base has too and that an analysis with no
// known guards did not find. That a guard is in doubt elsewhere is no reason to raise those.
func (m *Maps) Undoubted(discovered []wiring.Fault) []wiring.Fault {
	return slices.DeleteFunc(slices.Clone(m.head.Faults), func(f wiring.Fault) bool {
		same := func(other wiring.Fault) bool {
			return other.Rule == f.Rule && other.File == f.File && other.Line == f.Line
		}
		return !f.Declared && !slices.ContainsFunc(discovered, same) && m.inBase(f) >= 0
	})
}

// moved reports whether a bypass has only gone into another function, such as a helper or a
// transaction's callback, or with its function into another module or class.
func (m *Maps) moved(old, now wiring.Fault) bool {
	alike := plain(unqualified(m.base, old.Message)) == plain(unqualified(m.head, now.Message))
	if function, _, _ := strings.Cut(now.Message, " "); !now.OnRequest && (m.adds(function) || m.adds(now.Guard)) {
		// A new helper may know the same setting by a shorter path.
		alike = alike || setting(old.Message) != "" && setting(old.Message) == setting(now.Message)
	}
	return now.Rule == evidence.GuardBypassed && alike && !slices.ContainsFunc(m.head.Faults, func(f wiring.Fault) bool {
		return f.Rule == old.Rule && f.Guard == old.Guard && f.Key == old.Key
	})
}

var holderOfField = regexp.MustCompile(`[\pL_$][\pL\pN_$]*(\([^()]*\))?\.`)

// setting gives the condition in a bypass's message, without the holders of its fields.
func setting(message string) string {
	_, when, _ := strings.Cut(message, " when ")
	if quoted, first := strings.CutPrefix(message, "when `"); first {
		when, _, _ = strings.Cut(quoted, "`, ")
	}
	return strings.ToLower(holderOfField.ReplaceAllString(when, ""))
}

// sameSeam reports whether two faults share a seam. A fault within a guard names only the first of many.
func (m *Maps) sameSeam(old, now wiring.Fault) bool {
	return m.seamNow(old.Seam) == now.Seam || slices.ContainsFunc(now.Sites, func(id string) bool {
		was, had := m.baseSites[id]
		return had && slices.Contains(old.Sites, was.ID)
	})
}

// bypassCounts decides for a discovered guard: the change must have opened a way
// round a guard that was there, or have touched a site that a request can get round.
func (m *Maps) bypassCounts(f wiring.Fault, introduced, edited bool) bool {
	if !m.based {
		return false
	}
	wasThere := slices.ContainsFunc(m.base.Sites, func(old wiring.Site) bool {
		return len(f.Sites) == 0 && old.Guard == f.Guard || slices.ContainsFunc(f.Sites, func(id string) bool {
			return m.baseSites[id].ID == old.ID || m.seamNow(old.Seam) == m.headSites[id].Seam && m.sameGuard(old.Guard, f.Guard)
		})
	})
	return introduced && (wasThere || f.Introduced) || edited && f.OnRequest
}

// Disables reports whether the fault keeps its sites from ever refusing, so that
// there is nothing to prove. A guard with a way round it still can.
func (f Fault) Disables() bool { return f.Rule != evidence.GuardBypassed }

// SitesWith gives the ids of the sites that have a chosen fault.
func (m *Maps) SitesWith(chosen func(Fault) bool) map[string]bool {
	ids := map[string]bool{}
	for _, f := range m.Faults() {
		for _, id := range f.Sites {
			ids[id] = ids[id] || chosen(f)
		}
	}
	return ids
}
