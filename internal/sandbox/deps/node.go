package deps

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/sandbox"
)

// npmLocks are the lock files that npm ci installs from.
var npmLocks = []string{"package-lock.json", "npm-shrinkwrap.json"}

// npmOptions switch off every way in which npm runs a package's code, and send
// every download to the operator's registry whatever a lock file says.
var npmOptions = []string{
	"--ignore-scripts", "--script-shell=/bin/false", "--git=/bin/false", "--allow-git=none", "--allow-remote=none",
	"--replace-registry-host=always", "--include=dev", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error",
}

func isNodeManifest(file string) bool {
	name := path.Base(file)
	return name == "package.json" || name == "pnpm-workspace.yaml" || slices.Contains(npmLocks, name)
}

// fetchNode puts a node_modules beside each package.json that needs one.
func (s *Step) fetchNode(ctx context.Context, p Project, result *Result) error {
	all := p.Head.only(isNodeManifest)
	for _, file := range result.bounded(nodeProjects(all)) {
		dir := path.Dir(file)
		m, err := cleanPackages(all.only(func(other string) bool { return sandbox.Within(dir, other) }), dir, result)
		if err == nil && m != nil {
			staged := filepath.Join(p.Own, "node-"+evidence.Digest(dir))
			if _, err := os.Lstat(filepath.Join(p.Dir, dir, "node_modules")); err != nil {
				_ = os.Remove(staged + installedSuffix) // there may be none yet
			}
			err = once(staged, m.digest(), func() error { return s.installPackages(ctx, p, m, staged, dir) })
		}
		if err != nil {
			result.missed(file, err)
		}
	}
	return nil
}

func (s *Step) installPackages(ctx context.Context, p Project, m Manifests, staged, dir string) error {
	if err := m.stage(staged); err != nil {
		return err
	}
	cache := filepath.Join(p.Shared, "npm")
	npm := func(args ...string) error {
		return s.download(ctx, sandbox.Job{
			Args: slices.Concat([]string{"npm"}, args, npmOptions, []string{"--cache", cache}),
			Dir:  filepath.Join(staged, dir), Writable: []string{staged, cache},
		})
	}
	// A lock file that npm ci refuses was often made with settings from the project's .npmrc, which is not read.
	if !m.locked(dir) || npm("ci") != nil {
		if npm("install") != nil {
			if err := npm("install", "--legacy-peer-deps"); err != nil {
				return err
			}
		}
	}
	for _, file := range m.paths() {
		if path.Base(file) == "package.json" {
			if err := moveModules(staged, p.Dir, path.Join(path.Dir(file), "node_modules")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m Manifests) locked(dir string) bool {
	return slices.ContainsFunc(npmLocks, func(name string) bool { return m[path.Join(dir, name)] != nil })
}

// moveModules moves rather than links, so that a workspace's relative links lead
// into the checkout. Git lists a package.json in its folder, so no link is on the way.
func moveModules(staged, checkout, modules string) error {
	from, to := filepath.Join(staged, modules), filepath.Join(checkout, modules)
	if _, err := os.Lstat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := sandbox.Remove(to); err != nil {
		return err
	}
	return os.Rename(from, to)
}
