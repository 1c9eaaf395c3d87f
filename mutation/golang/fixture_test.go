package golang_test

import (
	"cmp"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/golang"
	"github.com/org/verify-action/wiring"
)

// A fixture marks its sites by hand, so that these tests do not depend on discovery:
//
//	/*site NAME key=value...*/ EXPRESSION
//	/*exit NAME*/ STATEMENT
//
// The keys are form, seam (a list), verdict, err, allow, refuse and next (an
// argument's index). Under want stands each seam's status with its outcomes.
// Lines that end in "// changed" are the plan's changed lines.
type fixture struct {
	plan mutation.Plan
	want map[string]string
}

func load(t *testing.T, archive string) *fixture {
	t.Helper()
	f := &fixture{want: map[string]string{}, plan: mutation.Plan{
		Dir: t.TempDir(), Work: filepath.Join(t.TempDir(), "with space"), Env: proc.Environment(os.Environ(), nil, nil),
		Changed: map[string][]mutation.Lines{},
	}}
	files, err := txtar.ParseFile(filepath.Join("testdata", archive))
	must(t, err)
	for _, file := range files.Files {
		path := filepath.Join(f.plan.Dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, file.Data, 0o644))
		for i, line := range strings.Split(string(file.Data), "\n") {
			if strings.HasSuffix(line, "// changed") {
				f.plan.Changed[file.Name] = append(f.plan.Changed[file.Name], mutation.Lines{First: i + 1, Last: i + 1})
			}
		}
	}
	program := &gosite.Program{Fset: token.NewFileSet()}
	program.Packages, err = packages.Load(&packages.Config{Dir: f.plan.Dir, Fset: program.Fset, Mode: packages.LoadSyntax | packages.NeedModule}, "./...")
	must(t, err)
	if packages.PrintErrors(program.Packages) > 0 {
		t.FailNow()
	}
	f.plan.Map = &wiring.Map{Code: program}
	for _, pkg := range program.Packages {
		f.plan.Units = append(f.plan.Units, pkg.PkgPath)
		for _, file := range pkg.Syntax {
			f.addSites(program, pkg, file)
		}
	}
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) open(t *testing.T) mutation.Suite {
	t.Helper()
	suite, err := golang.Open(t.Context(), f.plan)
	must(t, err)
	t.Cleanup(func() { must(t, suite.Close()) })
	return suite
}

// marks gives the words after the first of each comment that starts with word, by where it ends.
func marks(file *ast.File, word string) (ends []token.Pos, words [][]string) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if text, ok := strings.CutPrefix(comment.Text, "/*"+word+" "); ok {
				ends, words = append(ends, comment.End()), append(words, strings.Fields(strings.TrimSuffix(text, "*/")))
			}
		}
	}
	return ends, words
}

// following gives the outermost node of a type after a position, and the function around it.
func following[N ast.Node](file *ast.File, pos token.Pos) (found N, function ast.Node) {
	done := false
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if n, ok := node.(N); ok && !done && node.Pos() >= pos {
			found, done = n, true
			for _, outer := range stack {
				switch outer.(type) {
				case *ast.FuncDecl, *ast.FuncLit:
					function = outer
				}
			}
		}
		return !done
	})
	return found, function
}

func (f *fixture) addSites(program *gosite.Program, pkg *packages.Package, file *ast.File) {
	ends, sites := marks(file, "site")
	for i, words := range sites {
		keys := map[string]string{}
		for _, word := range words[1:] {
			key, value, _ := strings.Cut(word, "=")
			keys[key] = value
		}
		code := readSite(pkg, file, ends[i], keys)
		exitEnds, exits := marks(file, "exit")
		for j := range exits {
			if slices.Contains(exits[j], words[0]) {
				exit, _ := following[ast.Stmt](file, exitEnds[j])
				code.Exits = append(code.Exits, exit)
			}
		}
		for j, seam := range strings.Split(keys["seam"], ",") {
			code := code
			code.Seam = function(program, seam)
			id := words[0] + "@" + seam
			f.plan.Sites = append(f.plan.Sites, wiring.Site{ID: id, Guard: words[0], Seam: seam, Code: &code})
			f.want[id] = strings.Split(keys["want"], ";")[j]
		}
	}
}

func readSite(pkg *packages.Package, file *ast.File, pos token.Pos, keys map[string]string) gosite.Site {
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	expr, in := following[ast.Expr](file, pos)
	code := gosite.Site{
		Form: map[string]gosite.Form{"inline": gosite.Inline, "wrap": gosite.Wrap, "use": gosite.Use}[keys["form"]],
		In:   gosite.Func{Pkg: pkg, Node: in}, Expr: expr, Allow: keys["allow"], Refuse: keys["refuse"],
		Verdict: number(keys["verdict"]), Err: number(cmp.Or(keys["err"], "-1")),
	}
	if code.Form == gosite.Wrap {
		code.Next = expr.(*ast.CallExpr).Args[number(keys["next"])]
	}
	return code
}

func function(program *gosite.Program, name string) gosite.Func {
	for _, pkg := range program.Packages {
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.Name == name {
					return gosite.Func{Pkg: pkg, Node: fn}
				}
			}
		}
	}
	return gosite.Func{}
}
