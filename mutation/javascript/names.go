package javascript

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/proc"
)

// separator joins a test's file and titles into its id.
const separator = " > "

var (
	// placeholder matches the parts of a declared title that only a run fills in.
	placeholder = regexp.MustCompile(`\$\{[^}]*\}|%[psdifjoO#$]|\$[\w#][\w.]*`)
	// ordinal ends the id of a test whose title another in its file has too.
	ordinal = regexp.MustCompile(` #\d+$`)
)

// Unit gives the file of a test.
func (r *runner) Unit(test string) string {
	unit, _, found := strings.Cut(test, separator)
	if !found || !filepath.IsLocal(unit) {
		return ""
	}
	return unit
}

// titlePattern matches the titles that a declared one stands for, in Go and in JavaScript.
func titlePattern(title string) string {
	fixed := placeholder.Split(title, -1)
	for i := range fixed {
		fixed[i] = regexp.QuoteMeta(fixed[i])
	}
	return strings.Join(fixed, ".*")
}

// selector gives one pattern for each title of a test.
func selector(test string) []string {
	titles := strings.Split(test, separator)[1:]
	for i, title := range titles {
		titles[i] = "^(" + titlePattern(title) + "|" + titlePattern(ordinal.ReplaceAllString(title, "")) + ")$"
	}
	return titles
}

// Parent gives the declared test, with placeholders in its titles, of which a result is one case.
func (r *runner) Parent(test string) string {
	declared := r.declared[r.Unit(test)]
	if slices.Contains(declared, test) {
		return ""
	}
	parent, fixed := "", 0
	for _, id := range declared {
		length := len(placeholder.ReplaceAllString(id, ""))
		if length == len(id) && !ordinal.MatchString(test) || length <= fixed {
			continue
		}
		if ok, _ := regexp.MatchString(`(?s)^`+titlePattern(ordinal.ReplaceAllString(id, ""))+`( #\d+)?$`, test); ok {
			parent, fixed = id, length
		}
	}
	return parent
}

// Command gives a shell line that runs one test.
func (r *runner) Command(unit, test string) string {
	commands, err := r.commandsFor(unit)
	if err != nil {
		return ""
	}
	c := commands[0]
	file, _ := filepath.Rel(c.pkg.dir, unit) // the package holds the unit
	titles := strings.Split(ordinal.ReplaceAllString(test, ""), separator)
	file, title := filepath.ToSlash(file), titlePattern(titles[len(titles)-1])+"$"
	if test == unit {
		title = ".*"
	}
	words := map[string][]string{
		vitest:   {"npx", "vitest", "run", file, "-t", title},
		jest:     {"npx", "jest", file, "-t", title},
		mocha:    {"npx", "mocha", file, "--grep", title},
		nodeTest: slices.Concat([]string{"node"}, r.nodeFlags(c, unit), []string{"--test", "--test-name-pattern=^" + title, file}),
	}[c.runner]
	if c.runner != nodeTest {
		words = append(words, c.options()...)
	}
	if len(c.env) > 0 {
		words = slices.Concat([]string{"env"}, c.env, words)
	}
	return inFolder(c.pkg.dir, strings.Join(append(slices.Clone(c.before), proc.Quote(words...)), " && "))
}

// options gives the runner's arguments that say how to load tests.
func (c *command) options() []string {
	var kept []string
	for i, arg := range c.args {
		name, _, joined := strings.Cut(arg, "=")
		if slices.Contains([]string{"-c", "--config", "-r", "--require", "--import", "--loader", "--file"}, name) {
			kept = append(kept, arg)
			if !joined && i+1 < len(c.args) {
				kept = append(kept, c.args[i+1])
			}
		}
	}
	return kept
}

func inFolder(dir, line string) string {
	if dir == "." {
		return line
	}
	return "cd " + proc.Quote(dir) + " && " + line
}
