// Package gotest reads Go tests from their source.
package gotest

import (
	"go/ast"
	"go/doc"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/digest"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/load"
	"github.com/org/verify-action/wiring/internal/sought"
)

// Suite is the tests of one tree.
type Suite struct {
	*graph.Graph
	tests []wiring.Test
	// sought holds, by id, the strings of each test that reads source text.
	sought map[string][]string
	// mentions holds, by name, the packages whose tests use that name.
	mentions map[string][]*load.Package
	// launchers holds the packages whose tests can start programs.
	launchers map[*load.Package]bool
	testers   map[*load.Package][]*load.Package
	support   map[string]*scope
}

// Read reads and type-checks every package's tests. The tree gains their problems.
func Read(g *graph.Graph) *Suite {
	s := &Suite{Graph: g, sought: map[string][]string{}, mentions: map[string][]*load.Package{}, launchers: map[*load.Package]bool{}, support: map[string]*scope{}}
	for _, p := range g.Packages {
		if g.Role(p) == graph.Support {
			s.support[p.Name] = s.newScope(p, p.Syntax)
		}
	}
	for _, p := range g.Packages {
		if p.HasTests() {
			s.readPackage(p, g.CheckTests(p))
		}
	}
	return s
}

func (s *Suite) readPackage(p *load.Package, files []*ast.File) {
	names := s.newScope(p, files)
	for _, file := range files {
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok {
				if users := s.mentions[id.Name]; len(users) == 0 || users[len(users)-1] != p {
					s.mentions[id.Name] = append(users, p)
				}
			}
		}
		s.launchers[p] = s.launchers[p] || slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return launches(literal(spec.Path)) })
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || fn.Recv != nil {
				continue
			}
			if output, run := exampleOutput(file, fn); run || isTest(fn) {
				t := s.describe(p, file, fn, names)
				if run {
					t.Hash = evidence.Digest(t.Hash, output)
				}
				s.tests, s.sought[t.ID] = append(s.tests, t), append(s.sought[t.ID], names.sought(fn)...)
			}
		}
	}
}

func isTest(fn *ast.FuncDecl) bool {
	rest, ok := strings.CutPrefix(fn.Name.Name, "Test")
	if !ok {
		rest, ok = strings.CutPrefix(fn.Name.Name, "Fuzz")
	}
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && fn.Body != nil && !unicode.IsLower(first) && fn.Name.Name != "TestMain"
}

// exampleOutput gives what an example says that it prints. The go command runs only those that say so.
func exampleOutput(file *ast.File, fn *ast.FuncDecl) (output string, run bool) {
	if name, ok := strings.CutPrefix(fn.Name.Name, "Example"); ok {
		for _, e := range doc.Examples(file) {
			if e.Name == name {
				return e.Output, e.Output != "" || e.EmptyOutput
			}
		}
	}
	return "", false
}

func (s *Suite) describe(p *load.Package, file *ast.File, fn *ast.FuncDecl, names *scope) wiring.Test {
	t := s.span(file, fn, fn.Name.Name)
	if t.ID, t.Unit = p.PkgPath+"."+fn.Name.Name, p.PkgPath; s.Glance {
		return t
	}
	t.Hash, t.Placeholder = names.hash(fn), onlySkips(fn.Body)
	for _, method := range names.suiteMethods(fn) {
		sub := s.span(names.files[method], method, method.Name.Name)
		sub.ID, sub.Unit, sub.Hash = t.ID+"/"+sub.Name, t.Unit, names.hash(method)
		sub.Subtests = s.subtests(sub, names.files[method], method.Body, names)
		t.Subtests = append(t.Subtests, sub)
	}
	t.Subtests = append(t.Subtests, s.subtests(t, file, fn.Body, names)...)
	if runsSpecs(fn) {
		s.readSpecs(&t, names)
	}
	return t
}

