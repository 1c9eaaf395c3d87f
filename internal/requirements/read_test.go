package requirements_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/org/verify-action/internal/requirements"
)

type form struct{ name, text, want string }

func forms(t testing.TB) []form {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/forms.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var all []form
	for _, f := range archive.Files {
		text, want, _ := strings.Cut(string(f.Data), "\n=>\n")
		all = append(all, form{f.Name, text, want})
	}
	return all
}

func show(doc requirements.Document) string {
	var out strings.Builder
	for _, c := range doc.Criteria {
		if c.ID != "" {
			out.WriteString(c.ID + " | ")
		}
		out.WriteString(c.Text + "\n")
	}
	for _, l := range doc.Links {
		fmt.Fprintf(&out, "-> %s %s\n", l.Kind, l.Ref)
	}
	return out.String()
}

func TestFormsInEveryEncoding(t *testing.T) {
	utf16 := func(s string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return encoded
	}
	for _, f := range forms(t) {
		t.Run(f.name, func(t *testing.T) {
			crlf := strings.ReplaceAll(f.text, "\n", "\r\n")
			coloured := strings.ReplaceAll(f.text, "\n", "\x1b[0m\n\x1b[1;32m")
			for i, text := range []string{f.text, "\ufeff" + crlf, strings.ReplaceAll(f.text, "\n", "\r"), utf16(crlf), coloured} {
				doc, err := requirements.Read(text)
				if got := show(doc); err != nil || got != f.want {
					t.Fatalf("encoding %d: error %v, got\n%swant\n%s", i, err, got, f.want)
				}
			}
		})
	}
}

func TestLines(t *testing.T) {
	doc, err := requirements.Read("Intro\nRequirements:\n• One\n\n• Two\n## UAT\n|ID|Text|\n|-|-|\n|U-1|Three|\n```gherkin\n\nScenario: Four\n```")
	var lines []int
	for _, c := range doc.Criteria {
		lines = append(lines, c.Line)
	}
	if want := []int{3, 5, 9, 12}; err != nil || !slices.Equal(lines, want) {
		t.Errorf("lines %v, error %v; want %v", lines, err, want)
	}
}

