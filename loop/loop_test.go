package loop_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/loop"
)

// report spells a tree's state in its name, as words: u, s and h are findings
// that lead to unverified, shallow-proof and needs-human, f has a built-in fix, t
// is a failing test, b a broken build. "empty" proves nothing; the rest is ignored.
func report(tree string) *evidence.Report {
	rules := map[byte]evidence.Rule{
		'u': evidence.GuardDead, 'f': evidence.RefusalContinues, 's': evidence.MutantSurvived,
		'h': evidence.GuardBypassed, 't': evidence.TestsFailed, 'b': evidence.TestsFailed,
	}
	r := &evidence.Report{Tree: tree}
	if tree != "empty" {
		r.Criteria = append(r.Criteria, evidence.Criterion{Status: evidence.StatusVerified})
	}
	for word := range strings.FieldsSeq(tree) {
		if rule, ok := rules[word[0]]; ok && len(word) <= 2 {
			f := evidence.Finding{ID: word, Rule: rule, New: true, Message: word, Build: word[0] == 'b'}
			if word[0] == 'f' {
				f.Fix = []evidence.Edit{{}}
			}
			r.Findings = append(r.Findings, f)
		}
	}
	return r
}

func edit(tree string, changed ...string) loop.Event {
	return loop.Event{Round: &evidence.Round{Tree: tree, Changed: changed}}
}

func stop(verdict evidence.Verdict, tree string) loop.Event {
	return loop.Event{Stop: &evidence.Stop{Verdict: verdict, Reason: "why"}, Round: &evidence.Round{Tree: tree}}
}

type scenario struct {
	name   string
	config loop.Config
	start  string
	used   int
	// repairs and challenges answer in turn; a claim names the finding that its test confirms.
	repairs, challenges []loop.Event

	verdict evidence.Verdict
	final   string
	// phases, if set, is the way taken; dropped, part of why a round was dropped.
	phases, dropped string
	rounds          int
}

func claim(word string) loop.Event {
	return loop.Event{Hypotheses: []evidence.Hypothesis{{Claim: word}}}
}

var (
	builder = loop.Config{Builder: true, MaxRounds: 4}
	both    = loop.Config{Builder: true, Verifier: true, MaxRounds: 4}
	once    = loop.Config{Builder: true, MaxRounds: 1}
	thrifty = loop.Config{Builder: true, Verifier: true, MaxRounds: 4, Limits: evidence.Spent{ModelCalls: 2}}
	task    = loop.Config{Builder: true, Verifier: true, Task: true, MaxRounds: 4}
	outage  = loop.Event{Stop: &evidence.Stop{Verdict: evidence.VerifierError}}
	killed  = loop.Event{Resumed: true}
)

type events = []loop.Event

