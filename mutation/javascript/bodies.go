package javascript

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/mutation/internal/script"
)

// frame is the variable in which one run of a function keeps its visits of sites.
const frame = "__verifyFrame"

// ending is the variable in which one run of a function keeps what it returned or threw.
const ending = "__verifyEnd"

// mark says what the body of one function needs.
type mark struct {
	// number names the function at run time, from 1.
	number int
	// seam, among and counted are set where the runtime must see the function run.
	seam, among, counted bool
	holdsSite            bool
	// target is the number of its empty-function sabotage.
	target *int
	// forgeable is its id, if a trial may replace its result.
	forgeable string
}

func (c *instrumented) mark(f *syntax.Func) *mark {
	if c.marks[f] == nil {
		c.marked = append(c.marked, f)
		c.marks[f] = &mark{number: len(c.marked)}
	}
	return c.marks[f]
}

// enclosable tells whether a function's body means the same inside an inner function.
func enclosable(f *syntax.Func) bool {
	if f.Node == nil || f.Class != nil && f.Name == "constructor" {
		return false
	}
	redeclared := slices.ContainsFunc(f.Params, func(param *syntax.Node) bool {
		return param.Text != "" && regexp.MustCompile(`\bvar\s+`+regexp.QuoteMeta(param.Text)+`\b`).MatchString(f.Body.Source())
	})
	return !redeclared && (!generates(f) || !has(f.Body, syntax.Super))
}

func generates(f *syntax.Func) bool { return has(f.Body, syntax.Yield) }

func has(n *syntax.Node, kind syntax.Kind) bool {
	return n.Has(func(part *syntax.Node) bool { return part.Kind == kind })
}

// isExpression tells whether f is an arrow function with no braces.
func isExpression(f *syntax.Func) bool {
	return len(f.Body.List) == 1 && f.Body.List[0].Kind == syntax.Return && f.Body.List[0].Text == "implicit"
}

func (c *instrumented) rewriteBody(f *syntax.Func) {
	m, file := c.marks[f], c.fileOf(f.Module)
	if f.Node == nil {
		file.Insert(afterDirectives(f.Body, len(shebang.Find(f.Module.Source))), ";var "+frame+" = {};")
		return
	}
	var before, after string
	if m.counted {
		before += fmt.Sprintf("__verify.countRun(%d);", m.number)
	}
	async := map[bool]string{true: "async "}[f.Async]
	switch {
	case m.seam && generates(f):
		before += fmt.Sprintf("return yield* __verify.steps(%d, (%sfunction* () {", m.number, async)
		after = "}).apply(this, arguments));"
	case m.seam:
		before += fmt.Sprintf("return __verify.within(%d, %s() => {", m.number, async)
		after = "});"
	}
	if m.among {
		before += fmt.Sprintf("return __verify.among(%d, %s() => {", m.number, async)
		after = "});" + after
	}
	if m.holdsSite {
		before += "const " + frame + " = {};"
	}
	if m.forgeable != "" {
		before += "const " + ending + " = {}; try {"
		after = fmt.Sprintf("} catch (error) {throw %s.error = error} finally {if (__verify.forges(%q)) return __verify.forge(%[1]s)}", ending, m.forgeable) + after
	}
	if m.target != nil {
		before += emptying(f, *m.target)
	}
	if isExpression(f) {
		file.Wrap(f.Body.Start, f.Body.End, "{"+before+"return (", ");"+after+"}")
	} else {
		file.Wrap(afterDirectives(f.Body, f.Body.Start+1), f.Body.End-1, ";"+before, after)
	}
	if m.forgeable != "" {
		c.keepResults(f)
	}
}

// keepResults has each return of a function note its value.
func (c *instrumented) keepResults(f *syntax.Func) {
	for n := range f.Body.All() {
		if n.Kind == syntax.Return && n.X != nil {
			c.wrap(n.X, "("+ending+".value = (", "))")
		}
	}
}

// emptying gives the probe of a function's empty-function sabotage.
func emptying(f *syntax.Func, target int) string {
	if f.Class != nil && f.Name == "constructor" && has(f.Body, syntax.Super) {
		return fmt.Sprintf("__verify.ran(%d);", target)
	}
	return fmt.Sprintf("if (__verify.ran(%d)) return%s;", target, emptyResult(f))
}

// afterDirectives gives the end of the statements like "use strict" with which a
// block starts, and which must stay first, or with none gives start.
func afterDirectives(block *syntax.Node, start int) int {
	for _, n := range block.List {
		if n.Kind != syntax.String {
			break
		}
		start = n.End
	}
	return start
}

// emptyResult gives what an emptied function returns, so that its callers go on to their assertions.
func emptyResult(f *syntax.Func) string {
	for n := range f.Body.All() {
		switch {
		case n.Kind != syntax.Return:
		case n.X.Is(syntax.Dict):
			return " {}"
		case n.X.Is(syntax.Sequence):
			return " []"
		}
	}
	return ""
}

// rewriteTarget adds the probe of a changed statement or condition.
func (c *instrumented) rewriteTarget(number int, t script.Target) {
	n, ran := t.Node, fmt.Sprintf("__verify.ran(%d)", number)
	switch {
	case t.Sabotage.Kind == script.EmptyFunction:
	case t.Sabotage.Kind == script.NegateCondition:
		c.wrap(n, fmt.Sprintf("__verify.negate(%d, (", number), "))")
	case t.Sabotage.Kind == script.DropStatement && n.Is(syntax.Raise, syntax.Return):
		c.wrap(n, "{if (!"+ran+") ", "}")
	case t.Sabotage.Kind == script.DropStatement && n.Kind == syntax.Assign && n.Declares && n.Text == "":
		c.wrap(n.Y, "("+ran+" ? undefined : (", "))")
	case t.Sabotage.Kind == script.DropStatement:
		c.wrap(n, ran+" || (", ")")
	case n.Kind == syntax.Return && n.Text == "implicit":
		c.wrap(n.X, "("+ran+", ", ")")
	case n.Is(syntax.Return, syntax.Raise, syntax.Jump) || n.Kind == syntax.If && n.Text == "":
		c.wrap(n, "{"+ran+";", "}")
	case n.Is(syntax.Assign, syntax.Loop) && n.Y != nil && (n.Y.Kind != syntax.Dict || n.Y.Text != "enum"):
		c.wrap(n.Y, "("+ran+", ", ")")
	case n.Is(syntax.Call, syntax.Await, syntax.And, syntax.Or, syntax.Choice, syntax.Yield) && !n.X.Is(syntax.Super):
		c.wrap(n, ran+" || (", ")")
	}
}
