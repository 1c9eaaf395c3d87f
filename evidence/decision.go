package evidence

import (
	"slices"
	"time"
)

// Decision is a question that only an owner can settle, with its answer.
type Decision struct {
	// ID is what an owner names in an answer: the finding's id, where there is one.
	ID      string `json:"id"`
	Finding string `json:"finding,omitempty"`
	// Hash is of the code in question. An answer lapses when it changes.
	Hash     string         `json:"hash"`
	Question string         `json:"question"`
	Status   DecisionStatus `json:"status"`
	// AskedBy is the "@login" of whoever opened the decision by hand.
	AskedBy string `json:"asked_by,omitempty"`
	// Owners holds the "@login" or "@org/team" of those who can answer. With none,
	// anyone with write access can.
	Owners []string `json:"owners,omitempty"`
	// By is the "@login" of the owner who accepted or rejected, and At is when.
	By string    `json:"by,omitempty"`
	At time.Time `json:"at,omitzero"`
	// Reason is that owner's, or else says why the decision is cancelled or unavailable.
	Reason string `json:"reason,omitempty"`
}

// DecisionStatus is where a decision stands.
type DecisionStatus string

// The statuses of a decision. Only Accepted lets anything through.
const (
	Open     DecisionStatus = "open"
	Accepted DecisionStatus = "accepted"
	Rejected DecisionStatus = "rejected"
	// Cancelled is a question that went away, and Unavailable one that nobody can be asked.
	Cancelled   DecisionStatus = "cancelled"
	Unavailable DecisionStatus = "unavailable"
)

// Waits reports whether the question still stands and has no answer.
func (s DecisionStatus) Waits() bool { return s.leadsTo() == NeedsHuman }

func (s DecisionStatus) leadsTo() Verdict {
	switch s {
	case Accepted, Cancelled:
		return ""
	case Rejected:
		return Unverified
	default:
		return NeedsHuman
	}
}

// Decision gives the open question about a finding.
func (f Finding) Decision() Decision {
	return Decision{ID: f.ID, Finding: f.ID, Hash: f.Hash, Status: Open, Question: f.Message + ". Is that meant?"}
}

// Ask opens a decision for each finding that needs one and has none yet.
func (r *Report) Ask() {
	for _, f := range r.Findings {
		asked := func(d Decision) bool { return d.Finding == f.ID }
		if r.Counts(f) && f.Rule.LeadsTo() == NeedsHuman && !slices.ContainsFunc(r.Decisions, asked) {
			r.Decisions = append(r.Decisions, f.Decision())
		}
	}
}

// Waiting lists the decisions that have no answer yet.
func (r *Report) Waiting() []Decision {
	return slices.DeleteFunc(slices.Clone(r.Decisions), func(d Decision) bool { return !d.Status.Waits() })
}
