package javascript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

var (
	// toolMethods register a tool, a resource or a request with an MCP server.
	toolMethods = strings.Fields("tool registerTool resource registerResource prompt registerPrompt setRequestHandler")
	// listenMethods register for a named event, message or hook.
	listenMethods = strings.Fields("on addListener subscribe consume process hook")
	// lifecycleEvents carry on a piece of work, where other events bring a new one.
	lifecycleEvents = regexp.MustCompile(`^(data|end|error|close|finish|drain|readable|abort(ed)?|timeout|listening|open|ready|exit|response|line|SIG\w+|un(caught|handled)\w+|(dis)?connect)$`)

	nextRoute   = regexp.MustCompile(`(?:^|/)app((?:/.*)?)/route\.[jt]sx?$`)
	nextAPI     = regexp.MustCompile(`(?:^|/)pages(/api/.*)\.[jt]sx?$`)
	nextPage    = regexp.MustCompile(`(^|/)(app/(.*/)?(page|layout)|pages/.*)\.[jt]sx?$`)
	httpMethods = strings.Fields("GET POST PUT PATCH DELETE HEAD OPTIONS")
)

// findHandlers fills in the project's routes, middleware and mounts.
func findHandlers(project *script.Project, p *packages) {
	r := &registry{Project: project, decorations: map[string]*syntax.Node{}, sameAs: map[values.Value]values.Value{}, registered: map[*syntax.Func][]*syntax.Node{}}
	r.Attached = map[string][]*syntax.Func{}
	var calls, classes []*syntax.Node
	for _, m := range project.Values.Modules {
		if m.Role != syntax.Production {
			continue
		}
		r.nextModule(m, nearest(p.manifests, m.File))
		for n := range m.Top.Body.Deep() {
			if n.Kind == syntax.Call && len(n.List) > 0 {
				calls = append(calls, n)
			} else if n.Kind == syntax.ClassDef {
				classes = append(classes, n)
			}
		}
	}
	r.controllers(classes, p)
	// In a chain of calls the outermost is met first, and runs last.
	slices.SortStableFunc(calls, func(a, b *syntax.Node) int {
		if a.In.Module != b.In.Module {
			return strings.Compare(a.File(), b.File())
		}
		return a.End - b.End
	})
	for _, call := range calls {
		if call.X.Is(syntax.Attr) {
			r.prepareFastify(call)
		}
	}
	for _, call := range calls {
		if !r.handlerCall(call) && call.X.Is(syntax.Attr) {
			r.routerCall(call)
		}
	}
	r.applyParams()
	for i, route := range r.Routes {
		if method, _, ok := strings.Cut(route.Label, " "); ok && route.Path != "" {
			r.Routes[i].Label = method + " " + path.Join(r.prefixOf(route.Router, 0), route.Path)
		}
	}
}

// prefixOf gives the path at which a router is first mounted.
func (r *registry) prefixOf(router values.Value, depth int) string {
	const deepest = 6
	i := slices.IndexFunc(r.Mounts, func(m script.Mount) bool { return m.Child == router })
	if i < 0 || depth > deepest {
		return ""
	}
	return path.Join(r.prefixOf(r.Mounts[i].Parent, depth+1), strings.ReplaceAll(r.Mounts[i].Prefix, syntax.Hole, "…"))
}

// handlerCall reads a call that hands one handler to a server, and tells whether it is one.
func (r *registry) handlerCall(call *syntax.Node) bool {
	name, first, last := call.Last(), r.constant(call.List[0]), call.List[len(call.List)-1]
	route := script.Route{At: call, Handler: last}
	switch {
	case name == "addTool" && first.Is(syntax.Dict) && first.Arg(-1, "name").Is(syntax.String):
		route.Handler, route.Label = first.Arg(-1, "execute"), "tool "+first.Arg(-1, "name").Text
	case (name == "createServer" || name == "createSecureServer" || name == "serve") && len(r.Values.Callees(call)) == 0:
	case len(call.List) < 2 || !call.X.Is(syntax.Attr):
		return false
	case name == "setRequestHandler" && !first.Is(syntax.String):
		route.Label = strings.TrimSuffix(first.Last(), "Schema")
	case slices.Contains(toolMethods, name) && first.Is(syntax.String) && len(first.List) == 0:
		route.Label = strings.ToLower(strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(name, "set"), "Handler"), "register")) + " " + first.Text
	case slices.Contains(toolMethods, name) && len(r.Values.Callees(call)) == 0:
	case slices.Contains(listenMethods, name) && len(call.List) == 2 && first.Is(syntax.String) && !lifecycleEvents.MatchString(first.Text):
		route.Label, route.Helper = "on "+strings.ReplaceAll(first.Text, syntax.Hole, "…"), first.Text != "request"
	default:
		return false
	}
	if r.function(route.Handler) == nil {
		return false
	}
	r.Routes = append(r.Routes, route)
	return true
}

// nextModule finds the handlers that Next.js knows by their file and their exported name.
func (r *registry) nextModule(m *syntax.Module, pkg *manifest) {
	if match := nextRoute.FindStringSubmatch(m.File); match != nil {
		for _, method := range httpMethods {
			r.exported(m, method, method+" "+path.Join("/", match[1]))
		}
		return
	}
	if match := nextAPI.FindStringSubmatch(m.File); match != nil {
		r.exported(m, "default", match[1])
		return
	}
	if body := m.Top.Body.List; len(body) > 0 && body[0].Is(syntax.String) && body[0].Text == "use server" {
		for _, f := range m.Funcs[1:] {
			if f.Outer == m.Top && !f.Private {
				r.exported(m, f.Name, "")
			}
		}
	}
	if pkg == nil || pkg.Dependencies["next"]+pkg.DevDependencies["next"] == "" {
		return
	}
	usesServer := m.Top.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Import && n.Text == "next/server" })
	atTop := path.Dir(m.File) == pkg.dir || path.Dir(m.File) == path.Join(pkg.dir, "src")
	if (atTop || usesServer) && (m.Name == "middleware" || m.Name == "proxy") || nextPage.MatchString(m.File) {
		for _, name := range []string{"default", "middleware", "proxy", "getServerSideProps"} {
			r.exported(m, name, "")
		}
	}
}

func (r *registry) exported(m *syntax.Module, name, label string) {
	variable := r.Values.Global(m, name)
	if variable == nil {
		return
	}
	route := script.Route{At: variable.Definitions[0], Handler: variable.Definitions[0], Label: label}
	if route.At.Kind == syntax.Assign {
		route.Handler = route.At.Y
	}
	if route.Handler != nil {
		r.Routes = append(r.Routes, route)
	}
}
