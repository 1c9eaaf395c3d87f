package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

var (
	// startNames are those of the files that a server, a platform or a framework loads by itself.
	startNames = vocab(`main app application server asgi wsgi index run manage init handler lambda start serve api bootstrap entry entrypoint worker cli conf config settings`)
	// loaders import what no statement names.
	loaders = vocab(`import_module __import__ iter_modules walk_packages import_string spec_from_file_location find_modules glob`)
)

// findUnloaded gives the modules that hang something on another's application as they load, and that nothing loads.
func (a *analysis) findUnloaded() map[*syntax.Module]bool {
	production := slices.DeleteFunc(slices.Clone(a.Values.Modules), func(m *syntax.Module) bool { return m.Role != syntax.Production })
	loaded := map[*syntax.Module]bool{}
	for _, m := range production {
		for _, other := range a.importsOf(m) {
			loaded[other] = loaded[other] || other != m
		}
	}
	for _, route := range a.Routes {
		loaded[route.At.In.Module] = loaded[route.At.In.Module] || !route.Helper
	}
	for _, mount := range a.Mounts {
		loaded[mount.At.In.Module] = true
	}
	unloaded := map[*syntax.Module]bool{}
	for _, m := range production {
		if !loaded[m] && !m.Main && !m.Public && !wordsOf(m.Name).any(startNames) && a.hooksOnLoad(m) && !a.mayLoadUnseen(m, production) {
			unloaded[m] = true
		}
	}
	return unloaded
}

// hooksOnLoad tells whether a module's own statements register with an object of another module, and start or export none.
func (a *analysis) hooksOnLoad(m *syntax.Module) bool {
	foreign := func(n *syntax.Node) bool {
		return n.Root().Is(syntax.Name) && slices.ContainsFunc(a.Values.Of(n.Root()), func(v values.Value) bool {
			return slices.ContainsFunc(a.Values.Unwrapped([]values.Value{v}), func(made values.Value) bool { return made.At != nil && made.At.In.Module != m })
		})
	}
	hooks := false
	for _, s := range m.Top.Body.List {
		switch {
		case s.Kind == syntax.Def:
			hooks = hooks || slices.ContainsFunc(s.List, func(decorator *syntax.Node) bool {
				return strings.Contains(chain(decorator), ".") && foreign(decorator)
			})
		case s.Kind == syntax.Call && slices.ContainsFunc(a.Uses, func(u Use) bool { return s.Holds(u.Expr) }):
			hooks = hooks || foreign(s)
		case s.Has(func(n *syntax.Node) bool {
			return n.Kind == syntax.Call && vocab("listen run serve createServer").has(n.Last())
		}),
			s.Kind == syntax.Assign && !s.Y.Root().Is(syntax.Import) && s.Y != nil && (s.X.Text == "default" || s.Y.Is(syntax.Name)) && foreign(s.Y):
			return false
		}
	}
	return hooks
}

// mayLoadUnseen tells whether code imports by computed names, or a text or a setting names a module.
func (a *analysis) mayLoadUnseen(m *syntax.Module, production []*syntax.Module) bool {
	if a.unread == nil {
		a.readUnanalysed()
		a.findPlugins()
	}
	return a.unread[m.Name] || slices.ContainsFunc(production, func(user *syntax.Module) bool {
		for n := range user.Top.Body.Deep() {
			if n.Kind == syntax.Call && (loaders.has(n.Last()) || n.X.Is(syntax.Name) && n.X.Text == "require" || n.X.Text == "import") ||
				n.Kind == syntax.String && strings.HasSuffix(n.Text, "."+m.Name) {
				return true
			}
		}
		return false
	})
}
