package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
)

// besideGomutants marks the lines of four guards as changed. Verify is told those
// sites, since to it a new comment is no change.
func besideGomutants(b *bench) {
	_, err := exec.LookPath("gomutants")
	b.need(err == nil, "gomutants on the PATH")
	p := b.cloneCheckout("go.mod")
	_, report := p.report("check", "--all")
	var sites []string
	for _, site := range sitesOf(report) {
		at := fmt.Sprintf("--site=%s:%d", site.File, site.Line)
		reached := site.Status == evidence.SiteProven || site.Status == evidence.SiteWeak
		if len(sites) < 4 && reached && !slices.Contains(sites, at) && p.markGuard(site) {
			sites = append(sites, at)
		}
	}
	b.need(len(sites) == 4, "a checkout whose tests reach four guards")
	ours, report := p.report(append([]string{"check", "--all", "--no-cache"}, sites...)...)
	b.describe(report)

	output := filepath.Join(b.dir, "mutants.json")
	theirs := p.succeed("gomutants", "--changed-since", "main", "--cache=off", "-o", output, "./...")
	var tried struct {
		Killed int `json:"mutants_killed"`
		Lived  int `json:"mutants_lived"`
	}
	data, err := os.ReadFile(output)
	b.must(errors.Join(err, json.Unmarshal(data, &tried)))
	if tried.Killed+tried.Lived == 0 {
		b.must(errors.New("gomutants tried no mutant"))
	}
	b.compareTime("verify check", ours, fmt.Sprintf("gomutants --changed-since main ./..., %d mutants", tried.Killed+tried.Lived), theirs.cost, 0.1)
}

// markGuard adds a comment to each line from a site to the end of the "if" that tests
// its verdict, and reports whether there is such an "if".
func (p *project) markGuard(site evidence.Site) bool {
	source, positions := p.read(site.File), token.NewFileSet()
	file, err := parser.ParseFile(positions, site.File, source, 0)
	p.must(err)
	for n := range ast.Preorder(file) {
		test, ok := n.(*ast.IfStmt)
		if !ok {
			continue
		}
		if below := positions.Position(test.Pos()).Line - site.Line; below == 0 || below == 1 {
			lines := strings.Split(source, "\n")
			for line := site.Line; line <= positions.Position(test.End()).Line; line++ {
				lines[line-1] += " // changed"
			}
			p.write(site.File, strings.Join(lines, "\n"))
			return true
		}
	}
	return false
}
