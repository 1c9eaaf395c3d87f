package deps

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"github.com/org/verify-action/internal/sandbox"
)

var (
	dependencyKeys = []string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"}
	// keptKeys is what else npm gets to see of a package.json. Scripts are not among it.
	keptKeys = []string{"name", "version", "bin", "overrides", "peerDependenciesMeta"}
	// registrySpec is a range, a tag, an alias or a folder: no URL and no git repository.
	registrySpec = regexp.MustCompile(`^(?:(?:npm:(?:@[\w.-]+/)?[\w.-]+@?)?[\w\s.*^~<>=|+$-]*|\$@[\w.-]+/[\w.-]+|file:[\w./@-]+)$`)
)

// pnpmWorkspace is the part of pnpm-workspace.yaml that npm has a use for.
type pnpmWorkspace struct {
	Packages []string
	Catalog  map[string]string
	Catalogs map[string]map[string]string
}

func readPnpmWorkspace(m Manifests, dir string) (pnpmWorkspace, error) {
	var workspace pnpmWorkspace
	if err := yaml.Unmarshal(m[path.Join(dir, "pnpm-workspace.yaml")], &workspace); err != nil {
		return workspace, fmt.Errorf("pnpm-workspace.yaml cannot be read: %w", err)
	}
	return workspace, nil
}

// nodeProjects gives each package.json that is not a member of a workspace.
func nodeProjects(m Manifests) []string {
	packages := m.only(func(file string) bool { return path.Base(file) == "package.json" }).paths()
	var members []string
	for _, file := range packages {
		for _, pattern := range workspacePatterns(m, file) {
			members = append(members, path.Join(path.Dir(file), pattern, "package.json"))
		}
	}
	return slices.DeleteFunc(packages, func(file string) bool {
		return len(workspacePatterns(m, file)) == 0 &&
			slices.ContainsFunc(members, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) })
	})
}

// workspacePatterns reads the list in each of its three forms. What cannot be
// read lists nothing here, and is reported by cleanPackages.
func workspacePatterns(m Manifests, file string) []string {
	var list struct{ Workspaces []string }
	var object struct{ Workspaces struct{ Packages []string } }
	_, _ = json.Unmarshal(m[file], &list), json.Unmarshal(m[file], &object)
	pnpm, _ := readPnpmWorkspace(m, path.Dir(file))
	return slices.DeleteFunc(slices.Concat(list.Workspaces, object.Workspaces.Packages, pnpm.Packages), func(pattern string) bool {
		return !sandbox.Within(".", pattern)
	})
}

// cleanPackages gives the manifests of the project in dir as npm may see them,
// or nil if they ask for nothing.
func cleanPackages(m Manifests, dir string, result *Result) (Manifests, error) {
	workspace, err := readPnpmWorkspace(m, dir)
	if err != nil {
		return nil, err
	}
	root := path.Join(dir, "package.json")
	cleaner := &packageCleaner{workspace: workspace}
	clean := m.only(func(file string) bool { return path.Dir(file) == dir && slices.Contains(npmLocks, path.Base(file)) })
	for _, file := range m.paths() {
		if path.Base(file) != "package.json" {
			continue
		}
		if data, err := cleaner.clean(m[file], workspacePatterns(m, file)); err == nil {
			clean[file] = data
		} else if file == root {
			return nil, fmt.Errorf("package.json cannot be read: %w", err)
		}
	}
	if len(cleaner.refused) > 0 {
		result.missed(root, errors.New("only packages of the registry are installed, which leaves out "+strings.Join(cleaner.refused, ", ")))
	}
	if cleaner.wanted == 0 {
		return nil, nil
	}
	return clean, nil
}

type packageCleaner struct {
	workspace pnpmWorkspace
	wanted    int
	refused   []string
}

func (c *packageCleaner) clean(data []byte, workspaces []string) ([]byte, error) {
	var manifest map[string]any
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &manifest); err != nil {
		return nil, err
	}
	maps.DeleteFunc(manifest, func(key string, _ any) bool {
		return !slices.Contains(keptKeys, key) && !slices.Contains(dependencyKeys, key)
	})
	for _, key := range append([]string{"overrides"}, dependencyKeys...) {
		specs, isTable := manifest[key].(map[string]any)
		if !isTable {
			delete(manifest, key)
		}
		c.cleanSpecs(specs)
	}
	if len(workspaces) > 0 && manifest != nil {
		manifest["workspaces"] = workspaces
	}
	return json.Marshal(manifest)
}

func (c *packageCleaner) cleanSpecs(specs map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		if nested, isTable := specs[name].(map[string]any); isTable {
			c.cleanSpecs(nested)
			continue
		}
		spec := c.npmSpec(name, fmt.Sprint(specs[name]))
		if registrySpec.MatchString(spec) {
			specs[name] = spec
			c.wanted++
		} else {
			delete(specs, name)
			c.refused = append(c.refused, name)
		}
	}
}

// npmSpec rewrites the protocols of pnpm and Yarn that npm does not know.
func (c *packageCleaner) npmSpec(name, spec string) string {
	switch protocol, rest, _ := strings.Cut(spec, ":"); {
	case protocol == "workspace":
		return "*"
	case protocol == "link":
		return "file:" + rest
	case protocol == "catalog" && rest == "":
		return c.workspace.Catalog[name]
	case protocol == "catalog":
		return c.workspace.Catalogs[rest][name]
	}
	return spec
}
