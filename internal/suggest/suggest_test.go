package suggest_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/suggest"
)

type tree map[string]string

func (files tree) read(path string) ([]byte, error) {
	if text, ok := files[path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

// bench runs real git on folders.
type bench struct {
	t   interface{ Fatalf(string, ...any) }
	dir string
}

func (b bench) must(err error) {
	if err != nil {
		b.t.Fatalf("%v", err)
	}
}

func (b bench) lay(name string, files tree) string {
	dir := filepath.Join(b.dir, name)
	b.must(errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)))
	for path, text := range files {
		b.must(os.WriteFile(filepath.Join(dir, path), []byte(text), 0o600))
	}
	return dir
}

func (b bench) git(dir, stdin string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + b.dir}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (b bench) diff(from, to tree) string {
	b.lay("a", from)
	b.lay("b", to)
	out, _ := b.git(b.dir, "", "diff", "--no-index", "--no-prefix", "--no-renames", "a", "b") // 1 means that they differ
	// With --no-index, git names a new or deleted file by one folder on both sides.
	for _, path := range paths {
		for _, side := range []string{"a/", "b/"} {
			out = strings.ReplaceAll(out, "diff --git "+side+path+" "+side+path, "diff --git a/"+path+" b/"+path)
		}
	}
	return out
}

// pullDiff gives the hunks by file, as GitHub does.
func (b bench) pullDiff(base, head tree) suggest.Diff {
	diff := suggest.Diff{}
	for _, section := range strings.Split("\n"+b.diff(base, head), "\ndiff --git a/")[1:] {
		path, _, _ := strings.Cut(section, " b/")
		if _, hunks, ok := strings.Cut(section, "\n@@"); ok {
			diff[path] = "@@" + hunks
		}
	}
	return diff
}

func (b bench) apply(files tree, patch string) tree {
	if patch == "" {
		return files
	}
	dir := b.lay("applied", files)
	if out, err := b.git(dir, patch, "apply", "--whitespace=nowarn"); err != nil {
		b.t.Fatalf("git apply: %s\n%s", out, patch)
	}
	applied := tree{}
	for _, path := range paths {
		if data, err := os.ReadFile(filepath.Join(dir, path)); err == nil {
			applied[path] = string(data)
		}
	}
	return applied
}

// accept applies suggestions as GitHub does, going by their fenced blocks alone.
func accept(files tree, suggestions []suggest.Suggestion) tree {
	files = maps.Clone(files)
	for _, s := range slices.Backward(suggestions) {
		block := strings.Split(s.Block(), "\n")
		fence := strings.TrimSuffix(block[0], "suggestion")
		body := block[1:][:slices.IndexFunc(block[1:], func(l string) bool { return strings.HasPrefix(strings.TrimSpace(l), fence) })]
		lines := slices.Collect(strings.Lines(files[s.Path]))
		ending := func(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }
		text := strings.Join(body, ending(lines[s.First-1]))
		if len(body) > 0 {
			text += ending(lines[s.Last-1])
		}
		files[s.Path] = strings.Join(slices.Replace(lines, s.First-1, s.Last, text), "")
	}
	return files
}

var paths = []string{"main.go", "read me.md", "new_test.go"}

// edit draws a variation of a tree, rich in repeated lines, fences and odd endings.
func edit(t *rapid.T, from tree, most int) tree {
	line := rapid.SampledFrom([]string{"", "}", "\treturn", "```", "```` go", "x := 1", "y := 2", "é", "@@ -1 +1 @@", "\xff"})
	to := maps.Clone(from)
	for _, path := range paths {
		switch rapid.IntRange(0, 11).Draw(t, "fate") {
		case 9, 10:
			continue
		case 11:
			delete(to, path)
			continue
		}
		ending := map[bool]string{true: "\r\n", false: "\n"}[strings.HasSuffix(path, ".md")]
		lines := slices.Collect(strings.Lines(from[path]))
		for range rapid.IntRange(most/4, most).Draw(t, "edits") {
			at := rapid.IntRange(0, len(lines)).Draw(t, "at")
			var added []string
			for _, text := range rapid.SliceOfN(line, 0, 3).Draw(t, "lines") {
				added = append(added, text+ending)
			}
			lines = slices.Replace(lines, at, min(at+rapid.IntRange(0, 1).Draw(t, "drop"), len(lines)), added...)
		}
		to[path] = strings.Join(lines, "")
		if rapid.IntRange(0, 5).Draw(t, "open") == 5 {
			to[path] = strings.TrimSuffix(to[path], ending)
		}
	}
	return to
}

func visible(hunks string, s suggest.Suggestion) bool {
	for line := range strings.Lines(hunks) {
		first, length := 0, 1
		if fields := strings.Fields(line); strings.HasPrefix(line, "@@") {
			_, _ = fmt.Sscanf(fields[2], "+%d,%d", &first, &length) // a length of 1 is left out
			if first <= s.First && s.Last < first+length {
				return true
			}
		}
	}
	return false
}

