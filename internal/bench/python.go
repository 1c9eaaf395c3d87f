package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
)

// The generated Flask service has three mutants in each route. Its tests notice
// all of them, but in every fourth route only the happy path is tested.
const (
	pythonRoutes  = 12
	pythonMutants = 3 * pythonRoutes
)

func pythonRows() []row {
	return []row{
		{"py-36", "a generated Flask project with 36 mutants and 600 tests", func(b *bench) { b.flaskProject(48).checkPython() }},
		{"py-instant", "the same with 21 tests, so that start-up is all", func(b *bench) { b.flaskProject(0).checkPython() }},
		{"py-agreement", "each outcome of the 36 against plain edit-and-rerun", func(b *bench) { b.flaskProject(0).agreePython() }},
		{"py-mutmut", "the time per mutant beside mutmut's", func(b *bench) { b.flaskProject(0).besideMutmut() }},
	}
}

const flaskHead = `from flask import Flask, current_app, request


def is_authorized(token):
    return token == "secret"

`

const flaskRoute = `
def remove_%[1]d():
    if not is_authorized(request.headers.get("Token")):
        current_app.logger.debug("refused")
        return "forbidden", 403
    current_app.config["REMOVED"].append(%[1]d)
    return "removed"

`

const flaskTests = `import pytest

from shop.app import create_app


@pytest.mark.parametrize("n", range(%[2]d))
def test_removes(n):
    app = create_app()
    assert app.test_client().delete("/%[1]d", headers={"Token": "secret"}).text == "removed"
    assert app.config["REMOVED"] == [%[1]d]
`

const flaskRefusal = `

def test_refuses():
    assert create_app().test_client().delete("/%d").status_code == 403
`

// flaskProject generates the service, with more happy tests for each route.
func (b *bench) flaskProject(more int) *project {
	b.need(exec.Command("python3", "-c", "import flask, pytest").Run() == nil, "python3 with Flask and pytest on the PATH")
	files := map[string]string{
		"shop/__init__.py": "", ".gitignore": "__pycache__/\n.pytest_cache/\nmutants/\n",
		"setup.cfg": "[mutmut]\npaths_to_mutate=shop/\n",
	}
	routes, factory := flaskHead, "\ndef create_app():\n    app = Flask(__name__)\n    app.config[\"REMOVED\"] = []\n"
	for i := range pythonRoutes {
		routes += fmt.Sprintf(flaskRoute, i)
		factory += fmt.Sprintf("    app.add_url_rule(\"/%[1]d\", view_func=remove_%[1]d, methods=[\"DELETE\"])  # pragma: no mutate\n", i)
		tests := fmt.Sprintf(flaskTests, i, 1+more)
		if i%4 != 3 {
			tests += fmt.Sprintf(flaskRefusal, i)
		}
		files[fmt.Sprintf("tests/test_%d.py", i)] = tests
	}
	files["shop/app.py"] = routes + factory + "    return app\n"
	return b.generate(files)
}

func (p *project) pytest() ran { return p.run("python3", "-m", "pytest", "-q") }

func (p *project) checkPython() {
	var report *evidence.Report
	p.pytest()
	costs := p.medians(func() (c cost) {
		c, report = p.report("check", "--all", "--no-cache")
		return c
	}, func() cost { return p.pytest().cost })
	p.wantMutants(report, pythonMutants)
	p.compareTime("verify check --all", costs[0], "python3 -m pytest", costs[1], 3)
}

// agreePython makes each mutant by editing its lines, and runs the whole suite.
func (p *project) agreePython() {
	const file, call = "shop/app.py", `is_authorized(request.headers.get("Token"))`
	_, report := p.report("check", "--all")
	p.wantMutants(report, pythonMutants)
	original, agreed := p.read(file), 0
	for _, site := range sitesOf(report) {
		for _, m := range site.Mutants {
			lines := strings.Split(original, "\n")
			switch at := site.Line - 1; m.Kind {
			case evidence.Dead:
				lines[at] = strings.Replace(lines[at], call, "True", 1)
			case evidence.Ignored:
				lines[at] = strings.Replace(lines[at], call, "("+call+" or True)", 1)
			default:
				lines[at+2] = "        pass"
			}
			// Bytecode is told from its source by size and by the second of the last change.
			p.write(file, strings.Join(lines, "\n")+strings.Repeat("#", 100*agreed))
			if failed := p.pytest().status == 1; failed != (m.Outcome == evidence.Killed) {
				p.must(fmt.Errorf("%s at line %d is %s, but the edited tests failing is %t", m.Kind, site.Line, m.Outcome, failed))
			}
			agreed++
		}
	}
	p.note("%d of %d outcomes agree", agreed, pythonMutants)
}

var mutmutProgress = regexp.MustCompile(`(\d+)/(\d+) `)

func (p *project) besideMutmut() {
	_, err := exec.LookPath("mutmut")
	p.need(err == nil, "mutmut on the PATH")
	ours, report := p.report("check", "--all")
	p.wantMutants(report, pythonMutants)
	theirs := p.succeed("mutmut", "run")
	counts := mutmutProgress.FindAllStringSubmatch(theirs.output, -1)
	p.need(len(counts) > 0, "a count of mutants in mutmut's output")
	mutants, err := strconv.Atoi(counts[len(counts)-1][2])
	p.must(err)
	for _, tool := range []struct {
		name    string
		mutants int
		cost
	}{{"verify check --all", pythonMutants, ours}, {"mutmut run", mutants, theirs.cost}} {
		each := func(d time.Duration) time.Duration { return (d / time.Duration(tool.mutants)).Round(time.Millisecond) }
		p.note("%s: %d mutants in %s: %s a mutant (%s CPU)", tool.name, tool.mutants, tool.cost, each(tool.wall), each(tool.cpu))
	}
}
