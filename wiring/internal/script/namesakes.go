package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// pending is a check whose faults are still to be reported.
type pending struct {
	check *check
	sites []*placed
}

// addCheckFaults reports the faults of checks. A call that may run any of several methods
// of one name has a check for each, and a fault in that call is still one fault.
func (a *analysis) addCheckFaults(all []pending) {
	byCall := map[*syntax.Node][]pending{}
	for _, p := range all {
		if p.check.code.Among && len(p.sites) > 0 {
			byCall[p.check.expr] = append(byCall[p.check.expr], p)
		}
	}
	for _, p := range all {
		for _, f := range p.check.faults {
			sharing := slices.DeleteFunc(slices.Clone(byCall[p.check.expr]), func(other pending) bool { return !sharesFault(p.check, other.check, f) })
			if len(sharing) > 1 && a.spokesman(sharing) != p.check {
				continue
			}
			sites := p.sites
			for _, other := range sharing {
				if isBroken(f) {
					sites = appendNew(slices.Clip(sites), other.sites...)
				}
			}
			a.addFaults(p.check.guard, []fault{f}, sites)
		}
	}
}

func sharesFault(c, other *check, f fault) bool {
	return c.guard.fn != nil && c.guard.fn.Name == other.guard.fn.Name &&
		slices.ContainsFunc(other.faults, func(same fault) bool { return same.rule == f.rule && same.at == f.at && same.key == f.key })
}

// spokesman gives the check under whose name a shared fault is reported: the one that the policy
// declares, or else that of the base class, which stays the same while subclasses come and go.
func (a *analysis) spokesman(sharing []pending) *check {
	rank := func(p pending) int {
		switch g := p.check.guard; {
		case a.isDeclared(g):
			return 0
		case g.fn.Class == nil:
			return 1
		default:
			return len(a.Values.Lineage(g.fn.Class))
		}
	}
	return slices.MinFunc(sharing, func(p, q pending) int { return rank(p) - rank(q) }).check
}
