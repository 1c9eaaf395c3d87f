package text

import (
	"fmt"
	"io"
	"strings"
)

// Style says how a report may be dressed.
type Style struct{ Color bool }

type color string

const (
	plain  color = ""
	bold   color = "1"
	faint  color = "2"
	red    color = "1;31"
	green  color = "1;32"
	yellow color = "1;33"
)

// page collects lines. All text goes through Line.
type page struct {
	Style
	out strings.Builder
}

// span is a piece of a line in one colour.
type span struct {
	color color
	text  string
}

func (p *page) spans(spans ...span) {
	for _, s := range spans {
		if p.Color && s.color != plain {
			fmt.Fprintf(&p.out, "\x1b[%sm%s\x1b[0m", s.color, Line(s.text))
		} else {
			p.out.WriteString(Line(s.text))
		}
	}
	p.out.WriteByte('\n')
}

func (p *page) line(c color, format string, args ...any) {
	p.spans(span{c, fmt.Sprintf(format, args...)})
}

// gap leaves one empty line, except at the top.
func (p *page) gap() {
	if p.out.Len() > 0 {
		p.out.WriteByte('\n')
	}
}

func (p *page) heading(title string) {
	p.gap()
	p.line(bold, "%s", title)
}

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, p.out.String())
	return err
}
