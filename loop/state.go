// Package loop is the repair loop's state machine. It does no I/O: Step takes a
// state and an event, and gives the next state and what its driver must do.
// A State survives a round trip through JSON, so a driver can resume from one.
package loop

import "github.com/org/verify-action/evidence"

// Version is that of State and of the transitions. Step refuses any other.
const Version = 1

// Config is what a loop has to work with.
type Config struct {
	// Builder and Verifier say which agents there are. Task asks the builder for a
	// first round even if nothing is wrong with the tree.
	Builder  bool `json:"builder"`
	Verifier bool `json:"verifier"`
	Task     bool `json:"task"`

	MaxRounds int `json:"max_rounds"`
	// Limits holds the other budgets. Zero is no limit.
	Limits evidence.Spent `json:"limits"`
}

// Phase is what a loop is waiting for.
type Phase string

// The phases.
const (
	// Plan is the check of the tree from which a task starts.
	Plan Phase = "plan"
	// Build is the builder's work on a task.
	Build Phase = "build"
	// Analyze is the first check of the change.
	Analyze Phase = "analyze"
	// Challenge is the verifier's search for hypotheses.
	Challenge Phase = "challenge"
	// Verify is the run of the hypotheses' tests.
	Verify Phase = "verify"
	// Repair is a built-in repair, or the builder's.
	Repair Phase = "repair"
	// Reverify is the check that follows a repair.
	Reverify Phase = "reverify"
	// Verdict is the end.
	Verdict Phase = "verdict"
)

// State is all that a loop knows. Step never changes the State that it is given.
type State struct {
	Version int    `json:"version"`
	Config  Config `json:"config"`
	Phase   Phase  `json:"phase"`
	// Tree is the tree that the phase works on.
	Tree string `json:"tree"`
	// First is the report on the starting tree, and Report that on the last tree
	// that was kept. In the phase Verdict, Report is the loop's result.
	First  *evidence.Report `json:"first,omitempty"`
	Report *evidence.Report `json:"report,omitempty"`
	// Proposed holds the hypotheses that wait for their run.
	Proposed []evidence.Hypothesis `json:"proposed,omitempty"`

	Rounds []evidence.Round `json:"rounds,omitempty"`
	// Recorded counts the Rounds that are complete.
	Recorded int `json:"recorded"`
	// Used counts the rounds begun, those of earlier runs included.
	Used int `json:"used"`
	// Idle counts the latest rounds in a row that gained no evidence.
	Idle int `json:"idle"`
	// TriedBuiltIn is set once Report's built-in repairs have had their turn.
	TriedBuiltIn bool           `json:"tried_built_in"`
	Spent        evidence.Spent `json:"spent"`
	// Stop is the reason to end once the tree has been checked.
	Stop *evidence.Stop `json:"stop,omitempty"`
}

// Event is the outcome of the action that a loop waited for. With no field but
// Spent set, it says that the action had nothing to offer.
type Event struct {
	// Report answers RunCheck and RunTests. It must be of the action's tree.
	Report *evidence.Report
	// Hypotheses answers AskVerifier.
	Hypotheses []evidence.Hypothesis
	// Round answers RunBuiltIn and AskBuilder. Its Tree is empty if there is no
	// edit to check.
	Round *evidence.Round
	// Stop is set when the action failed or was refused, and Decisions then holds
	// what an owner must settle. Edits that come with a Stop are still checked.
	Stop      *evidence.Stop
	Decisions []evidence.Decision
	// Resumed says that a new driver has taken the state up, so that the action's
	// outcome is lost.
	Resumed bool
	Spent   evidence.Spent
}

// Action is one thing for the driver to do. Each list of actions ends with one
// that an Event answers, unless the phase is Verdict.
type Action struct {
	Kind Kind
	Tree string
	// Round is set for Record.
	Round *evidence.Round
}

// Kind is what an action asks for.
type Kind string

// The kinds of action.
const (
	// RunCheck asks for a full check, with the tests of Report's hypotheses run again.
	RunCheck Kind = "run-check"
	// RunTests asks for Report with the outcome of the Proposed hypotheses added.
	RunTests    Kind = "run-tests"
	RunBuiltIn  Kind = "run-built-in"
	AskBuilder  Kind = "ask-builder"
	AskVerifier Kind = "ask-verifier"
	// Record asks for a finished round to be added to the audit.
	Record Kind = "record"
)
