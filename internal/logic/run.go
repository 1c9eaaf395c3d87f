package logic

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// space numbers the tests of two versions of a function.
type space struct {
	*diagram
	numbers map[string]int
	// alias gives, for the key of a test, that of another which it is taken for.
	alias map[string]string
	// conds gives each test as it was first met. One that only stands for a round or a failure has none.
	conds []*Cond
	// usual holds where every loop has a round, and nothing fails unasked.
	usual formula
}

func newSpace() *space {
	return &space{diagram: newDiagram(), numbers: map[string]int{}, usual: always}
}

func (s *space) test(key string, c *Cond) formula {
	key = squeezed(key)
	key = cmp.Or(s.alias[key], key)
	n, ok := s.numbers[key]
	if !ok {
		n = len(s.conds)
		s.numbers[key], s.conds = n, append(s.conds, c)
	}
	return s.holds(n)
}

// goesWell gives the test that a loop has a round, or that nothing fails in a try. It holds in the usual run.
func (s *space) goesWell(head string) formula {
	f := s.test("all goes well in "+head, nil)
	s.usual = s.and(s.usual, f)
	return f
}

var unlaid = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", ";", "", ",", "", "?.", ".")

// squeezed spells code without what a formatter decides, other than parentheses.
func squeezed(code string) string { return unlaid.Replace(spelling.Sealed(code)) }

// event is a step with the outcomes in which it runs.
type event struct {
	*Step
	when formula
	// within spells the loops and the tries around it.
	within string
	// at is its place among the events.
	at int
}

// fork is an If, with the outcomes in which it is asked and those in which its condition holds.
type fork struct {
	*Step
	asked, cond formula
	// tested holds the tests on which cond depends.
	tested map[int]bool
	// next is the index of the first event after its condition.
	next   int
	within string
}

// loop is a Loop, with the forks in it and the outcomes in which a round is followed by the next.
type loop struct {
	*Step
	forks []fork
	again formula
}

// end stands for getting to the end of a function with no return.
var end = &Step{Kind: Exit, Deed: "the end", Weight: Answers}

// setting is the truth of a variable, in the outcomes in which it has been set.
type setting struct{ when, truth formula }

// run is what one version of a function does, for all outcomes of its tests at once.
type run struct {
	*space
	events []event
	forks  []fork
	loops  []loop
	// asks holds the tests on which some fork depends.
	asks   map[int]bool
	truths map[any]setting
	// values spells what each variable has been set to, in order.
	values map[any][]string
	within string
	// broken, continued and caught gather the ways to the end of the nearest loop, of its round, and to the nearest handler.
	broken, continued, caught formula
	// raised gathers the ways out of the condition that is being evaluated.
	raised formula
	// helpers holds, by their calls, those that are written out, and current the one in hand.
	helpers map[string]*outcome
	current *outcome
	// settled gives the truth of the tests of their results, and relays the outcomes in which the function returns one's refusal.
	settled map[string]formula
	relays  formula
}

func (s *space) run(f Func) *run {
	r := &run{space: s, asks: map[int]bool{}, truths: map[any]setting{}, values: map[any][]string{}, helpers: map[string]*outcome{}, settled: map[string]formula{}}
	when := r.steps(f.Steps, always)
	r.events = append(r.events, event{Step: end, when: when, at: len(r.events)})
	return r
}

// steps runs a list, and gives the outcomes in which it comes to its end.
func (r *run) steps(list []Step, when formula) formula {
	for i := range list {
		when = r.step(&list[i], when)
	}
	return when
}

func (r *run) step(s *Step, when formula) formula {
	switch s.Kind {
	case If:
		cond, when := r.evaluate(s.Cond, when)
		f := fork{s, when, cond, r.tests(cond), len(r.events), r.within}
		r.forks = append(r.forks, f)
		if when != never {
			maps.Copy(r.asks, f.tested)
		}
		return r.or(r.steps(s.Then, r.and(when, cond)), r.steps(s.Else, r.and(when, r.not(cond))))
	case Loop, Block, Try:
		return r.compound(s, when)
	case helper:
		return r.enter(s, when)
	case back:
		return r.comeBack(s, when)
	case Exit:
		r.relays = r.or(r.relays, r.relayed(s, when))
	case Set:
		var truth formula
		truth, when = r.evaluate(s.Cond, when)
		old := r.truths[s.Var]
		r.truths[s.Var] = setting{r.or(old.when, when), r.choose(when, truth, old.truth)}
		if s.Text != "" {
			r.values[s.Var] = append(r.values[s.Var], s.Text)
		}
	}
	r.events = append(r.events, event{s, when, r.within, len(r.events)})
	switch {
	case s.Kind == Break:
		r.broken = r.or(r.broken, when)
	case s.Kind == Continue:
		r.continued = r.or(r.continued, when)
	case s.Kind == Exit && s.Caught:
		r.caught = r.or(r.caught, when)
	case s.Kind != Exit:
		return when
	}
	return never
}

