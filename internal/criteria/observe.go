package criteria

import (
	"context"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
)

// Observations is all that the worker saw. It holds no status: see Agenda.Settle.
type Observations struct {
	Tracing
	// Experiments holds the experiment of each traced test, by its id.
	Experiments map[string]Experiment
	// TestFiles lists the head's files that were laid over the base.
	TestFiles []string
	// Untested holds the texts and numbers that the change brings into its code, and not into its tests.
	Untested []string
	// Unlisted, if set, says why some of the change's tests are not known.
	Unlisted string
}

// Observe runs the experiments of a tracing, one at a time so that tests cannot
// disturb one another. bench gives the bench for a unit of tests.
func (a Agenda) Observe(ctx context.Context, tracing Tracing, bench func(unit string) (*Bench, error)) Observations {
	o := observer{Agenda: a, bench: bench}
	traces := o.narrow(ctx, o.listCases(ctx, tracing.Traces))
	seen := Observations{Tracing: tracing, Experiments: map[string]Experiment{}}
	seen.Traces = traces
	for i, trace := range traces {
		traces[i].Shared = o.rivals(trace, traces)
		if _, done := seen.Experiments[trace.Test]; done || trace.Status != "" {
			continue
		}
		if b, err := bench(trace.Unit); err != nil {
			seen.Experiments[trace.Test] = Experiment{Test: trace.Test, Stopped: err.Error()}
		} else {
			seen.Experiments[trace.Test] = b.Try(ctx, trace)
		}
	}
	return seen
}

type observer struct {
	Agenda
	bench func(unit string) (*Bench, error)
}

// subtest is a case that a run listed, with its name below its parent.
type subtest struct{ id, name string }

// subtests lists what a run finds below a trace's test. A test that cannot run has none.
func (o observer) subtests(ctx context.Context, trace Trace) []subtest {
	b, err := o.bench(trace.Unit)
	if err != nil {
		return nil
	}
	result, _ := b.once(ctx, trace.Test) // Try meets the same error, and reports it
	var found []subtest
	var visit func(mutation.Result)
	visit = func(parent mutation.Result) {
		for _, sub := range parent.Subtests {
			found = append(found, subtest{sub.Test, strings.TrimPrefix(sub.Test, parent.Test)})
			visit(sub)
		}
	}
	visit(result)
	return found
}

// listCases replaces each trace that waits for a run by the subtests of its name.
// Where the test that quotes the criterion cannot run, the trace stays on it, to say why.
func (o observer) listCases(ctx context.Context, traces []Trace) []Trace {
	var listed []Trace
	for _, trace := range traces {
		if trace.Case == "" {
			listed = append(listed, trace)
			continue
		}
		before := len(listed)
		for _, sub := range o.subtests(ctx, trace) {
			if spells(sub.name, trace.Case) {
				trace.Test = sub.id
				listed = append(listed, trace)
			}
		}
		if len(listed) == before && trace.Quoted && !o.listsCases(ctx, trace) {
			listed = append(listed, trace)
		}
	}
	return listed
}

// listsCases reports whether a trace's test ran far enough to list all of its cases.
func (o observer) listsCases(ctx context.Context, trace Trace) bool {
	b, err := o.bench(trace.Unit)
	if err != nil {
		return false
	}
	result, err := b.once(ctx, trace.Test)
	return err == nil && (result.Status == mutation.Passed || result.Status == mutation.Failed || result.Status == mutation.Crashed)
}

// narrow moves each criterion of a test that is claimed for several to its own
// subtests, where it has some.
func (o observer) narrow(ctx context.Context, traces []Trace) []Trace {
	var narrowed []Trace
	for _, trace := range traces {
		var own []string
		if len(o.rivals(trace, traces)) > 0 {
			own = o.ownSubtests(trace, o.subtests(ctx, trace))
			hasOwn := func(t Trace) bool { return t.Item == trace.Item && t.Test != trace.Test && within(t.Test, trace.Test) }
			if slices.ContainsFunc(traces, hasOwn) {
				continue
			}
		}
		if len(own) == 0 {
			own = []string{trace.Test}
		}
		for _, trace.Test = range own {
			narrowed = append(narrowed, trace)
		}
	}
	return narrowed
}

// ownSubtests picks the subtests whose name is the criterion's text or holds its
// id, or else the one that is named in the table row that has the tag.
func (o observer) ownSubtests(trace Trace, subtests []subtest) []string {
	item := o.Items[trace.Item]
	var own []string
	row, inRow, first := squash(trace.Row), subtest{}, -1
	for _, sub := range subtests {
		if spells(sub.name, squash(item.Text)) || strings.Contains("-"+idKey(sub.name)+"-", "-"+idKey(item.ID)+"-") {
			own = append(own, sub.id)
		}
		at := strings.Index(row, squash(sub.name))
		if at >= 0 && squash(sub.name) != "" && (first < 0 || at < first || at == first && len(sub.name) > len(inRow.name)) {
			inRow, first = sub, at
		}
	}
	if len(own) == 0 && first >= 0 {
		return []string{inRow.id}
	}
	return own
}

// rivals names the other criteria for which a trace's test, or a subtest of it,
// is claimed. An agent's claim takes nothing from a person's.
func (o observer) rivals(trace Trace, traces []Trace) []string {
	var rivals []string
	for _, other := range traces {
		item := o.Items[other.Item]
		if other.Status != "" || item.Hash == o.Items[trace.Item].Hash || !within(other.Test, trace.Test) ||
			other.Route == evidence.RouteAgent && trace.Route != evidence.RouteAgent {
			continue
		}
		if !slices.Contains(rivals, item.ID) {
			rivals = append(rivals, item.ID)
		}
	}
	return rivals
}
