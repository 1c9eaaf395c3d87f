package golang_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/wiring"
)

func TestOnlySomeWaysRoundAreTheCallersChoice(t *testing.T) {
	t.Parallel()
	for _, f := range unpack(t, "due").analyze().Faults {
		if f.OnRequest != strings.Contains(f.Message, "hasToken") {
			t.Errorf("%s: on request is %v", f.Message, f.OnRequest)
		}
	}
}

func TestAWayRoundOutlivesANamedConstant(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "due")
	before := tr.analyze().Faults
	for text, same := range map[string]bool{"http.MethodGet": true, "http.MethodPut": false} {
		tr.replace("main.go", `"GET"`, text)
		if slices.EqualFunc(before, tr.analyze().Faults, func(x, y wiring.Fault) bool { return x.Key == y.Key }) != same {
			t.Errorf("with %s, want the same keys: %v", text, same)
		}
		tr.replace("main.go", text, `"GET"`)
	}
}

func TestAWayRoundOutlivesAFlagForItsOperands(t *testing.T) {
	t.Parallel()
	tr := unpack(t, "due")
	tr.replace("main.go", "if !sudo &&", `if !sudo && r.Host != "b" &&`)
	before := tr.analyze().Faults[0]
	tr.replace("main.go", `if !sudo && r.Host != "b" &&`, "due := !sudo && r.Host != \"b\"\n\tif due &&")
	if after := tr.analyze().Faults[0]; after.Key != before.Key {
		t.Errorf("%q became %q", before.Key, after.Key)
	}
	tr.replace("main.go", "due := ", `due := r.Host != "c" && `)
	if wider := tr.analyze().Faults[0]; wider.Key == before.Key {
		t.Errorf("a wider way round is still %q", wider.Key)
	}
}

func TestASiteRefusesAsItsGuardDoes(t *testing.T) {
	t.Parallel()
	sites := unpack(t, "stranded").analyze().Sites
	if s := sites[slices.IndexFunc(sites, func(s wiring.Site) bool { return s.Guard == "main.requireAdmin" })]; s.Refusal != "http.StatusForbidden" {
		t.Errorf("refusal: %q", s.Refusal)
	}
}
