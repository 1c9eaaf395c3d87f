package python

import (
	"path"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

func isTestFile(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") || strings.HasSuffix(name, "_tests.py") || name == "tests.py" || name == "test.py"
}

// findTests lists the tests, with pytest's node ids as their ids and their files as units.
func findTests(program *values.Program, modules []*syntax.Module) []script.Test {
	var tests []script.Test
	for _, m := range modules {
		fixtures, choosers := fixturesOf(m), choosersOf(m)
		add := func(prefix string, f *syntax.Func, support []*syntax.Func) {
			id := m.File + "::" + prefix + f.Name
			if !strings.HasPrefix(f.Name, "test") || isFixture(f) {
				return
			}
			test := script.Test{Test: wiring.Test{ID: id, Name: f.Name, Unit: m.File, Placeholder: onlySkips(f)}, Node: f.Node, Support: append(supportOf(f, support, fixtures), choosers...)}
			if i := slices.IndexFunc(tests, func(t script.Test) bool { return t.ID == id }); i < 0 {
				tests = append(tests, test)
			} else if tests[i].Node.Parent == f.Node.Parent {
				tests[i] = test // the later of two definitions is the one that runs
			}
		}
		for _, f := range m.Funcs {
			if f.Outer == m.Top && f.Class == nil && isTestFile(m.File) {
				add("", f, nil)
			}
		}
		for i, class := range m.Classes {
			if slices.ContainsFunc(m.Classes[i+1:], func(later *syntax.Class) bool {
				return later.Name == class.Name && later.Node.Parent == class.Node.Parent
			}) {
				continue // it is out of a runner's sight
			}
			methods := testMethods(program, class)
			for _, f := range methods {
				add(classPrefix(class), f, methods)
			}
		}
	}
	return tests
}

func classPrefix(class *syntax.Class) string {
	if outer := class.Node.MemberOf(); outer != nil {
		return classPrefix(outer) + class.Name + "::"
	}
	return class.Name + "::"
}

// testMethods gives the methods, inherited ones too, of a class that a runner collects.
func testMethods(program *values.Program, class *syntax.Class) []*syntax.Func {
	collected := strings.HasPrefix(class.Name, "Test") && isTestFile(class.Node.File()) ||
		slices.ContainsFunc(program.OutsideBases(class), func(base string) bool { return strings.HasSuffix(base, "TestCase") })
	if !collected || class.Node.In.Node != nil {
		return nil
	}
	var methods []*syntax.Func
	for _, ancestor := range program.Lineage(class) {
		methods = append(methods, values.Methods(ancestor)...)
	}
	return methods
}

func isFixture(f *syntax.Func) bool {
	return f.Node != nil && slices.ContainsFunc(f.Node.List, func(d *syntax.Node) bool { return d.Last() == "fixture" })
}

// fixturesOf gives the fixtures that a test file can use, nearest first.
func fixturesOf(m *syntax.Module) []*syntax.Func {
	var fixtures []*syntax.Func
	for _, source := range append([]*syntax.Module{m}, m.Loads...) {
		for _, f := range source.Funcs {
			if source.Role == syntax.Test && f.Class == nil && (isFixture(f) || source == m && isSetUp(f)) {
				fixtures = append(fixtures, f)
			}
		}
	}
	return fixtures
}

// choosersOf gives the statements that define a load_tests for a file or for one of its packages. That picks the tests which unittest runs.
func choosersOf(m *syntax.Module) []*syntax.Node {
	var found []*syntax.Node
	for _, source := range append([]*syntax.Module{m}, m.Loads...) {
		if source == m || path.Base(source.File) == "__init__.py" {
			for _, s := range source.Top.Body.List {
				if strings.Contains(s.Source(), "load_tests") {
					found = append(found, s)
				}
			}
		}
	}
	return found
}

func isSetUp(f *syntax.Func) bool {
	name := strings.TrimPrefix(strings.ToLower(f.Name), "async")
	return strings.HasPrefix(name, "setup") || strings.HasPrefix(name, "teardown")
}

// supportOf gives the set-up methods and the fixtures that run for a test.
func supportOf(test *syntax.Func, methods, fixtures []*syntax.Func) []*syntax.Node {
	used := []*syntax.Func{test}
	candidates := slices.Concat(methods, fixtures)
	for _, f := range candidates {
		if isSetUp(f) || slices.ContainsFunc(f.Node.List, func(d *syntax.Node) bool { return d.Is(syntax.Call) && d.Arg(-1, "autouse") != nil }) {
			used = append(used, f)
		}
	}
	var support []*syntax.Node
	for i := 0; i < len(used); i++ {
		support = append(support, used[i].Node)
		for _, param := range used[i].Params {
			j := slices.IndexFunc(candidates, func(f *syntax.Func) bool { return f.Name == param.Text && isFixture(f) })
			if j >= 0 && !slices.Contains(used, candidates[j]) {
				used = append(used, candidates[j])
			}
		}
	}
	return support[1:]
}

func readsSource(program *values.Program, call *syntax.Node) bool {
	if slices.ContainsFunc(program.Paths(call.X), func(p string) bool { return strings.HasPrefix(p, "inspect.getsource") || p == "ast.parse" }) {
		return true
	}
	if name := call.Last(); name != "open" && name != "read_text" && name != "read_bytes" {
		return false
	}
	return namesSource(program, call, 3)
}

// namesSource tells whether an expression, or a variable in it, holds the path of a Python file.
func namesSource(program *values.Program, n *syntax.Node, depth int) bool {
	return n.Has(func(part *syntax.Node) bool {
		if part.Kind == syntax.String && strings.HasSuffix(part.Text, ".py") || part.Kind == syntax.Attr && (part.Text == "__file__" || part.Text == "getfile") {
			return true
		}
		return depth > 0 && part.Kind == syntax.Name && slices.ContainsFunc(program.Definitions(part), func(d *syntax.Node) bool {
			return d.Is(syntax.Assign, syntax.Loop) && namesSource(program, d.Y, depth-1)
		})
	})
}

// onlySkips tells a test that has no fixture, and does nothing but pass or skip itself.
func onlySkips(f *syntax.Func) bool {
	return !slices.ContainsFunc(f.Params, func(param *syntax.Node) bool { return param.Text != "self" }) && !f.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Call && n.Last() != "skip" && n.Last() != "skipTest"
	})
}
