package repair

import (
	"context"
	"errors"
	"fmt"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/gate"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/loop"
)

// run is one loop. Its trees are of two sorts. A bare tree holds the change and
// the repairs; the tree that is checked also holds those of the verifier's tests
// which a repair has made pass.
type run struct {
	progress
	change  *engine.Change
	options Options
	// preview keeps the loop to built-in repairs, and the verifier to the first tree.
	preview           bool
	builder, verifier *agents.Agent
	meter             *meter
	// journal is nil when nothing is to be resumed.
	journal *journal

	reports map[string]*evidence.Report
	trials  map[[2]string]trial
}

// progress is the part of a run that survives its process.
type progress struct {
	// Key stands for all that the evidence in State rests on.
	Key   string
	State loop.State
	// Bare gives the bare tree of each checked tree that differs from it.
	Bare map[string]string
	// Seen is what the gates have let through.
	Seen map[string]int
	// Resumes counts the times that the run was taken up again.
	Resumes int
}

func newRun(change *engine.Change, options Options) *run {
	r := &run{
		change: change, options: options, meter: &meter{limits: change.Policy.Loop.Limits()},
		progress: progress{Bare: map[string]string{}, Seen: map[string]int{change.Tree: 1}},
		reports:  map[string]*evidence.Report{}, trials: map[[2]string]trial{},
	}
	r.builder = r.agent(agents.Builder, change.Policy.Agents.Builder)
	r.verifier = r.agent(agents.Verifier, change.Policy.Agents.Verifier)
	return r
}

func (r *run) agent(role agents.Role, config *policy.Agent) *agents.Agent {
	if config == nil || r.options.NoModels {
		return nil
	}
	return &agents.Agent{Role: role, Config: *config, Access: r.options.Access}
}

func (r *run) config() loop.Config {
	return loop.Config{
		Builder: r.builder != nil && !r.preview, Verifier: r.verifier != nil, Task: r.options.Task != "",
		MaxRounds: r.change.Policy.Loop.MaxRounds, Limits: r.meter.limits,
	}
}

func (r *run) tell(format string, args ...any) {
	r.change.Engine.Progress(fmt.Sprintf(format, args...))
}

// drive steps the machine to its end. The state is saved before each action, so
// that a round counts as spent before its builder starts.
func (r *run) drive(ctx context.Context) error {
	actions, err := r.begin(ctx)
	if err != nil {
		return err
	}
	defer r.meter.run(r.journal.saveSpent)()
	for {
		if err := r.journal.record(r.progress, actions); err != nil || r.State.Phase == loop.Verdict {
			return err
		}
		event, err := r.perform(ctx, actions[len(actions)-1])
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		event.Spent = r.meter.read()
		if r.State, actions, err = loop.Step(r.State, event); err != nil {
			return err
		}
	}
}

func (r *run) perform(ctx context.Context, action loop.Action) (event loop.Event, err error) {
	switch action.Kind {
	case loop.RunCheck, loop.RunTests:
		event.Report, err = r.assess(ctx, action.Tree, r.hypotheses())
	case loop.AskVerifier:
		event, err = r.challenge(ctx)
	case loop.RunBuiltIn:
		event, err = r.builtIn(ctx)
	case loop.AskBuilder:
		event, err = r.build(ctx)
	default:
		err = fmt.Errorf("the loop asked for %q, which this driver cannot do", action.Kind)
	}
	return event, err
}

// stopFor turns an agent's failure into a reason to stop: a gate's or a budget's
// own, or else verdict.
func stopFor(agent *agents.Agent, verdict evidence.Verdict, err error) *evidence.Stop {
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		return &evidence.Stop{Verdict: refusal.Verdict, Reason: refusal.Reason}
	}
	return &evidence.Stop{Verdict: verdict, Reason: fmt.Sprintf("the %s failed: %v", agent, err)}
}

// path turns a path as reports give it into one in a tree.
func (r *run) path(file string) string { return r.change.Checkout.Prefix + file }

func (r *run) bare(tree string) string {
	if bare, ok := r.Bare[tree]; ok {
		return bare
	}
	return tree
}
