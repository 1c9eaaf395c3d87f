package guard

import (
	"path/filepath"
	"regexp"

	"github.com/org/verify-action/internal/textfile"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

const largestTemplate = 1 << 20

var (
	templateFile   = regexp.MustCompile(`\.(go)?(html?|tmpl|tpl|txt)$`)
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	templateMember = regexp.MustCompile(`\.([A-Z]\w*)`)
)

// inTemplate reports whether a template of the tree may call a method, by its name.
func (a *analysis) inTemplate(f *graph.Func) bool {
	if f.Sig.Recv() == nil {
		return false
	}
	if a.templated == nil {
		a.templated = map[string]bool{}
		for _, file := range a.req.Files {
			if !templateFile.MatchString(file) {
				continue
			}
			text, _ := textfile.Read(filepath.Join(a.Dir, filepath.FromSlash(file)), largestTemplate) // what cannot be read names nothing
			for _, action := range templateAction.FindAllString(text, -1) {
				for _, member := range templateMember.FindAllStringSubmatch(action, -1) {
					a.templated[member[1]] = true
				}
			}
		}
	}
	return a.templated[f.Short()]
}
