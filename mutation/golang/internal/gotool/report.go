package gotool

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/org/verify-action/internal/proc"
)

// maxReport bounds what is kept of the go command's errors, and maxFailure what
// is told of one package.
const (
	maxReport  = 1 << 20
	maxFailure = 2000
)

// Error is one error of the compiler.
type Error struct {
	Package      string
	File         string // absolute
	Line, Column int
	Message      string
}

// report is what one go command said.
type report struct {
	dir    string
	text   proc.Tail
	failed map[string]bool
}

// nothing gives a command that succeeds, whatever its arguments.
func nothing() string {
	if runtime.GOOS == "windows" {
		return "cmd /c rem"
	}
	return "/bin/sh -c :"
}

// run runs a go command in a module, and hands over its results line by line.
func (b *Builder) run(ctx context.Context, m *Module, verb string, args []string, result func(line string)) *report {
	said := &report{dir: m.Dir, text: proc.Tail{Limit: maxReport}, failed: map[string]bool{}}
	cmd := proc.Command(ctx, m.Dir, b.Tool.Env(m), b.Tool.path, slices.Concat([]string{verb}, b.flags(), args)...)
	lines, stdout := io.Pipe()
	cmd.Stdout, cmd.Stderr = stdout, &said.text
	go func() { _ = stdout.CloseWithError(proc.Run(cmd)) }()
	scanner := bufio.NewScanner(lines)
	for scanner.Scan() {
		if verdict, path := verdictOf(scanner.Text()); verdict == "FAIL" {
			said.failed[path] = true
		}
		result(scanner.Text())
	}
	if err := scanner.Err(); err != nil && said.text.String() == "" {
		_, _ = io.WriteString(&said.text, "go "+verb+": "+err.Error())
	}
	return said
}

var verdictPattern = regexp.MustCompile(`^(ok|FAIL|\?) *\t(\S+)`)

func verdictOf(line string) (verdict, path string) {
	if m := verdictPattern.FindStringSubmatch(line); m != nil {
		return m[1], m[2]
	}
	return "", ""
}

// section is the errors of one package.
type section struct{ path, text string }

func (r *report) sections() []section {
	sections := []section{{}}
	for line := range strings.Lines(r.text.String()) {
		if heading := strings.Fields(line); len(heading) > 1 && heading[0] == "#" {
			sections = append(sections, section{path: heading[1]})
		} else if !strings.HasPrefix(line, "go: downloading") {
			sections[len(sections)-1].text += line
		}
	}
	return sections
}

var errorPattern = regexp.MustCompile(`(?m)^\s*(\S.*?\.\w+):(\d+)(?::(\d+))?: (.*)$`)

func (r *report) errors() []Error {
	var errors []Error
	for _, s := range r.sections() {
		for _, m := range errorPattern.FindAllStringSubmatch(s.text, -1) {
			e := Error{Package: s.path, File: m[1], Message: strings.TrimSpace(m[4])}
			if !filepath.IsAbs(e.File) {
				e.File = filepath.Join(r.dir, e.File)
			}
			e.Line, _ = strconv.Atoi(m[2])
			e.Column, _ = strconv.Atoi(m[3]) // it may be absent
			errors = append(errors, e)
		}
	}
	return errors
}

// about gives the errors of a package's tests, or else those of what it imports.
func (r *report) about(path string) string {
	var own, all string
	for _, s := range r.sections() {
		if all += s.text; s.path == path || s.path == path+"_test" {
			own += s.text
		}
	}
	text := strings.TrimSpace(cmp.Or(own, all))
	return "the tests do not build: " + strings.ToValidUTF8(text[:min(len(text), maxFailure)], "")
}
