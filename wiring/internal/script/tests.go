package script

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/sought"
)

func (a *analysis) describeTests() {
	var guards []string
	for _, p := range a.placed {
		guards = append(guards, p.Guard)
	}
	for _, f := range a.out.Faults {
		guards = append(guards, f.Guard)
	}
	guards = slices.Compact(slices.Sorted(slices.Values(guards)))
	around := newSurroundings(a.Tests)
	for _, t := range a.Tests {
		test, m := t.Test, t.Node.In.Module
		test.File, test.Line, test.EndLine = m.File, t.Node.Line(), m.Line(t.Node.End)
		used := a.usedBy(append([]*syntax.Node{t.Node}, t.Support...), func(d *syntax.Node) bool { return !isProduction(d) })
		var sums []string
		for _, d := range used {
			sums = append(append(sums, a.digests.of(d)), a.usage(d).data...)
		}
		for _, n := range around.of(t.Node) {
			sums = append(sums, a.digests.of(n))
		}
		test.Hash = evidence.Digest(sums...)
		test.Comments, test.Inspects = append(groupComments(t.Node), commentsOf(t.Node, t.Node.End)...), a.inspected(used, guards)
		a.out.Tests = append(a.out.Tests, test)
	}
}

// groupComments gives the comments at the head of each class or describe call around a test.
func groupComments(n *syntax.Node) []wiring.Comment {
	var group *syntax.Node
	head := 0
	if class := n.MemberOf(); class != nil {
		group, head = class.Node, class.Node.Start
		// A doc string is the first thing in the class's body.
		m := n.In.Module
		if i := slices.IndexFunc(m.Comments, func(c syntax.Comment) bool { return c.Start == group.Z.Start && m.Source[c.Start] != '#' }); i >= 0 {
			head = m.Comments[i].End
		}
	} else if n.In.Node != nil && n.In.Node.Parent.Is(syntax.Call) {
		group, head = n.In.Node.Parent, n.In.Node.Parent.Start
	}
	if group == nil {
		return nil
	}
	return append(groupComments(group), commentsOf(group, head)...)
}

// commentsOf gives the comments in a node up to the line of an offset, and those on the lines just above it.
func commentsOf(n *syntax.Node, end int) []wiring.Comment {
	m, start := n.In.Module, n.Start
	if n.Is(syntax.Def, syntax.ClassDef) && len(n.List) > 0 {
		start = min(start, n.List[0].Start)
	}
	first, last := m.Line(start), m.Line(end)
	var found []wiring.Comment
	for _, c := range slices.Backward(m.Comments) {
		line, column := m.Position(c.Start)
		alone := strings.TrimSpace(string(m.Source[c.Start-column:c.Start])) == ""
		if line > last || line < first && (!alone || m.Line(c.End) < first-1 || column > len(n.Indent())) {
			continue
		}
		first = min(first, line)
		for i, text := range slices.Backward(strings.Split(string(m.Source[c.Start:c.End]), "\n")) {
			found = append(found, wiring.Comment{Line: line + i, Text: strings.Trim(text, " \t\r#/*\"'")})
		}
	}
	slices.Reverse(found)
	return found
}

var (
	identifier = regexp.MustCompile(`[A-Za-z_$][\w$]*`)
	// prose matches a run of words that no line of code has. A name in a sentence is not looked for.
	prose = regexp.MustCompile(`([A-Za-z]+ ){5}[A-Za-z]`)
)

// inspected gives the guards whose names or conditions a test holds as text, if it reads source.
func (a *analysis) inspected(used []*syntax.Node, guards []string) []string {
	if !slices.ContainsFunc(used, a.readsSource) {
		return nil
	}
	var found []string
	for _, d := range used {
		found = appendNew(found, a.soughtIn(d, guards)...)
	}
	return found
}

// soughtIn gives the guards that the texts of a definition name. It remembers its answers, since many tests share a helper.
func (a *analysis) soughtIn(definition *syntax.Node, guards []string) []string {
	found, known := a.sought[definition]
	if !known {
		parts(definition, func(n *syntax.Node) {
			if n.Kind != syntax.String || prose.MatchString(n.Text) || n.Parent.Is(syntax.Call) && wordsOf(chain(n.Parent)).any(vocab("patch setattr mock spy")) {
				return
			}
			for _, guard := range guards {
				if sought.Names(n.Text, guard) {
					found = appendNew(found, guard)
				}
			}
		})
		a.sought[definition] = found
	}
	return found
}

// readsSource remembers its answers, since many tests share a helper.
func (a *analysis) readsSource(definition *syntax.Node) bool {
	reads, known := a.sourceReaders[definition]
	if !known {
		parts(definition, func(n *syntax.Node) {
			reads = reads || n.Kind == syntax.Call && a.Dialect.ReadsSource(n) || n.Kind == syntax.Attr && n.Text == "co_names"
		})
		a.sourceReaders[definition] = reads
	}
	return reads
}

var starters = vocab(`subprocess runpy importlib importlib.util multiprocessing child_process node:child_process execa`)

// startsCode tells whether a test module may run code that it does not import.
func startsCode(m *syntax.Module) bool {
	for n := range m.Top.Body.Deep() {
		if m.Role != syntax.Test {
			break
		} else if n.Kind == syntax.Import && starters.has(n.Text) {
			return true
		}
	}
	return false
}

// unitsReaching gives the units whose tests load one of the modules, or may start
// it some other way: those too that load no production code at all.
func (a *analysis) unitsReaching(modules ...*syntax.Module) []string {
	if a.digests.units == nil {
		a.digests.units = map[string]map[*syntax.Module]bool{}
		for _, t := range a.Tests {
			if _, known := a.digests.units[t.Unit]; !known {
				loaded := a.imports(t.Node.In.Module)
				opaque := slices.ContainsFunc(slices.Collect(maps.Keys(loaded)), startsCode)
				maps.DeleteFunc(loaded, func(m *syntax.Module, _ bool) bool { return opaque || m.Role != syntax.Production })
				a.digests.units[t.Unit] = loaded
			}
		}
	}
	var units []string
	for unit, loaded := range a.digests.units {
		if len(loaded) == 0 || slices.ContainsFunc(modules, func(m *syntax.Module) bool { return loaded[m] }) {
			units = append(units, unit)
		}
	}
	slices.Sort(units)
	return units
}
