package javascript_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

func needNode(t *testing.T) {
	t.Helper()
	_, err := exec.LookPath("node")
	testkit.Need(t, "Node.js", err == nil)
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	needNode(t)
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// install links the packages that make has installed into a repository's node_modules.
func install(t *testing.T, repo *testkit.Repo) {
	t.Helper()
	entries, _ := os.ReadDir(tools(t))
	repo.Write("node_modules/.gitignore", "*\n")
	for _, entry := range entries {
		link(t, filepath.Join(tools(t), entry.Name()), filepath.Join(repo.Dir, "node_modules", entry.Name()))
	}
}

// tools gives the folder of the runners and frameworks that the tests use.
func tools(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(testkit.Root(), "mutation", "javascript", "testdata", "tools", "node_modules")
	_, err := os.Stat(dir)
	testkit.Need(t, "the packages that `make test` installs", err == nil)
	return dir
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.Symlink(target, name) != nil {
		t.Fatalf("cannot link %s", name)
	}
}

// wantSites compares each site's status, and each outcome that is no kill, with the archive's comments.
func wantSites(t *testing.T, archive string, report *testkit.Report) {
	t.Helper()
	seen := map[string][]string{}
	for _, guard := range report.Guards {
		for _, site := range guard.Sites {
			text := string(site.Status)
			for _, m := range site.Mutants {
				if m.Outcome != evidence.Killed && m.Outcome != evidence.Unreached {
					text += fmt.Sprintf(" %s=%s", m.Kind, m.Outcome)
				}
			}
			at := fmt.Sprint(site.File, ":", site.Line)
			seen[at] = append(seen[at], text)
		}
	}
	if testkit.WantLines(t, archive, seen); t.Failed() {
		t.Log(report.Summary())
	}
}

func wantGap(t *testing.T, report *testkit.Report, text string) {
	t.Helper()
	if !slices.ContainsFunc(report.NotVerified, func(g evidence.Gap) bool { return strings.Contains(g.What+" "+g.Why, text) }) {
		t.Errorf("no gap says %q\n%s", text, report.Summary())
	}
}

func TestEveryShape(t *testing.T) {
	archive := fixture(t, "shapes.txtar")
	report := testkit.NewRepo(t, archive).Report("check", "--all")
	wantSites(t, archive, report)
	if got, want := report.Site("tools.enforceBudget", "").Mutants[0].KilledBy, "test/tools.test.js > the chain > stops a dear call"; got != want {
		t.Errorf("killed by %q, want %q", got, want)
	}
	wantGap(t, report, "a test that ends its process")
	if summary := report.Summary(); strings.Contains(summary, "source files read") {
		t.Errorf("a test saw instrumented text\n%s", summary)
	}
}

func TestEveryRunner(t *testing.T) {
	archive := fixture(t, "runners.txtar")
	repo := testkit.NewRepo(t, archive)
	install(t, repo)
	link(t, "../../rules", filepath.Join(repo.Dir, "node_modules", "@acme", "rules"))
	report := repo.Report("check", "--all")
	wantSites(t, archive, report)
	if f := report.Finding(evidence.PresenceOnlyTest); !strings.Contains(f.Message, "only reads the source") {
		t.Errorf("the wrong test is named: %s", f.Message)
	}
	if status := repo.Git("status", "--porcelain", "--ignored"); status != "!! node_modules/" {
		t.Errorf("the checkout was written to:\n%s", status)
	}
}

func TestGuardsUnderNestJS(t *testing.T) {
	archive := fixture(t, "nest.txtar")
	repo := testkit.NewRepo(t, archive)
	install(t, repo)
	report := repo.Report("check", "--all")
	wantSites(t, archive, report)
	if len(report.NotVerified) > 0 {
		t.Errorf("the probes changed what the tests see:\n%s", report.Summary())
	}
}

func TestGuardsUnderOtherFrameworks(t *testing.T) {
	archive := fixture(t, "frameworks.txtar")
	repo := testkit.NewRepo(t, archive)
	install(t, repo)
	wantSites(t, archive, repo.Report("check", "--all"))
}

func TestNoFalseKills(t *testing.T) {
	archive := fixture(t, "traps.txtar")
	wantSites(t, archive, testkit.NewRepo(t, archive).Report("check", "--all"))
}

const dispatcher = `
-- tools.js --
const isAllowed = (call) => call.ok;
exports.dispatch = (call, run) => (isAllowed(call) ? run(call) : 'denied');
`

func TestBadInput(t *testing.T) {
	needNode(t)
	const test = "-- tools.test.js --\nrequire('./tools');\n"
	for want, files := range map[string]string{
		"jest is not installed; run `npm install`": test + "test('a', () => {});\n-- package.json --\n" + `{"scripts": {"test": "jest"}}`,
		"left-pad is not installed; run `pnpm install`": test + "require('left-pad');\nrequire('node:test')('a', () => {});\n-- pnpm-lock.yaml --\n" +
			"-- package.json --\n" + `{"dependencies": {"left-pad": "1"}}`,
		"collected no such test in tools.test.js": test + "if (process.env.NEVER) require('node:test').test('a', () => {});\n",
		"tools.test.js uses ava":                  test + "const test = require('ava');\ntest('a', () => {});\n",
	} {
		report := testkit.NewRepo(t, dispatcher+files).Report("check", "--all")
		wantGap(t, report.Want(evidence.ShallowProof), want)
	}

	repo := testkit.NewRepo(t, dispatcher+test+"require('node:test')('a', () => {});\n")
	git, _ := exec.LookPath("git")
	onlyGit := t.TempDir()
	link(t, git, filepath.Join(onlyGit, "git"))
	repo.Env = append(repo.Env, "PATH="+onlyGit)
	wantGap(t, repo.Report("check", "--all").Want(evidence.ShallowProof), "install Node.js")

	repo.Replace("tools.js", "call.ok;", "call.ok);")
	if f := repo.Report("check").Finding(evidence.TestsFailed); f.File != "tools.js" || f.Line != 1 {
		t.Errorf("the syntax error is reported at %s:%d", f.File, f.Line)
	}
}

func TestNoScriptWaitsForADebugger(t *testing.T) {
	needNode(t)
	for _, script := range []string{
		"node --inspect-brk --test", "NODE_OPTIONS='--inspect-brk=0 --no-warnings' node --test",
		"node --inspect-brk node_modules/.bin/jest --runInBand", "mocha --inspect-brk tools.test.js",
	} {
		repo := testkit.NewRepo(t, dispatcher+`-- .github/verify.yml --
tests: {budget: 1m}
-- package.json --
{"scripts": {"test:debug": "`+script+`"}}
-- tools.test.js --
const { dispatch } = require('./tools');
const it = globalThis.it ?? require('node:' + 'test');
it('refuses', () => require('assert').equal(dispatch({}, () => 'ran'), 'denied'));
`)
		install(t, repo)
		if report := repo.Report("check", "--all"); report.Verdict != evidence.Verified {
			t.Errorf("%s:\n%s", script, report.Summary())
		}
	}
}

const typedDispatcher = `-- package.json --
{"scripts": {"test": "jest"}, "jest": {"preset": "ts-jest"}}
-- tsconfig.json --
{"compilerOptions": {"module": "commonjs", "lib": ["es5"], "types": [], "skipLibCheck": true}}
-- tools.ts --
export const limit: number = 10;
const isAllowed = (call: { ok: boolean }) => call.ok;
export const dispatch = (call: { ok: boolean }, run: () => string) => (isAllowed(call) ? run() : 'denied');
-- tools.test.ts --
import { dispatch } from './tools';
declare const test: any, expect: any;
test('refuses', () => expect(dispatch({ ok: false }, () => 'ran')).toBe('denied'));
`

func TestAnOldTypeErrorIsNotBlamedOnTheChange(t *testing.T) {
	needNode(t)
	repo := testkit.NewRepo(t, strings.NewReplacer("= 10", "= 'ten'", "toBe('denied')", "toBe('no')").Replace(typedDispatcher))
	install(t, repo)
	repo.Replace("tools.ts", "=> call.ok;", "=> call.ok === true;")
	wantGap(t, repo.Report("check").Want(evidence.ShallowProof), "TS2322")
}

// compiledDispatcher has its script compile the code before it runs the tests.
var compiledDispatcher = strings.NewReplacer(
	`"jest"}, "jest": {"preset": "ts-jest"}`, `"tsc && node --test dist/"}`,
	`"types": []`, `"types": [], "outDir": "dist"`,
	"declare const test: any, expect: any;", "declare const require: any;\nconst test = require('node:test'), assert = require('node:assert');",
	"expect(dispatch({ ok: false }, () => 'ran')).toBe(", "assert.equal(dispatch({ ok: false }, () => 'ran'), ",
).Replace(typedDispatcher)

func TestANewTypeErrorBesideAGuardFailsTheChange(t *testing.T) {
	needNode(t)
	for name, project := range map[string]string{"ts-jest": typedDispatcher, "tsc": compiledDispatcher} {
		t.Run(name, func(t *testing.T) {
			repo := testkit.NewRepo(t, project)
			install(t, repo)
			repo.Replace("tools.ts", "=> call.ok;", "=> call.ok === true;")
			repo.Report("check").Want(evidence.Verified)
			repo.Replace("tools.ts", "= 10", "= 'ten'")
			report := repo.Report("check").Want(evidence.Unverified, evidence.TestsFailed)
			if told := fmt.Sprint(report.Findings, report.Evidence); !strings.Contains(told, "TS2322") {
				t.Errorf("the report does not give the type error: %s", told)
			}
		})
	}
}

func TestANewRedTestDoesNotHideBehindATypeError(t *testing.T) {
	needNode(t)
	repo := testkit.NewRepo(t, typedDispatcher)
	install(t, repo)
	repo.Replace("tools.ts", "= 10", "= 'ten'")
	repo.Replace("tools.ts", "=> call.ok;", "=> call.ok === true;")
	repo.Write("more.test.ts", strings.Replace(repo.Read("tools.test.ts"), "toBe('denied')", "toBe('no')", 1))
	repo.Report("check").Want(evidence.Unverified, evidence.TestsFailed, evidence.TestsFailed)
}

func TestTheScriptThatCollectsAFileRunsItAndNoStaleDebugScript(t *testing.T) {
	needNode(t)
	for _, version := range []string{"jest", "jest29"} {
		t.Run(version, func(t *testing.T) {
			repo := testkit.NewRepo(t, dispatcher+`-- tools.e2e.test.js --
const { mock } = require('node:test');
test('refuses', () => expect(require('./tools').dispatch({}, () => 'ran')).toBe('denied'));
`)
			repo.Write("package.json", `{"jest": {"testRegex": "unit"}, "scripts": {
				"test": "jest", "test:debug": "node -r absent node_modules/.bin/jest", "test:e2e": "jest --config e2e.json"}}`)
			repo.Write("e2e.json", `{"testRegex": "e2e.test", "maxWorkers": 4, "workerIdleMemoryLimit": "1GB"}`)
			repo.Write("node_modules/.gitignore", "*\n")
			link(t, filepath.Join(tools(t), version), filepath.Join(repo.Dir, "node_modules", "jest"))
			repo.Report("check", "--all").Want(evidence.Verified)
		})
	}
}

func TestSabotageTellsRealTestsFromShallowOnes(t *testing.T) {
	repo := testkit.NewRepo(t, "")
	repo.Unpack(fixture(t, "sabotage.txtar"))
	var got []string
	for _, criterion := range repo.Report("check", "--requirements", "criteria.md").Criteria {
		got = append(got, string(criterion.Status))
	}
	if want := []string{"verified", "shallow"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPluginExample(t *testing.T) {
	repo := testkit.NewRepo(t, "")
	for _, name := range []string{"package.json", "src/gate.ts", "src/plugin.ts", "test/plugin.test.ts"} {
		repo.Write(name, fixture(t, "../../../examples/plugin/"+name))
	}
	base := repo.Commit()
	install(t, repo)
	repo.Report("check", "--all", "--base", base).Want(evidence.Verified)
	repo.Replace("src/plugin.ts", "execution.tool)", "execution.tool.toLowerCase())")
	report := repo.Report("check", "--base", base).Want(evidence.NeedsHuman, evidence.GuardBypassed)
	if message := report.Finding(evidence.GuardBypassed).Message; !strings.Contains(message, "`!execution.agent`") || len(report.Decisions) != 1 {
		t.Errorf("got %q and %d decisions", message, len(report.Decisions))
	}
}

func TestCacheLapsesWithAFileThatATestReads(t *testing.T) {
	needNode(t)
	setting := filepath.Join(t.TempDir(), "setting")
	repo := testkit.NewRepo(t, dispatcher+fmt.Sprintf(`-- tools.test.js --
require('node:test')('refuses', () => {
  const result = require('./tools').dispatch({}, () => 'ran');
  if (require('node:fs').readFileSync(%q, 'utf8') === 'strict') require('node:assert').equal(result, 'denied');
});
`, setting))
	for _, step := range [][2]string{{"strict", "proven"}, {"lax", "weak"}} {
		if err := os.WriteFile(setting, []byte(step[0]), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := repo.Report("check", "--all").Site("tools.isAllowed", "").Status; string(got) != step[1] {
			t.Errorf("with %s the site is %s", step[0], got)
		}
	}
}

func TestAMatcherThatIsGivenNothingHasFailed(t *testing.T) {
	needNode(t)
	repo := testkit.NewRepo(t, `-- package.json --
{"type": "module", "scripts": {"test": "vitest run"}}
-- orders.js --
export const cancel = (order) => ({ ...order });
`)
	install(t, repo)
	repo.Replace("orders.js", "...order", "...order, at: 1")
	repo.Write("needs.md", "## Acceptance criteria\n- A cancelled order has a time\n")
	repo.Write("orders.test.js", `import { expect, it } from 'vitest';
import { cancel } from './orders.js';
// verifies: AC-1
it('stamps', () => expect(cancel({}).at).toBeGreaterThan(0));
`)
	repo.Report("check", "--requirements", "needs.md").Want(evidence.Verified)
}

func TestEachVersionOfMocha(t *testing.T) {
	needNode(t)
	for _, version := range []string{"mocha", "mocha12"} {
		t.Run(version, func(t *testing.T) {
			repo := testkit.NewRepo(t, dispatcher+`-- test/tools.js --
it('refuses', () => require('node:assert').equal(require('../tools').dispatch({}, () => 'ran'), 'denied'));
`)
			repo.Write("package.json", `{"scripts": {"test": "mocha"}}`)
			install(t, repo)
			// A link would not do: from its real place the other version answers to its name.
			own := filepath.Join(repo.Dir, "node_modules", "mocha")
			if err := errors.Join(os.Remove(own), os.CopyFS(own, os.DirFS(filepath.Join(tools(t), version)))); err != nil {
				t.Fatal(err)
			}
			repo.Report("check", "--all").Want(evidence.Verified)
		})
	}
}

func TestAFileAfterASwitchIsRunByItsOwnScript(t *testing.T) {
	needNode(t)
	repo := testkit.NewRepo(t, dispatcher+`-- package.json --
{"scripts": {"test": "mocha --recursive specs/*.js plugins/*.js", "test-utils": "mocha --recursive absent/*.js"}}
-- plugins/none.js --
-- specs/tools.js --
it('refuses', () => require('assert').equal(require('../tools').dispatch({}, () => 'ran'), 'denied'));
`)
	install(t, repo)
	repo.Report("check", "--all").Want(evidence.Verified)
}

func TestFilesThatShareADatabaseAreRunOneByOne(t *testing.T) {
	needNode(t)
	const opens = `const fs = require('fs');
const { dispatch } = require('../tools');
describe('store', () => {
  before(async () => { fs.mkdirSync('lock'); await new Promise((done) => setTimeout(done, 700)); });
  after(() => { if (opened) fs.rmdirSync('lock'); });
  let opened = false;
  beforeEach(() => { opened = true; });
`
	const refuses = "  it('refuses', () => require('assert').equal(dispatch({}, () => 'ran'), 'denied'));\n});\n"
	repo := testkit.NewRepo(t, dispatcher+`-- package.json --
{"scripts": {"test": "mocha specs/*.js", "test-utils": "mocha absent/*.js"}}
-- specs/a.js --
`+opens+refuses+"-- specs/b.js --\n"+opens+refuses+`-- test/stray.js --
it('strays', () => require('../tools'));
`)
	install(t, repo)
	repo.Env = append(repo.Env, "CI=true") // Mocha then colours what it says
	report := repo.Report("check", "--all")
	if gaps := report.NotVerified; report.Verdict != evidence.Verified || len(gaps) != 1 || !strings.Contains(gaps[0].Why, "does not collect test/stray.js") {
		t.Error(report.Summary())
	}
}

func TestAWeakSiteTellsOfTestsThatCouldNotStart(t *testing.T) {
	needNode(t)
	repo := testkit.NewRepo(t, dispatcher+`-- happy.test.js --
require('node:test')('runs', () => { require('./tools').dispatch({ ok: true }, () => 'ran'); });
-- sad.test.js --
require('absent');
require('node:test')('refuses', () => { require('./tools').dispatch({}, () => 'ran'); });
`)
	report := repo.Report("check", "--all")
	if len(report.Findings) != 1 || !strings.HasSuffix(report.Findings[0].Message, "; 1 test that might get there could not start") {
		t.Error(report.Summary())
	}
}
