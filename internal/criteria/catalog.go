package criteria

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// Tests describes the tests of a change.
type Tests struct {
	Head, Base []wiring.Test
	// Changed gives the lines that the change adds or edits, by file.
	Changed map[string][]mutation.Lines
	// Differing lists the changed files that are not laid over the base with the tests.
	Differing []string
	// Files is the head's tree, and BaseFiles the base's if there is one.
	Files, BaseFiles fs.FS
}

// declared is a test or a literal subtest of the head.
type declared struct {
	wiring.Test
	// root is the outermost test around it, or itself.
	root *declared
	// edited is set when the change adds it or edits its own lines.
	edited bool
	// affected is set when it is edited, or a helper or table that it uses is.
	affected bool
	tags     []tag
}

// tag is one "verifies:" comment.
type tag struct {
	text, file string
	line       int
	// old is set when the base has it on the same test.
	old bool
}

// catalog lists the head's tests, each before its subtests.
type catalog struct {
	tests []*declared
	files fs.FS
	lines map[string][]string
	// differing is Tests.Differing.
	differing []string
}

func newCatalog(t Tests) *catalog {
	// A test that only moved to another file has a new id, but its name and hash.
	before := map[string]wiring.Test{}
	for _, test := range t.Base {
		before[test.ID], before[test.Name+"\x00"+test.Hash] = test, test
	}
	c := &catalog{files: t.Files, differing: t.Differing, lines: map[string][]string{}}
	for _, test := range t.Head {
		old, existed := before[test.ID]
		if !existed && test.Hash != "" {
			old, existed = before[test.Name+"\x00"+test.Hash]
		}
		c.add(test, old, existed, t.Changed)
	}
	return c
}

func (c *catalog) add(test, old wiring.Test, existed bool, changed map[string][]mutation.Lines) {
	root := &declared{Test: test, affected: !existed || old.Hash != test.Hash}
	first := len(c.tests)
	c.addBelow(root, root)
	oldTags := tagsOf(old)
	for _, t := range tagsOf(test) {
		t.old = slices.ContainsFunc(oldTags, func(o tag) bool { return o.text == t.text })
		owner := root
		for _, sub := range c.tests[first+1:] {
			if sub.File == t.file && sub.holds(t.line, test.Comments) {
				owner = sub
			}
		}
		owner.tags = append(owner.tags, t)
	}
	for _, d := range c.tests[first:] {
		retagged := slices.ContainsFunc(d.tags, func(t tag) bool { return !t.old })
		touched := slices.ContainsFunc(changed[d.File], func(l mutation.Lines) bool {
			return l.First <= d.EndLine && l.Last >= d.Line
		})
		d.edited = retagged || root.affected && touched
		d.affected = root.affected || retagged
	}
}

func (c *catalog) addBelow(d, root *declared) {
	d.root = root
	c.tests = append(c.tests, d)
	for _, sub := range d.Subtests {
		if sub.File == "" {
			sub.File = d.File
		}
		c.addBelow(&declared{Test: sub}, root)
	}
}

// holds reports whether a comment's line is in a subtest, or in the run of
// comments right above it.
func (d *declared) holds(line int, comments []wiring.Comment) bool {
	isComment := func(c wiring.Comment) bool { return c.Line == line }
	for line < d.Line && (slices.ContainsFunc(comments, isComment) || slices.ContainsFunc(d.Comments, isComment)) {
		line++
	}
	return line >= d.Line && line <= d.EndLine
}

// tagsOf gives the tags of a test and its subtests, each once.
func tagsOf(test wiring.Test) []tag {
	var tags []tag
	for _, c := range test.Comments {
		if text, ok := cutTag(c.Text); ok {
			tags = append(tags, tag{text: text, file: test.File, line: c.Line})
		}
	}
	for _, sub := range test.Subtests {
		sub.File = cmp.Or(sub.File, test.File)
		for _, t := range tagsOf(sub) {
			if !slices.Contains(tags, t) {
				tags = append(tags, t)
			}
		}
	}
	return tags
}

// source gives lines first to last of a file, as far as it has them.
func (c *catalog) source(file string, first, last int) string {
	lines, known := c.lines[file]
	if !known && c.files != nil {
		data, _ := fs.ReadFile(c.files, file) // an unreadable file has no lines to match
		lines = strings.Split(string(data), "\n")
		c.lines[file] = lines
	}
	last = max(0, min(last, len(lines)))
	return strings.Join(lines[min(max(first-1, 0), last):last], "\n")
}

var testPrefix = regexp.MustCompile(`^(?:test|it|should)`)

// spells reports whether a test's name is a squashed text, but for a prefix such as "Test".
func spells(name, text string) bool {
	name = squash(name)
	return text != "" && (name == text || testPrefix.ReplaceAllString(name, "") == text)
}

// called reports whether a claim's name for a test is its id, or the end of it.
func (d *declared) called(name string) bool {
	for _, spelling := range []string{name, strings.ReplaceAll(name, " ", "_")} {
		before, ok := strings.CutSuffix(d.ID, spelling)
		if ok && (before == "" || strings.ContainsAny(before[len(before)-1:], "./: ")) {
			return true
		}
	}
	return d.Name == name
}

// within reports whether the test with that id is the other one or a subtest of it.
func within(id, other string) bool {
	rest, ok := strings.CutPrefix(id, other)
	return ok && (rest == "" || rest[0] == '/' || rest[0] == '[' || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, " > "))
}
