package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
)

// jsPackages is where make installs Vitest and StrykerJS.
const jsPackages = ".tools/stryker/node_modules"

func jsRows() []row {
	const slow = 5 * time.Second
	return []row{
		{"js-node", "36 mutants under node:test, with a five-second suite", jsService{"node:test", slow}.checkAll},
		{"js-node-instant", "the same with no waiting, so that start-up is all", jsService{"node:test", 0}.checkAll},
		{"js-vitest", "36 mutants under Vitest, with a five-second suite", jsService{"vitest", slow}.checkAll},
		{"js-vitest-instant", "the same with no waiting", jsService{"vitest", 0}.checkAll},
		{"js-agreement", "each outcome of the 36 against plain edit-and-rerun", jsAgreement},
		{"js-stryker", "time per mutant beside StrykerJS, under Vitest", besideStryker},
	}
}

// jsService is a project of two modules with six guarded handlers each. Of every three
// handlers, one has a full test, one a test of its status alone, and one no refusing test.
type jsService struct {
	runner string
	// slow is how long each test file waits in a test that reaches no guard.
	slow time.Duration
}

const (
	jsModules, jsHandlers = 2, 6
	jsMutants             = jsModules * jsHandlers * 3

	jsHandler = `
export function handle%d(req, res, store) {
  if (!isAuthorized(req)) {
    res.reply(401);
    return;
  }
  store.remove(%[1]d);
  res.reply(204);
}
`
	jsTestHead = `import assert from 'node:assert';
import { test } from '%s';
import * as api from '../src/api%d.js';

function ask(handler, token) {
  const seen = { removed: 0 };
  handler({ token }, { reply: (status) => (seen.status ??= status) }, { remove: () => seen.removed++ });
  return seen;
}

test('waits', { timeout: 60000 }, () => new Promise((done) => setTimeout(done, %d)));
`
)

func (s jsService) generate(b *bench) *project {
	files := map[string]string{
		".gitignore":   "node_modules\n",
		"package.json": fmt.Sprintf(`{"private": true, "type": "module", "scripts": {"test": %q}}`, strings.Join(s.command(), " ")),
		"src/auth.js":  "export const isAuthorized = (req) => req.token === 'good';\n",
	}
	for m := range jsModules {
		source, tests := "import { isAuthorized } from './auth.js';\n", fmt.Sprintf(jsTestHead, s.runner, m, s.slow.Milliseconds())
		for h := range jsHandlers {
			source += fmt.Sprintf(jsHandler, h)
			tests += fmt.Sprintf("test('allows %d', () => assert.deepEqual(ask(api.handle%[1]d, 'good'), { removed: 1, status: 204 }));\n", h)
			if check := []string{"deepEqual(%s, { removed: 0, status: 401 })", "equal(%s.status, 401)", ""}[h%3]; check != "" {
				tests += fmt.Sprintf("test('refuses %d', () => assert."+check+");\n", h, fmt.Sprintf("ask(api.handle%d, 'bad')", h))
			}
		}
		files[fmt.Sprintf("src/api%d.js", m)], files[fmt.Sprintf("test/api%d.test.js", m)] = source, tests
	}
	p := b.generate(files)
	if s.runner == "vitest" {
		installed, err := filepath.Abs(jsPackages)
		entries, _ := os.ReadDir(installed)
		b.need(err == nil && len(entries) > 0, "Vitest and StrykerJS in "+jsPackages)
		p.write("node_modules/.keep", "")
		for _, entry := range entries {
			b.must(os.Symlink(filepath.Join(installed, entry.Name()), filepath.Join(p.root, "node_modules", entry.Name())))
		}
	}
	return p
}

// command runs the suite with both files at once, whatever the number of cores.
func (s jsService) command() []string {
	if s.runner == "vitest" {
		return []string{"node", "node_modules/vitest/vitest.mjs", "run", "--maxWorkers=2"}
	}
	return []string{"node", "--test", "--test-concurrency=2"}
}

func (s jsService) checkAll(b *bench) {
	p := s.generate(b)
	var report *evidence.Report
	costs := b.medians(func() (c cost) {
		c, report = p.report("check", "--all", "--no-cache")
		return c
	}, func() cost { return p.succeed(s.command()...).cost })
	b.wantMutants(report, jsMutants)
	b.compareTime("verify check --all", costs[0], fmt.Sprintf("one plain run (%s of waiting)", s.slow), costs[1], 3)
}

func jsAgreement(b *bench) {
	s := jsService{runner: "node:test"}
	p := s.generate(b)
	_, report := p.report("check", "--all")
	b.wantMutants(report, jsMutants)
	edits := map[evidence.MutantKind]*strings.Replacer{
		evidence.Dead:     strings.NewReplacer("!isAuthorized(req)", "false && !isAuthorized(req)"),
		evidence.Ignored:  strings.NewReplacer("!isAuthorized(req)", "!isAuthorized(req) && false"),
		evidence.NoReturn: strings.NewReplacer("return;", ""),
	}
	for _, site := range sitesOf(report) {
		original := p.read(site.File)
		for _, m := range site.Mutants {
			lines := strings.Split(original, "\n")
			for i := site.Line - 1; i < site.Line+2; i++ {
				lines[i] = edits[m.Kind].Replace(lines[i])
			}
			p.write(site.File, strings.Join(lines, "\n"))
			if red := p.run(s.command()...).status != 0; red != (m.Outcome == evidence.Killed) {
				b.must(fmt.Errorf("%s:%d: %s is %s, but with that edit the suite fails: %t", site.File, site.Line, m.Kind, m.Outcome, red))
			}
		}
		p.write(site.File, original)
	}
	b.note("all %d outcomes agree", jsMutants)
}

func besideStryker(b *bench) {
	p := jsService{runner: "vitest"}.generate(b)
	ours, report := p.report("check", "--all")
	b.wantMutants(report, jsMutants)
	theirs := p.succeed("node", "node_modules/@stryker-mutator/core/bin/stryker.js", "run", "--testRunner=vitest", "--reporters=json", "--concurrency=2")
	var result struct {
		Files map[string]struct{ Mutants []json.RawMessage }
	}
	b.must(json.Unmarshal([]byte(p.read("reports/mutation/mutation.json")), &result))
	count := 0
	for _, file := range result.Files {
		count += len(file.Mutants)
	}
	b.note("verify check --all: %s, %d mutants, %.0f ms each", ours, jsMutants, ours.wall.Seconds()*1000/jsMutants)
	b.note("stryker run: %s, %d mutants, %.0f ms each", theirs.cost, count, theirs.wall.Seconds()*1000/float64(count))
}
