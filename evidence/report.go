// Package evidence is Verify's vocabulary: the report, what it holds, and how
// a verdict follows from it. Every output format is rendered from a Report.
package evidence

import "encoding/json"

// Schema is the version of the report's JSON form.
const Schema = 1

// Mode says whether a bad verdict blocks.
type Mode string

// The modes.
const (
	Enforce Mode = "enforce"
	Observe Mode = "observe"
)

// Report is all that one check found out about one tree. Paths are relative to
// the checked folder and use "/".
type Report struct {
	Schema  int     `json:"schema"`
	Verdict Verdict `json:"verdict"`
	Mode    Mode    `json:"mode"`
	// Base is the commit that the tree was compared with; empty if there is none.
	Base string `json:"base"`
	// Head is the commit that was checked out. Tree may hold more than it does.
	Head string `json:"head,omitempty"`
	Tree string `json:"tree"`
	// All is set when every guard was judged, so that old findings count too.
	All bool `json:"all,omitempty"`
	// Stop is set when the run ended for a reason outside the code under test.
	Stop *Stop `json:"stop,omitempty"`

	Guards      List[Guard]      `json:"guards"`
	Criteria    List[Criterion]  `json:"criteria"`
	Findings    List[Finding]    `json:"findings"`
	Decisions   List[Decision]   `json:"decisions"`
	Evidence    List[Evidence]   `json:"evidence"`
	NotVerified List[Gap]        `json:"not_verified"`
	Probes      List[Probe]      `json:"probes"`
	Rounds      List[Round]      `json:"rounds"`
	Hypotheses  List[Hypothesis] `json:"hypotheses"`
	Repairs     List[Repair]     `json:"repairs"`
}

// Stop is why a check or a loop ended early.
type Stop struct {
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
}

// List is a slice that is written as [] when it is empty, never as null.
type List[T any] []T

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) {
	if l == nil {
		return []byte("[]"), nil
	}
	return json.Marshal([]T(l))
}

// Kind is how a piece of evidence was obtained.
type Kind string

// The kinds of evidence. Only CallPath is read from source; the rest was executed.
const (
	CallPath  Kind = "call-path"
	TestRun   Kind = "test-run"
	MutantRun Kind = "mutant-run"
	Response  Kind = "response"
)

// Evidence is one observation that the engine made itself.
type Evidence struct {
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Claim string `json:"claim"`
	// Tree is the tree that was observed, and Commit the commit it came from.
	Tree   string `json:"tree"`
	Commit string `json:"commit,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Test   string `json:"test,omitempty"`
	// Command is what ran; Reproduce is one line that shows the claim locally.
	Command   string `json:"command,omitempty"`
	Reproduce string `json:"reproduce,omitempty"`
	Output    string `json:"output,omitempty"`
}

// Gap is something that was not verified.
type Gap struct {
	ID   string `json:"id,omitempty"`
	What string `json:"what"`
	Why  string `json:"why"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Counts is set for an affected guard, a criterion or a linked issue: the
	// verdict is then shallow-proof at best.
	Counts    bool       `json:"counts,omitempty"`
	Dismissed *Dismissal `json:"dismissed,omitempty"`
}
