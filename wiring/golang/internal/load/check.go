package load

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/types"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// universe holds packages among which an import path has one meaning. Modules
// share one unless they need different versions of a package.
type universe struct {
	tree    *Tree
	own     map[string]*Package
	outside map[string]*listed
	types   map[string]*types.Package
	visited map[string]bool
}

// join adds a module to the first universe that agrees with it, or to a new one.
func join(universes []*universe, t *Tree, own []*Package, outside []*listed) []*universe {
	all := slices.Clone(outside)
	for _, p := range own {
		all = append(all, p.listed)
	}
	i := slices.IndexFunc(universes, func(u *universe) bool { return !slices.ContainsFunc(all, u.conflicts) })
	if i < 0 {
		i = len(universes)
		universes = append(universes, &universe{t, map[string]*Package{}, map[string]*listed{}, map[string]*types.Package{}, map[string]bool{}})
	}
	u := universes[i]
	for _, l := range outside {
		if u.own[l.ImportPath] == nil {
			u.outside[l.ImportPath] = l
		}
	}
	for _, p := range own {
		p.universe, u.own[p.PkgPath] = u, p
		delete(u.outside, p.PkgPath)
	}
	return universes
}

func (u *universe) listing(path string) *listed {
	if p := u.own[path]; p != nil {
		return p.listed
	}
	return u.outside[path]
}

func (u *universe) conflicts(l *listed) bool {
	known := u.listing(l.ImportPath)
	return known != nil && known.Dir != l.Dir
}

func (u *universe) owned(paths []string) []*Package {
	var found []*Package
	for _, path := range paths {
		if p := u.own[path]; p != nil {
			found = append(found, p)
		}
	}
	return found
}

// check type-checks the tree's packages at and below path, imports first.
func (u *universe) check(path string) {
	l := u.listing(path)
	if l == nil || u.visited[path] {
		return
	}
	u.visited[path] = true
	for _, imported := range l.Imports {
		u.check(imported)
	}
	p := u.own[path]
	if p == nil {
		return
	}
	p.Types, p.TypesSizes = types.NewPackage(path, p.Name), types.SizesFor("gc", build.Default.GOARCH)
	p.TypesInfo = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{}, Scopes: map[ast.Node]*types.Scope{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}
	p.checker = types.NewChecker(u.config(p), p.Fset, p.Types, p.TypesInfo)
	failed := p.checker.Files(p.Syntax) != nil
	p.Broken = p.IllTyped || failed && len(l.CgoFiles) == 0 || slices.ContainsFunc(p.OwnImports(), func(below *Package) bool { return below.Broken })
	p.IllTyped = p.IllTyped || failed || len(l.CgoFiles) > 0
	for _, imported := range p.Types.Imports() {
		p.Imports[imported.Path()] = &packages.Package{ID: imported.Path(), PkgPath: imported.Path(), Name: imported.Name(), Types: imported}
	}
	for _, imported := range p.OwnImports() {
		p.Imports[imported.PkgPath] = imported.Package
	}
	u.types[path] = p.Types
	u.tree.Packages = append(u.tree.Packages, p)
}

// config reports type errors, except those that follow from a syntax error or
// from C's declarations, which are not read.
func (u *universe) config(p *Package) *types.Config {
	quiet := p.IllTyped || len(p.listed.CgoFiles) > 0
	config := &types.Config{Importer: u, Sizes: p.TypesSizes, FakeImportC: true, Error: func(err error) {
		var e types.Error
		if !quiet && errors.As(err, &e) && !strings.HasPrefix(e.Msg, "\t") {
			u.tree.problem(e.Fset.PositionFor(e.Pos, false), e.Msg)
		}
	}}
	if p.Module != nil && p.Module.GoVersion != "" {
		config.GoVersion = "go" + p.Module.GoVersion
	}
	return config
}

// Import implements types.Importer.
func (u *universe) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if known := u.types[path]; known != nil && known.Complete() {
		return known, nil
	}
	l := u.outside[path]
	switch {
	case u.own[path] != nil:
		return nil, errors.New("import cycle")
	case l == nil || l.Export == "" || l.Error != nil:
		return nil, errors.New(cmp.Or(u.cause(l, map[*listed]bool{}), "it does not compile; run go build "+path))
	}
	read, err := u.readExport(l)
	if err != nil {
		u.tree.unreadable = fmt.Errorf("cannot read what the go command compiled for %s (%w); use a verify that was built with your Go version or a later one", path, err)
	}
	return read, err
}

// cause gives what the go command said of a dependency, or else of the first one below it that it could not load.
func (u *universe) cause(l *listed, seen map[*listed]bool) string {
	if l == nil || seen[l] {
		return ""
	}
	if seen[l] = true; l.Error != nil {
		return l.Error.Err
	}
	for _, imported := range l.Imports {
		if said := u.cause(u.outside[imported], seen); said != "" {
			return said
		}
	}
	return ""
}

func (u *universe) readExport(l *listed) (*types.Package, error) {
	file, err := os.Open(l.Export)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	//nolint:staticcheck // go/importer cannot share packages with those that are checked from source.
	data, err := gcexportdata.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, u.tree.Fset, u.types, l.ImportPath)
}

// CheckTests parses and type-checks a package's test files, notes their
// problems and gives their syntax. It adds the tests' declarations to the
// package's scope, so it comes after any analysis of the production code.
func (t *Tree) CheckTests(p *Package) []*ast.File {
	before := len(t.Problems)
	inside, outside := t.parse(inDir(p.Dir, p.listed.TestGoFiles)), t.parse(inDir(p.Dir, p.listed.XTestGoFiles))
	if len(t.Problems) == before && !p.IllTyped && !t.Glance {
		// Errors reach the tree through the configuration's handler.
		p.checker.Info = &types.Info{}
		_ = p.checker.Files(inside)
		_, _ = p.universe.config(p).Check(p.PkgPath+"_test", t.Fset, outside, nil)
	}
	return append(inside, outside...)
}
