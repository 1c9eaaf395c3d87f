package python

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/textfile"
)

const largestLock = 16 << 20

// versions holds, by a distribution's name, all that the project says of its version.
type versions map[string]string

var (
	locked   = regexp.MustCompile(`(?m)^name = "([\w.-]+)"\nversion = "([^"]+)"`)
	required = regexp.MustCompile(`(?m)(?:^|["'])([A-Za-z][\w.-]*)(?:\[[^\]]*\])? *((?:[=<>~!]=|[<>]|= *")[^\n"'#;\\]+)`)
	dashes   = strings.NewReplacer("_", "-", ".", "-")
)

func readVersions(dir string, files []string) versions {
	found := versions{}
	for _, file := range slices.Sorted(slices.Values(files)) {
		name, pattern := path.Base(file), required
		switch {
		case name == "uv.lock" || name == "poetry.lock" || name == "pdm.lock":
			pattern = locked
		case name != "pyproject.toml" && name != "setup.cfg" && name != "Pipfile" && (!strings.Contains(file, "requirements") || path.Ext(file) != ".txt"):
			continue
		}
		text, _ := textfile.Read(filepath.Join(dir, filepath.FromSlash(file)), largestLock) // an unreadable file pins nothing
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			found[dashes.Replace(strings.ToLower(match[1]))] += match[1] + strings.TrimSpace(match[2]) + ";"
		}
	}
	return found
}

// of gives the versions of the distributions that may hold a dotted path.
func (v versions) of(path string) string {
	name, _, imported := strings.Cut(strings.ToLower(path), ".")
	if name = dashes.Replace(name); !imported {
		return ""
	}
	return v[name] + v["py"+name] + v["python-"+name] + v["django"+strings.ReplaceAll(name, "-", "")]
}
