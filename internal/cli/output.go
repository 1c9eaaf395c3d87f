package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/render/html"
	"github.com/org/verify-action/internal/render/sarif"
	"github.com/org/verify-action/internal/render/text"
)

// choice is a flag that takes one of a few words, by default the first.
type choice struct {
	value string
	valid []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.valid, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.valid, value) {
		return fmt.Errorf("it takes %s", strings.Join(c.valid, ", "))
	}
	c.value = value
	return nil
}

// formatFlag adds --format to a command, and gives the place of its value.
func formatFlag(cmd *cobra.Command, valid ...string) *string {
	c := &choice{value: valid[0], valid: valid}
	cmd.Flags().Var(c, "format", "how to write the result")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(valid, cobra.ShellCompDirectiveNoFileComp))
	return &c.value
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (a *app) style(w io.Writer) text.Style {
	return text.Style{Color: a.terminal(w) && a.getenv("NO_COLOR") == ""}
}

func (a *app) render(w io.Writer, format string, r *evidence.Report) error {
	switch format {
	case "json":
		return writeJSON(w, r)
	case "markdown":
		_, err := io.WriteString(w, checks.Markdown(r))
		return err
	case "sarif":
		return sarif.Write(w, r)
	case "html":
		return html.Write(w, r)
	}
	return text.Write(w, r, a.style(w))
}

// checkWritable refuses, before a long run, a file that could not take its result.
func checkWritable(flag, file string) error {
	if file == "" {
		return nil
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return engine.Usagef("%s %s is a folder; name a file", flag, file)
	}
	if info, err := os.Stat(filepath.Dir(file)); err != nil || !info.IsDir() {
		return engine.Usagef("%s %s: its folder does not exist; create it first", flag, file)
	}
	return nil
}

// finish writes the report where the flags say, and sets the exit status.
func (a *app) finish(flags *checkFlags, r *evidence.Report) error {
	a.progress.clear()
	a.status = exitStatus(r)
	if r.Stop != nil && (r.Stop.Verdict == evidence.VerifierError || r.Stop.Verdict == evidence.BuilderError) {
		a.complain(r.Stop.Reason)
	}
	if flags.output == "" {
		return a.render(a.Stdout, *flags.format, r)
	}
	var out bytes.Buffer
	if err := a.render(&out, *flags.format, r); err != nil {
		return err
	}
	if err := os.WriteFile(flags.output, out.Bytes(), 0o644); err != nil {
		_, _ = out.WriteTo(a.Stdout) // so that the result is not lost
		return fmt.Errorf("the report went to standard output instead: %w", err)
	}
	a.complain(fmt.Sprintf("%s; the report is in %s", r.Verdict, flags.output))
	return nil
}
