package script

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRewriterNestsEdits(t *testing.T) {
	r := NewRewriter([]byte("return f(\nx)"))
	r.Wrap(7, 12, "outer(", ")")
	r.Replace(7, 8, "g")
	r.Wrap(7, 12, "inner(", ")")
	r.Insert(7, "/*at*/")
	r.Replace(9, 11, "y")
	r.Insert(12, ";")
	if got, want := string(r.Bytes()), "return /*at*/outer(inner(g(y\n)));"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapsKeepTheOriginalText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.StringMatching(`[a\n]{0,20}`).Draw(t, "source")
		r := NewRewriter([]byte(source))
		for range 5 {
			start := rapid.IntRange(0, len(source)).Draw(t, "start")
			r.Wrap(start, rapid.IntRange(start, len(source)).Draw(t, "end"), "<", ">")
		}
		got := string(r.Bytes())
		if strings.NewReplacer("<", "", ">", "").Replace(got) != source || len(got) != len(source)+10 {
			t.Fatalf("%q became %q", source, got)
		}
	})
}