func TestLimits(t *testing.T) {
	list := func(n int) string { return "## AC\n" + strings.Repeat("- It holds\n", n) }
	if doc, err := requirements.Read(list(requirements.MaxCriteria)); err != nil || len(doc.Criteria) != requirements.MaxCriteria {
		t.Errorf("at the limit: %d criteria, error %v", len(doc.Criteria), err)
	}
	var stairs strings.Builder
	for depth := range requirements.MaxDepth + 1 {
		stairs.WriteString(strings.Repeat("  ", depth) + "- a\n")
	}
	for text, want := range map[string]string{
		list(requirements.MaxCriteria + 1):           "501 criteria and the limit is 500",
		strings.Repeat("a", requirements.MaxBytes+1): "limit of 1024 KiB",
		"\n" + strings.Repeat("> - ", 200_000) + "a": "line 2: lists and quotes are nested more than 32 deep",
		stairs.String():                   "line 33: lists and quotes are nested",
		strings.Repeat("<ul><li>", 1000):  "nested more than 32 deep",
		strings.Repeat("[a](", 200_000):   "line 1: the paragraph has more than",
		strings.Repeat("*a _b\n", 100000): "the paragraph has more than",
		strings.Repeat("- a\n", 200_000):  "limit of 100000 lines",
		"caf\xe9 au lait":                 "save the file as UTF-8",
	} {
		if _, err := requirements.Read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

// Whatever the heading, bullet, markup and neighbours, a list reads back as its items.
func TestAListReadsBack(t *testing.T) {
	pick := func(options ...string) *rapid.Generator[string] { return rapid.SampledFrom(options) }
	sentence := rapid.SliceOfN(pick("lift", "door", "opens", "étage", "扉", "42", "snake_case", "a<b", "stays"), 2, 6)
	heading := pick("## %s\n", "%s\n---\n", "**%s**\n", "%s:\n", "%s：\n\n", "%s\n\n", "<h3>%s</h3>\n", "### 2. %s (draft)\n", "<details><summary>%s</summary>\n")
	noise := pick("", "Some prose.\n\n", "> ## AC\n> - quoted\n\n", "<!--\n## AC\n- hidden\n-->\n", "```\n## AC\n- code\n```\n", "## Out of scope\n- music\n\n")
	document := rapid.Custom(func(t *rapid.T) form {
		name := pick("Acceptance criteria", "DEFINITION OF DONE", "Requisitos", "完了条件").Draw(t, "name")
		f := form{text: noise.Draw(t, "before") + "# Lift\n\n" + fmt.Sprintf(heading.Draw(t, "heading"), name)}
		bullet := pick("- ", "* [ ] ", "+ [x] ", "1. ", "1) ", "• ", "・").Draw(t, "bullet")
		for _, words := range rapid.SliceOfN(sentence, 1, 5).Draw(t, "items") {
			marked := fmt.Sprintf(pick("%s", "**%s**", "`%s`", "[%s](u)").Draw(t, "markup"), words[0])
			f.text += bullet + "The " + marked + " " + strings.Join(words[1:], "  ") + "\n"
			f.want += "The " + strings.Join(words, " ") + "\n"
		}
		f.text += "\n" + noise.Draw(t, "after")
		return f
	})
	for seed := range 500 {
		f := document.Example(seed)
		if doc, err := requirements.Read(f.text); err != nil || show(doc) != f.want {
			t.Fatalf("seed %d: error %v for\n%s\ngot\n%swant\n%s", seed, err, f.text, show(doc), f.want)
		}
	}
}

// Lines of the forms in any order keep the contract, and give nothing once quoted.
func TestShuffledLines(t *testing.T) {
	var lines []string
	for _, f := range forms(t) {
		lines = append(lines, strings.Split(f.text, "\n")...)
	}
	shuffled := rapid.SliceOfN(rapid.SampledFrom(lines), 5, 40)
	for seed := range 500 {
		picked := shuffled.Example(seed)
		checkContract(t, "## AC\n"+strings.Join(picked, "\n"))
		quoted := "> " + strings.Join(picked, "\n> ")
		if doc, _ := requirements.Read(quoted); show(doc) != "" {
			t.Fatalf("seed %d: a quote gave\n%sfrom\n%s", seed, show(doc), quoted)
		}
	}
}

func TestFragmentsOfMarkup(t *testing.T) {
	fragments := strings.Split("\n,\n,\n\n,  ,    ,\t,- ,1. ,> ,# ,|,|-|,---,```,~~,**,`,[ ],[,](,:,：,・,AC-1,ＡＣ１,AC,Requirements,Scenario:,Given ,Then ,"+
		"Background:,text,\u200b,&nbsp;,<!--,-->,<details>,</details>,<summary>,</summary>,<h2>,</h2>,<ul>,</ul>,<li>,<table>,<tr>,<td>,<s>,</s>,<pre>,<x>", ",")
	soup := rapid.SliceOfN(rapid.SampledFrom(fragments), 3, 30)
	for seed := range 3000 {
		checkContract(t, "## AC\n"+strings.Join(soup.Example(seed), ""))
	}
}

func FuzzRead(f *testing.F) {
	for _, form := range forms(f) {
		f.Add(form.text)
	}
	f.Fuzz(checkContract)
}

func checkContract(t *testing.T, text string) {
	doc, _ := requirements.Read(text)
	for _, c := range doc.Criteria {
		if c.Text == "" || c.Text != strings.Join(strings.Fields(c.Text), " ") || !utf8.ValidString(c.Text) || c.Line < 1 {
			t.Fatalf("criterion %+v from %q", c, text)
		}
	}
}
