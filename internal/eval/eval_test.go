package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/verify-action/internal/testkit"
)

func TestAVerifierThatSeesNothingIsCaughtOut(t *testing.T) {
	env := map[string]string{"AGENT": "{command: [echo, '{}']}", "RUNS": "1", "CASES": "boundary"}
	var out strings.Builder
	err := evaluate(t.Context(), []string{testkit.Binary(t, "verify"), filepath.Join(t.TempDir(), "runs")}, func(name string) string { return env[name] }, &out)
	if err != nil || !strings.Contains(out.String(), "boundary: 1 verified; code right in 0 of 1, wrong but passed in 1;") {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