var scenarios = []scenario{
	{name: "a clean change is challenged and left alone", config: both, start: "clean", challenges: events{{}},
		verdict: evidence.Verified, final: "clean", phases: "analyze challenge"},
	{name: "nothing to verify", config: builder, start: "empty", verdict: evidence.NothingToVerify, final: "empty"},
	{name: "a task passes through every phase", config: task, start: "empty",
		repairs: events{edit("built"), edit("mended")}, challenges: events{claim("u"), {}},
		verdict: evidence.Verified, final: "mended", rounds: 2,
		phases: "plan build analyze challenge verify repair reverify challenge"},
	{name: "a task is not repaired into nothing", config: task, start: "empty", repairs: events{stop(evidence.BuilderError, "")},
		verdict: evidence.BuilderError, final: "empty", rounds: 1},
	{name: "built-in repairs go first and need no builder", config: loop.Config{MaxRounds: 4}, start: "f s", repairs: events{edit("s")},
		verdict: evidence.ShallowProof, final: "s", rounds: 1},
	{name: "a built-in repair that does not help costs no round", config: once, start: "f", repairs: events{{}, edit("clean")},
		verdict: evidence.Verified, final: "clean", rounds: 1},
	{name: "no builder", config: loop.Config{MaxRounds: 4}, start: "u", verdict: evidence.Unverified, final: "u"},
	{name: "a decision is left to an owner", config: builder, start: "u h s", repairs: events{edit("h s")},
		verdict: evidence.NeedsHuman, final: "h s", rounds: 1},
	{name: "the last round is checked", config: once, start: "u", repairs: events{edit("clean")},
		verdict: evidence.Verified, final: "clean", rounds: 1},
	{name: "the last check keeps the reason", config: once, start: "u1 u2", repairs: events{edit("u2")},
		verdict: evidence.BudgetExhausted, final: "u2", rounds: 1},
	{name: "rounds of earlier pushes count", config: builder, start: "f", used: 4, verdict: evidence.BudgetExhausted, final: "f"},
	{name: "no budget, no verdict without the verifier", config: thrifty, start: "u", challenges: events{{}}, repairs: events{edit("clean")},
		verdict: evidence.BudgetExhausted, final: "clean", rounds: 1},
	{name: "a failed builder's edits are checked", config: builder, start: "u", repairs: events{stop(evidence.BuilderError, "s")},
		verdict: evidence.BuilderError, final: "s", rounds: 1},
	{name: "only a verified tree outweighs a stop", config: builder, start: "u", repairs: events{stop(evidence.BudgetExhausted, "clean")},
		verdict: evidence.Verified, final: "clean", rounds: 1},
	{name: "nothing outweighs an unsafe change", config: builder, start: "u", repairs: events{stop(evidence.UnsafeChange, "clean")},
		verdict: evidence.UnsafeChange, final: "clean", rounds: 1},
	{name: "a verifier that edits", config: both, start: "clean", challenges: events{stop(evidence.UnsafeChange, "")},
		verdict: evidence.UnsafeChange, final: "clean"},
	{name: "no gain twice", config: builder, start: "u", repairs: events{edit("u again"), edit("u again again")},
		verdict: evidence.Stuck, final: "u again again", rounds: 2},
	{name: "a gain starts the count afresh", config: builder, start: "u1 u2",
		repairs: events{edit("u1 u2 again"), edit("u2"), edit("u2 again"), edit("clean")},
		verdict: evidence.Verified, final: "clean", rounds: 4},
	{name: "a broken build is no gain, though it hides findings", config: builder, start: "u1 u2", repairs: events{edit("b"), edit("clean")},
		verdict: evidence.Verified, final: "clean", rounds: 2, dropped: "got worse"},
	{name: "a mended build is a gain, though it shows findings", config: once, start: "b", repairs: events{edit("t1 t2 u")},
		verdict: evidence.BudgetExhausted, final: "t1 t2 u", rounds: 1},
	{name: "widening scope", config: builder, start: "u1 u2",
		repairs: events{edit("u2", "a"), edit("u2 wide", "b", "c"), stop(evidence.Stuck, "")},
		verdict: evidence.Stuck, final: "u2", rounds: 3, dropped: "from 1 to 3 files"},
	{name: "an outage lets repairs go on, and nothing pass", config: both, start: "u", challenges: events{outage, outage}, repairs: events{edit("clean")},
		verdict: evidence.VerifierError, final: "clean", rounds: 1},
	{name: "an interrupted round stays spent", config: once, start: "u", repairs: events{killed},
		verdict: evidence.BudgetExhausted, final: "u", rounds: 1, dropped: "interrupted"},
	{name: "an interrupted challenge is made again", config: both, start: "clean", challenges: events{killed, {}},
		verdict: evidence.Verified, final: "clean", phases: "analyze challenge challenge"},
}

// play drives a scenario, passing the state through JSON at every step.
func (s scenario) play(t *testing.T) (state loop.State, phases []string, recorded int) {
	state, actions := loop.Start(s.config, s.start, s.used)
	var spent evidence.Spent
	for {
		recorded += len(slices.DeleteFunc(slices.Clone(actions), func(a loop.Action) bool { return a.Kind != loop.Record }))
		if state.Phase == loop.Verdict {
			if len(s.repairs)+len(s.challenges) > 0 {
				t.Errorf("the loop ended with %d repairs and %d challenges unasked", len(s.repairs), len(s.challenges))
			}
			return state, phases, recorded
		}
		phases = append(phases, string(state.Phase))
		action := actions[len(actions)-1]
		event := s.answer(t, state, action)
		if action.Kind == loop.AskBuilder || action.Kind == loop.AskVerifier {
			spent.ModelCalls++
		}
		event.Spent = spent
		saved, _ := json.Marshal(state)
		var loaded loop.State
		err := json.Unmarshal(saved, &loaded)
		if err == nil {
			state, actions, err = loop.Step(loaded, event)
		}
		if after, _ := json.Marshal(loaded); err != nil || string(after) != string(saved) {
			t.Fatalf("Step failed, or changed the state that it was given: %v", err)
		}
	}
}

