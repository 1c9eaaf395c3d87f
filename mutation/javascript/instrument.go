package javascript

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/internal/script"
)

// instrumented is the rewritten code of a plan.
type instrumented struct {
	files   map[string]*file
	table   table
	mutants []mutation.Mutant
	// marks says what each function's body needs; marked keeps their order.
	marks  map[*syntax.Func]*mark
	marked []*syntax.Func
}

// table is what the runtime knows of the code; reach.cjs describes the fields.
type table struct {
	Probes  []*probe `json:"probes"`
	Targets []target `json:"targets"`
}

type target struct {
	Sabotage string `json:"sabotage"`
	Changed  bool   `json:"changed"`
}

// file is one source file that is being rewritten.
type file struct {
	*script.Rewriter
	module *syntax.Module
}

// instrument puts every mutant of the plan behind a switch. Of two edits of one
// range the earlier is outside, so bodies come first, then statements, then sites.
func instrument(plan mutation.Plan) *instrumented {
	code := &instrumented{files: map[string]*file{}, marks: map[*syntax.Func]*mark{}}
	code.planProbes(plan)
	targets := code.planTargets(plan)
	for _, f := range code.marked {
		code.rewriteBody(f)
	}
	for i, t := range targets {
		code.rewriteTarget(i, t)
	}
	code.rewriteExits()
	for i, p := range code.table.Probes {
		code.rewriteSite(i, p)
	}
	return code
}

func (c *instrumented) planTargets(plan mutation.Plan) []script.Target {
	if len(plan.Changed) == 0 {
		return nil
	}
	var targets []script.Target
	for _, module := range plan.Map.Code.(*scriptsite.Program).Modules {
		if lines := plan.Changed[module.File]; lines != nil {
			targets = append(targets, script.Targets(module, lines)...)
		}
	}
	for i, t := range targets {
		if t.Sabotage.Kind == script.EmptyFunction {
			c.mark(t.Node.Func).target = &i
		}
		if t.Sabotage.ID != "" {
			c.mutants = append(c.mutants, t.Sabotage)
		}
		c.table.Targets = append(c.table.Targets, target{t.Sabotage.ID, t.Changed})
	}
	for f, id := range script.Forgeable(targets) {
		c.mark(f).forgeable = id
	}
	return targets
}

func (c *instrumented) fileOf(module *syntax.Module) *file {
	if c.files[module.File] == nil {
		f := &file{script.NewRewriter(module.Source), module}
		c.files[module.File] = f
		f.addPrologue()
	}
	return c.files[module.File]
}

func (c *instrumented) wrap(n *syntax.Node, before, after string) {
	c.fileOf(n.In.Module).Wrap(n.Start, n.End, before, after)
}

var (
	shebang   = regexp.MustCompile(`^(\x{FEFF})?(#!.*\n)?`)
	softBreak = regexp.MustCompile(`[;{,][ \t]*(\r?\n)|\n[ \t]*(\r?\n)`)
)

// addPrologue turns type checks off for a TypeScript file, since a probe hides
// from the compiler what a condition narrows, and types the probes so that the
// file's exports keep their types.
func (f *file) addPrologue() {
	if !isTypeScript(f.module.File) {
		return
	}
	source := f.module.Source
	start := len(shebang.Find(source))
	f.Insert(start, "// @ts-nocheck\n")
	if from, to, ok := f.spareBreak(start); ok {
		f.Join(from, to)
	}
	declaration := "\n;declare const __verify: {call<F>(p: number, f: object, g: F): F, forge(end: object): never} & " +
		"Record<'within' | 'among', <T>(f: number, body: () => T) => T> & " +
		"Record<'use' | 'inner' | 'outer' | 'decorator' | 'negate', <T>(p: number, v: T) => T> & " +
		"Record<'test' | 'inline', <T>(p: number, f: object, a: boolean, v: T) => T> & Record<string, any>;\n"
	if bytes.Contains(source, []byte("import")) || bytes.Contains(source, []byte("export")) {
		f.Insert(len(source), declaration)
	}
}

// spareBreak finds the first line break that means nothing, to make up for the
// line that the prologue takes.
func (f *file) spareBreak(start int) (from, to int, ok bool) {
	literal := map[int]int{}
	for _, comment := range f.module.Comments {
		literal[comment.Start] = comment.End
	}
	for n := range f.module.Top.Body.Deep() {
		if n.Kind == syntax.String || n.Kind == syntax.Other && strings.HasPrefix(n.Text, "jsx") {
			literal[n.Start] = n.End
		}
	}
	starts := slices.Sorted(maps.Keys(literal))
	for _, m := range softBreak.FindAllSubmatchIndex(f.module.Source[start:], -1) {
		from, to = start+max(m[2], m[4]), start+m[1]
		if !slices.ContainsFunc(starts, func(s int) bool { return s <= from && from <= literal[s] }) {
			return from, to, true
		}
	}
	return 0, 0, false
}
