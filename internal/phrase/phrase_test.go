package phrase

import "testing"

func TestClipCountsCharactersAndItsOwnMark(t *testing.T) {
	for text, want := range map[string]string{"": "", "größ": "größ", "größe": "grö…", "日本語の文": "日本語…"} {
		if got := Clip(text, 4); got != want {
			t.Errorf("Clip(%q, 4) = %q, want %q", text, got, want)
		}
	}
	if got := Ends("Traceback:\n  in a\n  in b\nNameError", 19); got != "Traceback…NameError" {
		t.Errorf("Ends gave %q", got)
	}
	if got := Brief("if a {\r\n\treturn b\n}", 12); got != "if a { retu…" {
		t.Errorf("Brief gave %q", got)
	}
}
