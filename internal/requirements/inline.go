package requirements

import (
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

// span is a run of inline Markdown as plain text.
type span struct {
	// lines is the text, line by line, without what is struck through.
	lines []string
	// lead is the bold or code text with which the span starts.
	lead string
	// struck is set when the span as a whole has been struck through.
	struck bool
	// linkable is the text in which to look for links: it has no code, and gives
	// a Markdown link to an issue as its address.
	linkable string
}

func (s span) text() string { return collapse(strings.Join(s.lines, " ")) }

var (
	inlineTag = regexp.MustCompile(`(?i)^<(/?)(a|b|strong|i|em|u|ins|del|s|strike|code|tt|kbd|samp|var|sub|sup|small|mark|span|font|abbr|br|img|input|` +
		`p|div|ul|ol|li|details|summary|h[1-6]|g-emoji)(?:\s[^>]*)?/?>$`)
	tickBox    = regexp.MustCompile(`^\s*(?:\[[\p{Zs}xX✓✔]?\]|[☐☑☒✅✔✓⬜❌]\x{FE0F}?)[\s\p{Zs}]*`)
	invisible  = strings.NewReplacer("\u200b", "", "\ufeff", "", "\u00ad", "", "\u2060", "")
	strikeNote = regexp.MustCompile(`(?i)^[-–—(（\[→:,.]|^(?:moved|dropped|removed|deferred|descoped|no longer|not needed|not in|won['’]t|out of scope|see|done in|duplicate|obsolete)\b`)
)

// flattener collects the text of inline nodes.
type flattener struct {
	source         []byte
	text, linkable strings.Builder
	lead           string
	// striking and coding count the open tags of each kind.
	striking, coding int
	// struck is the first struck text, and before the text in front of it.
	struck   strings.Builder
	before   string
	unlinked bool
	// closed holds the tags that the text closes, or that need no closing. Any
	// other, like the <b> of a scenario outline, is text.
	closed map[string]bool
}

func flatten(n ast.Node, source []byte) span {
	f := flattener{source: source, closed: map[string]bool{"br": true, "img": true, "input": true, "li": true}}
	_ = ast.Walk(n, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		if raw, ok := n.(*ast.RawHTML); ok {
			if m := inlineTag.FindSubmatch(raw.Segments.Value(source)); m != nil && len(m[1]) > 0 {
				f.closed[strings.ToLower(string(m[2]))] = true
			}
		}
		return ast.WalkContinue, nil
	})
	f.children(n)
	s := span{lead: f.lead, linkable: f.linkable.String(), struck: f.whollyStruck()}
	for line := range strings.SplitSeq(invisible.Replace(f.text.String()), "\n") {
		if line = collapse(tickBox.ReplaceAllString(line, "")); line != "" {
			s.lines = append(s.lines, line)
		}
	}
	return s
}

// whollyStruck tells "~~A works~~ (moved)" from "~~Three~~ Five tries are allowed".
func (f *flattener) whollyStruck() bool {
	if f.struck.Len() == 0 {
		return false
	}
	if _, rest := cutID(collapse(tickBox.ReplaceAllString(f.before, "")), f.lead); key(rest) != "" {
		return false
	}
	rest := collapse(f.text.String()[len(f.before):])
	replaces := wordCount(rest) >= 3 && !unicode.IsLower(firstRune(rest)) || wordCount(f.struck.String()) < 3
	return rest == "" || strikeNote.MatchString(rest) || !replaces
}

func (f *flattener) write(s string) {
	if f.striking > 0 {
		if f.struck.Len() == 0 {
			f.before = f.text.String()
		}
		f.struck.WriteString(s)
		return
	}
	f.text.WriteString(s)
	switch {
	case f.coding > 0:
		f.linkable.WriteString("…")
	case !f.unlinked:
		f.linkable.WriteString(s)
	}
}

func (f *flattener) children(n ast.Node) {
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		f.node(c)
	}
}

func (f *flattener) node(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		f.plain(n)
	case *ast.CodeSpan:
		f.coding++
		f.leading(n)
		f.coding--
	case *ast.Emphasis:
		f.leading(n)
	case *ast.AutoLink:
		f.write(string(n.Label(f.source)))
	case *ast.Link:
		f.enterLink(string(issueURL.Find(n.Destination)))
		f.children(n)
		f.enterLink("")
	case *ast.RawHTML:
		f.tag(string(n.Segments.Value(f.source)))
	case *east.Strikethrough:
		f.strike(n)
	case *ast.Image:
	default:
		f.children(n)
	}
}

func (f *flattener) plain(n *ast.Text) {
	value := n.Segment.Value(f.source)
	if n.IsRaw() {
		f.write(strings.ReplaceAll(string(value), "\n", " "))
	} else {
		f.write(string(util.UnescapePunctuations(util.ResolveNumericReferences(util.ResolveEntityNames(value)))))
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		f.write("\n")
	}
}

// leading writes a node's text, and notes it if it is the first.
func (f *flattener) leading(n ast.Node) {
	start := f.text.Len()
	f.children(n)
	if start < 16 && strings.TrimSpace(tickBox.ReplaceAllString(f.text.String()[:start], "")) == "" && f.text.Len()-start <= maxHeading {
		f.lead = collapse(f.text.String()[start:])
	}
}

// enterLink has an issue's address stand for the link's text. "" leaves the link.
func (f *flattener) enterLink(issue string) {
	if f.unlinked = issue != ""; f.unlinked && f.striking == 0 {
		f.linkable.WriteString(issue + " ")
	}
}

// strike keeps the tildes of "3~5 or 8~9", which Markdown takes for a strike.
func (f *flattener) strike(n *east.Strikethrough) {
	if t, ok := n.FirstChild().(*ast.Text); ok && t.Segment.Start > 1 && isAlphanumeric(f.source[t.Segment.Start-2]) {
		f.write("~")
		f.children(n)
		f.write("~")
		return
	}
	f.striking++
	f.children(n)
	f.striking--
}

// tag drops markup and comments, and keeps what only looks like a tag: "/users/<id>".
func (f *flattener) tag(raw string) {
	m := inlineTag.FindStringSubmatch(raw)
	if m == nil || !f.closed[strings.ToLower(m[2])] {
		if !strings.HasPrefix(raw, "<!--") {
			f.write(html.UnescapeString(raw))
		}
		return
	}
	step := 1 - 2*len(m[1])
	switch strings.ToLower(m[2]) {
	case "del", "s", "strike":
		f.striking = max(0, f.striking+step)
	case "a":
		_, address, _ := strings.Cut(raw, `href="`)
		f.enterLink(issueURL.FindString(address))
	case "code", "tt":
		f.coding = max(0, f.coding+step)
	case "br", "p", "li", "div":
		f.write("\n")
	}
}
