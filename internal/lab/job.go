// Package lab does everything that touches the code under test: analysis, set-up
// and test runs. It runs in the worker process and only observes; the engine
// works out findings and the verdict from its Observations.
package lab

import (
	"slices"
	"strconv"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// Job is what the engine asks for. File names are relative to a Tree's Dir.
type Job struct {
	Policy *policy.Policy
	// PolicyElsewhere is set when the policy comes from another commit than the
	// base, and so may name code that neither tree has.
	PolicyElsewhere bool
	// Static asks for analysis alone, and All for every guard.
	Static, All bool
	// Sites, if not empty, keeps the run to the sites at these "file:line" positions.
	Sites []string
	// Try, if set, names a test or a test file to run in place of all other work.
	Try string

	Head Tree
	// Base is nil when there is none, or when it is the same tree as Head: then
	// Unchanged is set.
	Base      *Tree
	Unchanged bool
	// Changed lists the files that differ, and Hunks their changed lines in Head.
	Changed []string
	Hunks   map[string][]mutation.Lines

	// Origin is the user's own folder, and Work a scratch folder at a stable path.
	Origin, Work string

	Criteria  criteria.Inputs
	Contracts ContractJob
}

// Tree is a laid out tree.
type Tree struct {
	Dir   string
	Files []string
	Links []string
}

// Observations is what the lab saw.
type Observations struct {
	Studies   []*Study
	Criteria  CriteriaObservations
	Contracts ContractObservations
	Tried     Tried
	// Failure says why the lab could not do all of its work, and what to try next.
	Failure string
	// Reads holds the files outside the trees that tests were seen to open.
	Reads []string
	// Unsteady is set when another run might well see something else.
	Unsteady bool
}

// Study is what the lab saw of one language.
type Study struct {
	Language string
	// Base is nil when the job has none.
	Head, Base *wiring.Map
	// Renamed gives the new name of each declared guard that the change renames.
	Renamed map[string]string
	// Thinned holds the checks that seams have lost while they keep the guard.
	Thinned []compare.Shift
	// Activated holds the guards that have come to seams of the base.
	Activated []compare.Shift
	// Judged holds the ids of the head's sites that the change affects, or of all.
	Judged []string
	// Proofs and BaseProofs are by site id. The base is tried only to tell whether
	// a site's weakness is new.
	Proofs, BaseProofs map[string]mutation.Proof
	// Retested holds the ids of the sites that a changed test reaches, or reached.
	Retested map[string]bool
	// Loosened holds the refusals that the change takes away together with their tests.
	Loosened []Loosening
	// Failures holds the tests that the change breaks.
	Failures []mutation.Result
	// Gaps lists the tests that were set aside.
	Gaps []evidence.Gap
}

// Covers reports whether guards at this position are within the job.
func (j *Job) Covers(file string, line int) bool {
	return !j.Policy.Ignores(file) && (len(j.Sites) == 0 || slices.Contains(j.Sites, file+":"+strconv.Itoa(line)))
}

// HasCriteria reports whether anything may be asked of the change.
func (j *Job) HasCriteria() bool { return len(j.Criteria.Sources)+len(j.Criteria.Claims) > 0 }
