package python

import (
	"iter"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// guardExtensions are the extensions of Flask that refuse requests once they have an application.
var guardExtensions = strings.Fields(`flask_wtf.CSRFProtect flask_wtf.csrf.CSRFProtect flask_seasurf.SeaSurf`)

// attaches names the extension to which a call gives an application, or gives "".
func attaches(program *values.Program, call *syntax.Node) string {
	if len(call.List) == 0 {
		return ""
	}
	for _, path := range program.Paths(call.X) {
		if name := strings.TrimSuffix(path, "().init_app"); slices.Contains(guardExtensions, name) {
			return name
		}
	}
	return ""
}

// detachedExtensions gives the calls that make such an extension with no application, where no code gives it one later.
func detachedExtensions(program *values.Program) []*syntax.Node {
	var made []*syntax.Node
	for n := range productionNodes(program) {
		if n.Kind == syntax.Call && len(n.List) == 0 && n.Parent.Is(syntax.Assign) && n.Parent.X.Is(syntax.Name) &&
			slices.ContainsFunc(program.Paths(n.X), func(path string) bool { return slices.Contains(guardExtensions, path) }) {
			made = append(made, n)
		}
	}
	for n := range productionNodes(program) {
		if len(made) == 0 {
			break
		}
		// Anything but a mark on a view may attach it, as a loop over all extensions does.
		if n.Is(syntax.Name, syntax.Attr) && !n.Parent.Is(syntax.Assign) && n.Parent.Last() != "exempt" {
			for _, v := range program.Of(n) {
				made = slices.DeleteFunc(made, func(call *syntax.Node) bool { return v.At == call && strings.HasSuffix(v.Path, "()") })
			}
		}
	}
	return made
}

func productionNodes(program *values.Program) iter.Seq[*syntax.Node] {
	return func(yield func(*syntax.Node) bool) {
		for _, m := range program.Modules {
			if m.Role != syntax.Production {
				continue
			}
			for n := range m.Top.Body.Deep() {
				if !yield(n) {
					return
				}
			}
		}
	}
}