// span gives a test's lines, with the comments inside it and directly above it.
func (s *Suite) span(file *ast.File, n ast.Node, name string) wiring.Test {
	t := wiring.Test{Name: name}
	t.File, t.Line = s.At(n.Pos())
	_, t.EndLine = s.At(n.End())
	lines := s.Fset.File(n.Pos())
	from, _ := slices.BinarySearchFunc(file.Comments, t.Line-1, func(group *ast.CommentGroup, line int) int {
		return lines.PositionFor(group.End(), false).Line - line
	})
	for _, group := range file.Comments[from:] {
		if lines.PositionFor(group.Pos(), false).Line > t.EndLine {
			break
		}
		for _, comment := range group.List {
			text := strings.TrimSuffix(comment.Text[2:], "*/")
			for i, line := range strings.Split(text, "\n") {
				t.Comments = append(t.Comments, wiring.Comment{Line: lines.PositionFor(comment.Pos(), false).Line + i, Text: strings.TrimSpace(line)})
			}
		}
	}
	return t
}

// subtests finds the calls of Run whose name is a literal, or a field of a table's rows.
func (s *Suite) subtests(parent wiring.Test, file *ast.File, root ast.Node, names *scope) []wiring.Test {
	var found []wiring.Test
	add := func(n ast.Node, name string, run *ast.CallExpr) *wiring.Test {
		sub := s.span(file, n, name)
		sub.ID, sub.Unit = subtestID(parent, name), parent.Unit
		sub.Hash = names.hash(run) + digest.Syntax(n)
		found = append(found, sub)
		return &found[len(found)-1]
	}
	ast.Inspect(root, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) != 2 || lastName(call.Fun) != "Run" {
			return true
		}
		if name := literal(call.Args[0]); name != "" {
			sub := add(call, name, call)
			sub.Subtests = s.subtests(*sub, file, call.Args[1], names)
			lit, written := call.Args[1].(*ast.FuncLit)
			sub.Placeholder = written && onlySkips(lit.Body)
			return false
		}
		for _, row := range rows(root, lastName(call.Args[0])) {
			add(row.node, row.name, call)
		}
		return false
	})
	return found
}

func subtestID(parent wiring.Test, name string) string {
	return parent.ID + "/" + strings.ReplaceAll(name, " ", "_")
}

// onlySkips reports whether a test's body calls nothing but Skip.
func onlySkips(body *ast.BlockStmt) bool {
	for n := range ast.Preorder(body) {
		if call, ok := n.(*ast.CallExpr); ok && !slices.Contains([]string{"Skip", "Skipf", "SkipNow", "Parallel"}, lastName(call.Fun)) {
			return false
		}
	}
	return true
}

type row struct {
	node ast.Node
	name string
}

// rows finds a table's rows: by the field that names them, their first value, or their key.
func rows(root ast.Node, field string) []row {
	var found []row
	ast.Inspect(root, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && lastName(call.Fun) == "Run" {
			return false
		}
		table, ok := n.(*ast.CompositeLit)
		if !ok {
			return true
		}
		for _, element := range table.Elts {
			if name := rowName(element, field); name != "" {
				found = append(found, row{element, name})
			}
		}
		return false
	})
	return found
}

func rowName(element ast.Expr, field string) string {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		if _, isRow := pair.Value.(*ast.CompositeLit); isRow {
			return literal(pair.Key)
		}
	}
	values, ok := element.(*ast.CompositeLit)
	if !ok || len(values.Elts) == 0 {
		return ""
	}
	for _, value := range values.Elts {
		if pair, ok := value.(*ast.KeyValueExpr); ok && lastName(pair.Key) == field {
			return literal(pair.Value)
		}
	}
	return literal(values.Elts[0])
}

func lastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	}
	return ""
}

// literal gives the value of a string literal, or "".
func literal(n ast.Node) string {
	if lit, ok := n.(*ast.BasicLit); ok && lit.Kind == token.STRING {
		text, _ := strconv.Unquote(lit.Value) // the parser has accepted it
		return text
	}
	return ""
}

// Tests gives every test, with those of these guards that it looks for in source text.
func (s *Suite) Tests(guards []string) []wiring.Test { return s.inspecting(s.tests, guards) }

func (s *Suite) inspecting(tests []wiring.Test, guards []string) []wiring.Test {
	tests = slices.Clone(tests)
	for i, t := range tests {
		tests[i].Subtests = s.inspecting(t.Subtests, guards)
		texts := s.sought[t.ID]
		for _, guard := range guards {
			if slices.ContainsFunc(texts, func(text string) bool { return sought.Names(text, guard) }) {
				tests[i].Inspects = append(tests[i].Inspects, guard)
			}
		}
	}
	return tests
}
