// Package deps fetches a project's dependencies before its code runs. Whatever
// has the network or a credential sees only copies of the manifests, and runs
// nothing that the change or a dependency supplies.
package deps

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/sandbox"
)

// maxProjects bounds how many projects of one language are installed.
const maxProjects = 20

// Installed names the entries that Fetch adds to a checkout. Git must ignore them.
var Installed = []string{".venv", "node_modules"}

// Manifests holds the files that declare a tree's dependencies, by path.
type Manifests map[string][]byte

// IsManifest reports whether the file at this path of a repository belongs in Manifests.
func IsManifest(file string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if folder != "." && strings.HasPrefix(folder, ".") || slices.Contains([]string{"node_modules", "testdata", "fixtures", "__fixtures__"}, folder) {
			return false
		}
	}
	return filepath.IsLocal(file) && (isGoManifest(file) || isPythonManifest(file) || isNodeManifest(file))
}

// only gives the manifests whose paths pass the test.
func (m Manifests) only(keep func(string) bool) Manifests {
	kept := maps.Clone(m)
	maps.DeleteFunc(kept, func(file string, _ []byte) bool { return !keep(file) })
	return kept
}

func (m Manifests) paths() []string { return slices.Sorted(maps.Keys(m)) }

func (m Manifests) digest() string {
	var parts []string
	for _, file := range m.paths() {
		parts = append(parts, file, string(m[file]))
	}
	return evidence.Digest(parts...)
}

// stage makes dir hold the manifests and nothing else.
func (m Manifests) stage(dir string) error {
	if err := sandbox.Remove(dir); err != nil {
		return err
	}
	for file, data := range m {
		target := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(target, data, 0o600); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o700)
}

// Step is the operator's part of the dependency step. It is safe for concurrent
// use with different Projects.
type Step struct {
	Sandbox *sandbox.Sandbox
	// Env is what every job starts from.
	Env []string
	// Registries says where to download from. Only downloads get it.
	Registries Registries
	// StdCache is the folder for the compiled Go standard library, which all
	// repositories read.
	StdCache string
}

// Project is one checkout that needs its dependencies.
type Project struct {
	// Dir is the checkout of the head.
	Dir        string
	Head, Base Manifests
	// Shared is the repository's folder. Only this step writes to it.
	Shared string
	// Own is a folder of this pull request's.
	Own string
}

// Result is what the jobs that run a project's code need in order to find its dependencies.
type Result struct {
	Env                []string
	Readable, Writable []string
	// Gaps says what could not be fetched. The check goes on without it.
	Gaps []evidence.Gap
}

func (r *Result) missed(manifest string, why error) {
	r.Gaps = append(r.Gaps, evidence.Gap{What: "the dependencies in " + manifest, Why: why.Error(), File: manifest})
}

// bounded gives the first maxProjects of the manifests, and records the rest as missed.
func (r *Result) bounded(manifests []string) []string {
	if len(manifests) <= maxProjects {
		return manifests
	}
	r.missed(manifests[maxProjects], fmt.Errorf("only %d projects of one language are installed, which leaves out %d", maxProjects, len(manifests)-maxProjects))
	return manifests[:maxProjects]
}

// Fetch installs the dependencies of every language. An error is a fault of this
// machine; a download that fails is among the result's Gaps.
func (s *Step) Fetch(ctx context.Context, p Project) (Result, error) {
	var result Result
	for _, fetch := range []func(context.Context, Project, *Result) error{s.fetchGo, s.fetchPython, s.fetchNode} {
		if err := fetch(ctx, p, &result); err != nil {
			return Result{}, fmt.Errorf("installing dependencies: %w", err)
		}
	}
	return result, context.Cause(ctx)
}

// offline runs a job with no network and no credential.
func (s *Step) offline(ctx context.Context, job sandbox.Job) (string, error) {
	job.Env = slices.Concat(s.Env, job.Env)
	if err := makeAll(job.Writable...); err != nil {
		return "", err
	}
	return s.Sandbox.Output(ctx, job)
}

// download runs a job with the network and the operator's credentials.
func (s *Step) download(ctx context.Context, job sandbox.Job) error {
	job.Network, job.Files = true, s.Registries.Files
	job.Env = slices.Concat(s.Registries.Env, job.Env)
	if _, err := s.offline(ctx, job); err != nil {
		return s.Registries.Redact(err)
	}
	return nil
}

// installedSuffix names the file beside a folder that says what was installed in it.
const installedSuffix = ".installed"

// once calls install unless it last succeeded for the same digest. dir is then
// new and empty.
func once(dir, digest string, install func() error) error {
	stamp := dir + installedSuffix
	if last, _ := os.ReadFile(stamp); string(last) == digest {
		return nil
	}
	for _, old := range []string{stamp, dir} {
		if err := sandbox.Remove(old); err != nil {
			return err
		}
	}
	if err := makeAll(dir); err != nil {
		return err
	}
	if err := install(); err != nil {
		return err
	}
	return os.WriteFile(stamp, []byte(digest), 0o600)
}

func makeAll(dirs ...string) error {
	for _, dir := range dirs {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return nil
}
