package lab

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// excludedUnit is the unit of the Go tests that the build leaves out.
const excludedUnit = "(excluded)"

// excludedTests gives the tests of the Go test files that the analysis did not
// see, so that a criterion which is traced to one can say why it is not proven.
func excludedTests(tree Tree, seen []wiring.Test) []wiring.Test {
	analysed := map[string]bool{}
	for _, t := range seen {
		analysed[t.File] = true
	}
	var tests []wiring.Test
	for _, file := range tree.Files {
		if strings.HasSuffix(file, "_test.go") && !analysed[file] && !foreign(file) {
			source, _ := os.ReadFile(filepath.Join(tree.Dir, file)) // an unreadable file has no tests
			tests = append(tests, readGoTests(file, source)...)
		}
	}
	return tests
}

func readGoTests(file string, source []byte) []wiring.Test {
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, file, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	at := func(pos token.Pos) token.Position { return positions.PositionFor(pos, false) }
	var tests []wiring.Test
	for _, decl := range syntax.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || !strings.HasPrefix(fn.Name.Name, "Test") || fn.Name.Name == "TestMain" {
			continue
		}
		first, last := at(fn.Pos()), at(fn.End())
		t := wiring.Test{
			ID: file + "::" + fn.Name.Name, Name: fn.Name.Name, Unit: excludedUnit, File: file, Line: first.Line, EndLine: last.Line,
			Hash: evidence.Digest(strings.Fields(string(source[first.Offset:last.Offset]))...),
		}
		outside := func(g *ast.CommentGroup) bool { return g != fn.Doc && (g.Pos() < fn.Pos() || g.Pos() > fn.End()) }
		for _, group := range slices.DeleteFunc(slices.Clone(syntax.Comments), outside) {
			for _, c := range group.List {
				t.Comments = append(t.Comments, wiring.Comment{Line: at(c.Pos()).Line, Text: c.Text})
			}
		}
		tests = append(tests, t)
	}
	return tests
}

// excludedRunner stands in for the suite of excludedUnit.
type excludedRunner struct{}

func (excludedRunner) Mutants() []mutation.Mutant { return nil }

func (excludedRunner) Run(_ context.Context, trial mutation.Trial) (mutation.Result, error) {
	return mutation.Result{Test: trial.Test, Status: mutation.NotRun, Output: "its file is not part of the build, as happens behind a build tag"}, nil
}
