package script

import (
	"fmt"
	"slices"
	"sync"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// findLaxerMounts reports a router that is mounted a second time, without a guard that stands before its other place and with none of its own.
func (a *analysis) findLaxerMounts() {
	before := make([]func() []*guard, len(a.Mounts))
	for i, mount := range a.Mounts {
		before[i] = sync.OnceValue(func() []*guard { return a.guardsBefore(mount) })
	}
	for i, lax := range a.Mounts {
		if lax.Child.Class != nil || isOneOfMany(lax.Child) || !isProduction(lax.At) || !a.reachable[lax.At.In] {
			continue
		}
		for j, strict := range a.Mounts {
			if i == j || lax.Child != strict.Child || lax.At == strict.At {
				continue
			}
			has, wants := before[i](), before[j]()
			lost := slices.IndexFunc(wants, func(g *guard) bool { return !slices.ContainsFunc(has, g.is) })
			if lost < 0 || slices.ContainsFunc(has, func(g *guard) bool { return !slices.ContainsFunc(wants, g.is) }) {
				continue
			}
			a.out.Faults = append(a.out.Faults, wiring.Fault{
				Rule: evidence.GuardBypassed, Guard: wants[lost].name, Declared: a.isDeclared(wants[lost]), Seam: a.nameOf(lax.At.In), Key: spelled(lax.At),
				File: lax.At.File(), Line: lax.At.Line(), Hash: a.digests.of(lax.At), Path: []evidence.Step{a.step(lax.At)},
				Message: fmt.Sprintf("`%s` mounts a router without %s, which guards it at %s:%d", lax.At.Brief(), wants[lost].name, strict.At.File(), strict.At.Line()),
				Remedy:  "Put the guard before this place too, or have an owner accept the exception.",
			})
			break
		}
	}
}

// isOneOfMany tells a router that a constructor makes, so that each object of its class has another.
func isOneOfMany(router values.Value) bool {
	return router.At != nil && values.IsConstructor(router.At.In)
}

func (g *guard) is(other *guard) bool { return g.name == other.name }

// guardsBefore gives the guards that a request passes on its way into a mounted router.
func (a *analysis) guardsBefore(mount Mount) []*guard {
	before := slices.Clone(mount.Before)
	for _, use := range a.Uses {
		at, path := a.below(&Route{Router: mount.Parent, At: mount.At, Path: mount.Prefix}, use.Router)
		if at != nil && (isBelow(path, use.Prefix) || isBelow(use.Prefix, path)) && (!use.Ordered || !a.comesBefore(at, use.Expr, 3)) {
			before = append(before, use.Middleware)
		}
	}
	var guards []*guard
	for _, applied := range a.applied {
		if slices.ContainsFunc(before, func(m Middleware) bool { return m.Expr == applied.code.Expr }) {
			guards = append(guards, applied.guard)
		}
	}
	return guards
}
