package lab

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/mutation"
)

const quoted = `"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`

// Each of these matches a string, which stays, or in its group a comment.
var (
	slashComments = regexp.MustCompile(quoted + "|`[^`]*`" + `|(//.*|/\*(?s:.*?)\*/)`)
	hashComments  = regexp.MustCompile(`\)(?: *->[^:\n]*)?:(\s*\n\s*"""(?s:.*?)""")|"""(?s:.*?)"""|'''(?s:.*?)'''|` + quoted + `|(#.*)`)
)

// changedLines gives the changed lines of the study's language, less the hunks
// that only edit comments or blank lines: a test that runs those has run no change.
func (s *study) changedLines() map[string][]mutation.Lines {
	job, changed := s.lab.job, map[string][]mutation.Lines{}
	for file, hunks := range job.Hunks {
		if !s.language.Owns(file) {
			continue
		}
		if job.Base != nil {
			before, after := s.lab.versions(file)
			hunks = codeHunks(file, before, after, hunks)
		}
		if len(hunks) > 0 {
			changed[file] = hunks
		}
	}
	return changed
}

// codeHunks keeps the hunks whose code, with some lines around it, is not in the file before.
func codeHunks(file, before, after string, hunks []mutation.Lines) []mutation.Lines {
	const around = 3
	join := func(lines []string) string { return "\n" + strings.Join(lines, "\n") + "\n" }
	old, _ := codeLines(file, before)
	lines, numbers := codeLines(file, after)
	known := join(old)
	return where(hunks, func(h mutation.Lines) bool {
		first, _ := slices.BinarySearch(numbers, h.First)
		end, _ := slices.BinarySearch(numbers, h.Last+1)
		return !strings.Contains(known, join(lines[max(first-around, 0):min(end+around, len(lines))]))
	})
}

// codeLines gives the lines that hold code, without their comments, and their
// numbers. An empty line marks each end of the file.
func codeLines(file, text string) (lines []string, numbers []int) {
	comments := slashComments
	if path.Ext(file) == ".py" {
		comments = hashComments
	}
	var code strings.Builder
	from := 0
	for _, match := range comments.FindAllStringSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] >= 0 {
				code.WriteString(text[from:group[0]] + strings.Repeat("\n", strings.Count(text[group[0]:group[1]], "\n")))
				from = group[1]
			}
		}
	}
	all := strings.Split(code.String()+text[from:], "\n")
	lines, numbers = []string{""}, []int{0}
	for i, line := range all {
		if line = strings.TrimRight(line, " \t\r"); line != "" {
			lines, numbers = append(lines, line), append(numbers, i+1)
		}
	}
	return append(lines, ""), append(numbers, len(all)+1)
}

// oldCode gives a function that reports whether a sabotage breaks only lines
// that its file had at the base: those beside a deletion, moved or indented anew.
func (l *lab) oldCode() func(mutation.Mutant) bool {
	added := map[string][]int{}
	return func(m mutation.Mutant) bool {
		if l.job.Base == nil {
			return false
		}
		if _, known := added[m.File]; !known {
			before, after := l.versions(m.File)
			added[m.File] = addedLines(m.File, before, after)
		}
		return !slices.ContainsFunc(added[m.File], func(line int) bool { return m.Line <= line && line <= m.LastLine })
	}
}

// versions gives a file's text at the base and at the head. A missing file is empty.
func (l *lab) versions(file string) (before, after string) {
	old, _ := os.ReadFile(filepath.Join(l.job.Base.Dir, file))
	now, _ := os.ReadFile(filepath.Join(l.job.Head.Dir, file))
	return string(old), string(now)
}

// addedLines gives the numbers of the lines whose code, spacing aside, a file has more often than before.
func addedLines(file, before, after string) []int {
	bare := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	old, _ := codeLines(file, before)
	lines, numbers := codeLines(file, after)
	gained := map[string]int{}
	for _, line := range old {
		gained[bare(line)]--
	}
	for _, line := range lines {
		gained[bare(line)]++
	}
	var added []int
	for i, line := range lines {
		if gained[bare(line)] > 0 {
			added = append(added, numbers[i])
		}
	}
	return added
}