func TestSuggestionsPlusPatchGiveTheCheckedTree(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		bench{t: t}.must(flag.Set("rapid.seed", "5"))
	}
	dir := t.TempDir()
	var suggested, mixed int
	rapid.Check(t, func(t *rapid.T) {
		b := bench{t, dir}
		base := edit(t, tree{}, 60)
		head := edit(t, base, 5)
		checked := edit(t, head, 3)
		if maps.Equal(head, checked) {
			return
		}
		diff := b.pullDiff(base, head)
		offer, err := new(suggest.Ledger).Offer(evidence.Repair{Patch: b.diff(head, checked)}, diff, head.read, 1)
		b.must(err)
		for i, s := range offer.Suggestions {
			if !visible(diff[s.Path], s) {
				t.Fatalf("%+v is not inside one hunk of\n%s", s, diff[s.Path])
			}
			if i > 0 && offer.Suggestions[i-1].Path == s.Path && offer.Suggestions[i-1].Last >= s.First {
				t.Fatalf("%+v overlaps the suggestion before it", s)
			}
			suggested++
			if slices.Contains(offer.RestFiles, s.Path) {
				mixed++
			}
		}
		if got := b.apply(accept(head, offer.Suggestions), offer.Rest); !maps.Equal(got, checked) {
			t.Fatalf("got %q\nwant %q\nfrom %+v", got, checked, offer)
		}
	})
	if suggested < 20 || mixed == 0 {
		t.Errorf("the cases gave only %d suggestions, %d of them in a file with a rest", suggested, mixed)
	}
}

func TestWhatBecomesASuggestion(t *testing.T) {
	b := bench{t, t.TempDir()}
	for _, c := range []struct{ name, head, checked, want string }{
		{"an insertion repeats its anchor", "a\nb\n", "a\nx\nb\n", "1-1 ```suggestion\na\nx\n```"},
		{"an insertion at the top", "a\n", "x\na\n", "1-1 ```suggestion\nx\na\n```"},
		{"a deletion", "a\nb\nc\n", "a\nc\n", "2-2 ```suggestion\n```"},
		{"several lines", "a\nb\nc\nd\n", "a\nB\nc\nD\n", "2-4 ```suggestion\nB\nc\nD\n```"},
		{"a fence inside", "a\n", "```\n", "1-1 ````suggestion\n```\n````"},
		{"CRLF", "a\r\nb\r\n", "a\r\nB\r\n", "2-2 ```suggestion\nB\n```"},
		{"no final newline", "a\nb", "a\nB", "2-2 ```suggestion\nB\n```"},
		{"a final newline added", "a\nb", "a\nb\n", ""},
		{"a line ending changed", "a\n", "a\r\n", ""},
	} {
		head, checked := tree{"main.go": c.head}, tree{"main.go": c.checked}
		offer, err := new(suggest.Ledger).Offer(evidence.Repair{Patch: b.diff(head, checked)}, b.pullDiff(nil, head), head.read, 1)
		b.must(err)
		got := ""
		for _, s := range offer.Suggestions {
			got += fmt.Sprintf("%d-%d %s", s.First, s.Last, s.Block())
		}
		if got != c.want || (offer.Rest == "") == (c.want == "") {
			t.Errorf("%s: got %q with the rest %q, want %q", c.name, got, offer.Rest, c.want)
		}
	}
}

func TestLedgerAcrossPushes(t *testing.T) {
	b := bench{t, t.TempDir()}
	var ledger suggest.Ledger
	push := func(head, checked tree) (suggest.Offer, error) {
		saved, err := json.Marshal(ledger)
		ledger = suggest.Ledger{}
		b.must(errors.Join(err, json.Unmarshal(saved, &ledger), ledger.Observe(head.read)))
		return ledger.Offer(evidence.Repair{Patch: b.diff(head, checked)}, b.pullDiff(nil, head), head.read, 2)
	}
	file := func(top, first, second string) tree {
		return tree{"main.go": top + "one {\n" + first + "}\n" + strings.Repeat("\n", 9) + "two {\n" + second + "}\n"}
	}
	if offer, err := push(file("", "", ""), file("", "return\n", "")); err != nil || len(offer.Suggestions) != 1 {
		t.Fatalf("the first offer: %+v, %v", offer, err)
	}
	if _, err := push(file("moved\n", "", ""), file("moved\n", "return\n", "")); !errors.Is(err, suggest.ErrOffered) || ledger.Rounds() != 0 {
		t.Fatalf("after an unrelated push: %v, with %d rounds", err, ledger.Rounds())
	}
	offer, err := push(file("", "", ""), file("", "return\n", "abort\n"))
	if err != nil || len(offer.Suggestions) != 1 || !strings.Contains(offer.Rest, "+return") {
		t.Fatalf("a repeated hunk belongs in the rest: %+v, %v", offer, err)
	}
	if _, err := push(file("", "\treturn\n", ""), file("top\n", "\treturn\n", "")); err != nil || ledger.Rounds() != 1 {
		t.Fatalf("after the first was applied and indented: %v, with %d rounds", err, ledger.Rounds())
	}
	if _, err := push(file("", "", "abort\n"), file("", "other\n", "abort\n")); !errors.Is(err, suggest.ErrRoundLimit) {
		t.Fatalf("after the second was applied and the first reverted: %v, with %d rounds", err, ledger.Rounds())
	}
}
