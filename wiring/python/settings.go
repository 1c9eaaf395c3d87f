package python

import (
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// setting registers the guards that an assignment in Django's settings names by strings.
func (r *registrar) setting(assign *syntax.Node) {
	switch assign.X.Text {
	case "MIDDLEWARE":
		r.useNamed(assign.Y, styleSetting, values.Value{}, func(path string) bool { return strings.HasSuffix(path, "RequiredMiddleware") })
	case "REST_FRAMEWORK":
		for n := range assign.Y.All() {
			if n.Kind == syntax.Pair && n.Text == "DEFAULT_PERMISSION_CLASSES" {
				r.useNamed(n.Y, styleDefault, restDefaults, func(path string) bool { return !strings.HasSuffix(path, ".AllowAny") })
			}
		}
	}
}

// useNamed registers the entries of a list of import paths. refuses tells which of a library's are guards.
func (r *registrar) useNamed(list *syntax.Node, style string, router values.Value, refuses func(path string) bool) {
	for _, item := range r.itemsOf(list) {
		use := script.Use{Middleware: script.Middleware{Expr: item, Style: style}, Router: router}
		m, name := r.imports.findNamed(list.In.Module, literal(item))
		switch {
		case m == nil && literal(item) != "" && refuses(literal(item)):
			use.Library = literal(item)
		case m != nil && r.Values.Global(m, name) != nil && r.Values.Global(m, name).Definitions[0].Is(syntax.Def, syntax.ClassDef):
			use.Value = r.Values.Global(m, name).Definitions[0]
		default:
			continue
		}
		r.Uses = append(r.Uses, use)
	}
}
