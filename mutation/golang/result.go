package golang

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/golang/internal/gotool"
	"github.com/org/verify-action/mutation/golang/internal/instrument/probe"
	"github.com/org/verify-action/mutation/golang/internal/transcript"
)

// bare gives the result of a test of which nothing was seen.
func (s *suite) bare(pkg gotool.Package, name string, status mutation.Status, output string) mutation.Result {
	return mutation.Result{
		Test: strings.TrimSuffix(pkg.Path+"."+name, "."), Unit: pkg.Path, Status: status,
		Output: output, Command: s.command(pkg, name),
	}
}

// result turns a test of a transcript into a Result. It also gives the events of
// the test and of all below it.
func (s *suite) result(pkg gotool.Package, test *transcript.Test) (mutation.Result, map[transcript.Event]bool) {
	r := s.bare(pkg, test.Name, cmp.Or(test.Status, mutation.NotRun), test.Output.String())
	r.Duration, r.Separate = test.Duration, test.Spec
	events := maps.Clone(test.Events)
	crashed := events[transcript.Event{Kind: probe.Panicked}]
	for _, subtest := range test.Subtests {
		sub, below := s.result(pkg, subtest)
		r.Subtests = append(r.Subtests, sub)
		maps.Copy(events, below)
		crashed = crashed || sub.Status == mutation.Crashed
	}
	if crashed && r.Status == mutation.Failed {
		r.Status = mutation.Crashed
	}
	s.credit(&r, events)
	return r, events
}

// credit fills in what a test executed.
func (s *suite) credit(r *mutation.Result, events map[transcript.Event]bool) {
	for e := range events {
		switch e.Kind {
		case probe.Executed, probe.Hot:
			if r.RanChanged = true; s.tree.Sabotage(e.Key) {
				r.Sabotages = append(r.Sabotages, e.Key)
			}
		case probe.Reached, probe.Unsure + probe.Reached:
			if r.Reach == nil {
				r.Reach = map[string]mutation.Reach{}
			}
			for _, site := range s.tree.Sites(e.Key) {
				r.Reach[site] = reach(events, e.Key)
			}
		}
	}
	slices.Sort(r.Sabotages)
	r.Sabotages = slices.Compact(r.Sabotages)
}

func reach(events map[transcript.Event]bool, key string) mutation.Reach {
	prefix := ""
	if !events[transcript.Event{Kind: probe.Reached, Key: key}] {
		prefix = probe.Unsure
	}
	return mutation.Reach{
		Unsure:  prefix != "",
		Refused: events[transcript.Event{Kind: prefix + probe.Refused, Key: key}],
		Erred:   events[transcript.Event{Kind: prefix + probe.Erred, Key: key}],
		Doubled: events[transcript.Event{Kind: prefix + probe.Doubled, Key: key}],
	}
}

// find gives the test or subtest of that name, or else the innermost above it, or nil.
func find(tests []*transcript.Test, name string) *transcript.Test {
	var above *transcript.Test
	for _, test := range tests {
		if test.Name == name {
			return test
		}
		if strings.HasPrefix(name, test.Name+"/") {
			if above = cmp.Or(find(test.Subtests, name), test); above.Name == name {
				return above
			}
		}
	}
	return above
}
