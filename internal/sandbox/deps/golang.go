package deps

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/sandbox"
)

func isGoManifest(file string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, path.Base(file)) ||
		strings.HasSuffix("/"+file, "/vendor/modules.txt")
}

// goFolders are the caches of one check. Each build cache is seeded from the one
// before it: the standard library's, the repository's, the pull request's.
type goFolders struct {
	staged, modules      string
	std, shared, private string
}

func (f goFolders) env(cache string) []string {
	return []string{"GOMODCACHE=" + f.modules, "GOCACHE=" + cache, "GOPROXY=off", "GOFLAGS=-buildvcs=false"}
}

func (s *Step) fetchGo(ctx context.Context, p Project, result *Result) error {
	head, base := p.Head.only(isGoManifest), p.Base.only(isGoManifest)
	if len(head)+len(base) == 0 {
		return nil
	}
	f := goFolders{
		staged: filepath.Join(p.Own, "go-manifests"), modules: filepath.Join(p.Shared, "go-modules"),
		std: s.StdCache, shared: filepath.Join(p.Shared, "go-build"), private: filepath.Join(p.Own, "go-build"),
	}
	if err := makeAll(f.modules, f.std, f.shared, f.private); err != nil {
		return err
	}
	if base.digest() != head.digest() {
		// A base that cannot be built only makes every finding count as new.
		if err := s.downloadModules(ctx, f, base, &Result{}); err != nil {
			return err
		}
	}
	if err := s.downloadModules(ctx, f, head, result); err != nil {
		return err
	}
	result.Env = append(result.Env, f.env(f.private)...)
	result.Readable = append(result.Readable, f.modules, f.std, f.shared)
	result.Writable = append(result.Writable, f.private)
	return s.compileImports(ctx, f, p.Dir, (&Result{}).bounded(goModules(head)))
}

func goModules(m Manifests) []string {
	return m.only(func(file string) bool { return path.Base(file) == "go.mod" }).paths()
}

// downloadScript uses the operator's proxy, or else the toolchain's own default
// less "direct", which would let a go.mod send requests to any host.
const downloadScript = `default=$(cd / && go env GOPROXY) && GOPROXY=${GOPROXY:-${default%,direct}} exec go mod download`

func (s *Step) downloadModules(ctx context.Context, f goFolders, m Manifests, result *Result) error {
	if err := m.stage(f.staged); err != nil {
		return err
	}
	for _, file := range result.bounded(goModules(m)) {
		_, vendored := m[path.Join(path.Dir(file), "vendor/modules.txt")]
		if vendored || !bytes.Contains(m[file], []byte("require")) {
			continue
		}
		err := s.download(ctx, sandbox.Job{
			Args: []string{"sh", "-c", downloadScript}, Dir: filepath.Join(f.staged, path.Dir(file)),
			Env: []string{"GOMODCACHE=" + f.modules, "GOFLAGS=-modcacherw"}, Writable: []string{f.staged, f.modules},
		})
		if err != nil {
			result.missed(file, err)
		}
	}
	return nil
}

// importsFormat marks each package of the standard library or of a downloaded module.
const importsFormat = `{{if .Standard}}std {{.ImportPath}}{{else if and .Module .Module.Version}}module {{.ImportPath}}{{end}}`

var listedImport = regexp.MustCompile(`(?m)^(std|module) (\w[\w.~+/-]*)$`)

// compileImports compiles what the modules import into the caches that other pull
// requests read too. The compiler sees no source file of the change. A package
// that does not compile here is left to the check, which says why.
func (s *Step) compileImports(ctx context.Context, f goFolders, checkout string, modules []string) error {
	for _, file := range modules {
		listing, _ := s.offline(ctx, sandbox.Job{
			Args: []string{"go", "list", "-e", "-pgo=off", "-deps", "-test", "-f", importsFormat, "./..."},
			Dir:  filepath.Join(checkout, path.Dir(file)), Env: f.env(f.private),
			Readable: []string{checkout, f.modules, f.std, f.shared}, Writable: []string{f.private},
		})
		// Instrumented code imports the profiler.
		imports := map[string][]string{"std": {"runtime/pprof"}}
		for _, match := range listedImport.FindAllStringSubmatch(listing, -1) {
			imports[match[1]] = append(imports[match[1]], match[2])
		}
		compile := []string{"go", "list", "-e", "-export"}
		_, _ = s.offline(ctx, sandbox.Job{Args: slices.Concat(compile, imports["std"]), Env: []string{"GOCACHE=" + f.std, "GOPROXY=off"}, Writable: []string{f.std}})
		if len(imports["module"]) == 0 {
			continue
		}
		if err := seed(f.shared, f.std); err != nil {
			return err
		}
		_, _ = s.offline(ctx, sandbox.Job{
			Args: slices.Concat(compile, imports["module"]), Dir: filepath.Join(f.staged, path.Dir(file)), Env: f.env(f.shared),
			Readable: []string{f.staged, f.modules, f.std}, Writable: []string{f.shared},
		})
	}
	return seed(f.private, f.std, f.shared)
}
