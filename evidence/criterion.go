package evidence

// Criterion is one acceptance criterion and what the tests showed about it.
type Criterion struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Source is "#12", "owner/repo#12" or a file's path, and Line a line of it.
	Source string `json:"source"`
	Line   int    `json:"line,omitempty"`
	// Hash is of the text alone. It survives a move and changes with an edit.
	Hash   string          `json:"hash"`
	Status CriterionStatus `json:"status"`
	// Why gives the reason for the status in one sentence with no full stop.
	Why string `json:"why,omitempty"`
	// Later is set for an untraced criterion of an issue that the change is only
	// part of. It has no finding.
	Later bool `json:"later,omitempty"`
	// Waived is set with StatusWaived.
	Waived *Dismissal `json:"waived,omitempty"`
	// Finding is the id of the finding that an owner accepts to waive the criterion.
	Finding string     `json:"finding,omitempty"`
	Links   List[Link] `json:"links"`
	// Hint is a guess at the test of an untraced criterion. It proves nothing.
	Hint *Hint `json:"hint,omitempty"`
	// Evidence holds ids of the report's evidence.
	Evidence List[string] `json:"evidence"`
}

// Ref names the criterion as a tag or an owner would: "#12 AC-1".
func (c Criterion) Ref() string { return c.Source + " " + c.ID }

// Standing words the status for a reader: "verified", "waived by @name", "left for later".
func (c Criterion) Standing() string {
	switch {
	case c.Waived != nil:
		return "waived by " + c.Waived.By
	case c.Later:
		return "left for later"
	}
	return string(c.Status)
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

// Link is someone's claim that a test is about a criterion, and what running
// that test showed.
type Link struct {
	Test  string `json:"test"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	Route Route  `json:"route"`
	// By says whose claim it is: "@login", "the verifier agent", "the change's author".
	By string `json:"by"`
	// Tag is what followed "verifies:", for RouteTag.
	Tag string `json:"tag,omitempty"`
	// Status is verified, shallow or failed, by this test alone. It is untraced
	// for a tag that was written for a criterion which has since been removed.
	Status CriterionStatus `json:"status,omitempty"`
	// Why continues a sentence that starts with the test's name.
	Why string `json:"why,omitempty"`
	// Missed holds the sabotages that a shallow test did not notice.
	Missed []Sabotage `json:"missed,omitempty"`
}

// Route is a way in which a test is traced to a criterion.
type Route string

// The routes.
const (
	// RouteTag is a "verifies:" comment on or in the test.
	RouteTag Route = "tag"
	// RouteTestName is a test or subtest whose name is the criterion's text.
	RouteTestName Route = "test-name"
	// RouteNamed is a criterion that names the test.
	RouteNamed Route = "named-in-criterion"
	RouteOwner Route = "owner"
	RouteAgent Route = "agent"
)

// Sabotage is one deliberate break in changed code.
type Sabotage struct {
	Kind   MutantKind `json:"kind"`
	File   string     `json:"file"`
	Line   int        `json:"line"`
	Change string     `json:"change"`
}

// Hint is a test that shares words with a criterion, and the tag that would link the two.
type Hint struct {
	Test string `json:"test"`
	File string `json:"file"`
	Line int    `json:"line"`
	Tag  string `json:"tag"`
}
