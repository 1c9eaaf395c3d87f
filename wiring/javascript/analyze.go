// Package javascript finds guards, seams and the paths between them in TypeScript
// and JavaScript code, as ES modules or CommonJS. It lowers each file to the model
// that it shares with Python, resolves imports, and says what frameworks register.
package javascript

import (
	"cmp"
	"context"
	"path"
	"slices"

	sitter "github.com/tree-sitter/go-tree-sitter"
	grammars "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/parse"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// Analyze is the wiring.Analyzer for TypeScript and JavaScript. It needs neither
// Node.js nor installed dependencies.
func Analyze(ctx context.Context, request wiring.Request) (*wiring.Map, error) {
	found := &wiring.Map{}
	files := slices.DeleteFunc(slices.Clone(request.Files), func(file string) bool { return !isSource(file) })
	unwanted := func(file string, source []byte) error {
		return cmp.Or(assemblyScript(file, request.Files), libraryBuild(file, source))
	}
	// The grammar reads tag<T>`text` only as tag<T>!`text`.
	reader := parse.Reader{Grammar: grammarFor, Lower: lower, Supplied: "!", Respell: respell, Dialect: otherDialect, Unwanted: unwanted}
	modules, err := reader.Read(ctx, request, files, found)
	if err != nil {
		return nil, err
	}
	packages := readPackages(request.Dir, request.Files)
	imports := newResolver(packages, modules)
	for _, m := range modules {
		describe(m)
		imports.link(m)
	}
	syntax.PromoteImported(modules)
	imports.markEntries()
	addAutoImports(modules, packages)
	program := values.Resolve(modules)
	markErrorMakers(program)
	project := script.Project{Values: program, Dialect: dialect(program, packages)}
	findHandlers(&project, packages)
	markBrowserCode(project, packages)
	for _, m := range modules {
		project.Tests = append(project.Tests, findTests(program, m)...)
	}
	script.Analyze(request, project, found)
	return found, nil
}

// grammarFor gives the TSX grammar, which reads JavaScript too, except where "<T>x" may be a cast.
func grammarFor(file string) *sitter.Language {
	if slices.Contains([]string{".ts", ".mts", ".cts"}, path.Ext(file)) {
		return sitter.NewLanguage(grammars.LanguageTypescript())
	}
	return sitter.NewLanguage(grammars.LanguageTSX())
}
