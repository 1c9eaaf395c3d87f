package compare

import "testing"

func TestLayoutIsNoGrouping(t *testing.T) {
	const long = "request.user.organisation.plan.features.enabled && "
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
		{`h.startswith('Bearer ')`, `h.startswith( "Bearer " )`, true},
		{`h.startswith("Bearer ")`, `h.startswith("Bearer")`, false},
		{`"admin," in roles`, `"admin" in roles`, false},
		{`name == 'it\'s'`, `name == "it's"`, true},
		{`match(r'\.', p)`, `match(r".", p)`, false},
		{long + "(admin || own…", long + "( admin || owner.active )", true},
		{long + "(admin && own…", long + "(admin && owner || root)", true},
		{long + "(admin || own…", long + "admin || owner.act…", false},
		{long + `role == 'site ad…`, long + `role == "site admin"`, true},
	} {
		if got := sameCode(c.a, c.b); got != c.same {
			t.Errorf("%s and %s: got %t", c.a, c.b, got)
		}
	}
}
