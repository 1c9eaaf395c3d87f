package requirements

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func endsIn(s, chars string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return s != "" && strings.ContainsRune(chars, r)
}

func endsInColon(s string) bool { return endsIn(s, ":：") }

func cutColon(s string) (before, after string, found bool) {
	i := strings.IndexAny(s, ":：")
	if i < 0 {
		return s, "", false
	}
	_, size := utf8.DecodeRuneInString(s[i:])
	return strings.TrimSpace(s[:i]), strings.TrimSpace(s[i+size:]), true
}

func isAlphanumeric(b byte) bool {
	return b < utf8.RuneSelf && isWordRune(rune(b))
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && r != '\ufe0f'
}

// unspaced reports whether a rune is of a script that puts no spaces between words.
func unspaced(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// wordCount counts words, taking two characters of an unspaced script for one.
func wordCount(s string) int {
	dense := 0
	for _, r := range s {
		if unspaced(r) {
			dense++
		}
	}
	return max(len(strings.Fields(s)), dense/2)
}

func collapse(s string) string { return strings.Join(strings.Fields(s), " ") }

// key reduces a phrase to lower-case words without punctuation or emoji.
func key(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !isWordRune(r) }), " ")
}

// phrases makes a set of keys from a comma-separated list.
func phrases(list string) map[string]bool {
	set := map[string]bool{}
	for phrase := range strings.SplitSeq(list, ",") {
		set[headingKey(phrase)] = true
	}
	return set
}

var (
	placeholders = phrases(`n/a, na, none, nil, nothing, no response, not applicable, tbd, tba, tbc, todo, to do, none yet,
		to be defined, to be determined, no, keine, entfällt, aucun, aucune, néant, sans objet, ninguno, ninguna, no aplica,
		nenhum, não se aplica, nessuno, geen, n.v.t., brak, нет, なし, 無し, 特になし, 未定, 无, 無, 暂无, 待定, 없음, 해당 없음,
		criterion, criteria, acceptance criteria, item`)
	notApplicable = regexp.MustCompile(`(?i)^(?:n/a|none|not applicable|tbd)\s*[-–—(,;:.]`)
	pledge        = regexp.MustCompile(`(?i)^(?:I(?:['’]ve| have)? (?:read|searched|checked|signed|agree|ran|run|added|updated|tested|performed|followed|reviewed|looked) ` +
		`.*(?:contribut|issues?\b|guidelines|conduct|\bcla\b|tests?\b|doc(?:s|umentation)\b|changelog|readme|lint|format|review|my (?:code|changes?))|` +
		`my (?:code|changes?|pr|commits?) (?:follows?|meets?|generates?|passe?s?) )`)
)

// saysNothing reports whether a text is a placeholder, a contributor's pledge or only a link.
func saysNothing(text string) bool {
	if key(text) == "" || len(text) < maxHeading && placeholders[headingKey(text)] {
		return true
	}
	return notApplicable.MatchString(text) || pledge.MatchString(text) ||
		len(text) < maxHeading && key(linkPattern.ReplaceAllString(text, "")) == ""
}
