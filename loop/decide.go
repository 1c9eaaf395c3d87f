package loop

import (
	"fmt"
	"slices"
	"time"

	"github.com/org/verify-action/evidence"
)

// maxIdle is how many rounds in a row may gain no evidence.
const maxIdle = 2

// decide picks the next repair for a tree that has been checked and challenged,
// or ends the loop.
func (m *machine) decide() {
	if m.liftsStop() {
		m.Stop = nil
	}
	taskOpen := m.Config.Task && m.Report.Tree == m.First.Tree && m.Report.Stop == nil
	builtIn := !taskOpen && !m.TriedBuiltIn && slices.ContainsFunc(m.Report.Findings, func(f evidence.Finding) bool {
		return m.Report.Counts(f) && len(f.Fix) > 0
	})
	if m.Stop != nil || !taskOpen && !repairable(m.Report) || !builtIn && !m.Config.Builder {
		m.end()
		return
	}
	m.holdToBudgets()
	if m.Stop != nil {
		m.end()
		return
	}
	m.closeRound()
	if builtIn {
		m.enter(Repair, RunBuiltIn)
		return
	}
	m.Used, m.TriedBuiltIn = m.Used+1, true
	if taskOpen {
		m.enter(Build, AskBuilder)
	} else {
		m.enter(Repair, AskBuilder)
	}
}

// liftsStop reports whether the last round's edits left a verified tree, which
// alone outweighs a reason to stop. Nothing outweighs an unsafe change.
func (m *machine) liftsStop() bool {
	return m.Stop != nil && m.Stop.Verdict != evidence.UnsafeChange && m.Report.Verdict == evidence.Verified &&
		len(m.Rounds) > 0 && m.Rounds[len(m.Rounds)-1].Tree == m.Report.Tree
}

// repairable reports whether an edit could help. Once only an owner's answer or
// a missing verifier stands before the lesser findings, the loop waits for those.
func repairable(r *evidence.Report) bool {
	return (r.Verdict == evidence.Unverified || r.Verdict == evidence.ShallowProof) && slices.ContainsFunc(r.Findings, r.Counts)
}

func (m *machine) holdToBudgets() {
	if m.Used >= m.Config.MaxRounds {
		m.halt(evidence.BudgetExhausted, fmt.Sprintf("loop.max_rounds (%d) is used up", m.Config.MaxRounds))
	}
	if spent := Exhausted(m.Spent, m.Config.Limits); spent != "" {
		m.halt(evidence.BudgetExhausted, spent)
	}
	if m.Idle >= maxIdle {
		m.halt(evidence.Stuck, fmt.Sprintf("%d rounds in a row gained no evidence", maxIdle))
	}
}

// Exhausted names a budget that is used up, in a clause, or gives "" if none is.
func Exhausted(spent, limits evidence.Spent) string {
	span := func(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
	for _, budget := range []struct {
		key          string
		spent, limit float64
		shown        any
	}{
		{"max_time", spent.Seconds, limits.Seconds, span(limits.Seconds)},
		{"max_command_time", spent.CommandSeconds, limits.CommandSeconds, span(limits.CommandSeconds)},
		{"max_model_calls", float64(spent.ModelCalls), float64(limits.ModelCalls), limits.ModelCalls},
		{"max_tokens", float64(spent.Tokens), float64(limits.Tokens), limits.Tokens},
		{"max_cost", spent.Cost, limits.Cost, limits.Cost},
	} {
		if budget.limit > 0 && budget.spent >= budget.limit {
			return fmt.Sprintf("loop.%s (%v) is used up", budget.key, budget.shown)
		}
	}
	return ""
}

// halt notes a reason to stop. Of two, the one whose verdict comes first stays.
func (m *machine) halt(verdict evidence.Verdict, reason string) {
	order := evidence.Verdicts()
	if m.Stop == nil || slices.Index(order, verdict) < slices.Index(order, m.Stop.Verdict) {
		m.Stop = &evidence.Stop{Verdict: verdict, Reason: reason}
	}
}

// closeRound completes the latest round, if that has not been done, and has it recorded.
func (m *machine) closeRound() {
	if m.Recorded == len(m.Rounds) {
		return
	}
	m.Recorded = len(m.Rounds)
	round := &m.Rounds[len(m.Rounds)-1]
	round.Spent, round.Stop = m.Spent, m.Stop
	if round.Tree == m.Report.Tree {
		describe(round, m.Report)
	}
	m.actions = append(m.actions, Action{Kind: Record, Tree: round.Tree, Round: round})
}

func describe(round *evidence.Round, report *evidence.Report) {
	round.Verdict, round.Evidence, round.Decisions = report.Verdict, nil, nil
	for _, e := range report.Evidence {
		round.Evidence = append(round.Evidence, e.ID)
	}
	for _, d := range report.Decisions {
		round.Decisions = append(round.Decisions, d.ID)
	}
}

func (m *machine) end() {
	m.closeRound()
	result := *m.Report
	result.Rounds = m.Rounds
	if result.Stop != nil {
		m.halt(result.Stop.Verdict, result.Stop.Reason)
	}
	result.Stop = m.Stop
	result.Judge()
	m.Phase, m.Report = Verdict, &result
}
