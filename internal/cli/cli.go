// Package cli is the verify command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/render/text"
	"github.com/org/verify-action/internal/workspace"
)

// The exit statuses.
const (
	exitOK          = 0
	exitFindings    = 1
	exitUsage       = 2
	exitFailure     = 3
	exitInterrupted = 130
)

// Process is what the command may use of the outside world.
type Process struct {
	Args, Environ  []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// app is one run of the command.
type app struct {
	Process
	progress *progress
	// status is the exit status of a command that returns no error.
	status int
	// started is set once the arguments have been accepted.
	started bool
}

// Main runs the command and gives its exit status.
func Main(ctx context.Context, p Process) int {
	a := &app{Process: p}
	a.progress = newProgress(p.Stderr, a.terminal(p.Stderr))
	root := &cobra.Command{
		Use:           "verify",
		Short:         "Check that a change meets its requirements, and that its guards are really reached",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.started = err == nil
			return err
		},
	}
	root.AddCommand(a.checkCommand(), a.guardsCommand(), a.criteriaCommand(), a.loopCommand(),
		a.contractCommand(), a.initCommand(), a.doctorCommand(), a.versionCommand())
	root.SetArgs(append([]string{}, p.Args...))
	root.SetIn(p.Stdin)
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	cmd, err := root.ExecuteContextC(ctx)
	a.progress.clear()
	switch {
	case err == nil:
		return a.status
	case ctx.Err() != nil:
		a.complain("interrupted")
		return exitInterrupted
	case !a.started:
		a.complain(fmt.Sprintf("%v; see %s --help", err, cmd.CommandPath()))
		return exitUsage
	case engine.IsUsage(err):
		a.complain(err.Error())
		return exitUsage
	}
	a.complain(err.Error())
	return exitFailure
}

func (a *app) complain(message string) {
	a.progress.clear()
	_, _ = fmt.Fprintln(a.Stderr, "verify: "+text.Block(message))
}

func (a *app) getenv(name string) string { return proc.Getenv(a.Environ, name) }

func (a *app) engine() engine.Engine {
	return engine.Engine{Cache: workspace.CacheDir(a.getenv), Environ: a.Environ, Progress: a.progress.step}
}

func exitStatus(r *evidence.Report) int {
	switch {
	case !r.Blocks():
		return exitOK
	case r.Verdict == evidence.VerifierError || r.Verdict == evidence.BuilderError:
		return exitFailure
	}
	return exitFindings
}

// dirArg gives the optional DIR argument.
func dirArg(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
