// Package python finds guards, seams and the paths between them in Python code.
package python

import (
	"context"
	"path"
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
	grammar "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/parse"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// Analyze is the wiring.Analyzer for Python. It needs no interpreter.
func Analyze(ctx context.Context, request wiring.Request) (*wiring.Map, error) {
	found := &wiring.Map{}
	language := sitter.NewLanguage(grammar.Language())
	reader := parse.Reader{Grammar: func(string) *sitter.Language { return language }, Lower: lowerModule, Invalid: invalid}
	files := slices.DeleteFunc(slices.Clone(request.Files), func(file string) bool { return path.Ext(file) != ".py" || isForeign(file) })
	modules, err := reader.Read(ctx, request, files, found)
	if err != nil {
		return nil, err
	}
	// A manual may hold sketches that were never meant to run.
	found.Problems = slices.DeleteFunc(found.Problems, func(p wiring.Problem) bool {
		return strings.HasPrefix(p.File, "doc/") || strings.HasPrefix(p.File, "docs/")
	})
	markPublished(request.Dir, request.Files, modules)
	imports := resolveImports(modules)
	program := values.Resolve(modules)
	project := script.Project{Values: program, Tests: findTests(program, collected(request.Dir, request.Files, modules)), Detached: detachedExtensions(program), Dialect: script.Dialect{
		Attaches: func(call *syntax.Node) string { return attaches(program, call) },
		Raising:  isRaising, Exiting: isExiting, Version: readVersions(request.Dir, request.Files).of,
		ReadsSource: func(call *syntax.Node) bool { return readsSource(program, call) },
	}}
	findRegistrations(&project, imports)
	script.Analyze(request, project, found)
	return found, nil
}

func inFolder(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return slices.Contains(names, folder) })
}

// isForeign tells whether a file is someone else's code, or data.
func isForeign(file string) bool {
	return inFolder(file, "site-packages", ".venv", "venv", ".tox", "node_modules", "testdata", "__pycache__") || strings.Contains(file, "{{")
}

func roleOf(file string) syntax.Role {
	switch name := path.Base(file); {
	case isTestFile(file) || name == "conftest.py" || inFolder(file, "tests", "test"):
		return syntax.Test
	case name == "setup.py" || name == "noxfile.py" || inFolder(file, "examples", "example", "docs", "doc", "docs_src", "migrations", "alembic", "benchmarks", ".github"):
		return syntax.Aside
	}
	return syntax.Production
}

var (
	raising = strings.Fields(`jwt.decode jose.jwt.decode jose.jws.verify authlib.jose.jwt.decode flask_jwt_extended.verify_jwt_in_request
		flask_wtf.csrf.validate_csrf stripe.Webhook.construct_event itsdangerous.URLSafeTimedSerializer().loads itsdangerous.URLSafeSerializer().loads
		itsdangerous.TimestampSigner().unsign itsdangerous.Signer().unsign django.core.signing.loads
		django.core.signing.Signer().unsign django.core.signing.TimestampSigner().unsign argon2.PasswordHasher().verify`)
	exiting = strings.Fields(`flask.abort werkzeug.exceptions.abort quart.abort bottle.abort bottle.redirect flask_restful.abort flask_restx.abort flask_smorest.abort
		sys.exit os._exit exit quit`)
)

func isRaising(path string) bool {
	return slices.Contains(raising, path) || strings.HasPrefix(path, "rest_framework.") && strings.HasSuffix(path, ".check_object_permissions")
}

func isExiting(path string) bool { return slices.Contains(exiting, path) }