func (r *run) compound(s *Step, when formula) formula {
	// fresh empties one of the gathered ways, and gives a function that takes it and puts the outer one back.
	fresh := func(ways *formula) func() formula {
		outer := *ways
		*ways = never
		return func() (inner formula) { inner, *ways = *ways, outer; return inner }
	}
	if s.Kind == Block {
		broken := fresh(&r.broken)
		return r.or(r.steps(s.Then, when), broken())
	}
	outer, enters := r.within, r.goesWell(s.Text)
	defer func() { r.within = outer }()
	r.within += s.Text + "\n"
	if s.Kind == Try {
		caught := fresh(&r.caught)
		done := r.steps(s.Then, r.and(when, enters))
		return r.or(done, r.steps(s.Else, r.or(caught(), r.and(when, r.not(enters)))))
	}
	broken, continued := fresh(&r.broken), fresh(&r.continued)
	first := len(r.forks)
	again := r.or(r.steps(s.Then, r.and(when, enters)), continued())
	r.loops = append(r.loops, loop{s, r.forks[first:], again})
	return r.or(r.or(again, r.and(when, r.not(enters))), broken())
}

// evaluate gives the outcomes in which a condition holds, and those in which none of its calls has raised.
func (r *run) evaluate(c *Cond, when formula) (truth, done formula) {
	outer := r.raised
	r.raised = never
	truth = r.truth(c, when)
	done, r.raised = r.and(when, r.not(r.raised)), outer
	return truth, done
}

// after joins the text of a test to the latest value of a variable that it reads.
const after = " after "

// truth gives the outcomes in which a condition holds, and takes its steps.
func (r *run) truth(c *Cond, when formula) formula {
	if done := r.steps(c.Calls, when); done != when {
		r.raised = r.or(r.raised, r.and(when, r.not(done)))
	}
	switch c.Op {
	case True:
		return always
	case False:
		return never
	case Not:
		return r.not(r.truth(c.X, when))
	case And:
		first := r.truth(c.X, when)
		return r.and(first, r.truth(c.Y, r.and(when, first)))
	case Or:
		first := r.truth(c.X, when)
		return r.or(first, r.truth(c.Y, r.and(when, r.not(first))))
	}
	if len(r.settled) > 0 {
		if truth, known := r.settled[strings.TrimPrefix(squeezed(c.Text), "await")]; known {
			return truth
		}
	}
	if set := r.truths[c.Var]; c.Var != nil && set.when != never {
		if r.implies(when, set.when) {
			return r.simplest(set.truth, when)
		}
		return r.choose(set.when, set.truth, r.test(c.Text, c))
	}
	if len(c.Uses) == 1 && name.FindString(c.Subject) == c.Subject && c.Subject != "" && len(r.values[c.Uses[0]]) == 1 {
		// Whether a variable is empty is a question about what it was set to.
		value := r.values[c.Uses[0]][0]
		c = &Cond{Text: value + strings.TrimPrefix(c.Text, c.Subject), Subject: c.Subject, Meant: c.Meant}
	}
	key := c.Text
	for _, v := range c.Uses {
		// A variable that is used again may give another answer.
		if values := r.values[v]; len(values) > 1 {
			key += after + values[len(values)-1]
		}
	}
	return r.test(key, c)
}

// whenAny gives the outcomes in which one of some events runs.
func (r *run) whenAny(events []event, chosen func(event) bool) formula {
	when := never
	for _, e := range events {
		if chosen(e) {
			when = r.or(when, e.when)
		}
	}
	return when
}

// count gives the number of steps that do a deed.
func (r *run) count(deed string) int {
	return len(slices.DeleteFunc(slices.Clone(r.events), func(e event) bool { return e.Weight == Idle || e.Deed != deed }))
}

// wasSet reports whether one of some variables has been given a value.
func (r *run) wasSet(variables []any, value string) bool {
	return slices.ContainsFunc(variables, func(v any) bool { return slices.Contains(r.values[v], value) })
}
