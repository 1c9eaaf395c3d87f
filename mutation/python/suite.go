// Package python instruments Python code and runs its tests.
//
// The files on disk stay as they are. A small package, run by the project's own
// interpreter, adds probes to the syntax tree of each file as it is imported.
package python

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/internal/script"
)

//go:embed runtime/*.py runtime/verify_runtime/*.py
var shipped embed.FS

// Open is the mutation.Opener for Python.
func Open(ctx context.Context, plan mutation.Plan) (mutation.Suite, error) {
	probes, mutants := planProbes(plan)
	r := &runner{plan: plan, home: filepath.Join(plan.Work, "python"), projects: map[string]*project{}}
	if err := r.install(probes); err != nil {
		return nil, fmt.Errorf("preparing the Python test runner: %w", err)
	}
	for _, unit := range plan.Units {
		p, err := r.projectOf(ctx, unit)
		if err != nil {
			return nil, err
		}
		p.units = append(p.units, unit)
	}
	return script.NewSuite(plan, mutants, r), nil
}

// install writes the run-time package and its plan, in place of what an earlier run left.
func (r *runner) install(probes *probePlan) error {
	runtime, err := fs.Sub(shipped, "runtime")
	if err != nil {
		return err
	}
	text, err := json.Marshal(probes)
	if err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(r.home), os.CopyFS(r.home, runtime), os.Mkdir(filepath.Join(r.home, "standins"), 0o700),
		os.WriteFile(filepath.Join(r.home, "plan.json"), text, 0o600))
}
