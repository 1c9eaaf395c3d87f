package javascript

import (
	"cmp"
	"os"
	"path"
	"path/filepath"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/mutation/internal/script"
)

// calledAsWritten reports whether the guard's body runs in every call that no test double takes.
// A decorator or an override may answer in its place.
func calledAsWritten(site *scriptsite.Site) bool {
	callee := cmp.Or(site.Asked, site.Expr).X
	return script.Replaceable(site) && len(site.Guard.Node.List) == 0 && !generates(site.Guard) &&
		(!callee.Is(syntax.Attr) || !callee.X.Is(syntax.Self))
}

// inOnePackage reports whether two files have the same nearest package.json.
// Another package may be loaded from its build, which holds no probes.
func inOnePackage(root, one, other string) bool {
	nearest := func(file string) string {
		dir := path.Dir(file)
		for ; dir != "."; dir = path.Dir(dir) {
			if _, err := os.Stat(filepath.Join(root, dir, "package.json")); err == nil {
				break
			}
		}
		return dir
	}
	return nearest(one) == nearest(other)
}
