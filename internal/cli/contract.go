package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/internal/atomicfile"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/render/text"
)

func (a *app) contractCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "contract",
		Short: "Record a service's responses, and hold it to them",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return engine.Usagef("verify contract needs one of snapshot, check, proxy and refresh")
		},
	}
	cmd.AddCommand(a.snapshotCommand(), a.contractCheckCommand(), a.proxyCommand(), a.refreshCommand())
	return cmd
}

func (a *app) snapshotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "snapshot [DIR]",
		Short: "Run the policy's probes and write the lock",
		Args:  cobra.MaximumNArgs(1),
	}
	policyFile := cmd.Flags().String("policy", "", "use the policy in `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		change, err := a.engine().Open(cmd.Context(), engine.Options{Dir: dirArg(args), PolicyFile: *policyFile, All: true})
		if err != nil {
			return err
		}
		defer func() { _ = change.Close() }()
		lock, err := change.Snapshot(cmd.Context())
		if errors.As(err, new(engine.SnapshotFailed)) {
			a.complain("the lock was not written: " + err.Error())
			a.status = exitFindings
			return nil
		} else if err != nil {
			return err
		}
		file := filepath.Join(dirArg(args), change.Relative(change.LockPath()))
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := atomicfile.Write(file, lock, 0o644); err != nil {
			return err
		}
		a.progress.clear()
		_, err = fmt.Fprintln(a.Stdout, text.Line("wrote "+file+"; read it, and commit it"))
		return err
	}
	return cmd
}

func (a *app) contractCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Run the policy's probes and judge the responses by the lock",
		Args:  cobra.MaximumNArgs(1),
	}
	flags := &checkFlags{}
	flags.addReportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		flags.options.BaseOptional = true
		change, _, err := a.open(cmd.Context(), flags, args)
		if err != nil {
			return err
		}
		defer func() { _ = change.Close() }()
		if len(change.Policy.Contracts) == 0 {
			return engine.ErrNoContracts
		}
		report, err := change.Check(cmd.Context(), engine.Inputs{ContractsOnly: true})
		if err != nil {
			return err
		}
		return a.finish(flags, report)
	}
	return cmd
}
