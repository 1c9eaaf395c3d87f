package loop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
)

// Start begins a loop on a tree, with the rounds that earlier runs have used.
func Start(config Config, tree string, used int) (State, []Action) {
	m := machine{State: State{Version: Version, Config: config, Tree: tree, Used: used}}
	if config.Task {
		m.enter(Plan, RunCheck)
	} else {
		m.enter(Analyze, RunCheck)
	}
	return m.State, m.actions
}

// Step moves a loop on. It is an error if the state is of another version, if the
// loop has ended, or if a check is answered with no report on the state's tree.
func Step(state State, event Event) (State, []Action, error) {
	if err := state.accepts(event); err != nil {
		return state, nil, err
	}
	m := machine{State: state}
	m.Rounds, m.Spent = slices.Clone(m.Rounds), event.Spent
	switch {
	case event.Resumed:
		m.resume()
	case m.Phase == Challenge:
		m.challenged(event)
	case m.Phase == Build || m.Phase == Repair:
		m.repaired(event)
	default:
		m.checked(event.Report)
	}
	return m.State, m.actions, nil
}

func (s State) accepts(event Event) error {
	switch s.Phase {
	case Plan, Analyze, Verify, Reverify:
		if !event.Resumed && (event.Report == nil || event.Report.Tree != s.Tree) {
			return fmt.Errorf("the phase %s needs a report on the tree %s", s.Phase, s.Tree)
		}
	case Build, Challenge, Repair:
	case Verdict:
		if !event.Resumed {
			return errors.New("the loop has ended")
		}
	default:
		return fmt.Errorf("unknown phase %q", s.Phase)
	}
	if s.Version != Version {
		return fmt.Errorf("the state is of version %d, and this loop of version %d", s.Version, Version)
	}
	return nil
}

// machine is a state in the middle of a transition.
type machine struct {
	State
	actions []Action
}

func (m *machine) enter(phase Phase, kind Kind) {
	m.Phase = phase
	m.actions = append(m.actions, Action{Kind: kind, Tree: m.Tree})
}

// resume asks again for what was interrupted. A builder's round stays spent.
// A loop that has ended goes on only if an agent or a budget was the reason.
func (m *machine) resume() {
	switch m.Phase {
	case Verdict:
		passing := []evidence.Verdict{evidence.BuilderError, evidence.VerifierError, evidence.BudgetExhausted}
		if m.Stop != nil && slices.Contains(passing, m.Stop.Verdict) {
			m.Stop = nil
			m.enter(Analyze, RunCheck)
		}
	case Verify:
		m.enter(Verify, RunTests)
	case Challenge:
		m.challenge()
	case Build, Repair:
		if m.builderAtWork() {
			m.Rounds = append(m.Rounds, evidence.Round{Number: m.Used, Dropped: "the run was interrupted"})
		}
		m.decide()
	default:
		m.enter(m.Phase, RunCheck)
	}
}

func (m *machine) builderAtWork() bool { return m.Phase == Build || m.TriedBuiltIn }

func (m *machine) checked(report *evidence.Report) {
	if m.Phase == Reverify && !m.weigh(report) {
		m.Tree = m.Report.Tree
		m.decide()
		return
	}
	m.keep(report)
	if m.Phase == Plan || m.Phase == Verify {
		m.Proposed = nil
		m.decide()
		return
	}
	m.TriedBuiltIn = false
	m.challenge()
}

// keep makes a copy of the report the current one.
func (m *machine) keep(report *evidence.Report) {
	kept := *report
	kept.Judge()
	if m.First == nil || m.First.Tree == kept.Tree {
		m.First = &kept
	}
	m.Report = &kept
}

// challenge sends every tree to the verifier, unless the loop ends whatever it says.
func (m *machine) challenge() {
	switch spent := Exhausted(m.Spent, m.Config.Limits); {
	case !m.Config.Verifier || m.Report.Stop != nil || m.Stop != nil && m.Report.Verdict != evidence.Verified:
		m.decide()
	case spent != "":
		m.challenged(Event{Stop: &evidence.Stop{Verdict: evidence.BudgetExhausted, Reason: spent + ", and the verifier has not seen the tree"}})
	default:
		m.enter(Challenge, AskVerifier)
	}
}

// challenged lets repairs go on after an outage, but not the tree pass.
func (m *machine) challenged(event Event) {
	switch {
	case event.Stop == nil && len(event.Hypotheses) > 0:
		m.Proposed = event.Hypotheses
		m.enter(Verify, RunTests)
	case event.Stop == nil:
		m.decide()
	default:
		stopped := *m.Report
		stopped.Stop = event.Stop
		m.keep(&stopped)
		if event.Stop.Verdict != evidence.VerifierError {
			m.halt(event.Stop.Verdict, event.Stop.Reason)
		}
		m.decide()
	}
}

func (m *machine) repaired(event Event) {
	if event.Stop != nil {
		m.halt(event.Stop.Verdict, event.Stop.Reason)
	}
	if len(event.Decisions) > 0 {
		asking := *m.Report
		asking.Decisions = slices.Concat(asking.Decisions, event.Decisions)
		m.keep(&asking)
	}
	var round evidence.Round
	if event.Round != nil {
		round = *event.Round
	}
	if !m.builderAtWork() {
		m.TriedBuiltIn = true
		if event.Round == nil {
			m.decide()
			return
		}
		m.Used++
	}
	round.Number = m.Used
	m.Rounds = append(m.Rounds, round)
	switch {
	case round.Tree == "":
		m.Idle++
		m.decide()
	case m.Phase == Build:
		m.Tree = round.Tree
		m.enter(Analyze, RunCheck)
	default:
		m.Tree = round.Tree
		m.enter(Reverify, RunCheck)
	}
}
