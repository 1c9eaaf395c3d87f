package markdown

import (
	"bytes"
	"flag"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"
)

var pieces = strings.Split("a é 1 1. _ __ * ** ` `` ``` ~~ [ ] ( ) ! < > <b> <!-- --> & &amp; \\ | # - + = @ x@y.com http:// www. GH-1 $ : \n \r\n \t \x1b \u202e", " ")

func anyText(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(pieces, " ")), 1, 12).Draw(t, "pieces"), "")
}

func render(t *rapid.T, source string) string {
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// inside gives the text between two tags, and fails if there is any other markup.
func inside(t *rapid.T, source, opening, closing string) string {
	page := render(t, source)
	text := strings.TrimSuffix(strings.TrimPrefix(page, opening), closing)
	if strings.Contains(text, "<") {
		t.Fatalf("%q renders as %q", source, page)
	}
	return html.UnescapeString(text)
}

var live = regexp.MustCompile(`[@#]\w|://|www\.\w|\bGH-\d`)

func TestTextStaysText(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		text := anyText(t) + "z"
		shown := inside(t, "- "+Text(text), "<ul>\n<li>", "</li>\n</ul>\n")
		if live.MatchString(shown) || strings.ReplaceAll(shown, "\u200b", "") != Line(text) {
			t.Fatalf("Text(%q) shows as %q", text, shown)
		}
		if shown := inside(t, "x "+Code(text), "<p>x <code>", "</code></p>\n"); shown != Line(text) {
			t.Fatalf("Code(%q) shows as %q", text, shown)
		}
		text = Printable(text)
		if shown := inside(t, Block("", text), "<pre><code>", "\n</code></pre>\n"); shown != text {
			t.Fatalf("Block(%q) shows as %q", text, shown)
		}
	})
}
