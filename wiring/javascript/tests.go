package javascript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/internal/script"
	"github.com/org/verify-action/wiring/internal/script/values"
)

var (
	testWords  = strings.Fields("test it specify xit xtest fit")
	suiteWords = strings.Fields("describe suite context xdescribe fdescribe")
	hookWords  = strings.Fields("before after beforeAll afterAll beforeEach afterEach setup teardown suiteSetup suiteTeardown")
	modifiers  = strings.Fields("only skip todo each for concurrent sequential shuffle fails failing skipIf runIf")
	// browserRunners drive a deployed application, which no mutant can reach.
	browserRunners = []string{"@playwright/test", "cypress"}
)

// testFinder lists the tests that one file declares. A test's id is its file and
// its titles, joined by " > "; a title's computed parts read "${…}".
type testFinder struct {
	values *values.Program
	module *syntax.Module
	taken  map[string]int
	tests  []script.Test
}

func findTests(program *values.Program, m *syntax.Module) []script.Test {
	inBrowser := strings.Contains(m.File, "cypress/") || m.Top.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Import && slices.Contains(browserRunners, n.Text)
	})
	if m.Role != syntax.Test || inBrowser {
		return nil
	}
	f := &testFinder{values: program, module: m, taken: map[string]int{}}
	f.scope(m.Top.Body, m.File, nil)
	return f.tests
}

// scope goes through a file's or a suite's body. hooks holds those of the suites around it.
func (f *testFinder) scope(body *syntax.Node, id string, hooks []*syntax.Node) {
	for n := range body.All() {
		if slices.Contains(hookWords, f.word(n)) {
			hooks = append(slices.Clip(hooks), n)
		}
	}
	f.declarations(body, func(call *syntax.Node, word string) {
		if slices.Contains(suiteWords, word) {
			if inner := f.callback(call); inner != nil {
				f.scope(inner.Body, id+" > "+titleOf(call), hooks)
			}
			return
		}
		f.tests = append(f.tests, script.Test{Test: f.test(call, id), Node: call, Support: hooks})
	})
}

// declarations visits the outermost calls that declare a test or a suite, also in loops' callbacks.
func (f *testFinder) declarations(body *syntax.Node, visit func(call *syntax.Node, word string)) {
	var declared *syntax.Node
	for n := range body.All() {
		word := f.word(n)
		switch {
		case declared.Holds(n):
		case slices.Contains(testWords, word) || slices.Contains(suiteWords, word):
			declared = n
			visit(n, word)
		case n.Kind == syntax.Def && (n.Parent.Is(syntax.Call) || n.Func.Private && testName.MatchString(f.module.File)):
			f.declarations(n.Func.Body, visit)
		case n.Kind == syntax.Call && n.Parent.Is(syntax.Block) && n.In.Module == f.module:
			// Tests that several files share are those of each file that calls for them.
			if shared := f.values.Callees(n); len(shared) == 1 && shared[0].Func.Module != f.module && shared[0].Func.Module.Role == syntax.Test {
				f.declarations(shared[0].Func.Body, visit)
			}
		}
	}
}

func (f *testFinder) test(call *syntax.Node, parent string) wiring.Test {
	name := titleOf(call)
	test := wiring.Test{
		ID: parent + " > " + name, Name: name, Unit: f.module.File,
		File: call.File(), Line: call.Line(), EndLine: call.In.Module.Line(call.End),
		Placeholder: len(call.List) == 1 && call.List[0].Is(syntax.String) || len(call.List) == 2 && call.List[1].Is(syntax.Def) && len(call.List[1].Func.Body.List) == 0,
	}
	id := test.ID
	if f.taken[id]++; f.taken[id] > 1 {
		test.ID += fmt.Sprintf(" #%d", f.taken[id])
	}
	if inner := f.callback(call); inner != nil {
		f.declarations(inner.Body, func(sub *syntax.Node, word string) {
			if title := sub.Arg(0, ""); slices.Contains(testWords, word) && title.Is(syntax.String) && len(title.List) == 0 {
				test.Subtests = append(test.Subtests, f.test(sub, id))
			}
		})
	}
	return test
}

// word gives the runner's function that a call is, less its modifiers, or "".
func (f *testFinder) word(call *syntax.Node) string {
	if call.Kind != syntax.Call || call.Parent.Is(syntax.Call) && call.Parent.X == call || len(call.List) == 0 {
		return ""
	}
	callee := call.X
	for callee.Is(syntax.Call) || callee.Is(syntax.Attr) && slices.Contains(modifiers, callee.Text) {
		callee = callee.X
	}
	for _, path := range f.values.Paths(callee) {
		if module, name, _ := strings.Cut(path, "."); slices.Contains([]string{"test", "vitest", "@jest/globals", "mocha"}, module) {
			if name, _, _ = strings.Cut(strings.TrimPrefix(name, "test."), "("); name == "" || name == "extend" {
				return "test"
			}
			return name
		}
	}
	// A method counts only on a test's context, as in t.test('title', fn), and not on a pattern.
	if callee.Is(syntax.Name) || callee.Is(syntax.Attr) && callee.Text == "test" && call.List[len(call.List)-1].Is(syntax.Def) {
		if !slices.ContainsFunc(f.values.Of(callee), func(v values.Value) bool { return v.Kind == values.Function && v.Func.Module.Role != syntax.Test }) {
			return callee.Text
		}
	}
	return ""
}

func (f *testFinder) callback(call *syntax.Node) *syntax.Func {
	for _, arg := range slices.Backward(call.List) {
		if found := f.values.Callable(f.values.Of(arg)); len(found) > 0 && found[0].Func.Module == call.In.Module && !found[0].Func.Body.Holds(call) {
			return found[0].Func
		}
	}
	return nil
}

func titleOf(call *syntax.Node) string {
	hole := func(n *syntax.Node) string {
		return "${" + strings.NewReplacer("{", "", "}", "", " > ", ">").Replace(n.Brief()) + "}"
	}
	switch title := call.List[0]; {
	case title.Kind == syntax.String:
		text := title.Text
		for _, part := range title.List {
			text = strings.Replace(text, syntax.Hole, hole(part), 1)
		}
		return text
	case title.Kind == syntax.Def && title.Func.Name != "":
		return title.Func.Name
	case title.Kind == syntax.Def:
		return "<anonymous>"
	default:
		return hole(title)
	}
}
