package load

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// TaggedTests lists the test files that one more build tag would bring into the build, by that tag.
func (t *Tree) TaggedTests(tags []string) []evidence.Gap {
	files := map[string][]string{}
	for _, p := range t.Packages {
		for _, file := range p.Excluded {
			if !strings.HasSuffix(file, "_test.go") {
				continue
			}
			if tag := tagWanted(file, tags); tag != "" {
				files[tag] = append(files[tag], t.Rel(file))
			}
		}
	}
	var gaps []evidence.Gap
	for _, tag := range slices.Sorted(maps.Keys(files)) {
		gaps = append(gaps, evidence.Gap{
			What: "the tests behind the build tag " + tag + " (" + phrase.Some(slices.Sorted(slices.Values(files[tag]))) + ")",
			Why:  "they were not built; to have them count, add " + tag + " to tests.tags in the policy",
		})
	}
	return gaps
}

// NameMissingTags adds, to each error about a name that only one more build tag would declare, which tag that is.
func (t *Tree) NameMissingTags(tags []string) {
	for i, problem := range t.Problems {
		name, undefined := strings.CutPrefix(problem.Message, "undefined: ")
		if !undefined {
			continue
		}
		if tag := t.tagDeclaring(lexicon.Unqualified(name), tags); tag != "" {
			t.Problems[i].Message += ", which needs the build tag " + tag + " under tests.tags in the policy"
		}
	}
}

func (t *Tree) tagDeclaring(name string, tags []string) string {
	for _, p := range t.Packages {
		for _, file := range p.Excluded {
			tag := tagWanted(file, tags)
			if tag == "" {
				continue
			}
			if syntax, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution); err == nil && declares(syntax, name) {
				return tag
			}
		}
	}
	return ""
}

func declares(file *ast.File, name string) bool {
	return ast.FilterFile(file, func(declared string) bool { return declared == name })
}

// tagWanted gives a tag of the project's own with which a file would be built on this platform, or "".
func tagWanted(file string, tags []string) string {
	head, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil {
		return ""
	}
	var named []string
	for _, group := range head.Comments {
		for _, c := range group.List {
			if expr, err := constraint.Parse(c.Text); err == nil {
				expr.Eval(func(tag string) bool { named = append(named, tag); return true })
			}
		}
	}
	for _, tag := range slices.DeleteFunc(named, isReserved) {
		with := build.Default
		with.BuildTags = append(slices.Clone(tags), tag)
		if built, _ := with.MatchFile(filepath.Split(file)); built { // a file that cannot be read is not
			return tag
		}
	}
	return ""
}

// isReserved reports whether a tag is the toolchain's to set, or names another platform.
func isReserved(tag string) bool {
	empty := build.Default
	empty.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }
	here, _ := empty.MatchFile("", "p_"+tag+".go") // nothing is read that could fail
	return !here || strings.Contains(tag, ".") || slices.Contains([]string{"ignore", "cgo", "race", "msan", "asan", "gccgo", "unix"}, tag)
}

// unbuilt gives the files that no package is built from. A package of which every file is left out is not even listed.
func unbuilt(req wiring.Request, listed []*Package) (files []string) {
	built := map[string]bool{}
	for _, p := range listed {
		for _, file := range p.GoFiles {
			built[file] = true
		}
	}
	for _, rel := range req.Files {
		if file := filepath.Join(req.Dir, rel); strings.HasSuffix(rel, ".go") && !built[file] && !neverBuilt.MatchString(rel) {
			files = append(files, file)
		}
	}
	return files
}

var neverBuilt = regexp.MustCompile(`(^|/)(testdata/|vendor/|node_modules/|[_.])|_test\.go$`)
