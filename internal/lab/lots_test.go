package lab

import (
	"context"
	"testing"
	"time"

	"github.com/org/verify-action/wiring"
)

func TestALotLeavesTheBaseItsTurn(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 40*time.Hour)
	defer cancel()
	queue := make([]wiring.Site, 2*lotSize)
	for cost, want := range map[time.Duration]int{0: lotSize, time.Minute: lotSize, 3 * time.Hour: 3, 100 * time.Hour: 1} {
		if got := nextLot(ctx, queue, map[string]time.Duration{"": cost}); len(got) != want {
			t.Errorf("at %s a site the lot has %d, want %d", cost, len(got), want)
		}
	}
}
