package script

import (
	"cmp"
	"slices"

	"github.com/org/verify-action/mutation"
)

// gravity orders statuses by which one a group of cases takes, the first winning.
var gravity = []mutation.Status{
	mutation.Failed, mutation.Crashed, mutation.TimedOut, mutation.NotRun, mutation.Passed, mutation.Skipped,
}

// settle gives a test that never ended the status of its process, and makes a
// crash of a failure that stand-in values caused.
func (j *journal) settle(unfinished mutation.Status, output string) {
	for _, test := range j.tests {
		switch {
		case test.Status == "":
			test.Status, test.Output = unfinished, output
		case test.Status == mutation.Failed && test.crash != "":
			test.Status, test.Output = mutation.Crashed, test.crash
		}
	}
}

// results arranges the records of one unit as trees. A parent that has no
// record of its own is made from its cases.
func (s *suite) results(unit string, records []*record) []mutation.Result {
	own, below := map[string]*record{}, map[string][]string{}
	for _, test := range records {
		own[test.Test] = test
	}
	for _, test := range records {
		parent := cmp.Or(test.parent, s.runner.Parent(test.Test))
		if parent != "" && own[parent] == nil && below[parent] == nil {
			below[""] = append(below[""], parent)
		}
		below[parent] = append(below[parent], test.Test)
	}
	var build func(parent string) []mutation.Result
	build = func(parent string) (results []mutation.Result) {
		for _, id := range below[parent] {
			cases := build(id)
			result := summary(cases)
			if test := own[id]; test != nil {
				result = test.Result
			}
			result.Test, result.Unit, result.Command, result.Subtests = id, unit, s.runner.Command(unit, id), cases
			results = append(results, result)
		}
		return results
	}
	return build("")
}

func summary(cases []mutation.Result) mutation.Result {
	sum := mutation.Result{Status: mutation.Skipped}
	for _, c := range cases {
		if slices.Index(gravity, c.Status) < slices.Index(gravity, sum.Status) {
			sum.Status, sum.Output = c.Status, c.Output
		}
		sum.Duration += c.Duration
		absorb(&sum, c)
	}
	return sum
}
