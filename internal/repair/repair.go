// Package repair drives the loop's state machine over the engine. Check is the
// one entry point of the local command, the Action and the App; Loop is behind
// "verify loop". All edits are made to trees in the engine's private store.
package repair

import (
	"context"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/engine"
)

// Options says what a check or a loop is asked to do.
type Options struct {
	Criteria criteria.Inputs
	// Access is where the agents' keys and endpoints come from.
	Access agents.Access
	// Repair lets the builder work in Check. The policy's loop.on_push does so too,
	// for a hosted change.
	Repair bool
	// NoModels keeps every agent from running, as for a draft.
	NoModels bool
	// RoundsSpent counts the rounds of earlier pushes.
	RoundsSpent int
	// Accepted holds the decisions that an owner has accepted. Their findings are
	// not repaired, and the actions that they ask about go ahead.
	Accepted []evidence.Decision
	// Held, if set, is an owner's open question, until whose answer nothing is edited.
	Held string

	// Task and Resume are for Loop alone.
	Task   string
	Resume bool
}

// Check checks the change, lets a configured verifier challenge it, and attaches
// a repair that a full check has tested. The report is of the change as it is,
// whatever became of the repair.
func Check(ctx context.Context, change *engine.Change, options Options) (*evidence.Report, error) {
	r := newRun(change, options)
	onPush := change.Options.Hosted && change.Policy.Loop.OnPush && !options.NoModels
	r.preview = !options.Repair && !onPush
	if err := r.drive(ctx); err != nil {
		return nil, err
	}
	report := r.headReport()
	_, err := r.offer(ctx, report)
	return report, err
}

// Result is how a loop ended.
type Result struct {
	// Report is of the final tree, and Patch leads there from the change's own.
	Report *evidence.Report
	Patch  string
	// Tested is set when the patch is fit to be applied.
	Tested bool
	// Folder holds the audit, and what it takes to resume.
	Folder string
}

// Loop repairs the change in a scratch copy until it is verified, or there is a
// reason to stop. It saves its state at every transition.
func Loop(ctx context.Context, change *engine.Change, options Options) (*Result, error) {
	r := newRun(change, options)
	if options.Task != "" && r.builder == nil {
		return nil, engine.Usagef("a task needs a builder; name one under agents.builder in the policy")
	}
	r.journal = &journal{dir: folder(change)}
	if err := r.drive(ctx); err != nil {
		return nil, err
	}
	result := &Result{Report: r.State.Report, Folder: r.journal.dir}
	var err error
	if result.Patch, err = change.Store.Patch(ctx, change.Tree, result.Report.Tree); err != nil {
		return nil, err
	}
	result.Tested, err = r.offer(ctx, result.Report)
	return result, err
}
