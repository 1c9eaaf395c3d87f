package lab

import (
	"context"
	"maps"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// inquiry asks the base whether it has the head's weakness at the sites that the change does not edit.
type inquiry struct {
	*study
	// red holds the head's tests that do not pass. The base's suite is built to run them too.
	red []mutation.Result
	// lostTests holds the base's tests that the change edits or removes.
	lostTests []wiring.Test
	opened    bool
	// prover is nil until the base's tests have run, and for good if they cannot.
	prover *mutation.Prover
}

// ask tries on the base what the head has left standing, or to a test double, in one lot of sites. rest holds those still to come.
func (q *inquiry) ask(ctx context.Context, lot, rest []wiring.Site) {
	if q.base == nil || q.lab.job.All {
		return
	}
	weak := where(lot, func(site wiring.Site) bool {
		proof := q.Proofs[site.ID]
		return proof.Status == evidence.SiteWeak || proof.Status == evidence.SiteUnreached || proof.DoubledIn != "" && anyIn(q.lostTests, site)
	})
	old, now := q.atBase(weak)
	if len(old) == 0 {
		return
	}
	if !q.opened {
		later, _ := q.atBase(rest)
		if !q.open(ctx, slices.Concat(old, later)) {
			return
		}
		if baseline, err := q.base.baseline(ctx, nil); err == nil {
			q.prover, q.BaseProofs = q.base.prover(baseline), map[string]mutation.Proof{}
		}
	}
	// What the head kills need not be tried there.
	inQuestion := func(m mutation.Mutant) bool {
		return !slices.ContainsFunc(now[m.Site].Mutants, func(t mutation.Tried) bool { return t.Kind == m.Kind && t.Outcome == evidence.Killed })
	}
	if q.prover != nil {
		maps.Copy(q.BaseProofs, q.base.prove(ctx, q.prover.Only(inQuestion), old, len(rest)))
	}
}

// atBase gives the base's version of those sites that the change does not edit, and the head's proofs by the base's ids.
func (q *inquiry) atBase(sites []wiring.Site) (old []wiring.Site, now map[string]mutation.Proof) {
	now = map[string]mutation.Proof{}
	for _, site := range sites {
		if was, _ := q.maps.BaseSite(site); !q.maps.Edits(site) {
			old, now[was.ID] = append(old, was), q.Proofs[site.ID]
		}
	}
	return old, now
}

// open builds the base's suite for some of its sites and for the red tests, unless that has been tried. It reports whether it did.
func (q *inquiry) open(ctx context.Context, sites []wiring.Site) bool {
	if q.base == nil || q.opened {
		return false
	}
	units := unitsOf(sites)
	for _, r := range q.red {
		if slices.Contains(testUnits(q.Base.Tests), r.Unit) {
			units = append(units, r.Unit)
		}
	}
	q.opened = len(units)+len(sites) > 0
	return q.opened && q.base.open(ctx, sites, units, nil) == nil
}
