package script

import (
	"fmt"
	"maps"
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// mostStates bounds the paths that a walk keeps apart. Beyond it they forget their variables.
const mostStates = 24

// turn is a condition with the way that it came out.
type turn struct {
	cond  *syntax.Node
	value bool
}

// state is one path through a function.
type state struct {
	// passed is set once the path has run the site.
	passed bool
	// skipped is the turn by which the path went round the site.
	skipped turn
	facts   map[*values.Variable]fact
	// came holds the turns at watched conditions that would come out the same again.
	came []turn
}

func (s state) with(v *values.Variable, f fact) state {
	if s.facts[v] == f {
		return s
	}
	s.facts = maps.Clone(s.facts)
	if s.facts == nil {
		s.facts = map[*values.Variable]fact{}
	}
	if s.facts[v] = f; f == unknown {
		delete(s.facts, v)
	}
	return s
}

func merge(lists ...[]state) []state {
	var all []state
	for _, s := range slices.Concat(lists...) {
		if !slices.ContainsFunc(all, func(t state) bool {
			return s.passed == t.passed && s.skipped == t.skipped && maps.Equal(s.facts, t.facts) && slices.Equal(s.came, t.came)
		}) {
			all = append(all, s)
		}
	}
	if len(all) <= mostStates || !slices.ContainsFunc(all, func(s state) bool { return len(s.facts)+len(s.came) > 0 }) {
		return all
	}
	for i := range all {
		facts := maps.Clone(all[i].facts)
		maps.DeleteFunc(facts, func(_ *values.Variable, f fact) bool { return f != verdict })
		all[i].facts, all[i].came = facts, nil
	}
	return slices.CompactFunc(slices.SortedStableFunc(slices.Values(all), compareStates), func(s, t state) bool { return compareStates(s, t) == 0 })
}

func compareStates(s, t state) int {
	key := func(s state) []byte {
		start := -1
		if s.skipped.cond != nil {
			start = s.skipped.cond.Start
		}
		return fmt.Append(nil, s.passed, start, len(s.facts))
	}
	return slices.Compare(key(s), key(t))
}

// scenario says what the guard does during a walk.
type scenario struct {
	// forced gives the truth of conditions that read the verdict.
	forced map[*syntax.Node]bool
	// raises makes the site raise an error of these names.
	raises bool
	names  []string
	// watched holds what is asked about by the conditions whose outcomes a path remembers.
	watched []*syntax.Node
}

// trace is what a walk saw.
type trace struct {
	// after holds the calls and statements that ran after the site, and before those
	// that ran without it, with the turns by which they went round it.
	after  map[*syntax.Node]bool
	before map[*syntax.Node][]turn
	// tests holds the conditions that read the verdict, and uses the other Names that did.
	tests, uses []*syntax.Node
	passed      bool
	// escaping holds the calls and statements whose error left the function after the site.
	escaping []*syntax.Node
	// blocked holds the constant conditions that kept a path from the site.
	blocked []turn
	// taken holds the turns that some path took, in a walk that watches conditions.
	taken map[turn]bool
}

type thrown struct {
	state
	at    *syntax.Node
	names []string
}

// walker follows the paths through one function, with the facts that they know.
type walker struct {
	*analysis
	scenario
	trace
	sites  []*syntax.Node
	jumped []state
	thrown []thrown
}

// walk runs f under a scenario. Running any one of sites counts as passing.
func (a *analysis) walk(f *syntax.Func, under scenario, sites ...*syntax.Node) trace {
	w := &walker{analysis: a, scenario: under, sites: sites}
	w.after, w.before = map[*syntax.Node]bool{}, map[*syntax.Node][]turn{}
	if len(under.watched) > 0 {
		w.taken = map[turn]bool{}
	}
	w.run(f.Body, []state{{}})
	for _, t := range w.thrown {
		if t.passed {
			w.escaping = appendNew(w.escaping, t.at)
		}
	}
	return w.trace
}

func (w *walker) note(n *syntax.Node, in []state) {
	for _, s := range in {
		if s.passed {
			w.after[n] = true
		} else if !slices.Contains(w.before[n], s.skipped) {
			w.before[n] = append(w.before[n], s.skipped)
		}
	}
}

// run gives the states in which a statement or an expression ends normally.
func (w *walker) run(n *syntax.Node, in []state) []state {
	if n == nil || len(in) == 0 {
		return in
	}
	switch n.Kind {
	case syntax.If, syntax.Choice:
		yes, no := w.test(n.X, in)
		return merge(w.run(n.Y, w.branch(n, true, yes, n.Z)), w.run(n.Z, w.branch(n, false, no, n.Y)))
	case syntax.And, syntax.Or:
		yes, no := w.test(n, in)
		return merge(yes, no)
	case syntax.Loop:
		return w.loop(n, in)
	case syntax.Try:
		return w.try(n, in)
	case syntax.Assign:
		return w.unsettle(n, w.assign(n, in))
	case syntax.Name:
		if slices.ContainsFunc(in, func(s state) bool { return w.know(s, n) == verdict }) {
			w.uses = appendNew(w.uses, n)
		}
	}
	for part := range n.Children() {
		in = w.run(part, in)
	}
	return w.finish(n, w.unsettle(n, in))
}

// finish does what n does once its parts have run.
func (w *walker) finish(n *syntax.Node, in []state) []state {
	if slices.Contains(w.sites, n) && n.Kind == syntax.Call {
		if in = w.pass(in); w.raises {
			return w.throw(n, in, w.scenario.names)
		}
		return in
	}
	if n.Is(syntax.Call, syntax.Return, syntax.Raise, syntax.Jump, syntax.Yield) || n.Parent.Is(syntax.Block) {
		w.note(n, in)
	}
	switch {
	case n.Kind == syntax.Return:
		return nil
	case n.Kind == syntax.Jump:
		w.jumped = merge(w.jumped, in)
		return nil
	case n.Is(syntax.Raise, syntax.Call) && w.isRaise(n):
		return w.throw(n, in, w.raisedNames(n))
	}
	return in
}

func (w *walker) pass(in []state) []state {
	out := slices.Clone(in)
	for i := range out {
		out[i].passed, out[i].skipped, w.passed = true, turn{}, true
	}
	return merge(out)
}

func (w *walker) throw(at *syntax.Node, in []state, names []string) []state {
	for _, s := range in {
		w.thrown = append(w.thrown, thrown{s, at, names})
	}
	return nil
}

func (w *walker) holdsSite(n *syntax.Node) bool {
	return n != nil && slices.ContainsFunc(w.sites, n.Holds)
}

// branch marks the states that take one way at n while the site lies on the other.
func (w *walker) branch(n *syntax.Node, value bool, in []state, other *syntax.Node) []state {
	if !w.holdsSite(other) {
		return in
	}
	if constant, known := decide(n.X, w.constant); known && constant == value {
		w.blocked = append(w.blocked, turn{n.X, value})
	}
	out := slices.Clone(in)
	for i := range out {
		if !out[i].passed {
			out[i].skipped = turn{n.X, value}
		}
	}
	return out
}

// test gives the states in which a condition holds, and those in which it does not.
func (w *walker) test(n *syntax.Node, in []state) (yes, no []state) {
	if yes, no = w.split(n, in); w.taken != nil {
		w.taken[turn{n, true}] = w.taken[turn{n, true}] || len(yes) > 0
		w.taken[turn{n, false}] = w.taken[turn{n, false}] || len(no) > 0
	}
	return yes, no
}

func (w *walker) split(n *syntax.Node, in []state) (yes, no []state) {
	switch n.Kind {
	case syntax.Not:
		if !slices.Contains(w.sites, n) {
			no, yes = w.test(n.X, in)
			return yes, no
		}
	case syntax.And, syntax.Or:
		if !slices.Contains(w.sites, n) {
			return w.testBoth(n, in)
		}
	}
	if in = w.runLeaf(n, in); n.Kind != syntax.Call && slices.Contains(w.sites, n) {
		in = w.pass(in)
	}
	for _, s := range in {
		value, known := w.outcome(n, s)
		if !known || value {
			yes = append(yes, w.remember(s, turn{n, true}))
		}
		if !known || !value {
			no = append(no, w.remember(s, turn{n, false}))
		}
	}
	return yes, no
}

func (w *walker) runLeaf(n *syntax.Node, in []state) []state {
	if n.Is(syntax.And, syntax.Or) {
		return w.run(n.Y, w.run(n.X, in))
	}
	return w.run(n, in)
}

func (w *walker) testBoth(n *syntax.Node, in []state) (yes, no []state) {
	yes, no = w.test(n.X, in)
	if n.Kind == syntax.And {
		both, second := w.test(n.Y, yes)
		return both, merge(w.branch(n, false, no, n.Y), second)
	}
	second, neither := w.test(n.Y, no)
	return merge(w.branch(n, true, yes, n.Y), second), neither
}

func (w *walker) outcome(n *syntax.Node, s state) (value, known bool) {
	if _, forced := w.forced[n]; s.passed && (forced && n.IsLabel() || w.holdsSite(n) || n.Has(func(part *syntax.Node) bool { return w.know(s, part) == verdict })) {
		w.tests = appendNew(w.tests, n)
		value, known = w.forced[n]
		return value, known
	}
	if value, known = s.recall(n); known {
		return value, true
	}
	return decide(n, func(part *syntax.Node) fact { return w.know(s, part) })
}

func (w *walker) know(s state, n *syntax.Node) fact {
	if n.Is(syntax.Name) {
		if known := s.facts[w.Values.Variable(n)]; known != unknown {
			return known
		}
	}
	return w.constant(n)
}

func appendNew[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
