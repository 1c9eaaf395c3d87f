package javascript

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

var (
	extensions = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}
	// outputFolder matches where a build's output usually starts in a path.
	outputFolder = regexp.MustCompile(`(^|/)(dist|build|out|lib)(/(esm|cjs|es|src))?(/|$)`)
)

// resolver finds the module that an import names.
type resolver struct {
	*packages
	modules map[string]*syntax.Module
}

func newResolver(p *packages, modules []*syntax.Module) *resolver {
	r := &resolver{p, map[string]*syntax.Module{}}
	for _, m := range modules {
		r.modules[m.File] = m
	}
	return r
}

func (r *resolver) link(m *syntax.Module) {
	var computed []*syntax.Node
	for n := range m.Top.Body.Deep() {
		if n.Kind == syntax.Import {
			n.Module = r.resolve(m.File, n.Text)
		} else if n.Kind == syntax.Call && n.Arg(0, "").Is(syntax.Name) && (n.X.Text == "require" || n.X.Text == "import") {
			computed = append(computed, n)
		}
	}
	for _, call := range computed {
		r.linkComputed(m, call)
	}
}

// linkComputed reads require(name) as a choice among the relative paths that its file gives to that variable, and any other module.
func (r *resolver) linkComputed(m *syntax.Module, call *syntax.Node) {
	var paths []string
	for n := range m.Top.Body.Deep() {
		if n.Kind != syntax.String || !strings.HasPrefix(n.Text, ".") || slices.Contains(paths, n.Text) {
			continue
		}
		given := n
		for given.Parent.Is(syntax.Or, syntax.Choice) {
			given = given.Parent
		}
		if given.Parent.Is(syntax.Assign) && given.Parent.X.Text == call.List[0].Text && r.resolve(m.File, n.Text) != nil {
			paths = append(paths, n.Text)
		}
	}
	for _, specifier := range paths {
		other := *call
		for part := range other.Children() {
			part.Parent = &other
		}
		part := func(kind syntax.Kind) *syntax.Node {
			return &syntax.Node{Kind: kind, Start: call.Start, End: call.Start, Parent: call, In: call.In}
		}
		loaded := part(syntax.Import)
		loaded.Text, loaded.Module, other.Parent = specifier, r.resolve(m.File, specifier), call
		*call = syntax.Node{Kind: syntax.Choice, X: part(syntax.Other), Y: loaded, Z: &other, Start: call.Start, End: call.End, Parent: call.Parent, In: call.In}
	}
}

func (r *resolver) resolve(from, specifier string) *syntax.Module {
	specifier, query, _ := strings.Cut(specifier, "?")
	if query == "raw" {
		return nil
	}
	for _, candidate := range r.candidates(from, specifier) {
		if m := r.source(candidate); m != nil {
			return m
		}
	}
	return nil
}

// candidates gives the paths that a specifier may stand for, the likeliest first.
func (r *resolver) candidates(from, specifier string) []string {
	if strings.HasPrefix(specifier, ".") {
		return []string{path.Join(path.Dir(from), specifier)}
	}
	var found []string
	if config := nearest(r.configs, from); config != nil {
		found = mapped(config.paths, specifier)
		if config.baseURL != "" {
			found = append(found, path.Join(config.baseURL, specifier))
		}
	}
	name, below := packageOf(specifier)
	if m := r.byName[name]; m != nil {
		found = append(found, m.entries(below)...)
	}
	own := cmp.Or(nearest(r.manifests, from), &manifest{dir: "."})
	found = append(found, own.mappedIn(own.Imports, specifier)...)
	// Bundlers' aliases are set in code, and nearly always mean this.
	switch prefix, rest, _ := strings.Cut(specifier, "/"); {
	case slices.Contains([]string{"@", "@@", "~", "~~"}, prefix):
		found = append(found, path.Join(own.dir, "src", rest), path.Join(own.dir, rest))
	case rest != "" && strings.IndexAny(prefix, "#$~") == 0:
		found = append(found, path.Join(own.dir, "src", specifier[1:]), path.Join(own.dir, specifier[1:]))
	}
	return found
}

// mapped applies a table whose patterns may hold one "*". The longest pattern comes first.
func mapped(table map[string][]string, name string) []string {
	var found []string
	for _, pattern := range slices.SortedFunc(maps.Keys(table), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		prefix, suffix, open := strings.Cut(pattern, "*")
		rest, starts := strings.CutPrefix(name, prefix)
		if middle, ends := strings.CutSuffix(rest, suffix); starts && ends && (open || middle == "") {
			for _, target := range table[pattern] {
				found = append(found, strings.ReplaceAll(target, "*", middle))
			}
		}
	}
	return found
}

// mappedIn applies a package's "exports" or "imports".
func (m *manifest) mappedIn(field any, name string) []string {
	entries, _ := field.(map[string]any)
	table := map[string][]string{}
	for pattern, targets := range entries {
		for _, target := range leaves(targets) {
			table[pattern] = append(table[pattern], path.Join(m.dir, target))
		}
	}
	return mapped(table, name)
}

// entries gives the paths that an import of the package, or of something below it, may stand for.
func (m *manifest) entries(below string) []string {
	if below != "" {
		return append(m.mappedIn(m.Exports, "./"+below), path.Join(m.dir, below), path.Join(m.dir, "src", below))
	}
	found := m.mappedIn(m.Exports, ".")
	for _, entry := range slices.Concat([]string{m.Source, m.Module, m.Main}, leaves(m.Exports), []string{"src/index", "index"}) {
		if entry != "" {
			found = append(found, path.Join(m.dir, entry))
		}
	}
	return found
}

// source gives the module at a path, or the one from which a build makes that path.
func (r *resolver) source(file string) *syntax.Module {
	if m := r.file(file); m != nil {
		return m
	}
	if config := nearest(r.configs, file); config != nil && config.outDir != "" {
		if rest, built := strings.CutPrefix(file, config.outDir+"/"); built && config.rootDir != "" {
			return r.file(path.Join(config.rootDir, rest))
		}
	}
	return cmp.Or(r.file(path.Clean(outputFolder.ReplaceAllString(file, "${1}src/"))), r.file(path.Clean(outputFolder.ReplaceAllString(file, "$1"))))
}

// file finds a module as TypeScript would: "a.js" may be a.ts, and "a" a.ts or a/index.ts.
func (r *resolver) file(name string) *syntax.Module {
	if m := r.modules[name]; m != nil {
		return m
	}
	stem := name
	if slices.Contains(extensions, path.Ext(name)) {
		stem = strings.TrimSuffix(name, path.Ext(name))
	}
	for _, base := range []string{stem, path.Join(name, "index")} {
		for _, ext := range extensions {
			if m := r.modules[base+ext]; m != nil {
				return m
			}
		}
	}
	return nil
}
