package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/render/text"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [DIR]",
		Short: "Say whether a check can run here, and what to do if not",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.doctor(cmd.Context(), dirArg(args))
			return cmd.Context().Err()
		},
	}
}

func (a *app) doctor(ctx context.Context, dir string) {
	if !a.examineProgram(ctx, "git", []string{"git", "--version"}) {
		return
	}
	change, err := a.engine().Open(ctx, engine.Options{Dir: dir, All: true})
	if err != nil {
		a.diagnose("FAIL", "project", err.Error())
		return
	}
	files, err := change.Files(ctx, change.Tree)
	_ = change.Close() // the analysis below takes the same scratch space
	a.diagnose("ok", "cache", change.Home)
	if change.Base == "" {
		a.diagnose("note", "base", "none was found, so use --all or --base")
	} else {
		a.diagnose("ok", "base", change.Base)
	}
	if file := change.Policy.File; file == "" {
		a.diagnose("note", "policy", "none, so guards are discovered; verify init writes one")
	} else {
		a.diagnose("ok", "policy", file)
	}
	ready := err == nil
	for _, language := range lab.Languages() {
		if slices.ContainsFunc(files, language.Owns) {
			ready = a.examineProgram(ctx, language.Name, language.Version) && ready
		}
	}
	if ready {
		a.examineCode(ctx, dir)
	}
}

func (a *app) examineProgram(ctx context.Context, name string, version []string) bool {
	out, err := proc.Command(ctx, "", a.Environ, version[0], version[1:]...).Output()
	if err != nil {
		a.diagnose("FAIL", name, fmt.Sprintf("%v; install %s and put it on PATH", err, version[0]))
		return false
	}
	a.diagnose("ok", name, strings.TrimSpace(string(out)))
	return true
}

func (a *app) examineCode(ctx context.Context, dir string) {
	report, err := a.engine().Guards(ctx, engine.Options{Dir: dir})
	if err != nil {
		a.diagnose("FAIL", "analysis", err.Error())
		return
	}
	if report.Stop != nil {
		a.diagnose("FAIL", "analysis", report.Stop.Reason)
		return
	}
	for _, f := range report.Findings {
		if f.Build {
			a.diagnose("FAIL", "analysis", fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message))
			return
		}
	}
	for _, gap := range report.NotVerified {
		a.diagnose("note", "analysis", gap.What+": "+gap.Why)
	}
	a.diagnose("ok", "analysis", fmt.Sprintf("guards found: %d; verify guards lists them", len(report.Guards)))
}

func (a *app) diagnose(state, what, detail string) {
	if state == "FAIL" {
		a.status = exitFindings
	}
	a.progress.clear()
	_, _ = fmt.Fprintf(a.Stdout, "%-5s %s: %s\n", state, what, text.Block(detail))
}
