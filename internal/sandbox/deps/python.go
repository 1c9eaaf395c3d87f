package deps

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/sandbox"
)

// fetchPython gives each Python project a .venv. It also shows the packages of
// the operator's interpreter, for projects that do not declare their test runner.
func (s *Step) fetchPython(ctx context.Context, p Project, result *Result) error {
	m := p.Head.only(isPythonManifest)
	checkout, err := os.OpenRoot(p.Dir)
	if err != nil {
		return err
	}
	defer checkout.Close()
	for _, file := range result.bounded(pythonProjects(m)) {
		dir := pythonProjectOf(file)
		link := path.Join(dir, ".venv")
		if err := checkout.RemoveAll(link); err != nil {
			return err
		}
		needs, err := readNeeds(m, dir)
		if len(needs.refused) > 0 {
			result.missed(file, errors.New("only packages of the index are installed, which leaves out "+strings.Join(needs.refused, ", ")))
		}
		home := filepath.Join(p.Own, "python-"+evidence.Digest(dir))
		if err == nil && len(needs.packages) > 0 {
			digest := evidence.Digest(slices.Concat(needs.packages, needs.pins, s.Env)...)
			err = once(home, digest, func() error { return s.installWheels(ctx, needs, home, filepath.Join(p.Shared, "pip")) })
			if err == nil {
				result.Readable = append(result.Readable, home)
				err = checkout.Symlink(filepath.Join(home, "venv"), link)
			}
		}
		if err != nil {
			result.missed(file, err)
		}
	}
	return nil
}

// installWheels takes wheels only, because building a source package runs its
// code. It unpacks them in a second job, with no network and no credential.
func (s *Step) installWheels(ctx context.Context, needs needs, home, cache string) error {
	wheels, venv, pins := filepath.Join(home, "wheels"), filepath.Join(home, "venv"), filepath.Join(home, "pins.txt")
	if err := os.WriteFile(pins, []byte(strings.Join(needs.pins, "\n")), 0o600); err != nil {
		return err
	}
	pip := func(python string, args ...string) []string {
		return slices.Concat([]string{python, "-I", "-m", "pip"}, args,
			[]string{"--quiet", "--no-input", "--disable-pip-version-check", "--only-binary=:all:", "--constraint", pins, "--"}, needs.packages)
	}
	err := s.download(ctx, sandbox.Job{Args: pip("python3", "download", "--dest", wheels, "--cache-dir", cache), Writable: []string{home, cache}})
	if err != nil {
		return err
	}
	for _, args := range [][]string{
		{"python3", "-I", "-m", "venv", "--without-pip", "--system-site-packages", venv},
		pip(filepath.Join(venv, "bin", "python"), "install", "--no-index", "--find-links", wheels, "--ignore-installed"),
	} {
		if _, err := s.offline(ctx, sandbox.Job{Args: args, Writable: []string{home}}); err != nil {
			return err
		}
	}
	return sandbox.Remove(wheels)
}
