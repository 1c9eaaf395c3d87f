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

func someSteps(r *rand.Rand, depth int) (steps []Step) {
	for range r.IntN(3) {
		switch n := r.IntN(5); {
		case n < 2 && depth > 0:
			steps = append(steps, Step{Kind: If, Cond: someCond(r, 2), Then: someSteps(r, depth-1), Else: someSteps(r, depth-1)})
		case n == 2:
			steps = append(steps, Step{Kind: Exit})
		default:
			steps = append(steps, Step{Text: []string{"read", "write"}[r.IntN(2)]})
		}
	}
	return steps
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

// trace runs steps for one outcome of each test.
func trace(steps []Step, outcomes int) (done []string, left bool) {
	for _, s := range steps {
		if s.Kind == Exit {
			return done, true
		} else if s.Kind == Do {
			done = append(done, s.Text)
			continue
		}
		branch := s.Else
		if holds(s.Cond, outcomes) {
			branch = s.Then
		}
		inner, left := trace(branch, outcomes)
		if done = append(done, inner...); left {
			return done, true
		}
	}
	return done, false
}

func TestSameAgreesWithRunningEveryOutcome(t *testing.T) {
	r, alike := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		a, b, want, works := someSteps(r, 2), someSteps(r, 2), true, false
		for outcomes := range 1 << len(testNames) {
			x, _ := trace(a, outcomes)
			y, _ := trace(b, outcomes)
			want, works = want && slices.Equal(x, y), works || len(x) > 0
		}
		if got := Same(Func{Steps: a}, Func{Steps: b}); got != want {
			t.Fatalf("Same is %t for\n%+v\n%+v", got, a, b)
		} else if got && works {
			alike++
		}
	}
	if alike < 100 {
		t.Errorf("only %d pairs did the same work", alike)
	}
}

func TestLoosenedAgreesWithRunningEveryOutcome(t *testing.T) {
	guarded := func(c *Cond) Func {
		return Func{Steps: []Step{
			{Kind: If, Cond: c, Then: []Step{{Kind: Exit, Text: "403", Refusal: Denies}}},
			{Text: "drop()", Deed: "drop", Weight: Changes},
		}}
	}
	// asked gives the tests that matter to a condition.
	asked := func(c *Cond) (tests int) {
		for outcomes := range 1 << len(testNames) {
			for i := range testNames {
				if holds(c, outcomes) != holds(c, outcomes^1<<i) {
					tests |= 1 << i
				}
			}
		}
		return tests
	}
	r, found := rand.New(rand.NewPCG(3, 4)), 0
	for range 5_000 {
		a, b, opens := someCond(r, 2), someCond(r, 2), false
		for outcomes := range 1 << len(testNames) {
			opens = opens || holds(a, outcomes) && !holds(b, outcomes)
		}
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
	if Same(f, f) {
		t.Error("a comparison that was cut short gave a result")
	}
}

func TestSameHeedsTheSpacesOfAString(t *testing.T) {
	says := func(text string) Func { return Func{Steps: []Step{{Text: text}}} }
	if Same(says(`allow("a, b")`), says(`allow("ab")`)) {
		t.Error("two strings passed for one")
	}
	if !Same(says(`allow("a, b", c);`), says(`allow( 'a, b',c )`)) {
		t.Error("layout made a difference")
	}
}
