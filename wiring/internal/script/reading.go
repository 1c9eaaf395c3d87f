package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// reading is a condition that reads a verdict, with what makes it a refusal.
type reading struct {
	test *syntax.Node
	// refuse is the truth of test when the guard refuses.
	refuse bool
	// denial is set where the refusing branch speaks of refusing.
	denial *syntax.Node
}

// subject gives the expression that a condition tests by itself or against a constant, or nil.
func subject(test *syntax.Node) *syntax.Node {
	switch {
	case test.Kind == syntax.Compare && isConstant(test.Y):
		return subject(test.X)
	case test.Kind == syntax.Compare:
		return nil
	case test.Kind == syntax.Call && (test.Last() == "isinstance" || test.Last() == "bool") && len(test.List) > 0:
		return subject(test.List[0])
	case test.Kind == syntax.Assign:
		return subject(test.Y)
	}
	return test
}

func isConstant(n *syntax.Node) bool {
	if n.Kind == syntax.Sequence {
		return !slices.ContainsFunc(n.List, func(item *syntax.Node) bool { return !isConstant(item) })
	}
	return literalFact(n) != unknown || n.Is(syntax.Name, syntax.Attr) && isConstruction(&syntax.Node{Kind: syntax.Call, X: n})
}

// readings picks, from the conditions that mention a verdict, those that decide on
// refusing: tests of the verdict itself, or failing those, tests of its fields.
func (a *analysis) readings(c *check, seen trace) []reading {
	var whole, fields []reading
	for _, test := range seen.tests {
		s := subject(test)
		if s == nil || !slices.Contains(seen.uses, s.Root()) && (!s.Holds(c.expr) || s.Root() != c.expr.Root()) {
			continue
		}
		if len(whole) > 0 && comparesValue(test) != comparesValue(whole[0].test) {
			continue
		}
		isWhole := s.Kind == syntax.Name && !carrier(c.expr).Parent.X.Is(syntax.Dict) || withoutAwait(s) == c.expr || s.Last() == "catch"
		if r, ok := a.read(c, test, isWhole, len(whole) == 0); ok && isWhole {
			whole = append(whole, r)
		} else if ok && (c.standing || c.guard.strength == evident) && !c.guard.raises {
			fields = append(fields, r)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return fields
}

// comparesValue tells a test of what a result is from a test of whether there is one.
func comparesValue(test *syntax.Node) bool {
	return test.Kind == syntax.Compare && test.Y.Is(syntax.String, syntax.Number, syntax.Name, syntax.Attr)
}

func withoutAwait(n *syntax.Node) *syntax.Node {
	if n.Is(syntax.Await) {
		return n.X
	}
	return n
}

// gateOf gives the If or Choice, or else the outermost And or Or, that a condition
// is part of, and the truth of the condition that leads to its first branch. It looks through a variable that names the condition.
func gateOf(test *syntax.Node) (gate *syntax.Node, toFirst bool) { return gateWithin(test, mostNames) }

// mostNames bounds the variables through which a condition is followed.
const mostNames = 3

func gateWithin(test *syntax.Node, names int) (gate *syntax.Node, toFirst bool) {
	whole, toFirst := wholeCondition(test)
	if whole.Parent.Is(syntax.If, syntax.Choice) && whole.Parent.X == whole {
		return whole.Parent, toFirst
	}
	if whole == test {
		return whole, toFirst
	} else if name := testOfName(whole, names); name != nil {
		gate, same := gateWithin(name, names-1)
		return gate, toFirst == same
	}
	return whole, toFirst
}

// wholeCondition gives the outermost Not, And or Or around a condition, and whether the two tend to the same truth.
func wholeCondition(test *syntax.Node) (whole *syntax.Node, same bool) {
	for whole, same = test, true; whole.Parent.Is(syntax.Not, syntax.And, syntax.Or); {
		whole = whole.Parent
		same = same != (whole.Kind == syntax.Not)
	}
	return whole, same
}

// testOfName gives the Name by which a later If of the same block tests the variable that a value is assigned to, or nil.
func testOfName(value *syntax.Node, names int) *syntax.Node {
	set := value.Parent
	if names == 0 || !set.Is(syntax.Assign) || set.Y != value || set.Text != "" || !set.X.Is(syntax.Name) {
		return nil
	}
	if w := wordsOf(set.X.Text); value.Kind == syntax.Or && !value.X.Is(syntax.Not, syntax.Compare) && !w.any(approvals) && !w.any(negatives) && !w.starts(vocab("is has can may")) {
		return nil // data with a fallback, as in "user = find() or guest"
	}
	for _, s := range following(set.Statement()) {
		for n := range s.All() {
			if n.Kind != syntax.Name || n.Text != set.X.Text {
				continue
			} else if isTarget(n) {
				return nil
			}
			if gate, _ := gateWithin(n, names-1); gate.Is(syntax.If) && gate.Parent == s.Parent {
				return n
			}
		}
	}
	return nil
}

// read works out which way a condition refuses. What the branches say counts most,
// then for the first condition what the guard's shape says.
func (a *analysis) read(c *check, test *syntax.Node, whole, first bool) (reading, bool) {
	gate, toFirst := gateOf(test)
	var then, otherwise []*syntax.Node
	switch {
	case gate.Is(syntax.If, syntax.Choice):
		then, otherwise = statements(gate.Y), a.otherwise(gate)
	case gate.Is(syntax.And) && !gate.Y.Holds(test):
		then = statements(gate.Y)
	case gate.Is(syntax.Or) && !gate.Y.Holds(test):
		otherwise = statements(gate.Y)
	}
	allows, shaped := allowingTruth(c.guard, test, whole)
	if denial := a.denialAt(gate, then); denial != nil {
		return reading{test, toFirst, denial}, true
	}
	// One "if" that is all of another is their conjunction.
	if len(then) == 1 && then[0].Kind == syntax.If && then[0].Z == nil && c.guard.strength == evident && shaped && allows != toFirst {
		if denial := a.denialAt(then[0], then[0].Y.List); denial != nil && !a.isAlternative(turn{then[0].X, false}, c) {
			return reading{test, toFirst, denial}, true
		}
	}
	if c.guard.presumed {
		if rejection := a.rejectionIn(then); rejection != nil {
			return reading{test, toFirst, rejection}, true
		}
	}
	if denial := a.denialAt(gate, otherwise); denial != nil && (!shaped || allows == toFirst) {
		return reading{test, !toFirst, denial}, true
	}
	switch {
	case c.guard.strength == unnamed && !c.standing || c.guard.raises && c.guard.allow == "":
		return reading{}, false
	case shaped:
		return reading{test: test, refuse: !allows}, first || allows != toFirst && a.leaves(then)
	case a.leaves(then) && a.isBail(then):
		return reading{test: test, refuse: toFirst}, true
	}
	return reading{test: test, refuse: !toFirst}, a.leaves(otherwise) && a.isBail(otherwise)
}

var approvals = vocab(`allow allowed ok valid success permit permitted granted authorized approved passed verified`)

// allowingTruth gives the truth of a condition when the guard allows, where its
// shape or the names in the condition tell.
func allowingTruth(g *guard, test *syntax.Node, whole bool) (value, known bool) {
	s := subject(test)
	if s == nil {
		return false, false
	}
	if test.Kind == syntax.Compare && test.Y.Is(syntax.String, syntax.Name, syntax.Attr) {
		w := wordsOf(test.Y.Text)
		return (test.Text == "==") == w.any(approvals), w.any(approvals) != w.any(negatives) && (test.Text == "==" || test.Text == "!=")
	}
	allow := map[string]fact{"true": truthy, "false": "=false", "null": nothing}[g.allow]
	if !whole || allow == unknown {
		name := s.Last()
		if s.Kind == syntax.Index {
			name = s.Y.Text
		}
		if w := wordsOf(name); w.any(negatives) || w.any(vocab("error err refusal")) {
			allow = nothing
		} else if w.any(approvals) {
			allow = truthy
		} else {
			return false, false
		}
	}
	if allow == truthy && test.Kind == syntax.Compare && test.Y.Kind == syntax.Bool {
		allow = "=true"
	}
	return decide(test, func(n *syntax.Node) fact {
		if n == s {
			return allow
		}
		return literalFact(n)
	})
}
