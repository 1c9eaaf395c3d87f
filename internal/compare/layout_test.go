package compare

import "testing"

func TestLayoutIsNoGrouping(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"role in ['a','b']", `role in [ "a", "b", ]`, true},
		{"a && b || c", "(a && b) || c", true},
		{"not (a or f(b))", "not ( a or f( b, ) )", true},
		{"a && (b || c)", "a && b || c", false},
		{"!(a || b)", "!a || b", false},
		{"not (a and b)", "not a and b", false},
	} {
		if got := sameCode(c.a, c.b); got != c.same {
			t.Errorf("%s and %s: got %t", c.a, c.b, got)
		}
	}
}
