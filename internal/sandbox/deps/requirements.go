package deps

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	requirementsFile = regexp.MustCompile(`(^|/)([\w-]*requirements[\w.-]*|requirements/[\w.-]+|constraints[\w.-]*)\.txt$`)
	// wantedFile matches the requirements of a project and its tests, but not of its docs or its deployment.
	wantedFile = regexp.MustCompile(`^((dev|tests?)[-_])?requirements([-_./](base|common|dev|tests?|testing))?\.txt$`)
	// indexRequirement is a name, extras, versions and a marker: no URL, path or option.
	indexRequirement = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[([\w,. -]*)\])?\s*(?:[<>=!~(][\w\s<>=!~().,*+-]*)?(?:;[\w\s<>=!~().,*'"-]+)?$`)
	includeLine      = regexp.MustCompile(`^(-r|--requirement|-c|--constraint)[\s=]*(\S+)$`)
	ownProject       = regexp.MustCompile(`^(?:-e\s*|--editable[\s=]+)?\./?(?:\[([\w,. -]*)\])?$`)
	lineNoise        = regexp.MustCompile(`(?m)(^|\s)#.*$|\s--hash[= ]\S+|\\\r?\n`)
	nameSeparators   = regexp.MustCompile(`[-_.]+`)
)

func isPythonManifest(file string) bool {
	return requirementsFile.MatchString(file) || slices.Contains([]string{"pyproject.toml", "uv.lock", "poetry.lock"}, path.Base(file))
}

// pythonProjectOf gives the folder of the project that a manifest describes.
func pythonProjectOf(file string) string {
	dir := path.Dir(file)
	if path.Base(dir) == "requirements" {
		return path.Dir(dir)
	}
	return dir
}

// pythonProjects gives one manifest of each project.
func pythonProjects(m Manifests) []string {
	var files []string
	seen := map[string]bool{}
	for _, file := range m.paths() {
		dir := pythonProjectOf(file)
		declares := path.Base(file) == "pyproject.toml" || wantedFile.MatchString(strings.TrimPrefix(file, dir+"/"))
		if declares && !seen[dir] && path.Base(dir) != "docs" {
			files, seen[dir] = append(files, file), true
		}
	}
	return files
}

// needs is what a Python project asks for. Every entry of packages and pins has
// passed indexRequirement.
type needs struct {
	packages, pins, refused []string

	manifests Manifests
	project   pyproject
	// seen holds the files, extras and groups already read, which may refer to each other.
	seen map[string]bool
}

func readNeeds(m Manifests, dir string) (needs, error) {
	n := needs{manifests: m, seen: map[string]bool{}}
	if err := n.readProject(dir); err != nil {
		return needs{}, err
	}
	for _, file := range m.paths() {
		if pythonProjectOf(file) == dir && wantedFile.MatchString(strings.TrimPrefix(file, dir+"/")) {
			n.readFile(file, false)
		}
	}
	return n, nil
}

func (n *needs) first(key string) bool {
	seen := n.seen[key]
	n.seen[key] = true
	return !seen
}

func (n *needs) readFile(file string, constraints bool) {
	if !n.first("file " + file) {
		return
	}
	text, found := n.manifests[file]
	if !found {
		n.refused = append(n.refused, file)
	}
	for line := range strings.Lines(lineNoise.ReplaceAllString(strings.TrimPrefix(string(text), "\ufeff"), " ")) {
		line = strings.TrimSpace(line)
		include, own := includeLine.FindStringSubmatch(line), ownProject.FindStringSubmatch(line)
		switch {
		case line == "":
		case include != nil:
			n.readFile(path.Join(path.Dir(file), include[2]), constraints || strings.Contains(include[1], "-c"))
		case own != nil:
			n.addExtras(own[1])
		case constraints:
			n.pin(line)
		default:
			n.add(line)
		}
	}
}

func (n *needs) add(requirement string) {
	match := indexRequirement.FindStringSubmatch(strings.TrimSpace(requirement))
	switch {
	case match == nil:
		n.refused = append(n.refused, requirement)
	case normalName(match[1]) == normalName(n.project.Project.Name):
		n.addExtras(match[2])
	case !slices.Contains(n.packages, match[0]):
		n.packages = append(n.packages, match[0])
	}
}

// pin takes a constraint. Pins go into a file, where a word that starts with "-" would be an option.
func (n *needs) pin(requirement string) {
	option := slices.ContainsFunc(strings.Fields(requirement), func(word string) bool { return word[0] == '-' })
	if indexRequirement.MatchString(requirement) && !option {
		n.pins = append(n.pins, strings.Join(strings.Fields(requirement), " "))
	}
}

func normalName(name string) string {
	return strings.ToLower(nameSeparators.ReplaceAllString(name, "-"))
}
