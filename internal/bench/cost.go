package main

import (
	"fmt"
	"slices"
	"time"
)

// cost is what one run of a program took, with all the processes that it waited for.
type cost struct {
	wall, cpu time.Duration
	// peak is the resident memory of the largest of them, in bytes, or 0 if unknown.
	peak int64
}

func (c cost) String() string {
	return fmt.Sprintf("%.2f s (%.2f s CPU, %d MiB)", c.wall.Seconds(), c.cpu.Seconds(), c.peak>>20)
}

// medians runs the measurements in turn, several times over, so that a change in
// the machine's load falls on all alike. It gives each one's median by wall time.
func (b *bench) medians(measurements ...func() cost) []cost {
	runs := make([][]cost, len(measurements))
	for range max(b.repeats, 1) {
		for i, measure := range measurements {
			runs[i] = append(runs[i], measure())
		}
	}
	var medians []cost
	for _, costs := range runs {
		slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
		medians = append(medians, costs[len(costs)/2])
	}
	return medians
}

func (b *bench) note(format string, args ...any) { fmt.Printf("  "+format+"\n", args...) }

// atMost prints a figure beside its target. A missed target fails no row, since
// the machine's load can miss it too.
func (b *bench) atMost(what string, figure, target float64) {
	verdict := "met"
	if figure > target {
		verdict = "MISSED"
	}
	b.note("%s: %.3g; target at most %.3g: %s", what, figure, target, verdict)
}

// compareTime prints two costs, and the ratio of their times beside its target.
func (b *bench) compareTime(what string, ours cost, against string, theirs cost, target float64) {
	b.note("%s: %s", what, ours)
	b.note("%s: %s", against, theirs)
	b.atMost(fmt.Sprintf("  time ratio (by CPU %.3g)", ours.cpu.Seconds()/theirs.cpu.Seconds()), ours.wall.Seconds()/theirs.wall.Seconds(), target)
}

// compareMemory prints the ratio of two peaks beside its target, where they are known.
func (b *bench) compareMemory(ours, theirs cost, target float64) {
	if theirs.peak > 0 {
		b.atMost("  memory ratio", float64(ours.peak)/float64(theirs.peak), target)
	}
}
