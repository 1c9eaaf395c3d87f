package main_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// titles has, in each language, a function that gives a text, one that gives an object, and one with an effect.
const titles = `-- go.mod --
module example.com/titles

go 1.22
-- titles.go --
package titles

type Book struct{ title string }

var shelf []string

func Title(s string) string { return s + "" }

func Open(s string) (*Book, error) { return &Book{s + ""}, nil }

func put(s string) int {
	shelf = append(shelf, s)
	return len(shelf)
}

func Shelve(s string) (_ int) { return put(s + "") }
-- titles.py --
shelf = []
class Book:
    def __init__(self, title):
        self.title = title
def title(s):
    return s + ""
def open_book(s):
    name = s + ""
    return Book(name)
def put(s):
    shelf.append(s)
    return len(shelf)
def shelve(s):
    return put(s + "")
-- package.json --
{"scripts": {"test": "node --test"}}
-- titles.js --
const shelf = (exports.shelf = []);
exports.title = function (s) {
  const name = s + "";
  return name.trim();
};
exports.open = (s) => ({ title: s + "" });
exports.shelve = async (s) => shelf.push(s + "");
`

func TestATestThatPassesOnTheBaseMustWantMoreThanAResult(t *testing.T) {
	t.Parallel()
	needNode(t)
	const lax, exact = "only checks that there is a result", "fails an assertion when changed code is sabotaged"
	files := map[string]struct{ start, test string }{
		"go": {"package titles\n\nimport \"testing\"\n", "// verifies: AC-%d\nfunc Test%[1]d(t *testing.T) { if %s { t.Fatal() } }\n"},
		"py": {"import unittest\nfrom titles import *\nclass T(unittest.TestCase):\n", "    def test_%d(self):  # verifies: AC-%[1]d\n        %s\n"},
		"js": {
			"const { test } = require('node:test');\nconst assert = require('node:assert');\nconst m = require('./titles.js');\n",
			"// verifies: AC-%d\ntest('case %[1]d', async () => { %s });\n",
		},
	}
	cases := []struct{ language, test, why string }{
		{"go", `Title("a") == ""`, lax},
		{"go", `b, err := Open("a"); err != nil || b == nil || b.title == ""`, lax},
		{"go", `n := len(Title("a")); n == 0 || n > 10`, exact},
		{"go", `n := len(shelf); Shelve("a") == 0 || len(shelf) != n+1`, exact},
		{"py", `self.assertIsNotNone(title("a"))`, lax},
		{"py", `self.assertTrue(open_book("a").title)`, lax},
		{"py", `self.assertEqual(open_book("a").title, "a")`, exact},
		{"py", `self.assertTrue(shelve("a") and shelf == ["a"])`, exact},
		{"js", `assert.doesNotThrow(() => m.title('a').length)`, lax},
		{"js", `assert.equal(typeof m.open('a').title, 'string')`, lax},
		{"js", `assert.ok(await m.shelve('a')); assert.deepEqual(m.shelf, ['a'])`, exact},
	}
	r := testkit.NewRepo(t, titles)
	requirements, tests := "## Acceptance criteria\n", map[string]string{}
	for i, c := range cases {
		requirements += fmt.Sprintf("- Rule %d holds\n", i+1)
		tests[c.language] += fmt.Sprintf(files[c.language].test, i+1, c.test)
	}
	r.Unpack(strings.ReplaceAll(titles, `s + ""`, `"" + s`))
	r.Write("requirements.md", requirements)
	for language, name := range map[string]string{"go": "titles_test.go", "py": "test_titles.py", "js": "titles.test.js"} {
		r.Write(name, files[language].start+tests[language])
	}
	report := r.Report("check", "--requirements", "requirements.md")
	for i, c := range cases {
		got := report.Criteria[i]
		if !strings.Contains(got.Why, c.why) || (got.Status == evidence.StatusVerified) != (c.why == exact) {
			t.Errorf("%s is %s: %s\nwant: %s", c.test, got.Status, got.Why, c.why)
		}
	}
}

func TestATestThatPassesOnTheBaseDoesNotProveANewValue(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, "-- health.py --\ndef report(out):\n    out.update({'ok': True})\n")
	r.Replace("health.py", "True}", "True, 'database': True}")
	r.Write("requirements.md", "## Acceptance criteria\n- The report says that the database is up\n- The report still says ok beside the database\n")
	const test = "    def test_%d(self):  # verifies: AC-%[1]d\n        out = {}\n        report(out)\n        self.assertEqual(out.get('ok'), True)\n"
	r.Write("test_health.py", "import unittest\nfrom health import report\nclass T(unittest.TestCase):\n"+fmt.Sprintf(test, 1)+fmt.Sprintf(test, 2))
	criteria := r.Report("check", "--requirements", "requirements.md").Criteria
	if got := criteria[0]; got.Status != evidence.StatusShallow || !strings.Contains(got.Why, "lacks the criterion's `database`") {
		t.Errorf("the new value is %s: %s", got.Status, got.Why)
	}
	if got := criteria[1]; got.Status != evidence.StatusVerified {
		t.Errorf("the kept one is %s: %s", got.Status, got.Why)
	}
}
