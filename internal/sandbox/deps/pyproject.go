package deps

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// testGroups names the extras and groups that tests usually need.
var testGroups = []string{"dev", "test", "tests", "testing"}

type pyproject struct {
	Project struct {
		Name         string
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		UV struct {
			Dev []string `toml:"dev-dependencies"`
			// Sources names the packages that do not come from the index.
			Sources map[string]any
		}
		Poetry struct {
			Dependencies map[string]any
			Dev          map[string]any `toml:"dev-dependencies"`
			Group        map[string]struct{ Dependencies map[string]any }
		}
	}
}

func (n *needs) readProject(dir string) error {
	if err := toml.Unmarshal(n.manifests[path.Join(dir, "pyproject.toml")], &n.project); err != nil {
		return fmt.Errorf("pyproject.toml cannot be read: %w", err)
	}
	for _, requirement := range slices.Concat(n.project.Project.Dependencies, n.project.Tool.UV.Dev) {
		n.add(requirement)
	}
	poetry := n.project.Tool.Poetry
	n.addPoetry(poetry.Dependencies)
	n.addPoetry(poetry.Dev)
	for _, group := range testGroups {
		n.addExtras(group)
		n.addGroup(group)
		n.addPoetry(poetry.Group[group].Dependencies)
	}
	n.dropOtherSources()
	for _, lock := range []string{"uv.lock", "poetry.lock"} {
		if err := n.readLock(path.Join(dir, lock)); err != nil {
			return fmt.Errorf("%s cannot be read: %w", lock, err)
		}
	}
	return nil
}

// dropOtherSources keeps a stranger's package from standing in for a local one of the same name.
func (n *needs) dropOtherSources() {
	for _, name := range slices.Sorted(maps.Keys(n.project.Tool.UV.Sources)) {
		n.refused = append(n.refused, name)
		n.packages = slices.DeleteFunc(n.packages, func(requirement string) bool {
			return normalName(indexRequirement.FindStringSubmatch(requirement)[1]) == normalName(name)
		})
	}
}

func (n *needs) addExtras(list string) {
	for extra := range strings.SplitSeq(list, ",") {
		if extra = strings.TrimSpace(extra); n.first("extra " + extra) {
			for _, requirement := range n.project.Project.Extras[extra] {
				n.add(requirement)
			}
		}
	}
}

func (n *needs) addGroup(name string) {
	if !n.first("group " + name) {
		return
	}
	for _, entry := range n.project.Groups[name] {
		switch entry := entry.(type) {
		case string:
			n.add(entry)
		case map[string]any:
			n.addGroup(fmt.Sprint(entry["include-group"]))
		}
	}
}

func (n *needs) addPoetry(dependencies map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(dependencies)) {
		table, _ := dependencies[name].(map[string]any)
		version, _ := dependencies[name].(string)
		if table != nil {
			version, _ = table["version"].(string)
		}
		switch {
		case name == "python" || table["optional"] == true:
		case table != nil && version == "":
			n.refused = append(n.refused, name)
		default:
			if extras, listed := table["extras"].([]any); listed {
				name += strings.ReplaceAll(fmt.Sprint(extras), " ", ",")
			}
			n.add(name + poetryRange(version))
		}
	}
}

var poetryVersion = regexp.MustCompile(`^([~^]?)\s*(\d+)(?:\.(\d+))?[\w.*]*$`)

// poetryRange turns a version of Poetry's into one of pip's.
func poetryRange(version string) string {
	match := poetryVersion.FindStringSubmatch(version)
	if match == nil {
		if version == "*" || strings.Contains(version, "|") {
			return ""
		}
		return version
	}
	lowest := strings.TrimLeft(version, "~^ ")
	major, _ := strconv.Atoi(match[2])
	minor, _ := strconv.Atoi(match[3])
	switch {
	case match[1] == "":
		return "==" + lowest
	case match[3] != "" && (match[1] == "~" || major == 0):
		return fmt.Sprintf(">=%s,<%d.%d", lowest, major, minor+1)
	default:
		return fmt.Sprintf(">=%s,<%d", lowest, major+1)
	}
}

// readLock pins each package that a lock file holds in exactly one version.
func (n *needs) readLock(file string) error {
	var lock struct {
		Package []struct{ Name, Version string }
	}
	if err := toml.Unmarshal(n.manifests[file], &lock); err != nil {
		return err
	}
	versions := map[string]int{}
	for _, p := range lock.Package {
		versions[p.Name]++
	}
	for _, p := range lock.Package {
		if versions[p.Name] == 1 && p.Version != "" {
			n.pin(p.Name + "==" + p.Version)
		}
	}
	return nil
}
