package load

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/wiring"
)

// listed is a package as "go list" prints it.
type listed struct {
	ImportPath, Name, Dir, Export                string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	IgnoredGoFiles, EmbedFiles                   []string
	Imports, TestImports, XTestImports           []string
	Standard                                     bool
	Module                                       *packages.Module
	Error                                        *struct{ Pos, Err string }
}

const (
	ownFields = "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,IgnoredGoFiles,EmbedFiles," +
		"Imports,TestImports,XTestImports,Module,Error"
	outsideFields = "-json=ImportPath,Dir,Export,Standard,Imports,Module,Error"
)

// progress matches the lines by which the go command only says what it is doing.
var progress = regexp.MustCompile(`(?m)^go: (downloading|finding) .*\n`)

// refusal is what the go command said when it could not list a module.
type refusal string

func (r refusal) Error() string { return string(r) }

// moduleDirs gives the folders to list: each that holds a go.mod, outermost
// first, and the root itself when it is a part of a module further up.
func moduleDirs(files []string) []string {
	var dirs []string
	for _, file := range files {
		if path.Base(file) == "go.mod" && !hidden(file) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.Sort(dirs)
	loose := func(file string) bool {
		inside := func(dir string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }
		return strings.HasSuffix(file, ".go") && !hidden(file) && !slices.ContainsFunc(dirs, inside)
	}
	if slices.ContainsFunc(files, loose) {
		dirs = slices.Insert(dirs, 0, ".")
	}
	return dirs
}

// hidden reports whether the pattern "./..." passes over a file's folder.
func hidden(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(part string) bool {
		return part == "testdata" || part == "vendor" || part == "node_modules" ||
			part != "." && strings.IndexAny(part, "._") == 0
	})
}

// lister runs "go list" in one module.
type lister struct {
	req wiring.Request
	dir string
}

// own lists the module's packages. A module that the workspace leaves out is
// listed alone, and so are its dependencies afterwards.
func (l *lister) own(ctx context.Context) ([]*listed, error) {
	found, err := l.list(ctx, ownFields, "./...")
	if leftOut(found, err) {
		l.req.Env = append(slices.Clone(l.req.Env), "GOWORK=off")
		found, err = l.list(ctx, ownFields, "./...")
	}
	for _, p := range found {
		if p.Dir == "" && p.Error != nil {
			return nil, refusal(p.Error.Err)
		}
	}
	return found, err
}

func leftOut(found []*listed, err error) bool {
	if err != nil {
		return strings.Contains(err.Error(), "go.work")
	}
	return len(found) == 1 && found[0].Error != nil && strings.Contains(found[0].Error.Err, "go.work")
}

// outside compiles what the packages and their tests import from elsewhere, and
// lists it with its export data. The packages themselves are not compiled.
func (l *lister) outside(ctx context.Context, own []*listed) ([]*listed, error) {
	wanted := map[string]bool{}
	for _, p := range own {
		imports := p.Imports
		if !l.req.Glance {
			imports = slices.Concat(imports, p.TestImports, p.XTestImports)
		}
		for _, imported := range imports {
			wanted[imported] = true
		}
	}
	for _, p := range own {
		delete(wanted, p.ImportPath)
	}
	delete(wanted, "C")
	if len(wanted) == 0 {
		return nil, nil
	}
	return l.listOrRecall(ctx, append([]string{outsideFields, "-export", "-deps", "--"}, slices.Sorted(maps.Keys(wanted))...))
}

// compiling is the key of the lock that two trees share.
type compiling struct{}

// compile is list, for one of two trees at a time. The go command does not wait for
// another's work, so side by side each would compile the same dependencies.
func (l *lister) compile(ctx context.Context, args []string) ([]*listed, error) {
	if l.req.Shared != nil {
		turn, _ := l.req.Shared.LoadOrStore(compiling{}, new(sync.Mutex))
		turn.(*sync.Mutex).Lock()
		defer turn.(*sync.Mutex).Unlock()
	}
	return l.list(ctx, args...)
}

func (l *lister) list(ctx context.Context, args ...string) ([]*listed, error) {
	// With a default.pgo, a program would import copies of its dependencies under other names.
	flags := []string{"list", "-e", "-buildvcs=false", "-pgo=off"}
	if len(l.req.Tags) > 0 {
		flags = append(flags, "-tags="+strings.Join(l.req.Tags, ","))
	}
	var stdout, stderr bytes.Buffer
	cmd := proc.Command(ctx, filepath.Join(l.req.Dir, l.dir), l.req.Env, "go", append(flags, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	switch err := proc.Run(cmd); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.As(err, &exit):
		return nil, refusal(strings.TrimSpace(progress.ReplaceAllString(stderr.String(), "")))
	case err != nil:
		return nil, fmt.Errorf("this tree holds Go code, but the go command cannot run (%w); install Go from https://go.dev/dl and put it on PATH", err)
	}
	var found []*listed
	for decoder := json.NewDecoder(&stdout); decoder.More(); {
		p := new(listed)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w; check GOFLAGS", err)
		}
		found = append(found, p)
	}
	return found, nil
}
