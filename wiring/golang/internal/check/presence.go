package check

import (
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// keep drops the checks for presence, unless one is faulty, or is all that a seam asks of some callers.
func (d *Finder) keep(f *graph.Func, all []*Check) []*Check {
	if len(all) == 0 {
		return nil
	}
	serves := d.serves(f)
	var kept []*Check
	for i, c := range all {
		last := !slices.ContainsFunc(all[i+1:], (*Check).Presence)
		if !c.presence || serves && !c.worded() && last && standsAlone(c, all) || c.Fate.Faulty() {
			kept = append(kept, c)
		}
	}
	return kept
}

// standsAlone reports whether a way leads through a test for presence, and on to the
// function's work, that passes no real check.
func standsAlone(c *Check, all []*Check) bool {
	deciding := slices.DeleteFunc(slices.Clone(all), func(other *Check) bool { return other.presence || other.Rank < lexicon.Strong })
	if len(deciding) == 0 {
		return true
	}
	decides := func(n *flow.Node) bool {
		return slices.ContainsFunc(deciding, func(other *Check) bool { return other.Node == n })
	}
	// In one condition with a real check, it only says when that is due.
	if slices.ContainsFunc(deciding, func(other *Check) bool { return other.Decision().Cond == c.Decision().Cond }) {
		return false
	}
	effect := c.Effect()
	return effect != nil && !decides(effect) && c.In.Follow(flow.Walk{From: c.In.Entry, Stop: decides}).Reached[c.Node] &&
		c.In.Follow(flow.Walk{From: c.Node, Assume: c.Allowing, Stop: decides}).Reached[effect]
}
