package python

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// guardExtensions are the extensions of Flask that refuse requests once they have an application.
var guardExtensions = strings.Fields(`flask_wtf.CSRFProtect flask_wtf.csrf.CSRFProtect flask_seasurf.SeaSurf`)

// detachedExtensions gives the calls that make such an extension with no application, where no code gives it one later.
func detachedExtensions(program *values.Program) []*syntax.Node {
	var made []*syntax.Node
	attached := map[*syntax.Node]bool{}
	for _, m := range program.Modules {
		for n := range m.Top.Body.Deep() {
			if m.Role != syntax.Production {
				break
			}
			if n.Kind == syntax.Call && len(n.List) == 0 && n.Parent.Is(syntax.Assign) && n.Parent.X.Is(syntax.Name) &&
				slices.ContainsFunc(program.Paths(n.X), func(path string) bool { return slices.Contains(guardExtensions, path) }) {
				made = append(made, n)
			}
			// Anything but a mark on a view may attach it, as a loop over all extensions does.
			if n.Is(syntax.Name, syntax.Attr) && !n.Parent.Is(syntax.Assign) && n.Parent.Last() != "exempt" {
				for _, v := range program.Of(n) {
					attached[v.At] = attached[v.At] || strings.HasSuffix(v.Path, "()")
				}
			}
		}
	}
	return slices.DeleteFunc(made, func(call *syntax.Node) bool { return attached[call] })
}
