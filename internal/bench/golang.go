package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
)

func goRows() []row {
	small := service{packages: 4, handlers: 5}
	return []row{
		{"go-60", "a generated project with 60 mutants and an instant suite", func(b *bench) {
			b.wantMutants(b.generate(small.files()).checkAll(1.5), small.mutants())
		}},
		{"go-200", "a generated project with 210 mutants and a five-second suite", slowSuite},
		{"go-agreement", "each outcome of the 60 against plain edit-and-rerun", func(b *bench) {
			b.generate(small.files()).agree(small.mutants(), true)
		}},
		{"go-pull", "a change to one guard in 30 packages with a slow suite", pullRequest},
		{"go-scale", "ten times the packages, guards or tests", scale},
		{"go-guards", "static analysis of a generated project, beside deadcode", func(b *bench) {
			b.generate(service{packages: 30, handlers: 10}.files()).guards()
		}},
		{"go-checkout-all", "every guard of the checkout", func(b *bench) {
			p := b.cloneCheckout("go.mod")
			b.describe(p.checkAll(1.2))
			p.checkAgain()
		}},
		{"go-checkout-agreement", "a sample of the checkout's outcomes against plain edit-and-rerun", func(b *bench) {
			b.cloneCheckout("go.mod").agree(10, false)
		}},
		{"go-checkout-guards", "static analysis of the checkout, beside deadcode", func(b *bench) { b.cloneCheckout("go.mod").guards() }},
		{"go-checkout-gomutants", "a change to four of the checkout's guards, beside gomutants", besideGomutants},
	}
}

// editGo makes an edit that no build cache has seen.
func (p *project) editGo(file string) {
	p.write(file, p.read(file)+fmt.Sprintf("\nfunc benchEdit%d() {}\n", time.Now().UnixNano()))
}

// busiest gives the file with the most sites.
func (p *project) busiest(report *evidence.Report) string {
	file, count := "", map[string]int{}
	for _, site := range sitesOf(report) {
		if count[site.File]++; strings.HasSuffix(site.File, ".go") && count[site.File] > count[file] {
			file = site.File
		}
	}
	p.need(file != "", "a project with a guard in Go")
	return file
}

// goTest runs the whole suite. A checkout's may be red.
func (p *project) goTest() cost { return p.run("go", "test", "-count=1", "./...").cost }

// checkAll compares a check of every guard with one run of the suite, each after
// an edit and with warm build caches.
func (p *project) checkAll(target float64) *evidence.Report {
	p.goTest()
	_, report := p.report("check", "--all")
	file := p.busiest(report)
	costs := p.medians(func() (c cost) {
		p.editGo(file)
		c, report = p.report("check", "--all")
		return c
	}, p.goTest)
	p.compareTime("verify check --all", costs[0], "go test -count=1 ./...", costs[1], target)
	p.suite = costs[1]
	return report
}

// checkAgain follows checkAll with checks that the cache should answer.
func (p *project) checkAgain() {
	again := func() cost { c, _ := p.report("check", "--all"); return c }
	costs := p.medians(again, func() cost {
		p.write("README.md", time.Now().String())
		return again()
	})
	p.compareTime("the same tree again", costs[0], "that test run", p.suite, 0.1)
	p.compareTime("after an edit of README.md", costs[1], "that test run", p.suite, 0.1)
}

func slowSuite(b *bench) {
	s := service{packages: 2, handlers: 35, happy: 50, slow: 5 * time.Second}
	p := b.generate(s.files())
	b.wantMutants(p.checkAll(1.5), s.mutants())
	p.checkAgain()
}

// pullRequest changes a function that a weak site rests on, so the base is run too.
func pullRequest(b *bench) {
	p := b.generate(service{packages: 30, handlers: 5, happy: 10, slow: 500 * time.Millisecond}.files())
	const file = "api7/api.go"
	original := p.read(file)
	var report *evidence.Report
	check := func() (c cost) {
		p.write(file, strings.Replace(original, "s.remove(3)", fmt.Sprintf("s.remove(%d)", time.Now().UnixNano()), 1))
		c, report = p.report("check", "--base", "main", "--no-cache")
		return c
	}
	check()
	p.goTest()
	b.repeats = 1
	costs := b.medians(check, p.goTest)
	if b.describe(report) == 0 {
		b.must(errors.New("the check tried no mutant"))
	}
	b.compareTime("verify check", costs[0], "go test -count=1 ./...", costs[1], 1)
}

func scale(b *bench) {
	measure := func(s service) cost {
		p := b.generate(s.files())
		p.report("check", "--all")
		p.editGo("auth/auth.go")
		c, report := p.report("check", "--all")
		b.wantMutants(report, s.mutants())
		return c
	}
	one := measure(service{packages: 2, handlers: 5, happy: 50})
	for _, larger := range []struct {
		what string
		service
	}{
		{"packages", service{packages: 20, handlers: 5, happy: 50}},
		{"guards", service{packages: 2, handlers: 50, happy: 50}},
		{"tests", service{packages: 2, handlers: 5, happy: 580}},
	} {
		ten := measure(larger.service)
		b.compareTime("ten times the "+larger.what, ten, "the small project", one, 12)
		b.compareMemory(ten, one, 12)
	}
}

func (p *project) guards() {
	ours := func() cost { c, _ := p.report("guards"); return c }
	p.atMost("peak memory of verify guards in MiB, first run", float64(ours().peak>>20), 300)
	_, err := exec.LookPath("deadcode")
	p.need(err == nil, "deadcode on the PATH")
	costs := p.medians(ours, func() cost { return p.succeed("deadcode", "-test", "./...").cost })
	p.compareTime("verify guards", costs[0], "deadcode -test ./...", costs[1], 0.1)
	p.compareMemory(costs[0], costs[1], 0.1)
}
