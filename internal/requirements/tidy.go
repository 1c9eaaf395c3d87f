package requirements

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var (
	// looseBullet matches the list markers that people type and Markdown does not know.
	looseBullet = regexp.MustCompile(`^(?:[•・･●○◦▪▫■□‣⁃·☐☑☒✓✔✅⬜➤▸►①-⑳]\x{FE0F}?\s*|[–—－＊→]\s+|[-*+]\x{A0}+|[-*+]\x{3000}+|` +
		`[0-9０-９]{1,3}[．、）]\s*|[０-９]{1,3}[.)]\s*|[(（][0-9０-９a-z]{1,2}[)）]\s*|[a-z][.)]\s+|\d{1,2}(?:\.\d{1,2})+[.)]\s+)`)
	tightBullet = regexp.MustCompile(`^(?:-(\p{Lu}\p{Ll}|\p{Lo})|\d{1,2}\.(\p{Lu}\p{Ll}|\p{Lo})|[-*]?(\[[ xX]?\](?:[^(\[]|$)))`)
	listMarker  = regexp.MustCompile(`^(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)`)
	looseATX    = regexp.MustCompile(`^(?:(#{2,6})[\x{A0}\x{3000}]*([^#\s].*)|(#)[\x{A0}\x{3000}]+(.*)|(＃{1,6})\s*(.*)|h([1-6])\. (.*))$`)
	underline   = regexp.MustCompile(`^\s*(?:=+|-+)\s*$`)
	boldLine    = regexp.MustCompile(`^[^\pL\pN*_]*(?:\*\*[^*]+\*\*|__[^_]+__)\s*[:：]?\s*$`)
	fenceLine   = regexp.MustCompile("^(?:[-*+] +|\\d+[.)] +)?(```+|~~~+)([^`]*)$")
	wideIndent  = strings.NewReplacer("\u3000", "  ", "\u00a0", " ")
)

// tidied is Markdown that goldmark reads as its author meant it.
type tidied struct {
	text []byte
	// starts holds the offset of each line, and numbers its number in the original.
	starts, numbers []int
}

func (t *tidied) add(line string, number int) {
	t.starts, t.numbers = append(t.starts, len(t.text)), append(t.numbers, number)
	t.text = append(append(t.text, line...), '\n')
}

// tidy turns typed bullets and headings into Markdown's, and sets labels apart
// so that they do not run into the list or paragraph beside them.
func tidy(lines []string, first int) (*tidied, error) {
	t, fence, marks := &tidied{}, "", 0
	for i, line := range lines {
		body := strings.TrimLeftFunc(line, unicode.IsSpace)
		indent := wideIndent.Replace(line[:len(line)-len(body)])
		if fence = fenceAfter(fence, body); fence != "" {
			t.add(line, first+i)
			continue
		}
		body = standardise(body)
		if body == "" || listMarker.MatchString(body) || body[0] == '|' {
			marks = 0
		}
		if marks += countMarks(body); marks > MaxMarks {
			return nil, fmt.Errorf("line %d: the paragraph has more than %d brackets and emphasis marks; put it in a code fence", first+i, MaxMarks)
		}
		if opensTooMuch(body) {
			return nil, tooDeep(first + i)
		}
		label := indent == "" && standsApart(body)
		if label || indent == "" && scenarioTitle.MatchString(strings.TrimLeft(body, "*_")) && !listMarker.MatchString(body) {
			t.add("", first+i)
		}
		t.add(indent+body, first+i)
		if label && i+1 < len(lines) && !underline.MatchString(lines[i+1]) {
			t.add("", first+i)
		}
	}
	return t, nil
}

func tooDeep(line int) error {
	return fmt.Errorf("line %d: lists and quotes are nested more than %d deep; flatten them", line, MaxDepth)
}

// fenceAfter gives the code fence that is open after a line, or "".
func fenceAfter(open, line string) string {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return open
	}
	m := fenceLine.FindStringSubmatch(line)
	switch {
	case m != nil && open == "":
		return m[1]
	case m != nil && strings.HasPrefix(line, open) && strings.TrimSpace(m[2]) == "":
		return ""
	}
	return open
}

func standardise(line string) string {
	if marker := looseBullet.FindString(line); marker != "" {
		if rest := line[len(marker):]; !isLabel(rest) || classify(rest, bareLevel) == unknown {
			return "- " + rest
		}
		return line[len(marker):]
	}
	if m := tightBullet.FindStringSubmatchIndex(line); m != nil {
		return "- " + line[max(m[2], m[4], m[6]):]
	}
	if m := looseATX.FindStringSubmatch(line); m != nil {
		level := len([]rune(m[1] + m[3] + m[5]))
		if m[7] != "" {
			level = int(m[7][0] - '0')
		}
		return strings.Repeat("#", level) + " " + m[2] + m[4] + m[6] + m[8]
	}
	return line
}

// standsApart reports whether an unindented line is a label of its own.
func standsApart(line string) bool {
	if line == "" || len(line) > maxHeading || strings.ContainsAny(line[:1], "#>|<`") || listMarker.MatchString(line) {
		return false
	}
	if boldLine.MatchString(line) {
		return true
	}
	bare := strings.Trim(line, "*_ \t")
	if id, _ := cutID(strings.ReplaceAll(bare, "*", ""), ""); id != "" || unicode.IsLower(firstRune(bare)) && !endsInColon(bare) {
		return false
	}
	if label, _, ok := cutColon(bare); ok && classify(label, bareLevel) == criteriaClass {
		return true
	}
	return isLabel(bare) && (classify(bare, bareLevel) != unknown ||
		endsInColon(bare) && !unicode.IsLower(firstRune(bare)) && wordCount(bare) <= 4 && !isStep(bare))
}

func countMarks(line string) int {
	n := 0
	for i := range len(line) {
		switch line[i] {
		case '[', ']', '*', '~', '`', '<':
			n++
		case '_':
			if i == 0 || i == len(line)-1 || !isAlphanumeric(line[i-1]) || !isAlphanumeric(line[i+1]) {
				n++
			}
		}
	}
	return n
}

// opensTooMuch reports whether one line opens more than MaxDepth lists and quotes.
func opensTooMuch(line string) bool {
	if strings.Trim(line, "-* \t") == "" {
		return false
	}
	for range MaxDepth + 1 {
		marker := listMarker.FindString(line)
		if strings.HasPrefix(line, ">") {
			marker = ">"
		}
		if marker == "" {
			return false
		}
		line = strings.TrimLeft(line[len(marker):], " \t")
	}
	return true
}
