package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/wiring"
	"github.com/org/verify-action/wiring/golang"
)

// plainMutant is a mutant made by editing the file, with none of the instrumenter's code.
type plainMutant struct {
	wiring.Site
	kind   evidence.MutantKind
	source string
	killed bool // according to Verify, at any of the line's seams
}

// agree edits up to most mutants into the source, one at a time, and reruns the
// tests. Verify may be stricter than that, but only with exact unset.
func (p *project) agree(most int, exact bool) {
	_, report := p.report("check", "--all")
	all := p.plainMutants(report)
	red := failures(p.run("go", "test", "-vet=off", "./...").output)
	var agreed, stricter, wrong int
	var total cost
	for i := range min(most, len(all)) {
		m := all[i*len(all)/min(most, len(all))]
		original := p.read(m.File)
		p.write(m.File, m.source)
		r := p.run(append([]string{"go", "test", "-vet=off", "-timeout=2m", "-ldflags=-s -w"}, m.Units...)...)
		p.write(m.File, original)
		total.wall += r.wall
		switch failed := slices.ContainsFunc(failures(r.output), func(test string) bool { return !slices.Contains(red, test) }); {
		case strings.Contains(r.output, "[build failed]"):
			p.note("%s:%d %s: the plain edit does not compile", m.File, m.Line, m.kind)
		case failed == m.killed:
			agreed++
		case failed:
			stricter++
			p.note("%s:%d %s: a test fails, but that is no kill by Verify's rules", m.File, m.Line, m.kind)
		default:
			wrong++
			p.note("%s:%d %s: Verify reports a kill, but no test fails", m.File, m.Line, m.kind)
		}
	}
	p.note("%d agree, Verify is stricter on %d and wrong on %d; editing and rerunning took %.0f s", agreed, stricter, wrong, total.wall.Seconds())
	if wrong > 0 || exact && agreed != most {
		p.must(fmt.Errorf("the outcomes do not agree"))
	}
}

var failurePattern = regexp.MustCompile(`(?m)^\s*--- FAIL: \S+`)

func failures(output string) []string { return failurePattern.FindAllString(output, -1) }

// plainMutants gives those of the report's mutants that a simple edit can make.
func (p *project) plainMutants(report *evidence.Report) []plainMutant {
	files := strings.Split(strings.TrimSuffix(p.git("ls-files", "-z"), "\x00"), "\x00")
	found, err := golang.Analyze(p.ctx, wiring.Request{Dir: p.root, Files: files, Env: os.Environ(), Discover: true})
	p.must(err)
	ran, killed := map[string]bool{}, map[string]bool{}
	for _, site := range sitesOf(report) {
		for _, m := range site.Mutants {
			key := fmt.Sprint(site.File, ":", site.Line, m.Kind)
			ran[key] = ran[key] || m.Outcome != evidence.NotViable
			killed[key] = killed[key] || m.Outcome == evidence.Killed
		}
	}
	var mutants []plainMutant
	for _, site := range found.Sites {
		for _, kind := range []evidence.MutantKind{evidence.Dead, evidence.Ignored, evidence.NoReturn} {
			key := fmt.Sprint(site.File, ":", site.Line, kind)
			e := editor{site.Code.(*gosite.Site), p.read(site.File)}
			if source := e.mutate(kind); ran[key] && source != "" && len(site.Units) > 0 {
				ran[key] = false
				mutants = append(mutants, plainMutant{site, kind, source, killed[key]})
			}
		}
	}
	return mutants
}

// editor edits one site's file.
type editor struct {
	*gosite.Site
	source string
}

func (e editor) span(node ast.Node) (start, end int) {
	file := e.In.Pkg.Fset.File(node.Pos())
	return file.Offset(node.Pos()), file.Offset(node.End())
}

func (e editor) text(node ast.Node) string {
	start, end := e.span(node)
	return e.source[start:end]
}

// replace puts a node's text into a format.
func (e editor) replace(node ast.Node, format string) string {
	start, end := e.span(node)
	return e.source[:start] + strings.Replace(format, "%s", e.text(node), 1) + e.source[end:]
}

// mutate gives the file with the mutant, or "" where it takes more than a simple edit.
func (e editor) mutate(kind evidence.MutantKind) string {
	result := types.Default(e.In.Pkg.TypesInfo.TypeOf(e.Expr))
	_, basic := result.(*types.Basic)
	switch {
	case kind == evidence.NoReturn && len(e.Exits) == 1:
		if ret, ok := e.Exits[0].(*ast.ReturnStmt); ok && len(ret.Results) == 1 && e.text(ret.Results[0]) != "nil" {
			return e.replace(ret, "_ = "+e.text(ret.Results[0]))
		}
		return e.replace(e.Exits[0], "if false { %s }")
	case kind == evidence.Dead && e.Form == gosite.Wrap:
		return e.replace(e.Expr, e.text(e.Next))
	case kind == evidence.NoReturn || e.Allow == "" || e.Form != gosite.Call && e.Form != gosite.Inline:
		return ""
	case !basic && result != types.Universe.Lookup("error").Type():
		return ""
	}
	return e.replace(e.Expr, fmt.Sprintf("func() %s { if %t { _ = (%%s) }; return %s }()", result, kind == evidence.Ignored, e.Allow))
}
