package text

import (
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
)

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "a\n::set-output name=x::y\r  ::error::z ##[group]\x1b[2J\u202e"
	r := &evidence.Report{
		Verdict:     evidence.Unverified,
		Findings:    []evidence.Finding{{Rule: evidence.TestsFailed, New: true, File: "::warning::", Message: hostile, Source: hostile, Evidence: []string{"e"}}},
		Evidence:    []evidence.Evidence{{ID: "e", Kind: evidence.TestRun, Output: hostile}},
		NotVerified: []evidence.Gap{{What: "::notice::", Why: hostile}},
		Criteria:    []evidence.Criterion{{Text: hostile}},
	}
	var out strings.Builder
	if err := Write(&out, r, Style{}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "set-output") {
		t.Errorf("the text was lost:\n%s", &out)
	}
	for line := range strings.Lines(out.String() + Block(hostile)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.ContainsAny(line, "\r\x1b\u202e") {
			t.Errorf("this line is more than text: %q", line)
		}
	}
}
