// Package load parses and type-checks a tree's own Go packages, with their
// dependencies taken from export data. Unlike packages.Load it never compiles
// the tree's own code, which is most of the cost after an edit.
package load

import (
	"cmp"
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/iter"
	"golang.org/x/tools/go/packages"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

// maxProblems bounds the errors kept for one tree; the first few tell the cause.
const maxProblems = 50

// Tree is the Go code below one folder.
type Tree struct {
	Dir  string
	Fset *token.FileSet
	// Packages is in dependency order.
	Packages []*Package
	// Unbuilt holds the Go files, other than tests, that this build leaves out.
	Unbuilt  []string
	Problems []wiring.Problem
	Gaps     []evidence.Gap
	// Glance is the request's: tests are parsed, and no more.
	Glance bool

	// unreadable is set when export data is of a format that this program does not know.
	unreadable error
}

// Package is one of the tree's own packages. Its Syntax holds no test file.
type Package struct {
	*packages.Package
	// Excluded holds the files that build constraints leave out.
	Excluded []string
	// Broken is set when its code, or that of a package below it, does not parse or has wrong types.
	Broken bool

	listed   *listed
	universe *universe
	checker  *types.Checker
}

// Load reads every module of the request's tree.
func Load(ctx context.Context, req wiring.Request) (*Tree, error) {
	dir, err := filepath.Abs(req.Dir)
	if err != nil {
		return nil, err
	}
	req.Dir = dir
	t := &Tree{Dir: dir, Fset: token.NewFileSet(), Glance: req.Glance}
	var universes []*universe
	var all []*Package
	for _, module := range moduleDirs(req.Files) {
		own, outside, err := t.readModule(ctx, &lister{req, module})
		var refused refusal
		if errors.As(err, &refused) {
			t.refused(req, module, string(refused))
			continue
		} else if err != nil {
			return nil, err
		}
		universes = join(universes, t, own, outside)
		all = append(all, own...)
	}
	for _, p := range all {
		p.universe.check(p.PkgPath)
	}
	t.Unbuilt = unbuilt(req, all)
	return t, cmp.Or(ctx.Err(), t.unreadable)
}

// readModule parses a module's packages while their dependencies compile.
func (t *Tree) readModule(ctx context.Context, l *lister) (own []*Package, outside []*listed, err error) {
	found, err := l.own(ctx)
	if err != nil {
		return nil, nil, err
	}
	found = slices.DeleteFunc(found, func(p *listed) bool { return strings.Contains(t.Rel(p.Dir), "node_modules/") })
	var listing conc.WaitGroup
	listing.Go(func() { outside, err = l.outside(ctx, found) })
	for _, p := range found {
		own = append(own, t.parsePackage(p))
	}
	listing.Wait()
	return own, outside, err
}

func (t *Tree) refused(req wiring.Request, module, said string) {
	file := path.Join(module, "go.mod")
	if slices.Contains(req.Files, file) {
		t.problem(token.Position{Filename: file, Line: 1}, said)
		return
	}
	t.Gaps = append(t.Gaps, evidence.Gap{What: "Go files outside a module", Why: "no go.mod covers them; run go mod init"})
}

var listedPosition = regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`)

func (t *Tree) parsePackage(l *listed) *Package {
	files := inDir(l.Dir, slices.Concat(l.GoFiles, l.CgoFiles))
	before := len(t.Problems)
	p := &Package{listed: l, Excluded: inDir(l.Dir, l.IgnoredGoFiles), Package: &packages.Package{
		ID: l.ImportPath, PkgPath: l.ImportPath, Name: l.Name, Dir: l.Dir, Module: l.Module, Fset: t.Fset,
		GoFiles: files, CompiledGoFiles: files, EmbedFiles: inDir(l.Dir, l.EmbedFiles),
		Syntax: t.parse(files), Imports: map[string]*packages.Package{},
	}}
	p.IllTyped = len(t.Problems) > before
	if l.Error != nil && !p.IllTyped {
		at := token.Position{Filename: append(files, l.Dir)[0], Line: 1}
		if m := listedPosition.FindStringSubmatch(l.Error.Pos); m != nil {
			at.Filename = filepath.Join(l.Dir, filepath.Base(m[1]))
			at.Line, _ = strconv.Atoi(m[2])
		}
		t.problem(at, l.Error.Err)
	}
	return p
}

func inDir(dir string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// parse gives the syntax of the files, as far as it goes, and notes the first
// error of each.
func (t *Tree) parse(paths []string) []*ast.File {
	type parsed struct {
		file *ast.File
		err  error
	}
	var files []*ast.File
	for i, result := range iter.Map(paths, func(name *string) parsed {
		file, err := parser.ParseFile(t.Fset, *name, nil, parser.ParseComments|parser.SkipObjectResolution)
		return parsed{file, err}
	}) {
		var list scanner.ErrorList
		if errors.As(result.err, &list) {
			t.problem(list[0].Pos, list[0].Msg)
		} else if result.err != nil {
			t.problem(token.Position{Filename: paths[i], Line: 1}, result.err.Error())
		}
		if result.file != nil && result.file.Package.IsValid() {
			files = append(files, result.file)
		}
	}
	return files
}

func (t *Tree) problem(at token.Position, message string) {
	problem := wiring.Problem{File: t.Rel(at.Filename), Line: at.Line, Message: strings.Join(strings.Fields(message), " ")}
	if len(t.Problems) < maxProblems && !slices.Contains(t.Problems, problem) {
		t.Problems = append(t.Problems, problem)
	}
}

// Rel gives a file's path from the tree's root, with "/".
func (t *Tree) Rel(file string) string {
	if rel, err := filepath.Rel(t.Dir, file); err == nil {
		file = rel
	}
	return filepath.ToSlash(file)
}

// At gives the file and line of a position, whatever //line comments say.
func (t *Tree) At(pos token.Pos) (file string, line int) {
	at := t.Fset.PositionFor(pos, false)
	return t.Rel(at.Filename), at.Line
}

// HasTests reports whether the package has test files.
func (p *Package) HasTests() bool { return len(p.listed.TestGoFiles)+len(p.listed.XTestGoFiles) > 0 }

// TestImports gives the tree's own packages that the package's tests import.
func (p *Package) TestImports() []*Package {
	return p.universe.owned(slices.Concat(p.listed.TestImports, p.listed.XTestImports))
}

// OwnImports gives the tree's own packages that the package imports.
func (p *Package) OwnImports() []*Package { return p.universe.owned(p.listed.Imports) }

// Version names the version of the module that holds a dependency. It is empty
// for the standard library and for the tree's own packages.
func (p *Package) Version(importPath string) string {
	l := p.universe.outside[importPath]
	if l == nil || l.Module == nil {
		return ""
	}
	if r := l.Module.Replace; r != nil {
		return r.Path + "@" + r.Version
	}
	return l.Module.Path + "@" + l.Module.Version
}
