package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/render/text"
)

// checkFlags holds the flags that check and loop share.
type checkFlags struct {
	options      engine.Options
	requirements []string
	format       *string
	output       string
}

func addCheckFlags(cmd *cobra.Command) *checkFlags {
	f := &checkFlags{}
	f.addReportFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.options.Sites, "site", nil, "judge only the guard at `FILE:LINE`; may be repeated")
	flags.StringArrayVar(&f.requirements, "requirements", nil, "read acceptance criteria from `FILE`; may be repeated")
	flags.BoolVar(&f.options.NoCache, "no-cache", false, "run the tests even if nothing they read has changed")
	return f
}

// addReportFlags adds the flags that every command has which judges a change.
func (f *checkFlags) addReportFlags(cmd *cobra.Command) {
	f.format = formatFlag(cmd, "text", "json", "markdown", "sarif", "html")
	flags := cmd.Flags()
	flags.StringVar(&f.options.Base, "base", "", "compare with the merge base with `REV` (default: the default branch)")
	flags.BoolVar(&f.options.All, "all", false, "judge everything, not only what the change affects")
	flags.StringVar(&f.options.PolicyFile, "policy", "", "use the policy in `FILE`")
	flags.BoolVar(&f.options.Observe, "observe", false, "report everything and exit 0")
	flags.StringVar(&f.output, "output", "", "write the report to `FILE`")
}

// open opens the change that the flags describe. The caller closes it.
func (a *app) open(ctx context.Context, f *checkFlags, args []string) (*engine.Change, criteria.Inputs, error) {
	f.options.Dir = dirArg(args)
	inputs, err := readRequirements(f.options.Dir, f.requirements)
	if err == nil {
		err = checkWritable("--output", f.output)
	}
	if err != nil {
		return nil, inputs, err
	}
	change, err := a.engine().Open(ctx, f.options)
	return change, inputs, err
}

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Prove the guards that a change affects, and its acceptance criteria",
		Args:  cobra.MaximumNArgs(1),
	}
	flags := addCheckFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		change, inputs, err := a.open(cmd.Context(), flags, args)
		if err != nil {
			return err
		}
		defer func() { _ = change.Close() }()
		if !flags.options.NoCache {
			inputs.Earlier = change.LastCriteria(inputs.Sources)
		}
		report, err := a.check(cmd.Context(), change, inputs)
		if err != nil {
			return err
		}
		change.KeepCriteria(report)
		return a.finish(flags, report)
	}
	return cmd
}

func (a *app) guardsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "guards [DIR]",
		Short: "List every guard and its static faults, running no test",
		Args:  cobra.MaximumNArgs(1),
	}
	format := formatFlag(cmd, "text", "json")
	policyFile := cmd.Flags().String("policy", "", "use the policy in `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		report, err := a.engine().Guards(cmd.Context(), engine.Options{Dir: dirArg(args), PolicyFile: *policyFile})
		if err != nil {
			return err
		}
		a.progress.clear()
		if report.Stop != nil {
			a.complain(report.Stop.Reason)
		}
		// No test ran, so only a fault can fail this command.
		faults := *report
		faults.Guards = nil
		a.status = exitStatus(&faults)
		if *format == "json" {
			return writeJSON(a.Stdout, report)
		}
		return text.WriteGuards(a.Stdout, report, a.style(a.Stdout))
	}
	return cmd
}
