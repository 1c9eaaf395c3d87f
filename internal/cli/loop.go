package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/agents"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/repair"
)

// check runs the check behind "verify check".
func (a *app) check(ctx context.Context, change *engine.Change, inputs criteria.Inputs) (*evidence.Report, error) {
	return repair.Check(ctx, change, repair.Options{Criteria: inputs, Access: agents.Access{Environ: a.Environ}})
}

// loopFlags holds the flags of "verify loop".
type loopFlags struct {
	*checkFlags
	patch, task   string
	accept        []string
	apply, resume bool
}

func (a *app) loopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "loop [DIR]",
		Short: "Repair a change in a scratch copy until it is verified, and give the patch",
		Args:  cobra.MaximumNArgs(1),
	}
	f := &loopFlags{checkFlags: addCheckFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.patch, "patch", "", "write the patch to `FILE`")
	flags.BoolVar(&f.apply, "apply", false, "make a tested patch's edits in the working tree")
	flags.BoolVar(&f.resume, "resume", false, "take up the last loop, with what is left of its budgets")
	flags.StringVar(&f.task, "task", "", "have the builder start by doing `TEXT`")
	flags.StringArrayVar(&f.accept, "accept", nil, "accept the decision or finding with this `ID`; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.loop(cmd.Context(), f, args) }
	return cmd
}

func (a *app) loop(ctx context.Context, f *loopFlags, args []string) error {
	if err := checkWritable("--patch", f.patch); err != nil {
		return err
	}
	change, inputs, err := a.open(ctx, f.checkFlags, args)
	if err != nil {
		return err
	}
	defer func() { _ = change.Close() }()
	options := repair.Options{Criteria: inputs, Access: agents.Access{Environ: a.Environ}, Task: f.task, Resume: f.resume}
	for _, id := range f.accept {
		options.Accepted = append(options.Accepted, evidence.Decision{ID: id, Status: evidence.Accepted, By: "the user", Reason: "--accept"})
	}
	result, err := repair.Loop(ctx, change, options)
	if err != nil {
		return err
	}
	return errors.Join(a.finish(f.checkFlags, result.Report), a.deliver(ctx, f, change, result))
}

// deliver writes the patch, applies it if asked, and says where things are.
func (a *app) deliver(ctx context.Context, f *loopFlags, change *engine.Change, result *repair.Result) error {
	file := f.patch
	if file == "" {
		file = filepath.Join(result.Folder, "repair.patch")
	}
	if err := os.WriteFile(file, []byte(result.Patch), 0o644); err != nil {
		return fmt.Errorf("writing the patch: %w; --resume gives it again without another round", err)
	}
	if len(result.Report.Rounds) > 0 {
		a.complain("the audit is in " + filepath.Join(result.Folder, repair.AuditFile))
	}
	switch {
	case result.Patch == "":
		a.complain("no edit was made")
	case !result.Tested:
		a.complain(fmt.Sprintf("the edits are not a tested repair and were not applied; they are in %s", file))
	case !f.apply:
		a.complain("the working tree is as it was; to take the repair: git apply " + proc.Quote(file))
	default:
		err := repair.Apply(ctx, change, result.Report.Tree)
		if errors.Is(err, repair.ErrChangedMeanwhile) {
			a.status = exitFindings
			a.complain(fmt.Sprintf("nothing was applied, because %v; run the loop again, or merge %s yourself", err, file))
			return nil
		} else if err != nil {
			return fmt.Errorf("applying the patch in %s: %w", file, err)
		}
		a.complain("the repair was applied to the working tree")
	}
	return nil
}
