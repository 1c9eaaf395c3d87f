package checks

import (
	"fmt"
	"strings"
)

// closing is the room that a page keeps for closing tags, the note on what was cut and the foot.
const closing = 2048

// page collects Markdown up to a size. It drops whole entries, so that no fence
// or tag is ever left open.
type page struct {
	text    strings.Builder
	room    int
	dropped int
}

func newPage(limit int) *page { return &page{room: limit - closing} }

// write reports whether the text had room.
func (p *page) write(text string) bool {
	if len(text) > p.room {
		return false
	}
	p.room -= len(text)
	p.text.WriteString(text)
	return true
}

// add writes a block, and reports whether it had room.
func (p *page) add(block string) bool { return p.write(strings.TrimSuffix(block, "\n") + "\n\n") }

// list writes at most so many entries under a heading. An entry's later lines continue it.
func (p *page) list(heading string, entries []string, most int) {
	shown := entries[:min(len(entries), most)]
	if rest := len(entries) - len(shown); rest > 0 {
		shown = append(shown[:most:most], fmt.Sprintf("and %d more, in the full report", rest))
	}
	p.section("#### "+heading+"\n\n", shown, "\n")
}

// folded writes a list that opens with a click.
func (p *page) folded(heading string, entries []string) {
	p.section(fmt.Sprintf("<details><summary>%s (%d)</summary>\n\n", heading, len(entries)), entries, "\n</details>\n\n")
}

func (p *page) section(opening string, entries []string, ending string) {
	written := 0
	for _, entry := range entries {
		if !p.write(opening + "- " + strings.ReplaceAll(entry, "\n", "\n  ") + "\n") {
			break
		}
		opening, written = "", written+1
	}
	if p.dropped += len(entries) - written; written > 0 {
		p.text.WriteString(ending)
	}
}

func (p *page) end(foot string) string {
	cut := count(p.dropped, "more entry does not fit here; it is", "more entries do not fit here; they are")
	if cut != "" {
		cut += " in the JSON report."
	}
	return join("\n\n", strings.TrimSpace(p.text.String()), cut, foot) + "\n"
}
