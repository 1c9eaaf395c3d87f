package proc

import (
	"regexp"
	"strings"
	"sync"
)

// DefaultTail is how many bytes a Tail with no Limit keeps.
const DefaultTail = 8 << 10

// Tail is a writer that keeps only the end of what it is given. The zero value
// is ready, and safe for concurrent use.
type Tail struct {
	Limit int

	mu   sync.Mutex
	data []byte
	cut  bool
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	limit := t.Limit
	if limit <= 0 {
		limit = DefaultTail
	}
	t.data = append(t.data, p...)
	if len(t.data) > limit {
		t.data, t.cut = t.data[len(t.data)-limit:], true
	}
	return len(p), nil
}

// String gives the text without its colours.
func (t *Tail) String() string { return Colourless(t.Verbatim()) }

// Verbatim gives the text as valid UTF-8, behind an ellipsis if its start was dropped.
func (t *Tail) Verbatim() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.ToValidUTF8(string(t.data), "")
	if t.cut {
		return "…" + text
	}
	return text
}

var colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// Colourless drops the colour codes of a terminal, which many programs also print when CI is set.
func Colourless(text string) string { return colourCode.ReplaceAllString(text, "") }

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote joins words into a line that a POSIX shell splits into the same words.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
