package javascript

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script"
)

var (
	servedPath   = regexp.MustCompile(`(^|/)(public|static|assets|wwwroot)/(.*/)?(js|javascripts?|scripts|src|lib|vendors?)/`)
	servedFolder = regexp.MustCompile(`(^|/)(public|static|assets|wwwroot)/.*\.m?js$`)
	useClient    = regexp.MustCompile(`(?m)^['"]use client['"]`)
	pageUse      = regexp.MustCompile(`\b(document\.(getElement|querySelector|createElement|addEventListener)|window\.(alert|location|addEventListener))`)
	// notOnlyPage matches code that runs with no page too, or that drives a browser.
	notOnlyPage = regexp.MustCompile(`typeof (window|document)|\.\$*eval`)
	// viewLibraries draw pages, and pageServers also run some of the same package on a server.
	viewLibraries = strings.Fields("react-dom react-native vue @angular/core svelte preact solid-js lit lit-element")
	pageServers   = strings.Fields(`next nuxt astro @sveltejs/kit @remix-run/node @remix-run/react @react-router/node @react-router/dev @tanstack/react-start
		@solidjs/start express fastify hono koa @nestjs/core @hapi/hapi @trpc/server @modelcontextprotocol/sdk electron ink`)
)

// libraryBuild refuses a script that a tool has written: a large one that is served as a file, or one that is mostly lines of many blocks.
func libraryBuild(file string, source []byte) error {
	const largest, mostBlocks = 256 << 10, 100
	if len(source) > largest && servedFolder.MatchString(file) {
		return fmt.Errorf("it is served as a file, and is larger than the limit of %d KiB for those", largest>>10)
	}
	packed := 0
	for line := range bytes.Lines(source) {
		if bytes.Count(line, []byte("){")) > mostBlocks {
			packed += len(line)
		}
	}
	if 2*packed > len(source) {
		return errors.New("it holds minified code")
	}
	return nil
}

// markBrowserCode marks the modules that only a browser runs: those of a package that draws
// pages and serves none, those that are served as files, and client components.
func markBrowserCode(project script.Project, p *packages) {
	routed, serving := map[*syntax.Module]bool{}, map[*manifest]bool{}
	for _, route := range project.Routes {
		if m := route.At.In.Module; m.Role == syntax.Production && !isAngular(m) {
			// A page listens to events too.
			pkg := nearest(p.manifests, m.File)
			routed[m], serving[pkg] = true, serving[pkg] || !route.Helper
		}
	}
	scripting := map[*manifest]int{}
	for _, m := range project.Values.Modules {
		if m.Role == syntax.Production && pageUse.Match(m.Source) && !notOnlyPage.Match(m.Source) {
			scripting[nearest(p.manifests, m.File)]++
		}
	}
	for _, m := range project.Values.Modules {
		const leastScripts = 3
		pkg := nearest(p.manifests, m.File)
		pages := pkg != nil && !serving[pkg] && pkg.Bin == nil && (pkg.uses(viewLibraries) || scripting[pkg] >= leastScripts) && !pkg.uses(pageServers)
		served := servedPath.MatchString(m.File) || servedFolder.MatchString(m.File) && !serving[pkg] && !usesNode(m)
		m.Browser = served && !routedPath.MatchString(m.File) || useClient.Match(m.Source[:min(len(m.Source), 1024)]) ||
			!routed[m] && (pages && !usesNode(m) || keepsViewState(m) || isAngular(m) || scriptsPage(m))
	}
}

func (m *manifest) uses(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return m.Dependencies[name]+m.DevDependencies[name] != "" })
}

func usesNode(m *syntax.Module) bool {
	return m.Top.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Import && (strings.HasPrefix(n.Text, "node:") || slices.Contains([]string{"fs", "http", "https", "net", "child_process"}, n.Text))
	})
}

func isAngular(m *syntax.Module) bool {
	return m.Top.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Import && n.Text == "@angular/core" })
}

// scriptsPage tells whether a module works on a page with no help from any package.
func scriptsPage(m *syntax.Module) bool {
	if !pageUse.Match(m.Source) || notOnlyPage.Match(m.Source) {
		return false
	}
	uses := false
	for n := range m.Top.Body.Deep() {
		if n.Kind == syntax.Import && !strings.HasPrefix(n.Text, ".") {
			return false
		}
		uses = uses || n.Kind == syntax.Attr && n.X.Is(syntax.Name) && pageUse.MatchString(n.X.Text+"."+n.Text)
	}
	return uses
}

// keepsViewState tells whether a module is a component with state. One that a router
// also calls on the server, for its loader or its action, is not left to the browser.
func keepsViewState(m *syntax.Module) bool {
	hooks := m.Top.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Attr && n.X.Is(syntax.Import) && n.X.Text == "react" && slices.Contains([]string{"useState", "useEffect", "useRef"}, n.Text)
	})
	return hooks && !slices.ContainsFunc(m.Funcs, func(f *syntax.Func) bool {
		return f.Outer == m.Top && (f.Name == "loader" || f.Name == "action" || f.Name == "getServerSideProps")
	})
}

// assemblyScript refuses the sources of a package that is compiled to WebAssembly, which only look like TypeScript.
func assemblyScript(file string, tree []string) error {
	if folder, _, found := strings.Cut("/"+file, "/assembly/"); found && slices.Contains(tree, path.Join("."+folder, "asconfig.json")) {
		return errors.New("it is AssemblyScript")
	}
	return nil
}
