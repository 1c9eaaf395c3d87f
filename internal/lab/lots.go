package lab

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/org/verify-action/wiring"
)

const (
	// lotSize bounds the number of sites that are proven together.
	lotSize = 40
	// lotShare is the part of the remaining budget that a lot may need on one side.
	lotShare = 4
)

// inTurn puts the sites that the change adds or edits before those that it only affects, and among each the cheap ones first.
func (s *study) inTurn(sites []wiring.Site, costs map[string]time.Duration) []wiring.Site {
	sites = slices.SortedStableFunc(slices.Values(sites), func(a, b wiring.Site) int { return cmp.Compare(costs[a.ID], costs[b.ID]) })
	return append(where(sites, s.maps.Edits), where(sites, func(site wiring.Site) bool { return !s.maps.Edits(site) })...)
}

// nextLot gives the first sites of a queue: at least one, and no more than leave the base its turn.
func nextLot(ctx context.Context, queue []wiring.Site, costs map[string]time.Duration) []wiring.Site {
	lot := queue[:min(len(queue), lotSize)]
	end, bounded := ctx.Deadline()
	if !bounded || ctx.Err() != nil {
		return lot
	}
	left := time.Until(end) / lotShare
	for n, site := range lot {
		if left -= costs[site.ID]; left < 0 {
			return lot[:max(n, 1)]
		}
	}
	return lot
}
