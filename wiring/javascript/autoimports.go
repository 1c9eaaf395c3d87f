package javascript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// autoImported matches, below a package, the files whose exports Nuxt and Nitro put in scope on the server.
var autoImported = regexp.MustCompile(`(^|/)(server|shared)/utils/`)

// addAutoImports gives each module of a Nuxt or Nitro package the imports that its build adds.
func addAutoImports(modules []*syntax.Module, p *packages) {
	for _, utils := range modules {
		pkg := nearest(p.manifests, utils.File)
		if pkg == nil || utils.Role != syntax.Production || !autoImported.MatchString(strings.TrimPrefix(utils.File, pkg.dir+"/")) ||
			!slices.ContainsFunc([]string{"nuxt", "nitro", "nitropack"}, func(name string) bool { return pkg.Dependencies[name]+pkg.DevDependencies[name] != "" }) {
			continue
		}
		for _, m := range modules {
			if m != utils && nearest(p.manifests, m.File) == pkg && strings.Contains("/"+path.Dir(m.File)+"/", "/server/") {
				importAll(m, utils)
			}
		}
	}
}

// importAll adds an import that has no text to the end of a module.
func importAll(m, from *syntax.Module) {
	end := len(m.Source)
	all := &syntax.Node{Kind: syntax.Spread, Start: end, End: end, Parent: m.Top.Body, In: m.Top}
	all.X = &syntax.Node{Kind: syntax.Import, Module: from, Start: end, End: end, Parent: all, In: m.Top}
	m.Top.Body.List = append(m.Top.Body.List, all)
}
