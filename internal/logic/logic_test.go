package logic

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var testNames = []string{"a", "b", "c", "d"}

func someCond(r *rand.Rand, depth int) *Cond {
	if depth == 0 || r.IntN(3) == 0 {
		return &Cond{Text: testNames[r.IntN(len(testNames))]}
	}
	return &Cond{Op: []Op{Not, And, Or}[r.IntN(3)], X: someCond(r, depth-1), Y: someCond(r, depth-1)}
}

func holds(c *Cond, outcomes int) bool {
	switch c.Op {
	case Not:
		return !holds(c.X, outcomes)
	case And:
		return holds(c.X, outcomes) && holds(c.Y, outcomes)
	case Or:
		return holds(c.X, outcomes) || holds(c.Y, outcomes)
	default:
		return outcomes>>slices.Index(testNames, c.Text)&1 == 1
	}
}

// asked gives the tests that matter to a condition.
func asked(c *Cond) (tests int) {
	for outcomes := range 1 << len(testNames) {
		for i := range testNames {
			if holds(c, outcomes) != holds(c, outcomes^1<<i) {
				tests |= 1 << i
			}
		}
	}
	return tests
}

// opens reports whether some outcome that one condition refuses is not refused by another.
func opens(was, is *Cond) bool {
	for outcomes := range 1 << len(testNames) {
		if holds(was, outcomes) && !holds(is, outcomes) {
			return true
		}
	}
	return false
}

func guarded(c *Cond) Func {
	return Func{Steps: []Step{
		{Kind: If, Cond: c, Then: []Step{{Kind: Exit, Text: "403", Refusal: Denies}}},
		{Text: "drop()", Deed: "drop", Weight: Changes},
	}}
}

// extracted gives a condition that leaves another to a helper, which knows the test "a" as "given".
func extracted(c *Cond) *Cond {
	c = inlining{args: []Arg{{Name: "a", Text: "given"}}}.cond(c)
	gives := func(truth bool) []Step { return []Step{{Kind: Exit, Returns: true, Gives: []*Cond{Constant(truth)}}} }
	helper := func() Func {
		return Func{Name: "refused", Steps: []Step{{Kind: If, Cond: c, Then: gives(true), Else: gives(false)}}}
	}
	call := Step{Text: "refused(a)", Deed: "refused", Callee: helper, Call: &Call{Args: []Arg{{Name: "given", Text: "a"}}}}
	return &Cond{Text: call.Text, Calls: []Step{call}}
}

func upholds(before, after Func) bool {
	kept, _ := Upholds(before, after, func(string) bool { return true })
	return kept
}

func TestUpholdsAgreesWithRunningEveryOutcome(t *testing.T) {
	r, kept := rand.New(rand.NewPCG(1, 2)), 0
	for range 1_000 {
		a, b := someCond(r, 2), someCond(r, 2)
		want := !opens(a, b) && asked(a)&^asked(b) == 0
		for i, pair := range [][2]*Cond{{a, b}, {a, extracted(b)}, {extracted(a), b}, {extracted(a), extracted(b)}} {
			if got := upholds(guarded(pair[0]), guarded(pair[1])); got != want {
				t.Fatalf("Upholds is %t in form %d for\n%+v\n%+v", got, i, a, b)
			} else if got {
				kept++
			}
		}
	}
	if kept < 100 {
		t.Errorf("only %d changes refused as much", kept)
	}
}

func TestLoosenedAgreesWithRunningEveryOutcome(t *testing.T) {
	r, found := rand.New(rand.NewPCG(3, 4)), 0
	for range 5_000 {
		a, b := someCond(r, 2), someCond(r, 2)
		opens := opens(a, b)
		reworded := asked(a)&^asked(b) != 0 && asked(b)&^asked(a) != 0
		_, got := Loosened(guarded(a), guarded(b))
		if got && (!opens || reworded) || !got && opens && asked(a) != 0 && asked(a)&asked(b) != 0 && !reworded {
			t.Fatalf("Loosened is %t for\n%+v\n%+v", got, a, b)
		} else if got {
			found++
		}
	}
	if found < 100 {
		t.Errorf("only %d changes let more through", found)
	}
}

func TestAFunctionWithTooManyOutcomesGetsNoResult(t *testing.T) {
	// Pairs of tests that are first met far apart make a diagram grow by half again with each.
	var steps []Step
	pairs := Constant(false)
	for _, side := range []string{"left ", "right "} {
		for i := range 30 {
			steps = append(steps, Step{Kind: If, Cond: &Cond{Text: side + string(rune('A'+i))}})
		}
	}
	for i := range 30 {
		pairs = &Cond{Op: Or, X: pairs, Y: &Cond{Op: And, X: steps[i].Cond, Y: steps[30+i].Cond}}
	}
	f := Func{Steps: append(steps, Step{Kind: If, Cond: pairs, Then: []Step{{Text: "write"}}})}
	if upholds(f, f) {
		t.Error("a comparison that was cut short gave a result")
	}
}

func TestUpholdsHeedsTheSpacesOfAString(t *testing.T) {
	says := func(text string) Func { return Func{Steps: []Step{{Text: text, Deed: "allow"}}} }
	if upholds(says(`allow("a, b")`), says(`allow("ab")`)) {
		t.Error("two strings passed for one")
	}
	if !upholds(says(`allow("a, b", c);`), says(`allow( 'a, b',c )`)) {
		t.Error("layout made a difference")
	}
}

func TestAFunctionWithTooManyHelpersGetsNoResult(t *testing.T) {
	calling := func(times int) Func {
		refuses := extracted(&Cond{Text: "a"})
		return Func{Steps: slices.Repeat(guarded(refuses).Steps, times)}
	}
	if few, many := calling(mostHelpers), calling(mostHelpers+1); !upholds(few, few) || upholds(many, many) {
		t.Error("the limit on helpers does not hold")
	}
}

func TestARefusalThatNowWaitsForItsErrandToFailIsLoosened(t *testing.T) {
	count, deny := Step{Text: "count()", Deed: "count", Weight: Works}, Step{Kind: Exit, Text: "403", Refusal: Denies}
	before, after := guarded(&Cond{Text: "wrong"}), guarded(&Cond{Text: "wrong"})
	before.Steps[0].Then = []Step{count, deny}
	after.Steps[0].Then = []Step{count, {Kind: If, Cond: &Cond{Text: "count() fails", Failure: true}, Then: []Step{deny}}}
	if _, found := Loosened(before, after); !found {
		t.Error("a wrong code gets through whenever it can be counted")
	}
}
