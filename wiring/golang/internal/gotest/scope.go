package gotest

import (
	"go/ast"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/load"
	"github.com/org/verify-action/wiring/internal/merkle"
)

// scope holds the declarations of a package's test files by name. A test uses
// whatever it names, so methods of one name count as one.
type scope struct {
	suite *Suite
	dir   string
	decls map[string][]ast.Node
	// unnamed holds those of the form "var _ = …", by which Ginkgo's specs are declared.
	unnamed []ast.Node
	files   map[ast.Node]*ast.File
	tree    merkle.Tree[ast.Node]
	data    map[string]string
	// reads is set when the files can read source text at all.
	reads     bool
	summaries map[ast.Node]*summary
}

func (s *Suite) newScope(p *load.Package, files []*ast.File) *scope {
	sc := &scope{suite: s, dir: p.Dir, decls: map[string][]ast.Node{}, files: map[ast.Node]*ast.File{}, data: map[string]string{}}
	sc.tree.Expand, sc.summaries = sc.expand, map[ast.Node]*summary{}
	for _, file := range files {
		add := func(name string, n ast.Node) { sc.decls[name], sc.files[n] = append(sc.decls[name], n), file }
		for n := range ast.Preorder(file) {
			sc.reads = sc.reads || readsSource(n)
		}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				add(decl.Name.Name, decl)
				if decl.Recv != nil && len(decl.Recv.List) == 1 {
					add(receiverName(decl), decl)
				}
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					for _, name := range declared(spec) {
						add(name.Name, spec)
					}
				}
			}
		}
	}
	sc.unnamed = sc.decls["_"]
	delete(sc.decls, "_")
	return sc
}

func declared(spec ast.Spec) []*ast.Ident {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		return spec.Names
	case *ast.TypeSpec:
		return []*ast.Ident{spec.Name}
	}
	return nil
}

func receiverName(fn *ast.FuncDecl) string {
	for n := range ast.Preorder(fn.Recv.List[0].Type) {
		if id, ok := n.(*ast.Ident); ok {
			return id.Name
		}
	}
	return "_"
}

// hash covers a test, what it names, and the package's TestMain and init.
func (sc *scope) hash(n ast.Node) string {
	parts := []string{sc.tree.Hash(n)}
	for _, setup := range slices.Concat(sc.decls["TestMain"], sc.decls["init"]) {
		parts = append(parts, sc.tree.Hash(setup))
	}
	return evidence.Digest(parts...)
}

func (sc *scope) expand(root ast.Node) (string, []ast.Node) {
	parts := []string{digest.Syntax(root)}
	var deps []ast.Node
	for n := range ast.Preorder(root) {
		switch n := n.(type) {
		case *ast.Ident:
			deps = append(deps, sc.decls[n.Name]...)
		case *ast.SelectorExpr:
			if helpers := sc.suite.support[lastName(n.X)]; helpers != nil && helpers != sc {
				for _, helper := range helpers.decls[n.Sel.Name] {
					parts = append(parts, helpers.tree.Hash(helper))
				}
			}
		case *ast.BasicLit:
			if path := literal(n); strings.Contains(path, "testdata") {
				parts = append(parts, sc.testdata(path))
			}
		}
	}
	return evidence.Digest(parts...), deps
}

// testdata hashes the file or the folder that a path names, or else the nearest
// folder above it. Only what lies in the tree is read.
func (sc *scope) testdata(name string) string {
	path := filepath.Join(sc.dir, name)
	for strings.Contains(path, "testdata") {
		if _, err := os.Lstat(path); err == nil {
			break
		}
		path = filepath.Dir(path)
	}
	rel := sc.suite.Rel(path)
	if hash, known := sc.data[path]; known || !filepath.IsLocal(rel) || !strings.Contains(rel, "testdata") {
		return hash
	}
	var parts []string
	// What cannot be read hashes as absent.
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(file)
			parts = append(parts, sc.suite.Rel(file), evidence.Digest(string(data)))
		}
		return nil
	})
	sc.data[path] = evidence.Digest(parts...)
	return sc.data[path]
}

// suiteMethods gives the tests of a suite that a test runs with suite.Run(t, new(S)).
func (sc *scope) suiteMethods(fn *ast.FuncDecl) []*ast.FuncDecl {
	var found []*ast.FuncDecl
	for n := range ast.Preorder(fn.Body) {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) != 2 || lastName(call.Fun) != "Run" || lastName(call.Args[0]) != "t" {
			continue
		}
		for part := range ast.Preorder(call.Args[1]) {
			id, ok := part.(*ast.Ident)
			if !ok {
				continue
			}
			for _, decl := range sc.decls[id.Name] {
				if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil && isTest(method) {
					found = append(found, method)
				}
			}
		}
	}
	return found
}

// readsSource reports whether a node names a Go file or parses Go.
func readsSource(n ast.Node) bool {
	if sel, ok := n.(*ast.SelectorExpr); ok {
		return lastName(sel.X) == "parser" && strings.HasPrefix(sel.Sel.Name, "Parse")
	}
	if comment, ok := n.(*ast.Comment); ok {
		return strings.HasPrefix(comment.Text, "//go:embed") && strings.HasSuffix(strings.TrimSpace(comment.Text), ".go")
	}
	return strings.HasSuffix(literal(n), ".go") && !strings.ContainsAny(literal(n), "@:") // not an address
}

// maxHelpers is how many helpers deep a test may read source text.
const maxHelpers = 2

// summary is what one declaration holds itself.
type summary struct {
	reads bool
	texts []string
	names map[string]bool
}

func (sc *scope) summarize(decl ast.Node) *summary {
	s := sc.summaries[decl]
	if s != nil {
		return s
	}
	s = &summary{names: map[string]bool{}}
	for n := range ast.Preorder(decl) {
		s.reads = s.reads || readsSource(n)
		if text := literal(n); text != "" {
			s.texts = append(s.texts, text)
		} else if id, ok := n.(*ast.Ident); ok && sc.decls[id.Name] != nil {
			s.names[id.Name] = true
		}
	}
	if spec, ok := decl.(*ast.ValueSpec); ok && len(spec.Values) == 0 {
		s.reads = slices.ContainsFunc(sc.files[spec].Comments, func(group *ast.CommentGroup) bool {
			return readsSource(group.List[len(group.List)-1])
		})
	}
	sc.summaries[decl] = s
	return s
}

// sought gives the strings of a test and its helpers, if they read source text.
func (sc *scope) sought(test ast.Node) []string {
	if !sc.reads {
		return nil
	}
	all, seen := []*summary{sc.summarize(test)}, map[string]bool{}
	for range maxHelpers {
		for _, user := range all {
			for name := range user.names {
				for _, decl := range sc.decls[name] {
					if !seen[name] {
						all = append(all, sc.summarize(decl))
					}
				}
				seen[name] = true
			}
		}
	}
	var texts []string
	if slices.ContainsFunc(all, func(s *summary) bool { return s.reads }) {
		for _, s := range all {
			texts = append(texts, s.texts...)
		}
	}
	return texts
}
