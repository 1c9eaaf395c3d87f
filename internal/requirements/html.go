package requirements

import (
	"regexp"
	"strings"
)

var (
	blockTag = regexp.MustCompile(`(?is)<!--.*?(?:-->|$)|<(/?)(h[1-6]|ul|ol|li|p|div|br|hr|table|thead|tbody|tr|td|th|details|summary|` +
		`blockquote|pre|script|style|textarea|section|center|html|body|dl|dt|dd)(?:\s[^<>]*)?/?>`)
	hidingTag = regexp.MustCompile(`(?i)<(/?)(?:blockquote|pre|script|style|textarea)(?:\s[^<>]*)?>`)
)

// htmlState is what stays open from one HTML block to the next.
type htmlState struct {
	// hidden counts the open elements whose content is quoted or code.
	hidden int
	lists  int
}

// hide follows the tags in a text that open and close hidden elements.
func (s *htmlState) hide(raw string) {
	for _, m := range hidingTag.FindAllStringSubmatch(raw, -1) {
		s.hidden = max(0, s.hidden+1-2*len(m[1]))
	}
}

// converter rewrites an HTML block as Markdown, for the parser to read.
type converter struct {
	*parser
	out strings.Builder
	// line is where out starts.
	line int
	// oneLine is set inside an element whose Markdown form takes one line.
	oneLine     bool
	rows, cells int
}

func (p *parser) readHTML(raw string, line int) {
	c := converter{parser: p, line: line}
	for raw != "" && p.err == nil {
		m := blockTag.FindStringSubmatchIndex(raw)
		if m == nil {
			c.text(raw)
			break
		}
		c.text(raw[:m[0]])
		line += strings.Count(raw[:m[1]], "\n")
		if m[4] >= 0 {
			p.html.hide(raw[m[0]:m[1]])
			c.tag(strings.ToLower(raw[m[4]:m[5]]), m[3] > m[2], line)
		}
		raw = raw[m[1]:]
	}
	c.flush(line)
}

func (c *converter) text(s string) {
	switch {
	case c.html.hidden > 0:
	case c.rows > 0:
		c.out.WriteString(strings.NewReplacer("\n", " ", "|", `\|`).Replace(s))
	case c.html.lists > 0 && strings.HasSuffix(c.out.String(), "- "):
		c.out.WriteString(strings.ReplaceAll(strings.TrimLeft(s, " \t\n"), "\n", " "))
	case c.oneLine || c.html.lists > 0:
		c.out.WriteString(strings.ReplaceAll(s, "\n", " "))
	default:
		c.out.WriteString(s)
	}
}

// flush parses what has been written. A line that still starts with a tag gets
// an invisible character in front, so that it is not an HTML block once more.
func (c *converter) flush(next int) {
	if strings.TrimSpace(c.out.String()) != "" && c.err == nil {
		lines := strings.Split(strings.TrimLeft(c.out.String(), "\n"), "\n")
		for i, line := range lines {
			if body := strings.TrimLeft(line, " \t-"); strings.HasPrefix(body, "<") {
				lines[i] = line[:len(line)-len(body)] + "\u2060" + body
			}
		}
		c.parse(lines, c.line)
	}
	c.out.Reset()
	c.line = next
}

func (c *converter) tag(name string, closing bool, line int) {
	if c.html.hidden > 0 {
		return
	}
	switch name {
	case "details":
		c.flush(line)
		c.blocks = append(c.blocks, &block{kind: map[bool]blockKind{false: detailsStart, true: detailsEnd}[closing]})
	case "summary", "h1", "h2", "h3", "h4", "h5", "h6":
		c.heading(name, closing, line)
	case "ul", "ol", "li":
		c.list(name, closing, line)
	case "table", "tr", "td", "th":
		c.table(name, closing, line)
	case "hr":
		c.out.WriteString("\n\n---\n")
	case "br":
		c.text("\n")
	case "thead", "tbody":
	default:
		c.text("\n\n")
	}
}

func (c *converter) heading(name string, closing bool, line int) {
	if !closing {
		if !c.oneLine {
			c.flush(line)
			c.out.WriteString("# ")
		}
		c.oneLine = true
		return
	}
	known := len(c.blocks)
	c.flush(line)
	c.oneLine = false
	if len(c.blocks) > known {
		c.blocks[known].level = summaryLevel
		if name != "summary" {
			c.blocks[known].level = int(name[1] - '0')
		}
	}
}

func (c *converter) list(name string, closing bool, line int) {
	switch {
	case c.rows > 0:
		c.text(" ")
	case name == "li" && !closing:
		c.out.WriteString("\n" + strings.Repeat("  ", max(0, c.html.lists-1)) + "- ")
	case name == "li":
	case closing:
		if c.html.lists = max(0, c.html.lists-1); c.html.lists == 0 {
			c.out.WriteString("\n\n")
		}
	default:
		if c.html.lists++; c.html.lists > MaxDepth {
			c.err = tooDeep(line)
		}
	}
}

func (c *converter) table(name string, closing bool, line int) {
	switch {
	case name == "table":
		c.flush(line)
		c.rows = 0
	case name == "tr" && !closing:
		if c.rows++; c.rows == 2 {
			c.out.WriteString("\n|" + strings.Repeat("-|", c.cells))
		}
		c.out.WriteString("\n")
		c.cells = 0
	case name != "tr" && !closing && c.rows > 0:
		c.out.WriteString("| ")
		c.cells++
	}
}
