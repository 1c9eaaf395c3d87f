package javascript

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// manifest is a package.json. Fields that may have several shapes are kept as they are.
type manifest struct {
	dir string

	Name                  string
	Private               bool
	Main, Module, Source  string
	Bin, Exports, Imports any
	Files                 []string
	Scripts               map[string]string
	Dependencies          map[string]string
	DevDependencies       map[string]string
}

// tsconfig is what a tsconfig.json or a jsconfig.json says of where modules are,
// with every path relative to the tree.
type tsconfig struct {
	baseURL, rootDir, outDir string
	paths                    map[string][]string
}

// packages reads the manifests and compiler settings of a tree.
type packages struct {
	dir       string
	manifests map[string]*manifest
	byName    map[string]*manifest
	configs   map[string]*tsconfig
	// versions holds, by package, all that lock files and manifests say of its version.
	versions map[string]string
}

func readPackages(dir string, files []string) *packages {
	p := &packages{dir, map[string]*manifest{}, map[string]*manifest{}, map[string]*tsconfig{}, map[string]string{}}
	for _, file := range files {
		switch name := path.Base(file); {
		case isForeign(file):
		case name == "package.json":
			m := &manifest{dir: path.Dir(file)}
			p.readJSON(file, m)
			p.manifests[m.dir], p.byName[m.Name] = m, m
		case name == "tsconfig.json" || name == "jsconfig.json":
			p.configs[path.Dir(file)] = p.readConfig(file, 0)
		case name == "package-lock.json" || name == "pnpm-lock.yaml" || name == "yarn.lock":
			p.readLock(file)
		}
	}
	delete(p.byName, "")
	for _, folder := range slices.Sorted(maps.Keys(p.manifests)) {
		for name, version := range p.manifests[folder].Dependencies {
			p.versions[name] += version
		}
	}
	return p
}

var (
	jsonComment   = regexp.MustCompile(`(?s)("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/`)
	trailingComma = regexp.MustCompile(`("(?:\\.|[^"\\])*")|,(\s*[}\]])`)
	lockEntry     = regexp.MustCompile(`node_modules/((?:@[^/"]+/)?[^/"]+)": \{\s*(?:"name": "[^"]*",\s*)?"version": "([^"]+)"` +
		`|(?m)^  ['/]?((?:@[^/\s]+/)?[^@\s]+)@(\d[^('\s:]*)|(?m)^"?((?:@[^/\s]+/)?[^@\s"]+)@.*:\r?\n  version:? "?([^"\s]+)`)
)

// readJSON allows comments and trailing commas. What it cannot read stays empty,
// which only leaves imports unresolved.
func (p *packages) readJSON(file string, into any) {
	data, _ := os.ReadFile(filepath.Join(p.dir, file))
	data = jsonComment.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("$1"))
	_ = json.Unmarshal(trailingComma.ReplaceAll(data, []byte("$1$2")), into)
}

func (p *packages) readLock(file string) {
	data, _ := os.ReadFile(filepath.Join(p.dir, file)) // with no lock file, the manifest's ranges stand in
	for _, m := range lockEntry.FindAllSubmatch(data, -1) {
		p.versions[string(slices.Concat(m[1], m[3], m[5]))] += string(slices.Concat(m[2], m[4], m[6])) + " "
	}
}

func (p *packages) readConfig(file string, depth int) *tsconfig {
	const deepest = 8
	var raw struct {
		Extends         any
		References      []struct{ Path string }
		CompilerOptions struct {
			BaseURL, RootDir, OutDir string
			Paths                    map[string][]string
		}
	}
	p.readJSON(file, &raw)
	dir, config := path.Dir(file), &tsconfig{paths: map[string][]string{}}
	parents := leaves(raw.Extends)
	for _, reference := range raw.References {
		// Only a reference to a file beside this one holds settings for the same code.
		if strings.HasSuffix(reference.Path, ".json") && path.Dir(reference.Path) == "." {
			parents = append(parents, "./"+reference.Path)
		}
	}
	for _, parent := range parents {
		if depth < deepest && strings.HasPrefix(parent, ".") {
			inherited := p.readConfig(path.Join(dir, strings.TrimSuffix(parent, ".json")+".json"), depth+1)
			maps.Copy(inherited.paths, config.paths)
			config = inherited
		}
	}
	options := raw.CompilerOptions
	for setting, value := range map[*string]string{&config.baseURL: options.BaseURL, &config.rootDir: options.RootDir, &config.outDir: options.OutDir} {
		if value != "" {
			*setting = path.Join(dir, value)
		}
	}
	if config.baseURL != "" {
		dir = config.baseURL
	}
	for pattern, targets := range options.Paths {
		config.paths[pattern] = nil
		for _, target := range targets {
			config.paths[pattern] = append(config.paths[pattern], path.Join(dir, target))
		}
	}
	return config
}

// leaves gives the strings in a JSON value, in a fixed order, less those that name types.
func leaves(value any) []string {
	var found []string
	switch value := value.(type) {
	case string:
		found = append(found, value)
	case []any:
		for _, item := range value {
			found = append(found, leaves(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key != "types" {
				found = append(found, leaves(value[key])...)
			}
		}
	}
	return found
}

// nearest gives the entry for the closest folder that holds a file.
func nearest[T any](byFolder map[string]*T, file string) *T {
	for file != "." && file != "/" {
		if file = path.Dir(file); byFolder[file] != nil {
			return byFolder[file]
		}
	}
	return nil
}

// packageOf splits a specifier into the package's name and the path below it.
func packageOf(specifier string) (name, below string) {
	parts := strings.Split(specifier, "/")
	n := 1
	if strings.HasPrefix(specifier, "@") {
		n = min(2, len(parts))
	}
	return strings.Join(parts[:n], "/"), strings.Join(parts[n:], "/")
}

// version gives the version of the dependency with which an outside path starts.
func (p *packages) version(outside string) string {
	name, _ := packageOf(outside)
	for end := len(name); end > 0; end = strings.LastIndexAny(name[:end], ".(") {
		if version := p.versions[name[:end]]; version != "" {
			return version
		}
	}
	return ""
}
