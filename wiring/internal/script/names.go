package script

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// nameAll notes which short names two modules would both give.
func (a *analysis) nameAll() {
	owners := map[string]*syntax.Module{}
	claim := func(m *syntax.Module, inner string) {
		short := m.Name + "." + inner
		if owner := owners[short]; owner != nil && owner != m {
			a.ambiguous[short] = true
		}
		owners[short] = m
	}
	for _, f := range a.funcs {
		if claim(f.Module, f.Path); f.Class != nil {
			claim(f.Module, f.Class.Name)
		}
	}
	taken, numbered := map[string]bool{}, map[namesake]bool{}
	for _, f := range a.funcs {
		if f.Name != "" && !strings.HasSuffix(f.Path, f.Name) {
			numbered[namesake{f.Outer, f.Name}] = true
		}
	}
	for _, f := range a.funcs {
		if role := cmp.Or(roleOf(f), keysTo(f, numbered)); role != "" && a.labels[f] == "" {
			if label := a.nameOf(f.Outer) + role; !taken[label] && owners[label] == nil {
				a.labels[f], taken[label] = label, true
			}
		}
	}
}

// qualifyLabels puts its module before each route's label that another module has too, as where the
// routers' prefixes are not known. Under one name, a guard of one route would pass for the other's.
func (a *analysis) qualifyLabels() {
	modules := map[string][]*syntax.Module{}
	for f, label := range a.labels {
		modules[label] = appendNew(modules[label], f.Module)
	}
	for f, label := range a.labels {
		if len(modules[label]) > 1 {
			a.labels[f] = dotted(f.Module) + "." + label
		}
	}
}

// roleOf gives the end of a name for an anonymous callback by the event or the key that it is given for, so that
// its name does not change with the number of those before it. It gives "" where there is none.
func roleOf(f *syntax.Func) string {
	if f.Node == nil || f.Name != "" || !f.Node.Parent.Is(syntax.Call) {
		return ""
	}
	call := f.Node.Parent
	if event := call.Arg(0, ""); event.Is(syntax.String) && len(event.List) == 0 {
		return fmt.Sprintf("[%s %.60s]", call.Last(), event.Text)
	}
	if holder := call.Parent; holder.Is(syntax.Pair) && holder.Text != "" {
		return "." + holder.Text
	} else if holder.Is(syntax.Assign) && holder.X.Is(syntax.Name) && f.Outer.Node == nil {
		return "." + holder.X.Text
	}
	return ""
}

// namesake is a name that the functions within one other may share.
type namesake struct {
	outer *syntax.Func
	name  string
}

// keysTo gives the end of a name for a function in nested objects that shares its own key with others, so that
// it goes by the keys that lead to it, and not by the number of those before it. It gives "" for any other.
func keysTo(f *syntax.Func, numbered map[namesake]bool) (keys string) {
	if !numbered[namesake{f.Outer, f.Name}] || !f.Node.Parent.Is(syntax.Pair) {
		return ""
	}
	for n := f.Node.Parent; n.Is(syntax.Pair) && n.Text != ""; n = n.Parent.Parent {
		keys = "." + n.Text + keys
	}
	if strings.Count(keys, ".") < 2 {
		return ""
	}
	return keys
}

// nameOf gives a function's name as reports and policies spell it.
func (a *analysis) nameOf(f *syntax.Func) string {
	name, known := a.names[f]
	if !known {
		if name = a.nameIn(f.Module, f.Path); a.labels[f] != "" {
			name = a.labels[f]
		}
		a.names[f] = name
	}
	return name
}

func (a *analysis) nameIn(m *syntax.Module, inner string) string {
	name := m.Name + "." + inner
	if a.ambiguous[name] {
		name = dotted(m) + "." + inner
	}
	return strings.TrimSuffix(name, ".")
}

// dotted gives a module's whole path, with dots and without its extension.
func dotted(m *syntax.Module) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(m.File, path.Ext(m.File)), "/__init__"), "/", ".")
}

var separators = regexp.MustCompile(`(\.(pyi?|[cm]?[jt]sx?))?(::|[:#])|/`)

// spellings gives the names of a function or a class by which a policy may mean it.
func spellings(m *syntax.Module, inner string) []string {
	all := []string{m.Name + "." + inner}
	for whole := dotted(m) + "." + inner; ; {
		all = append(all, whole)
		_, rest, more := strings.Cut(whole, ".")
		if !more {
			return all
		}
		whole = rest
	}
}

// lookUp gives the functions that a policy's name or glob means. A class means the
// method by which it decides, and a name that a module imports means what it imports.
func (a *analysis) lookUp(spelled string) []*syntax.Func {
	pattern := separators.ReplaceAllString(strings.TrimPrefix(spelled, "./"), ".")
	matches := func(name string) bool {
		ok, _ := path.Match(pattern, name) // a malformed glob matches nothing
		return ok || name == pattern
	}
	var exact, loose []*syntax.Func
	for _, f := range a.funcs {
		switch {
		case f.Node == nil:
		case a.nameOf(f) == spelled, a.labels[f] == dotted(f.Module)+"."+spelled:
			exact = append(exact, f)
		case slices.ContainsFunc(spellings(f.Module, f.Path), matches):
			loose = append(loose, f)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	if len(loose) > 0 {
		return loose
	}
	return a.lookUpValue(pattern)
}

func (a *analysis) lookUpValue(name string) []*syntax.Func {
	var found []*syntax.Func
	for _, m := range a.Values.Modules {
		for _, prefix := range spellings(m, "") {
			rest, ok := strings.CutPrefix(name, prefix)
			if !ok || prefix == "" || m.Role != syntax.Production {
				continue
			}
			held := []values.Value{{Kind: values.Module, Module: m}}
			for part := range strings.SplitSeq(rest, ".") {
				var next []values.Value
				for _, v := range held {
					next = append(next, a.Values.Member(v, part)...)
				}
				held = next
			}
			for _, v := range held {
				if v.Kind == values.Function {
					found = appendNew(found, v.Func)
				} else if v.Class != nil && a.decider(v.Class) != nil {
					found = appendNew(found, a.decider(v.Class))
				}
			}
		}
	}
	return found
}

// isOutsideName tells whether production code uses something of this name from outside the repository.
func (a *analysis) isOutsideName(name string) bool {
	return slices.ContainsFunc(a.funcs, func(f *syntax.Func) bool {
		return f.Body.Has(func(n *syntax.Node) bool {
			return n.Is(syntax.Name, syntax.Attr) && n.Text == lastName(name) && strings.Contains(name, ".") &&
				slices.ContainsFunc(a.Values.Paths(n), func(p string) bool { return strings.ReplaceAll(p, "()", "") == name })
		})
	})
}
