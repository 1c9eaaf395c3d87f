package script

import (
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// demand spells what tells one call of a guard from another: its constant arguments, those of
// the call that makes what it calls, and the record that it asks about where there are several.
func (a *analysis) demand(call *syntax.Node) string {
	if call.Is(syntax.Call) && call.Last() == "Depends" && len(call.List) == 1 {
		call = call.List[0]
	}
	if d := a.Values.Definitions(call); len(d) == 1 && d[0].Kind == syntax.Assign && d[0].In.Node == nil && a.wrappedIn(d[0].Y) == nil {
		call = d[0].Y // it is set up once, as in adminsOnly = requireRole("admin")
	}
	var parts []string
	for ; call.Is(syntax.Call); call = call.X {
		for _, arg := range call.List {
			if isConstant(arg) || a.hasPeer(arg.Root()) {
				parts = append(parts, arg.Brief())
			}
		}
	}
	return strings.Join(parts, ", ")
}

// hasPeer tells whether a variable's function fetches another in the same way, as the source and the target of a move are.
func (a *analysis) hasPeer(name *syntax.Node) bool {
	d := a.Values.Definitions(name)
	if !name.Is(syntax.Name) || len(d) != 1 || d[0].Kind != syntax.Assign || d[0].In != name.In || !withoutAwait(d[0].Y).Is(syntax.Call) ||
		requestWords.has(d[0].Y.Root().Text) {
		return false
	}
	return name.In.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Assign && n.X.Is(syntax.Name) && n.X.Text != name.Text && withoutAwait(n.Y).Is(syntax.Call) && chain(n.Y) == chain(d[0].Y)
	})
}
