package logic

import (
	"regexp"
	"slices"
	"strings"
)

// gate is a fork of which one side keeps work back.
type gate struct {
	fork
	standing standing
	// validates is set where it judges a value, and then fails.
	validates bool
	// vets is set where it tests the error of a call that is no guard's, and names or reports that as a check.
	vets bool
	// side is the truth of the condition there, and refuses holds the outcomes in which the function takes it.
	side    bool
	refuses formula
	// behind holds the work that only the other side does, and taken the steps on this one.
	behind, taken []event
}

// gates finds the forks that keep work back.
func (r *run) gates(guards bool) []gate {
	var found []gate
	for _, f := range r.forks {
		for _, side := range []bool{true, false} {
			if g := r.gateAt(f, side); g.refuses != never && len(g.behind) > 0 && r.rate(&g, guards) {
				found = append(found, g)
			}
		}
	}
	return found
}

func (r *run) gateAt(f fork, side bool) gate {
	asked := r.and(f.asked, r.usual)
	g := gate{fork: f, side: side}
	g.refuses = r.and(asked, r.sideOf(g))
	allows := r.and(asked, r.not(g.refuses))
	for _, e := range r.events[f.next:] {
		switch taken := r.meet(e.when, g.refuses); {
		case taken && e.Step != end:
			g.taken = append(g.taken, e)
		case !taken && e.Weight > Idle && r.meet(e.when, allows):
			g.behind = append(g.behind, e)
		}
	}
	return g
}

// sideOf gives the outcomes in which a gate would refuse, if it were asked.
func (s *space) sideOf(g gate) formula {
	if g.side {
		return g.cond
	}
	return s.not(g.cond)
}

// says reports whether a gate's branch has a step that is worded in some way.
func (g *gate) says(worded func(code string) bool) bool {
	return slices.ContainsFunc(g.branch(g.side), func(s Step) bool { return worded(s.Text) })
}

// asksAny reports whether a fork depends on a test of some kind.
func (s *space) asksAny(f fork, match func(*Cond) bool) bool {
	return some(f.tested, func(test int) bool { return s.conds[test] != nil && match(s.conds[test]) })
}

// named gives a fork's step, with the test behind a variable in place of that variable.
func (s *space) named(f fork) Step {
	step := *f.Step
	if len(f.tested) == 1 && variableTest.MatchString(step.Text) {
		for test := range f.tested {
			if s.conds[test] != nil {
				step.Text = strings.TrimSuffix(s.conds[test].Text, " fails")
			}
		}
	}
	return step
}

var variableTest = regexp.MustCompile(`^(!|not )?\w+( [!=]= nil)?$`)

// branch gives the steps that are written for one side of a fork.
func (f fork) branch(side bool) []Step {
	if side {
		return f.Then
	}
	return f.Else
}

// holdsStep reports whether a step is written directly on either side of a fork.
func (f fork) holdsStep(text string) bool {
	return slices.ContainsFunc(slices.Concat(f.Then, f.Else), func(s Step) bool { return s.Text == text })
}

// exits reports whether a side of a fork is written out, and leaves the function or its item.
func (f fork) exits(side bool) bool { return leaves(f.branch(side)) || f.skips(side) }

// skips reports whether a side of a fork takes note of a loop's item, and goes on to the next.
func (f fork) skips(side bool) bool {
	steps := f.branch(side)
	return len(steps) > 1 && steps[len(steps)-1].Kind == Continue && !slices.ContainsFunc(steps, func(s Step) bool { return s.Lasts && s.Weight >= Changes })
}

func leaves(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Kind == Exit || s.Kind == If && leaves(s.Then) && leaves(s.Else) })
}
