package evidence

// Criterion is one acceptance criterion and what the tests showed about it.
type Criterion struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Source is "#12", "owner/repo#12" or a file's path.
	Source string          `json:"source"`
	Status CriterionStatus `json:"status"`
	// Evidence holds ids of the report's evidence.
	Evidence List[string] `json:"evidence"`
}

// CriterionStatus is how well a criterion is proven.
type CriterionStatus string

// The statuses of a criterion.
const (
	StatusVerified CriterionStatus = "verified"
	StatusShallow  CriterionStatus = "shallow"
	StatusFailed   CriterionStatus = "failed"
	StatusUntraced CriterionStatus = "untraced"
	StatusWaived   CriterionStatus = "waived"
)
