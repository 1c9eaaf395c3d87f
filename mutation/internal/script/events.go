package script

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation"
)

// event is one line of the log to which every process of a job appends, each
// line in one write. The order of the lines says which test a record belongs to:
// all that have begun and not ended, or if there is none, all that begin later.
//
//	begin  test, parent          a test or subtest starts
//	end    test, parent, status, ms, output; needs no begin, and the last one counts
//	reach  site, unsure, refused, erred, doubled; with call, a refusal unless a pass follows
//	pass   call                  the middleware of that call let the request through
//	ran    sabotages, changed    the code of a Target was executed
//	read   file                  a file outside the tree was opened
//	crash  output                the mutant's stand-in values caused an error
//	error  output                the unit could not be loaded
//	done                         the runner got to the end of its tests
type event struct {
	Kind      string          `json:"e"`
	Test      string          `json:"test"`
	Parent    string          `json:"parent"`
	Status    mutation.Status `json:"status"`
	Millis    float64         `json:"ms"`
	Output    string          `json:"output"`
	Site      string          `json:"site"`
	File      string          `json:"file"`
	Call      string          `json:"call"`
	Unsure    bool            `json:"unsure"`
	Refused   bool            `json:"refused"`
	Erred     bool            `json:"erred"`
	Doubled   bool            `json:"doubled"`
	Sabotages []string        `json:"sabotages"`
	Changed   bool            `json:"changed"`
}

// record is one test of a log. Its Status is empty if it began and never ended.
type record struct {
	mutation.Result
	parent string
	// crash is the error that stand-in values caused while the test ran.
	crash string
}

// journal is what a log says.
type journal struct {
	tests []*record
	byID  map[string]*record
	// open holds the running tests, and between what happened while none ran.
	open    []*record
	between record
	failure string
	done    bool
}

// readJournal passes over lines that are no events, such as one cut off by a kill.
func readJournal(log []byte) *journal {
	var events []event
	passed := map[string]bool{}
	for line := range bytes.Lines(log) {
		var e event
		if json.Unmarshal(line, &e) == nil {
			e.Output = proc.Colourless(e.Output)
			events = append(events, e)
			passed[e.Call] = passed[e.Call] || e.Kind == "pass"
		}
	}
	j := &journal{byID: map[string]*record{}}
	for _, e := range events {
		e.Refused = e.Refused || e.Call != "" && !passed[e.Call]
		j.apply(e)
	}
	return j
}

func (j *journal) apply(e event) {
	switch e.Kind {
	case "begin":
		test := j.test(e)
		test.crash = j.between.crash
		absorb(&test.Result, j.between.Result)
		j.open = append(j.open, test)
	case "end":
		test := j.test(e)
		test.Status, test.Output = e.Status, e.Output
		test.Duration = time.Duration(e.Millis * float64(time.Millisecond))
		j.open = slices.DeleteFunc(j.open, func(r *record) bool { return r == test })
	case "reach":
		reach := mutation.Reach{Unsure: e.Unsure, Refused: e.Refused, Erred: e.Erred, Doubled: e.Doubled}
		j.credit(mutation.Result{Reach: map[string]mutation.Reach{e.Site: reach}})
	case "ran":
		j.credit(mutation.Result{RanChanged: e.Changed, Sabotages: e.Sabotages})
	case "read":
		j.credit(mutation.Result{Reads: []string{e.File}})
	case "crash":
		for _, test := range j.running() {
			test.crash = e.Output
		}
	case "error":
		j.failure = e.Output
	case "done":
		j.done = true
	}
}

func (j *journal) test(e event) *record {
	test := j.byID[e.Test]
	if test == nil {
		test = &record{Result: mutation.Result{Test: e.Test}, parent: e.Parent}
		j.byID[e.Test] = test
		j.tests = append(j.tests, test)
	}
	return test
}

func (j *journal) running() []*record {
	if len(j.open) == 0 {
		return []*record{&j.between}
	}
	return j.open
}

func (j *journal) credit(seen mutation.Result) {
	for _, test := range j.running() {
		absorb(&test.Result, seen)
	}
}

// absorb adds to a result what another one reached and executed.
func absorb(into *mutation.Result, from mutation.Result) {
	if into.Reach == nil {
		into.Reach = maps.Clone(from.Reach)
	}
	for site, reach := range from.Reach {
		old, known := into.Reach[site]
		switch {
		case !known || old.Unsure && !reach.Unsure:
			into.Reach[site] = reach
		case old.Unsure == reach.Unsure:
			old.Refused, old.Erred = old.Refused || reach.Refused, old.Erred || reach.Erred
			old.Doubled = old.Doubled || reach.Doubled
			into.Reach[site] = old
		}
	}
	into.Reads = append(into.Reads, from.Reads...)
	into.RanChanged = into.RanChanged || from.RanChanged
	for _, id := range from.Sabotages {
		if !slices.Contains(into.Sabotages, id) {
			into.Sabotages = append(into.Sabotages, id)
		}
	}
}
