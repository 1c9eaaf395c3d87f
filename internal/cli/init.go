package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/internal/git"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/render/text"
	"github.com/org/verify-action/internal/workflows"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a policy from the guards that are discovered, and the workflows",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.init(cmd, dirArg(args)) },
	}
}

// init never overwrites a file.
func (a *app) init(cmd *cobra.Command, dir string) error {
	starter, err := a.engine().Starter(cmd.Context(), dir)
	if err != nil {
		return err
	}
	checkout, err := git.Find(cmd.Context(), dir, a.Environ)
	if err != nil {
		return err
	}
	name := policy.Paths()[0]
	for _, other := range policy.Paths() {
		if _, err := os.Stat(filepath.Join(dir, other)); err == nil {
			name = other
		}
	}
	files := map[string]string{filepath.Join(dir, name): starter}
	// GitHub reads workflows only at the top of a repository.
	top, err := filepath.Rel(checkout.Dir(), checkout.Root)
	if err != nil {
		return err
	}
	for name, content := range workflows.Files() {
		files[filepath.Join(dir, top, name)] = content
	}
	a.progress.clear()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		done := "wrote " + name
		if err := create(name, files[name]); errors.Is(err, fs.ErrExist) {
			done = "kept " + name + ", which exists"
		} else if err != nil {
			return err
		}
		_, _ = fmt.Fprintln(a.Stdout, text.Line(done))
	}
	_, err = fmt.Fprintln(a.Stdout, "Next: read the policy, run verify check --all, and commit these files.")
	return err
}

func create(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}
