// Package javascript instruments TypeScript and JavaScript code and runs its
// tests with Vitest, Jest, Mocha or node:test.
//
// The instrumented files go into a second copy of the tree, so that every loader,
// compiler and child process meets them. The scripts in runtime/ hold the probes
// that those files call, and a host for each runner.
package javascript

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/workspace"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/internal/script"
)

//go:embed runtime/*.cjs runtime/*.mjs
var runtimeFiles embed.FS

// Open is the mutation.Opener for TypeScript and JavaScript.
func Open(ctx context.Context, plan mutation.Plan) (mutation.Suite, error) {
	if _, err := proc.LookPath(plan.Env, "node"); err != nil {
		return nil, errors.New("node is not on the PATH; install Node.js 20 or later to run the JavaScript tests")
	}
	var err error
	for _, dir := range []*string{&plan.Dir, &plan.Work} {
		if *dir, err = filepath.EvalSymlinks(*dir); err != nil {
			return nil, err
		}
	}
	code := instrument(plan)
	tree, err := lay(ctx, plan, code)
	if err != nil {
		return nil, fmt.Errorf("writing the instrumented code: %w", err)
	}
	return script.NewSuite(plan, code.mutants, newRunner(plan, tree, slices.Sorted(maps.Keys(code.files)))), nil
}

// lay writes the runtime and the instrumented tree below plan.Work, and gives the
// tree's counterpart of plan.Dir.
func lay(ctx context.Context, plan mutation.Plan, code *instrumented) (string, error) {
	originals := filepath.Join(plan.Work, "originals")
	for _, name := range []string{"runtime", "types", "originals"} {
		if err := os.RemoveAll(filepath.Join(plan.Work, name)); err != nil {
			return "", err
		}
	}
	table, err := json.Marshal(code.table)
	err = errors.Join(err, os.CopyFS(plan.Work, runtimeFiles), os.Mkdir(filepath.Join(plan.Work, "types"), 0o700),
		replaceFile(filepath.Join(plan.Work, "probes.json"), table))
	if err != nil || len(code.files) == 0 {
		return plan.Dir, err
	}
	top, below := checkoutOf(plan)
	tree := filepath.Join(plan.Work, "tree")
	if err := workspace.Copy(ctx, top, tree); err != nil {
		return "", err
	}
	tree = filepath.Join(tree, below)
	for name, file := range code.files {
		err = errors.Join(err, replaceFile(filepath.Join(tree, name), file.Bytes()),
			replaceFile(filepath.Join(originals, name), file.module.Source))
	}
	return tree, err
}

// checkoutOf splits plan.Dir into the copy of the whole checkout, where a workspace
// keeps its dependencies, and the path below that.
func checkoutOf(plan mutation.Plan) (top, below string) {
	top, origin := plan.Dir, plan.Origin
	for filepath.Base(top) == filepath.Base(origin) {
		if work, err := filepath.Rel(filepath.Dir(top), plan.Work); err != nil || filepath.IsLocal(work) {
			break
		}
		top, origin, below = filepath.Dir(top), filepath.Dir(origin), filepath.Join(filepath.Base(top), below)
	}
	return top, below
}

// replaceFile keeps the mode of a file that is there, and never writes through a link.
func replaceFile(path string, data []byte) error {
	mode := fs.FileMode(0o600)
	if info, err := os.Lstat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := errors.Join(os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return os.WriteFile(path, data, mode)
}
