package junit

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/textfile"
	"github.com/org/verify-action/wiring"
)

// Unit is the wiring.Test.Unit of every case.
const Unit = "tests.junit"

var (
	token = regexp.MustCompile(`"([^"]+)"|'([^']+)'|` + "`([^`]+)`" + `|([\pL_][\pL\d_]*)`)
	// preamble matches a comment or an annotation, in most languages.
	preamble   = regexp.MustCompile(`^\s*(?://|/\*|\*|#|--|;|%|@[A-Z]|\[[A-Z])`)
	endComment = regexp.MustCompile(`\s(?://|/\*|#|--)[^"]*$`)
	lastName   = regexp.MustCompile(`([\pL_][\pL\d_]*)(?:\(.*\))?(?:\[.*\])?$`)
	newClass   = regexp.MustCompile(`\b(?:class|mod|module|describe|context|suite|object)\b`)
)

// place is a line of a file, counted from 0.
type place struct {
	file string
	line int
}

// index knows where each identifier and string of the test files stands.
type index struct {
	lines  map[string][]string
	places map[string][]place
}

// Locate gives a test for each case. One whose name stands in exactly one place
// of the files, given its class, gets its lines and comments from there, by
// indentation alone.
func Locate(cases []Case, tree fs.FS, files []string) []wiring.Test {
	x := index{map[string][]string{}, map[string][]place{}}
	for _, file := range files {
		x.add(tree, file)
	}
	var tests []wiring.Test
	seen := map[string]bool{}
	for _, c := range cases {
		if seen[c.ID()] {
			continue
		}
		seen[c.ID()] = true
		test := wiring.Test{ID: c.ID(), Name: c.Name, Unit: Unit}
		if name, at, ok := x.find(c); ok {
			test.Name = name
			x.describe(&test, at)
		}
		tests = append(tests, test)
	}
	return tests
}

func (x index) add(tree fs.FS, file string) {
	data, _ := fs.ReadFile(tree, file) // what is absent or not text declares no test
	text, _ := textfile.Decode(data)
	x.lines[file] = strings.Split(text, "\n")
	for i, line := range x.lines[file] {
		if preamble.MatchString(line) && !strings.Contains(line, "(") || strings.Contains(line, "verifies:") && preamble.MatchString(line) {
			continue
		}
		for _, m := range token.FindAllStringSubmatch(line, -1) {
			name, at := cmp.Or(m[1], m[2], m[3], m[4]), place{file, i}
			if places := x.places[name]; len(places) == 0 || places[len(places)-1] != at {
				x.places[name] = append(places, at)
			}
		}
	}
}

// find looks for a case's whole name, then for the title with which it ends, then
// for its last identifier.
func (x index) find(c Case) (name string, at place, ok bool) {
	names := []string{c.Name}
	for rest, more := c.Name, true; more; {
		if _, rest, more = strings.Cut(rest, " "); strings.Contains(rest, " ") {
			names = append(names, rest)
		}
	}
	if m := lastName.FindStringSubmatch(c.Name); m != nil && !strings.Contains(strings.TrimSuffix(c.Name, m[0]), " ") {
		names = append(names, m[1])
	}
	for _, name := range names {
		if places := x.places[name]; len(places) > 0 {
			at, ok = x.choose(places, c)
			return name, at, ok
		}
	}
	return "", place{}, false
}

// choose narrows places by the case's file and class. Within one class the first
// place is the declaration, and the rest are uses.
func (x index) choose(places []place, c Case) (place, bool) {
	class := ""
	if m := lastName.FindStringSubmatch(c.Class); m != nil {
		class = m[1]
	}
	for _, fits := range []func(place) bool{
		func(p place) bool { return c.File != "" && strings.HasSuffix("/"+c.File, "/"+p.file) },
		func(p place) bool { return class != "" && slices.Contains(x.places[class], x.classOf(p)) },
		func(p place) bool { return class != "" && strings.Contains("/"+p.file, "/"+class+".") },
	} {
		if slices.ContainsFunc(places, fits) {
			places = slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !fits(p) })
		}
	}
	return places[0], x.classOf(places[0]) == x.classOf(places[len(places)-1])
}

// classOf gives the line that opens the class around a place, or else the file's line -1.
func (x index) classOf(p place) place {
	lines := x.lines[p.file]
	for i := p.line - 1; i >= 0; i-- {
		if indent(lines[i]) < indent(lines[p.line]) && !preamble.MatchString(lines[i]) && newClass.MatchString(lines[i]) {
			return place{p.file, i}
		}
	}
	return place{p.file, -1}
}

func (x index) describe(test *wiring.Test, at place) {
	lines := x.lines[at.file]
	first, last := at.line, at.line
	for first > 0 && preamble.MatchString(lines[first-1]) {
		first--
	}
	for i := last + 1; i < len(lines); i++ {
		if body := strings.TrimSpace(lines[i]); body == "" || body == "{" {
			continue
		} else if indent(lines[i]) <= indent(lines[at.line]) {
			break
		}
		last = i
	}
	test.File, test.Line, test.EndLine = at.file, at.line+1, last+1
	test.Hash = evidence.Digest(strings.Fields(strings.Join(lines[at.line:last+1], " "))...)
	for i := first; i <= last; i++ {
		if preamble.MatchString(lines[i]) || endComment.MatchString(lines[i]) {
			test.Comments = append(test.Comments, wiring.Comment{Line: i + 1, Text: strings.TrimSpace(lines[i])})
		}
	}
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
