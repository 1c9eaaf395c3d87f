package python

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// importer finds the repository's modules by their dotted names.
type importer struct {
	// at holds each module by its path without the extension, and each package by its folder.
	at map[string]*syntax.Module
	// roots holds the folders in which top-level packages lie.
	roots []string
}

// resolveImports sets the Module of each Import, and each module's Children and Loads.
func resolveImports(modules []*syntax.Module) *importer {
	im := &importer{at: map[string]*syntax.Module{}}
	for _, m := range modules {
		im.at[placeOf(m)] = m
	}
	for _, m := range modules {
		im.adopt(placeOf(m))
		root := path.Dir(m.File)
		for root != "." && im.isPackage(root) {
			root = path.Dir(root)
		}
		if m.Role == syntax.Production && !slices.Contains(im.roots, root) && (root != path.Dir(m.File) || path.Base(root) == "src") {
			im.roots = append(im.roots, root)
		}
	}
	im.roots = append(im.roots, im.workingFolders(modules)...)
	for _, m := range modules {
		im.link(m)
	}
	loadSettings(modules)
	syntax.PromoteImported(modules)
	return im
}

// workingFolders gives the packages that are run from within, so that their modules import each other
// with the package's name left out. One such import might be a library's, so it takes two, and none with that name.
func (im *importer) workingFolders(modules []*syntax.Module) []string {
	inner, byName := map[string]map[string]bool{}, map[string]bool{}
	for _, m := range modules {
		for n := range m.Top.Body.Deep() {
			if n.Kind != syntax.Import || m.Role != syntax.Production || strings.HasPrefix(n.Text, ".") {
				continue
			}
			first, _, _ := strings.Cut(n.Text, ".")
			byName[first] = true
			if im.find(m, n.Text) != nil {
				continue
			}
			for folder := path.Dir(m.File); folder != "."; folder = path.Dir(folder) {
				if found := im.at[path.Join(folder, strings.ReplaceAll(n.Text, ".", "/"))]; found != nil && found != m && im.isPackage(folder) && !im.isPackage(path.Dir(folder)) {
					if inner[folder] == nil {
						inner[folder] = map[string]bool{}
					}
					inner[folder][first] = true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(inner)), func(folder string) bool {
		return len(inner[folder]) < 2 || byName[path.Base(folder)] || !im.holdsProgram(folder)
	})
}

func (im *importer) holdsProgram(folder string) bool {
	return slices.ContainsFunc(strings.Fields("main app server run manage wsgi asgi"), func(name string) bool { return im.at[path.Join(folder, name)] != nil })
}

// loadSettings notes that Django loads its settings, and through them the whole site, for every test.
func loadSettings(modules []*syntax.Module) {
	for _, settings := range modules {
		if !settings.Top.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Assign && n.X.Text == "ROOT_URLCONF" }) {
			continue
		}
		for _, m := range modules {
			if m.Role == syntax.Test {
				m.Loads = append(m.Loads, settings)
			}
		}
	}
}

func placeOf(m *syntax.Module) string {
	if path.Base(m.File) == "__init__.py" {
		return path.Dir(m.File)
	}
	return strings.TrimSuffix(m.File, ".py")
}

func (im *importer) isPackage(folder string) bool {
	return im.at[folder] != nil && path.Base(im.at[folder].File) == "__init__.py"
}

// adopt makes a module the child of its folder, which is a namespace package if it has no __init__.py.
func (im *importer) adopt(place string) {
	for ; place != "."; place = path.Dir(place) {
		folder := path.Dir(place)
		if im.at[folder] == nil {
			im.at[folder] = &syntax.Module{File: folder, Top: &syntax.Func{Body: &syntax.Node{Kind: syntax.Block}}, Role: syntax.Aside}
			im.at[folder].Link()
		}
		if im.at[folder].Children == nil {
			im.at[folder].Children = map[string]*syntax.Module{}
		}
		im.at[folder].Children[path.Base(place)] = im.at[place]
	}
}

func (im *importer) link(m *syntax.Module) {
	for n := range m.Top.Body.Deep() {
		if n.Kind == syntax.Import {
			n.Module = im.find(m, n.Text)
		} else if n.Kind == syntax.String && strings.Contains(n.Text, ".") && !strings.ContainsAny(n.Text, " /\n") {
			// Settings and URL lists name modules in strings.
			if named, _ := im.findNamed(m, n.Text); named != nil {
				m.Loads = append(m.Loads, named)
			}
		}
	}
	for folder := path.Dir(m.File); ; folder = path.Dir(folder) {
		if im.isPackage(folder) {
			m.Loads = append(m.Loads, im.at[folder])
		}
		if conftest := im.at[path.Join(folder, "conftest")]; conftest != nil && m.Role == syntax.Test {
			m.Loads = append(m.Loads, conftest)
		}
		if folder == "." {
			return
		}
	}
}

// find gives the module that an import in another one means, or nil.
func (im *importer) find(from *syntax.Module, spec string) *syntax.Module {
	name := strings.TrimLeft(spec, ".")
	below := strings.ReplaceAll(name, ".", "/")
	if dots := len(spec) - len(name); dots > 0 {
		return im.at[path.Join(path.Dir(from.File), strings.Repeat("../", dots-1), below)]
	}
	var folders []string
	for folder := from.File; folder != "."; {
		if folder = path.Dir(folder); !im.isPackage(folder) || folder == "." {
			folders = append(folders, folder, path.Join(folder, "src"))
		}
	}
	var namespace *syntax.Module
	for _, folder := range append(folders, im.roots...) {
		switch m := im.at[path.Join(folder, below)]; {
		case m == nil || m == from && !im.isPackage(placeOf(m)) || m.Role == syntax.Test && from.Role == syntax.Production:
		case path.Ext(m.File) == ".py":
			return m
		case namespace == nil:
			namespace = m
		}
	}
	return namespace
}

// findNamed gives the module of a string such as "shop.auth" or "shop.auth.Check", and the name in it.
func (im *importer) findNamed(from *syntax.Module, dotted string) (*syntax.Module, string) {
	if dotted == "" || dotted[0] == '.' {
		return nil, ""
	}
	if m := im.find(from, dotted); m != nil {
		return m, ""
	}
	if i := strings.LastIndexAny(dotted, ".:"); i > 0 {
		return im.find(from, dotted[:i]), dotted[i+1:]
	}
	return nil, ""
}
