package compare_test

import (
	"testing"

	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/internal/scope"
)

// sources is a program that only knows the text of its functions.
type sources map[string]string

func (s sources) Source(function string) string    { return s[function] }
func (sources) Calls(string) []scope.Call          { return nil }
func (sources) Outlines() map[string]scope.Outline { return nil }
func (sources) Minors() scope.Minors               { return scope.Minors{} }

// written is a site that is a call in a function's body.
type written struct{}

func (written) Span() (scope.Span, bool) { return scope.Span{}, true }

func TestACallIsNotLostByItsNameInABaseThatDoesNotCompile(t *testing.T) {
	const (
		asks    = "func open() {\n\tif ring.Admit() {\n\t\tunlock()\n\t}\n}"
		unasked = "func open() {\n\tunlock()\n}"
	)
	for _, c := range []struct {
		name, head string
		unjudged   []string
		removed    int
	}{
		{"the call is left alone", asks, []string{"keys/ring.go"}, 0},
		{"the call is taken out", unasked, []string{"keys/ring.go"}, 1},
		{"the base compiles", asks, nil, 1},
	} {
		base, head := code("open>Ring.Admit=403"), code("open")
		base.Code, head.Code = sources{"open": asks}, sources{"open": c.head}
		base.Sites[0].Code, base.Unjudged = written{}, c.unjudged
		base.Sites = compare.New(head, base, legacy).Owed(nil)
		if got := compare.New(head, base, legacy).Removed(); len(got) != c.removed {
			t.Errorf("%s: got %+v, want %d removed", c.name, got, c.removed)
		}
	}
}
