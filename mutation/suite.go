// Package mutation proves sites by sabotaging them and running the tests that
// reach them. It holds the definition of a kill; each language has a subpackage
// that instruments the code once and runs its tests.
package mutation

import (
	"context"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

// Opener instruments a tree once, with every mutant of the plan behind a
// run-time switch. An error names the cause and the next step.
type Opener func(context.Context, Plan) (Suite, error)

// Plan says what to instrument and which tests to build.
type Plan struct {
	// Dir is a scratch copy at a stable path. Tests that read its source files
	// must see the originals.
	Dir string
	// Origin is the folder that Dir was copied from. Nothing is written there, and
	// none of the project's own code may be loaded from there.
	Origin string
	// Work is a folder at a stable path, outside Dir, that is the suite's own. It
	// may hold what an earlier run left.
	Work string
	// Env is the whole environment for the tests.
	Env  []string
	Tags []string
	// Skip holds regular expressions. A test whose name or id matches is not run.
	Skip []string
	// Serial forbids running two test processes at once.
	Serial bool

	// BaseFiles lists the files of the tree that Dir is a change to, if any.
	BaseFiles []string
	// Map is the analysis of Dir, and Sites those of its sites that get mutants.
	Map   *wiring.Map
	Sites []wiring.Site
	// Changed gives, by file, the changed lines whose execution is recorded and
	// which get sabotages. Test files among them are passed over.
	Changed map[string][]Lines
	// Units names the groups of tests to build; see wiring.Test.Unit.
	Units []string
}

// Lines is a range of lines, both ends included.
type Lines struct{ First, Last int }

// Suite is an instrumented tree and its tests. Run may be called concurrently.
// A test that fails, crashes, hangs or cannot be built is a Result, not an error.
type Suite interface {
	// Mutants lists the mutants of every site, and the sabotages.
	Mutants() []Mutant
	// Baseline runs the tests with these ids, or with nil all tests of the plan's
	// units, with no mutant on. Each gets a result, also after another has crashed.
	// Reach may be credited to too many tests here, but not to too few. When the
	// context ends, Baseline returns the results so far and the context's error.
	Baseline(ctx context.Context, tests []string) ([]Result, error)
	// Run runs one test apart from all others, so that its reach is exact.
	Run(ctx context.Context, trial Trial) (Result, error)
	// Close ends every process that the suite started.
	Close() error
}

// Ensemble is a Suite that can also run tests as the project's own command does.
type Ensemble interface {
	// Together runs all tests of a unit in their order, on the original code. Each
	// result's Command runs the whole unit.
	Together(ctx context.Context, unit string) ([]Result, error)
}

// Find looks for a test among results and their subtests.
func Find(results []Result, test string) (Result, bool) {
	for _, result := range results {
		if result.Test == test {
			return result, true
		}
		if found, ok := Find(result.Subtests, test); ok {
			return found, true
		}
	}
	return Result{}, false
}

// Mutant is one change that can be switched on at run time: to a site, or with
// no Site a sabotage of changed code.
type Mutant struct {
	ID   string
	Site string
	// Kind is, for a sabotage, "empty-function", "negate-condition", "drop-statement" or "drop-value".
	Kind evidence.MutantKind
	File string
	Line int
	// LastLine is, for a sabotage, where the code that it breaks ends.
	LastLine int
	// Key is, for "drop-value", the key whose value is dropped.
	Key string `json:",omitempty"`
	// In is, for a sabotage, the function that it breaks, if that gives a value.
	In Function `json:",omitzero"`
	// Change says what the mutant does, in the code's own terms.
	Change string
	// NotViable, if set, says why the mutant could not be made.
	NotViable string
}

// Trial is one run of one test.
type Trial struct {
	// Test is the id of a result of Baseline, or of a wiring.Test.
	Test string
	// Mutant is the id of the mutant to switch on, if any. A site's mutant acts only
	// on calls that come through that site's seam, or whose seam is unknown.
	Mutant string
	// Forgery, if set, has a function that holds a sabotage give wrong results.
	Forgery Forgery
	// Plain runs the original code, with no instrumentation at all.
	Plain bool
	// Limit is the time after which the test's whole process group is killed.
	Limit time.Duration
}

// Status is how a test ended.
type Status string

// The statuses of a test.
const (
	Passed Status = "passed"
	// Failed means that the test itself found something wrong.
	Failed Status = "failed"
	// Crashed means a panic or an uncaught error, not an assertion. Under a mutant
	// it also covers a recovered panic that the mutant's stand-in values caused.
	Crashed  Status = "crashed"
	TimedOut Status = "timed-out"
	Skipped  Status = "skipped"
	// NotRun means that the test could not be built, collected or started.
	NotRun Status = "not-run"
)

// Result is what one run of one test showed.
type Result struct {
	Test     string
	Unit     string
	Status   Status
	Duration time.Duration
	// Unloadable is set, with NotRun, when the runner reported an error in building or loading the test's file.
	Unloadable bool
	// Output is the end of what the test printed, or why it did not run.
	Output string
	// Command is a shell line that runs this test in the user's own checkout.
	Command string
	// Reach tells, by site id, how the test and its subtests reached each site.
	Reach map[string]Reach
	// RanChanged is set when the test executed a line of Plan.Changed, and
	// Sabotages then holds the ids of the sabotages whose code it executed.
	RanChanged bool
	Sabotages  []string
	// Reads holds the absolute paths outside Plan.Dir and Plan.Work that the test's
	// process opened, where that can be told. A cached result lapses when they change.
	Reads []string
	// Subtests have their own Status and, where it can be told, their own Reach.
	Subtests []Result
	// Separate is set for a subtest that is a test in its own right, and far quicker alone than the suite that holds it.
	Separate bool `json:",omitempty"`
}

// Reach is how a test got to a site. A call that is known not to come through
// the site's seam, such as a direct call from the test, is no reach.
type Reach struct {
	// Unsure is set when it could not be told whether the calls came through the
	// seam. If some did for certain, only those are described.
	Unsure bool
	// Refused is set when the guard refused, and Erred when it failed with its own error.
	Refused bool
	Erred   bool
	// Doubled is set when a test double refused in the guard's place.
	Doubled bool
}
