package logic

// formula is a set of outcomes of the tests, as a node of a binary decision diagram. Equal sets are equal formulas.
type formula int32

const (
	never formula = iota
	always
)

// maxWork bounds the operations on the formulas of one comparison. Past it the comparison gives no result.
const maxWork = 2_000_000

type branch struct {
	test    int
	no, yes formula
}

// diagram holds formulas over numbered tests.
type diagram struct {
	branches []branch
	known    map[branch]formula
	chosen   map[[3]formula]formula
	met      map[[2]formula]bool
}

func newDiagram() *diagram {
	const last = 1 << 30
	return &diagram{branches: []branch{{test: last}, {test: last}}, known: map[branch]formula{}, chosen: map[[3]formula]formula{}, met: map[[2]formula]bool{}}
}

func (d *diagram) full() bool { return len(d.chosen)+len(d.met) > maxWork }

func (d *diagram) branch(b branch) formula {
	if b.no == b.yes {
		return b.no
	}
	f, ok := d.known[b]
	if !ok {
		f = formula(len(d.branches))
		d.branches, d.known[b] = append(d.branches, b), f
	}
	return f
}

func (d *diagram) holds(test int) formula { return d.branch(branch{test, never, always}) }

// choose gives "if f then g else h".
func (d *diagram) choose(f, g, h formula) formula {
	switch {
	case f == always || g == h:
		return g
	case f == never || d.full():
		return h
	case g == always && h == never:
		return f
	}
	result, ok := d.chosen[[3]formula{f, g, h}]
	if !ok {
		test := min(d.branches[f].test, d.branches[g].test, d.branches[h].test)
		a, b, c := d.split(f, test), d.split(g, test), d.split(h, test)
		result = d.branch(branch{test, d.choose(a.no, b.no, c.no), d.choose(a.yes, b.yes, c.yes)})
		d.chosen[[3]formula{f, g, h}] = result
	}
	return result
}

func (d *diagram) split(f formula, test int) branch {
	if b := d.branches[f]; b.test == test {
		return b
	}
	return branch{test, f, f}
}

func (d *diagram) not(f formula) formula    { return d.choose(f, never, always) }
func (d *diagram) and(f, g formula) formula { return d.choose(f, g, never) }
func (d *diagram) or(f, g formula) formula  { return d.choose(f, always, g) }

// meet reports whether both can hold at once.
func (d *diagram) meet(f, g formula) bool {
	if f == never || g == never || f == always || g == always || f == g {
		return f != never && g != never
	}
	met, known := d.met[[2]formula{f, g}]
	if !known && !d.full() {
		test := min(d.branches[f].test, d.branches[g].test)
		a, b := d.split(f, test), d.split(g, test)
		met = d.meet(a.no, b.no) || d.meet(a.yes, b.yes)
		d.met[[2]formula{f, g}] = met
	}
	return met
}

func (d *diagram) implies(f, g formula) bool { return !d.meet(f, d.not(g)) }

// whatever gives the outcomes in which a formula holds however some tests go.
func (d *diagram) whatever(f formula, free func(test int) bool) formula {
	done := map[formula]formula{never: never, always: always}
	var visit func(formula) formula
	visit = func(f formula) formula {
		if _, ok := done[f]; !ok {
			if b := d.branches[f]; free(b.test) {
				done[f] = d.and(visit(b.no), visit(b.yes))
			} else {
				done[f] = d.branch(branch{b.test, visit(b.no), visit(b.yes)})
			}
		}
		return done[f]
	}
	return visit(f)
}

// tests gives the tests on which a formula depends.
func (d *diagram) tests(f formula) map[int]bool {
	found, seen := map[int]bool{}, map[formula]bool{never: true, always: true}
	var visit func(formula)
	visit = func(f formula) {
		if b := d.branches[f]; !seen[f] {
			seen[f], found[b.test] = true, true
			visit(b.no)
			visit(b.yes)
		}
	}
	visit(f)
	return found
}

// simplest gives a formula that agrees with f wherever care holds, without the tests that care settles.
func (d *diagram) simplest(f, care formula) formula {
	done := map[[2]formula]formula{}
	var visit func(f, care formula) formula
	visit = func(f, care formula) formula {
		result, ok := done[[2]formula{f, care}]
		if ok {
			return result
		} else if f <= always || care <= always {
			return f
		}
		test := min(d.branches[f].test, d.branches[care].test)
		switch a, b := d.split(f, test), d.split(care, test); {
		case b.no == never:
			result = visit(a.yes, b.yes)
		case b.yes == never:
			result = visit(a.no, b.no)
		case a.no == a.yes:
			result = visit(f, d.or(b.no, b.yes))
		default:
			result = d.branch(branch{test, visit(a.no, b.no), visit(a.yes, b.yes)})
		}
		done[[2]formula{f, care}] = result
		return result
	}
	return visit(f, care)
}
