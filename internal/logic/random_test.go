package logic

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// writer makes up the steps of functions, from few enough words that two of them have much in common.
type writer struct{ *rand.Rand }

func (w writer) pick(texts ...string) string { return texts[w.IntN(len(texts))] }

func (w writer) call() Step {
	deed := w.pick("user.check_password", "db.delete", "db.find", "login_user", "verify_token", "cache.Get")
	weight := Weight(w.IntN(int(Admits) + 1))
	return Step{Text: deed + "(key)", Deed: deed, Weight: weight, Lasts: weight == Changes}
}

func (w writer) cond() *Cond {
	switch variable, call := w.pick("ok", "err"), w.call(); w.IntN(6) {
	case 0:
		return Negate(w.cond())
	case 1:
		return &Cond{Op: And + Op(w.IntN(2)), X: w.cond(), Y: w.cond()}
	case 2:
		return &Cond{Text: call.Text, Calls: []Step{call}, Guard: w.IntN(2) == 0}
	case 3:
		return &Cond{Text: "request.args.get('" + variable + "') == 1", Uses: []any{variable}}
	default:
		return &Cond{Text: variable, Var: variable, Uses: []any{variable}}
	}
}

func (w writer) steps(depth int) []Step {
	list := make([]Step, 1+w.IntN(3))
	for i := range list {
		switch cond, variable := w.cond(), w.pick("ok", "err"); w.IntN(4 + 4*min(depth, 1)) {
		case 0:
			list[i] = w.call()
		case 1, 2:
			list[i] = Step{Kind: Set, Text: cond.Text, Name: variable, Var: variable, Cond: cond}
		case 3:
			list[i] = Step{Kind: Exit, Text: "return", Refusal: Refusal(w.IntN(int(Denies) + 1))}
		case 4:
			list[i] = Step{Kind: Loop + Kind(w.IntN(2)), Text: "try", Then: w.steps(depth - 1), Else: w.steps(0)}
		default:
			list[i] = Step{Kind: If, Text: cond.Text, Cond: cond, Then: w.steps(depth - 1)}
		}
	}
	return list
}

// edited gives some steps with a few put in, left out or moved.
func (w writer) edited(steps []Step) []Step {
	steps = slices.Clone(steps)
	switch i := w.IntN(len(steps)); {
	case len(steps[i].Then) > 0 && w.IntN(2) == 0:
		steps[i].Then = w.edited(steps[i].Then)
	case w.IntN(2) == 0:
		steps = slices.Insert(steps, i, w.steps(1)...)
	case w.IntN(2) == 0:
		steps[0], steps[i] = steps[i], steps[0]
	default:
		steps = slices.Delete(steps, i, i+1)
	}
	return steps
}

func TestAnyEditHasOneAnswer(t *testing.T) {
	t.Parallel()
	w, gaps := writer{rand.New(rand.NewPCG(3, 4))}, 0
	for round := range 2000 {
		before := Func{Steps: slices.Concat(w.steps(2), w.steps(1), []Step{w.call()}), Guards: round%2 == 0}
		after := Func{Steps: w.edited(before.Steps), Guards: before.Guards}
		first, found := Loosened(before, after)
		if second, again := Loosened(before, after); found != again || !reflect.DeepEqual(first, second) {
			t.Fatalf("round %d gave %+v, and then %+v", round, first, second)
		}
		if gap, found := Loosened(before, before); found {
			t.Fatalf("round %d: with no edit there is %+v", round, gap)
		}
		if found {
			gaps++
		}
	}
	if gaps == 0 {
		t.Error("no edit opened anything")
	}
}
