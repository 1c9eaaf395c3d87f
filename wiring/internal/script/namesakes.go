package script

import (
	"slices"

	"github.com/org/verify-action/evidence"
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

// shareFaults gives one fault to all the checks that lead into a branch which has lost its
// exit, and one to the discovered checks that stand behind one constant.
func (a *analysis) shareFaults(checks []*check) {
	for _, first := range checks {
		for _, other := range checks {
			if len(first.faults) > 0 && first.expr != other.expr && (sharesBranch(first, other) || sharesBarrier(first, other) && !a.isDeclared(other.guard)) {
				other.faults = first.faults[:1:1]
			}
		}
	}
}

func sharesBranch(broken, other *check) bool {
	if broken.faults[0].rule != evidence.RefusalContinues || len(broken.readings) == 0 {
		return false
	}
	gate, _ := gateOf(broken.readings[0].test)
	return gate.Kind == syntax.If && gate.X.Holds(other.expr)
}

func sharesBarrier(dead, other *check) bool {
	return dead.faults[0].rule == evidence.GuardDead && len(dead.free.blocked) > 0 && !other.free.passed && slices.Contains(other.free.blocked, dead.free.blocked[0])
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
