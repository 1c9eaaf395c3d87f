package python

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/internal/script"
	"github.com/org/verify-action/wiring"
)

// probePlan tells the run-time package what to instrument; see plan.py.
type probePlan struct {
	Dir     string        `json:"dir"`
	Origin  string        `json:"origin"`
	Skip    []string      `json:"skip"`
	Places  []*place      `json:"places"`
	Targets []probeTarget `json:"targets"`
	// Seams holds, by file, where the seams start.
	Seams map[string][]string `json:"seams"`
	// Guards holds, by file, where the guards start that count their runs.
	Guards map[string][]string `json:"guards"`
	// Modules holds the files of the instrumented packages, by the names under which they are imported.
	Modules   map[string]string `json:"modules"`
	TestFiles []string          `json:"test_files"`
}

type place struct {
	File  string      `json:"file"`
	Form  string      `json:"form"`
	Style string      `json:"style"`
	Span  string      `json:"span"`
	Next  string      `json:"next"`
	Sites []probeSite `json:"sites"`
}

type probeSite struct {
	ID    string `json:"id"`
	Guard string `json:"guard"`
	Seam  string `json:"seam"`
	// Counted is the file and start of a guard that a test could replace.
	Counted string `json:"counted"`
	// Among holds the guard's file and the lines from its first decorator to its def.
	Among        []any           `json:"among"`
	Tests        map[string]bool `json:"tests"`
	Exits        []string        `json:"exits"`
	Raises       bool            `json:"raises"`
	Allow        string          `json:"allow"`
	Data         bool            `json:"data"`
	Asynchronous bool            `json:"asynchronous"`
	// Parts is the number of variables that the result is unpacked into, or 0.
	Parts int `json:"parts"`
}

type probeTarget struct {
	File    string              `json:"file"`
	Span    string              `json:"span"`
	Kind    evidence.MutantKind `json:"kind"`
	ID      string              `json:"id"`
	Changed bool                `json:"changed"`
}

var formNames = map[scriptsite.Form]string{scriptsite.Call: "call", scriptsite.Inline: "inline", scriptsite.Wrap: "wrap", scriptsite.Use: "use"}

func planProbes(plan mutation.Plan) (*probePlan, []mutation.Mutant) {
	p := &probePlan{
		Dir: plan.Dir, Origin: plan.Origin, Skip: append([]string{}, plan.Skip...), Places: []*place{}, Targets: []probeTarget{},
		Seams: map[string][]string{}, Guards: map[string][]string{}, Modules: map[string]string{}, TestFiles: append([]string{}, plan.Units...),
	}
	var mutants []mutation.Mutant
	places := map[*syntax.Node]*place{}
	for _, site := range plan.Sites {
		mutants = append(mutants, mutantsOf(site)...)
		code := site.Code.(*scriptsite.Site)
		if places[code.Expr] == nil {
			places[code.Expr] = &place{File: code.Expr.File(), Form: formNames[code.Form], Style: code.Style, Span: span(code.Expr), Next: span(code.Next)}
			p.Places = append(p.Places, places[code.Expr])
		}
		places[code.Expr].Sites = append(places[code.Expr].Sites, p.site(site, code))
	}
	for _, m := range modulesOf(plan.Map) {
		targets := append(script.Targets(m, plan.Changed[m.File]), script.ValueTargets(m, plan.Changed[m.File])...)
		for f, id := range script.Forgeable(targets) {
			p.Targets = append(p.Targets, probeTarget{File: m.File, Span: span(f.Node), Kind: mutation.WrongResult, ID: id})
		}
		for _, target := range targets {
			p.Targets = append(p.Targets, probeTarget{m.File, span(target.Node), target.Sabotage.Kind, target.Sabotage.ID, target.Changed})
			if target.Sabotage.ID != "" {
				mutants = append(mutants, target.Sabotage)
			}
		}
		p.noteModule(m)
	}
	return p, mutants
}

func modulesOf(m *wiring.Map) []*syntax.Module {
	if m != nil {
		if program, ok := m.Code.(*scriptsite.Program); ok {
			return program.Modules
		}
	}
	return nil
}

func (p *probePlan) noteModule(m *syntax.Module) {
	_, below, inSource := strings.Cut("/"+m.File, "/src/")
	switch {
	case m.Role == syntax.Test:
		p.TestFiles = append(p.TestFiles, m.File)
	case m.Role != syntax.Production:
	case inSource:
		p.Modules[importName(below)] = m.File
	case path.Base(m.File) == "__init__.py":
		p.Modules[importName(m.File)] = m.File
	}
}

func importName(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"), "/", ".")
}

func mutantsOf(site wiring.Site) []mutation.Mutant {
	code, mutants := site.Code.(*scriptsite.Site), script.Mutants(site, true)
	for i := range mutants {
		switch {
		case code.Expr.Parent.Is(syntax.ClassDef) && code.Form == scriptsite.Wrap:
			mutants[i].NotViable = "a class decorator cannot be switched off at run time"
		case mutants[i].Kind == evidence.Unawaited && code.Data:
			mutants[i].NotViable = "without its await, the code after the guard has no data to go on with"
		}
	}
	return mutants
}

func (p *probePlan) site(site wiring.Site, code *scriptsite.Site) probeSite {
	s := probeSite{
		ID: site.ID, Guard: site.Guard, Tests: map[string]bool{}, Exits: []string{}, Raises: code.Raises, Allow: code.Allow, Data: code.Data,
		Asynchronous: code.Await != nil || code.Guard != nil && code.Guard.Async,
	}
	if code.Seam != nil && code.Seam.Node != nil {
		file, start := code.Seam.Module.File, position(code.Seam.Module, code.Seam.Node.Start)
		if s.Seam = file + ":" + start; !slices.Contains(p.Seams[file], start) {
			p.Seams[file] = append(p.Seams[file], start)
		}
	}
	if script.Replaceable(code) {
		file, start := code.Guard.Module.File, position(code.Guard.Module, code.Guard.Node.Start)
		s.Counted, p.Guards[file] = file+":"+start, append(p.Guards[file], start)
	}
	if code.Among {
		def := code.Guard.Node
		s.Among = []any{def.File(), append(slices.Clone(def.List), def)[0].Line(), def.Line()}
	}
	for _, test := range code.Tests {
		s.Tests[span(test.Expr)] = test.Allow
	}
	for _, exit := range code.Exits {
		s.Exits = append(s.Exits, span(exit))
	}
	if holder := code.Expr.Statement(); code.Form == scriptsite.Call && holder.Is(syntax.Assign) && holder.X.Is(syntax.Sequence) {
		s.Parts, s.Allow = len(holder.X.List), ""
	}
	return s
}

// span writes where a node lies, as Python's ast module counts.
func span(n *syntax.Node) string {
	if n == nil {
		return ""
	}
	return position(n.In.Module, n.Start) + "-" + position(n.In.Module, n.End)
}

func position(m *syntax.Module, offset int) string {
	const mark = "\ufeff"
	line, column := m.Position(offset)
	if line == 1 && bytes.HasPrefix(m.Source, []byte(mark)) {
		column -= len(mark)
	}
	return fmt.Sprintf("%d:%d", line, column)
}
