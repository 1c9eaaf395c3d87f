package lab

import (
	"path"
	"slices"
	"strings"

	"github.com/org/verify-action/mutation"
	gomutation "github.com/org/verify-action/mutation/golang"
	jsmutation "github.com/org/verify-action/mutation/javascript"
	pymutation "github.com/org/verify-action/mutation/python"
	"github.com/org/verify-action/wiring"
	gowiring "github.com/org/verify-action/wiring/golang"
	jswiring "github.com/org/verify-action/wiring/javascript"
	pywiring "github.com/org/verify-action/wiring/python"
)

// Language is all that Verify needs to support one.
type Language struct {
	Name       string
	Extensions []string
	// Version is a command that prints the toolchain's version.
	Version []string
	Analyze wiring.Analyzer
	Open    mutation.Opener
}

// Languages lists the supported languages.
func Languages() []Language {
	return []Language{
		{"Go", []string{".go"}, []string{"go", "version"}, gowiring.Analyze, gomutation.Open},
		{"Python", []string{".py"}, []string{"python3", "--version"}, pywiring.Analyze, pymutation.Open},
		{
			"TypeScript and JavaScript", []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"},
			[]string{"node", "--version"}, jswiring.Analyze, jsmutation.Open,
		},
	}
}

// Owns reports whether the file is source code in this language, and the project's own.
func (l Language) Owns(file string) bool {
	return slices.Contains(l.Extensions, path.Ext(file)) && !foreign(file)
}

func foreign(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return dir == "testdata" || dir == "vendor" || dir == "node_modules"
	})
}

// Prose reports whether the file is documentation, which no analysis reads.
func Prose(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".md", ".markdown", ".rst", ".adoc":
		return !foreign(file)
	case ".txt", ".png", ".jpg", ".gif", ".svg":
		return strings.HasPrefix(file, "docs/") || strings.HasPrefix(file, "doc/")
	}
	return file == "LICENSE"
}

var unsupported = map[string]string{
	".c": "C", ".cc": "C++", ".cpp": "C++", ".cs": "C#", ".clj": "Clojure", ".dart": "Dart", ".erl": "Erlang",
	".ex": "Elixir", ".exs": "Elixir", ".hs": "Haskell", ".java": "Java", ".kt": "Kotlin", ".lua": "Lua",
	".m": "Objective-C", ".php": "PHP", ".pl": "Perl", ".rb": "Ruby", ".rs": "Rust", ".scala": "Scala",
	".svelte": "Svelte", ".swift": "Swift", ".vue": "Vue", ".zig": "Zig",
}

// Unsupported names the file's language if Verify cannot analyse it, else gives "".
func Unsupported(file string) string {
	if foreign(file) {
		return ""
	}
	return unsupported[path.Ext(file)]
}
