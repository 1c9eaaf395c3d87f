package gotest

import (
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/load"
)

func launches(importPath string) bool {
	return importPath == "os/exec" || strings.HasSuffix(importPath, "/testscript") || strings.HasSuffix(importPath, "/gexec")
}

// Units gives the packages whose tests can run a function: those that link its
// package and, if a program runs it, those that start programs.
func (s *Suite) Units(f *graph.Func) []string {
	if s.testers == nil {
		s.indexTesters()
	}
	var units []string
	for _, p := range s.testers[f.Pkg] {
		units = append(units, p.PkgPath)
	}
	for p, starts := range s.launchers {
		if starts && (f.Run || s.Role(f.Pkg) == graph.Sample) {
			units = append(units, p.PkgPath)
		}
	}
	slices.Sort(units)
	return slices.Compact(units)
}

func (s *Suite) indexTesters() {
	s.testers = map[*load.Package][]*load.Package{}
	for _, p := range s.Packages {
		if !p.HasTests() {
			continue
		}
		seen := map[*load.Package]bool{}
		for queue := append(p.TestImports(), p); len(queue) > 0; queue = queue[1:] {
			linked := queue[0]
			if seen[linked] {
				continue
			}
			seen[linked], s.testers[linked] = true, append(s.testers[linked], p)
			queue = append(queue, linked.OwnImports()...)
			if s.Role(linked) != graph.Program && linked.Imports["os/exec"] != nil {
				s.launchers[p] = true
			}
		}
	}
}

// Mentions reports whether a test that can see a function uses its name.
func (s *Suite) Mentions(f *graph.Func) bool {
	return slices.ContainsFunc(s.mentions[f.Short()], func(p *load.Package) bool {
		return p == f.Pkg || f.Exported() && slices.Contains(p.TestImports(), f.Pkg)
	})
}

// Uses reports whether a package's tests use a name.
func (s *Suite) Uses(p *load.Package, name string) bool { return slices.Contains(s.mentions[name], p) }
