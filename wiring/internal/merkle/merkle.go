// Package merkle hashes the nodes of a graph together with all that they lead to.
package merkle

import (
	"slices"

	"github.com/org/verify-action/evidence"
)

// Tree hashes things together with all that they depend on, cycles included, in
// time that is linear in the size of the graph.
type Tree[K comparable] struct {
	// Expand gives a thing's own hash and what it depends on.
	Expand func(K) (own string, deps []K)

	things map[K]*thing
	stack  []*thing
}

type thing struct {
	parts      []string
	index, low int
	hash       string
}

// Hash gives the hash of a thing and its dependencies.
func (t *Tree[K]) Hash(key K) string {
	if t.things == nil {
		t.things = map[K]*thing{}
	}
	return t.visit(key).hash
}

// visit is Tarjan's algorithm: the things of one cycle share one hash.
func (t *Tree[K]) visit(key K) *thing {
	if known := t.things[key]; known != nil {
		return known
	}
	own, deps := t.Expand(key)
	this := &thing{parts: []string{own}, index: len(t.stack), low: len(t.stack)}
	t.things[key], t.stack = this, append(t.stack, this)
	for _, dep := range deps {
		if other := t.visit(dep); other.hash != "" {
			this.parts = append(this.parts, other.hash)
		} else {
			this.low = min(this.low, other.low)
		}
	}
	if this.low == this.index {
		cycle := t.stack[this.index:]
		var parts []string
		for _, member := range cycle {
			parts = append(parts, member.parts...)
		}
		slices.Sort(parts)
		hash := evidence.Digest(slices.Compact(parts)...)
		for _, member := range cycle {
			member.hash, member.parts = hash, nil
		}
		t.stack = t.stack[:this.index]
	}
	return this
}
