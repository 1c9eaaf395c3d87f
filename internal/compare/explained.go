package compare

import (
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
)

// Tells reports whether a fault may be another way to tell what a seam has lost.
// A fault in one use of a guard says nothing of another seam, nor of the guard's body.
func (m *Maps) Tells(f Fault, loss Shift, seam string) bool {
	bypass := f.Rule == evidence.GuardBypassed
	stoodElsewhere := func(id string) bool {
		old, had := m.baseSites[id]
		return had && old.Guard == f.Guard && (old.File != loss.Site.File || old.Line != loss.Site.Line)
	}
	switch {
	case f.Guard != loss.Site.Guard:
		return false
	case len(loss.Drops) > 0:
		atCall := func(id string) bool { return m.headSites[id].File == f.File && m.headSites[id].Line == f.Line }
		return !bypass && !slices.ContainsFunc(f.Sites, atCall)
	case f.Rule == evidence.GuardUnwired || len(f.Sites) == 0 && !bypass:
		return true
	case f.Rule == evidence.GuardLate && !slices.ContainsFunc(f.Sites, stoodElsewhere):
		return true // a middleware that comes late has left the routes before it
	}
	return f.Seam == seam || slices.ContainsFunc(f.Sites, func(id string) bool { return slices.Contains(seamsOf(m.headSites[id]), seam) })
}

// Explained reports whether new faults, which say more than a loss does, tell it at each of its seams.
func (m *Maps) Explained(loss Shift, faults []Fault) bool {
	return !slices.ContainsFunc(loss.Seams, func(seam string) bool {
		return !slices.ContainsFunc(faults, func(f Fault) bool { return f.New && m.Tells(f, loss, seam) })
	})
}

// Distinct drops the losses of guards that were reached only by a guard that is lost too, or by a check that has left a guard's body.
// Of a check that some seams lose whole, while others keep its guard elsewhere, it makes one loss.
func Distinct(all []Shift) []Shift {
	var losses []Shift
	for _, loss := range all {
		i := slices.IndexFunc(losses, func(first Shift) bool {
			return first.Site.Guard == loss.Site.Guard && first.Site.File == loss.Site.File && first.Site.Line == loss.Site.Line &&
				len(first.Drops)+len(first.Exposes)+len(loss.Drops) == 0
		})
		if i < 0 {
			losses = append(losses, loss)
		} else {
			losses[i].Seams = slices.Compact(slices.Sorted(slices.Values(slices.Concat(losses[i].Seams, loss.Seams))))
		}
	}
	return slices.DeleteFunc(slices.Clone(losses), func(inner Shift) bool {
		return slices.ContainsFunc(losses, func(outer Shift) bool {
			if wentWith(inner, outer) {
				return true
			}
			i := slices.IndexFunc(inner.Site.Path, func(step evidence.Step) bool { return step.Name == outer.Site.Guard })
			if i < 0 || i+1 == len(inner.Site.Path) || len(inner.Drops) > 0 || !slices.Equal(inner.Seams, outer.Seams) {
				return false
			}
			if len(inner.Exposes) > 0 {
				return len(outer.Drops)+len(outer.Exposes) == 0
			}
			call := lastName(inner.Site.Path[i+1].Name) + "("
			return slices.ContainsFunc(outer.Drops, func(check string) bool { return strings.Contains(check, call) })
		})
	})
}

// wentWith reports whether a check lies in a middleware that the same seams have lost.
func wentWith(check, middleware Shift) bool {
	return check.Site.Guard != middleware.Site.Guard && len(check.Drops)+len(middleware.Drops) == 0 && slices.Equal(check.Seams, middleware.Seams) &&
		len(check.Site.Gates) == 0 && slices.ContainsFunc(middleware.Site.Gates, func(gate string) bool { return leadsThrough(check.Site, gate) })
}
