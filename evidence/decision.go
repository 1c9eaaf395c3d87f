package evidence

// Decision is a question that only an owner can settle.
type Decision struct {
	// ID is what an owner names in an answer: the finding's id, where there is one.
	ID      string `json:"id"`
	Finding string `json:"finding,omitempty"`
	// Hash is of the code in question. An answer lapses when it changes.
	Hash     string         `json:"hash"`
	Question string         `json:"question"`
	Status   DecisionStatus `json:"status"`
}

// DecisionStatus is where a decision stands.
type DecisionStatus string

// The statuses of a decision. Only Accepted lets anything through.
const (
	Open        DecisionStatus = "open"
	Accepted    DecisionStatus = "accepted"
	Rejected    DecisionStatus = "rejected"
	Cancelled   DecisionStatus = "cancelled"
	Unavailable DecisionStatus = "unavailable"
)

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

// Ask opens a decision for each finding that needs one and has none yet.
func (r *Report) Ask() {
	asked := map[string]bool{}
	for _, d := range r.Decisions {
		asked[d.Finding] = true
	}
	for _, f := range r.Findings {
		if r.Counts(f) && f.Rule.LeadsTo() == NeedsHuman && !asked[f.ID] {
			r.Decisions = append(r.Decisions, Decision{
				ID: f.ID, Finding: f.ID, Hash: f.Hash, Status: Open,
				Question: f.Message + ". Is that meant?",
			})
		}
	}
}