func (s *scenario) answer(t *testing.T, state loop.State, action loop.Action) loop.Event {
	queue := &s.repairs
	switch action.Kind {
	case loop.RunCheck:
		return loop.Event{Report: report(action.Tree)}
	case loop.RunTests:
		r := report(action.Tree + " " + state.Proposed[0].Claim)
		r.Tree = action.Tree
		return loop.Event{Report: r}
	case loop.AskVerifier:
		queue = &s.challenges
	}
	if len(*queue) == 0 {
		t.Fatalf("unexpected %s on %q", action.Kind, action.Tree)
	}
	event := (*queue)[0]
	*queue = (*queue)[1:]
	return event
}

func TestScenarios(t *testing.T) {
	unreached := evidence.Verdicts()
	for _, s := range scenarios {
		unreached = slices.DeleteFunc(unreached, func(v evidence.Verdict) bool { return v == s.verdict })
		t.Run(s.name, func(t *testing.T) {
			state, phases, recorded := s.play(t)
			r := state.Report
			if r.Verdict != s.verdict || r.Tree != s.final || len(r.Rounds) != s.rounds || recorded != s.rounds || state.First.Tree != s.start {
				t.Errorf("got %s on %q after %d rounds (%d recorded), from %q", r.Verdict, r.Tree, len(r.Rounds), recorded, state.First.Tree)
			}
			if way := strings.Join(phases, " "); s.phases != "" && way != s.phases {
				t.Errorf("went through %s", way)
			}
			dropped := ""
			for _, round := range r.Rounds {
				dropped += round.Dropped
			}
			if !strings.Contains(dropped, s.dropped) || s.dropped == "" && dropped != "" {
				t.Errorf("dropped %q, want %q", dropped, s.dropped)
			}
		})
	}
	if len(unreached) > 0 {
		t.Errorf("no scenario ends in %v", unreached)
	}
}

func TestResumingALoopThatHasEnded(t *testing.T) {
	for verdict, want := range map[evidence.Verdict]loop.Phase{
		evidence.BuilderError: loop.Analyze, evidence.BudgetExhausted: loop.Analyze,
		evidence.Stuck: loop.Verdict, evidence.UnsafeChange: loop.Verdict,
	} {
		ended, _, _ := scenario{config: builder, start: "u1 u2", repairs: events{edit("u2"), stop(verdict, "")}}.play(t)
		if state, _, err := loop.Step(ended, killed); err != nil || state.Phase != want || state.Tree != "u2" || state.Used != 2 {
			t.Errorf("after %s: %s on %q with %d rounds used, %v", verdict, state.Phase, state.Tree, state.Used, err)
		}
	}
}

func TestStepRefuses(t *testing.T) {
	state, _ := loop.Start(builder, "clean", 0)
	ended, _, _ := loop.Step(state, loop.Event{Report: report("clean")})
	older := state
	older.Version--
	for want, c := range map[string]struct {
		state loop.State
		tree  string
	}{"needs a report on the tree clean": {state, "another"}, "has ended": {ended, "clean"}, "version 0": {older, "clean"}} {
		if _, _, err := loop.Step(c.state, loop.Event{Report: report(c.tree)}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFixes(t *testing.T) {
	for _, c := range [][3]string{
		{"u1 u2", "u2", "u1"}, {"u", "s1 s2", "u"}, {"u", "u", ""}, {"u1", "u2", ""}, {"s", "h", ""}, {"u1 u2", "t", ""},
	} {
		if got := strings.Join(loop.Fixes(report(c[0]), report(c[1])), " "); got != c[2] {
			t.Errorf("from %q to %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestExhausted(t *testing.T) {
	for want, limits := range map[string]evidence.Spent{
		"loop.max_time (1m30s) is used up": {Seconds: 90}, "loop.max_command_time (2s) is used up": {CommandSeconds: 2},
		"loop.max_model_calls (3) is used up": {ModelCalls: 3}, "loop.max_tokens (4) is used up": {Tokens: 4},
		"loop.max_cost (0.5) is used up": {Cost: 0.5}, "": {},
	} {
		if got := loop.Exhausted(limits, limits); got != want || loop.Exhausted(evidence.Spent{}, limits) != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
