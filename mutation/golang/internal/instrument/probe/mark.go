//go:build go1.21

package probe

import "sync/atomic"

// Changed is the id of the mark that all changed code shares.
const Changed = "changed"

// hot is how often a mark reports before it stops, to keep tight loops fast.
const hot = 2000

// Mark stands at a piece of changed code. Its ID is that of the code's sabotage.
type Mark struct {
	ID   string
	hits atomic.Uint32
}

var changed = Mark{ID: Changed}

// Ran records that changed code runs.
func Ran() { changed.On() }

// On records that the code runs, and reports whether to sabotage it.
func (m *Mark) On() bool {
	if state.log == nil {
		return false
	}
	on := m.ID == state.mutant
	if m.hits.Load() >= hot {
		return on
	}
	kind := Executed
	if m.hits.Add(1) >= hot {
		kind = Hot
	}
	record(event{kind: kind, key: m.ID})
	if on {
		act()
	}
	return on
}

// Zero takes back what was assigned to a variable.
func Zero[T any](variable *T) {
	var zero T
	*variable = zero
}
