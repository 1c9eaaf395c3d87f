package logic

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

var (
	// input matches what a caller is free to fill in: a body, a form or a query. A header or a cookie may be a credential.
	input = regexp.MustCompile(`\b(req|request|ctx\.request)\.(body|query|args|form|json|values|data|GET|POST|query_params)\b|\.(FormValue|PostFormValue|PostForm|QueryParam)\(|\.URL\.Query\(\)`)
	// standingName matches a variable that says who calls, or what they may do.
	standingName = regexp.MustCompile(`(?i)^(current_?)?(user|principal|caller|actor)(_?id)?$|^(user_?)?roles?$|^is_?admin$|^permissions$`)
	// signedIn matches how a handler learns who calls.
	signedIn = regexp.MustCompile(`\b(req|request|g|locals|state|session)\.user|(?i:current_?user)`)
	// credential matches input that has to be right, and so may well tell who calls.
	credential = regexp.MustCompile(`(?i)token|key|secret|password|session|code|signature`)
)

// misled finds a variable for who calls that a guard's gate reads, that the server had set, and that is now set from the request's input.
func (c *change) misled() (Gap, bool) {
	for _, g := range c.owed {
		for _, now := range c.is.forks {
			asksAlike := func(old *Cond) bool { return c.asksAny(now, func(test *Cond) bool { return test.Text == old.Text }) }
			if g.standing < sure || !c.asksAny(g.fork, asksAlike) {
				continue
			}
			for _, set := range c.is.events[:now.next] {
				variable := set.variable()
				if !standingName.MatchString(variable) || !input.MatchString(set.Text) || credential.MatchString(set.Text) || signedIn.MatchString(set.Text) || !c.meet(set.when, now.asked) {
					continue
				}
				if c.reads(g.fork, variable) && c.was.onlyTold(variable) && c.is.isRead(set, now) {
					return Gap{Cause: Misled, Gate: c.named(g.fork), Work: *set.Step}, true
				}
			}
		}
	}
	return Gap{}, false
}

// fallsBack matches the caller's input with who is signed in as its default.
var fallsBack = regexp.MustCompile(`(` + input.String() + `)([\w.\[\]("']*\)? *(\?\?|\|\||\bor\b)|\.get\(["'][\w-]+["'],) *(` + signedIn.String() + `)`)

// overridden finds a guard's gate that compared something with who is signed in, and now does that only unless the request names another.
func (c *change) overridden() (Gap, bool) {
	told := func(test int) bool {
		return c.conds[test] != nil && signedIn.MatchString(fallsBack.ReplaceAllString(c.conds[test].Text, ""))
	}
	for _, g := range c.owed {
		if g.standing < sure || !some(g.tested, func(test int) bool { return c.isLost(test) && told(test) && !input.MatchString(c.conds[test].Text) }) ||
			some(c.is.asks, func(test int) bool { return c.isNew(test) && told(test) }) {
			continue
		}
		for _, now := range c.is.forks {
			if !some(now.tested, c.isNew) || !now.exits(g.side) {
				continue
			}
			if fallsBack.MatchString(now.Text) {
				return Gap{Cause: Misled, Gate: c.named(g.fork), Work: *now.Step}, true
			}
			for _, set := range c.is.events[:now.next] {
				if set.variable() != "" && fallsBack.MatchString(set.Text) && c.is.isRead(set, now) {
					return Gap{Cause: Misled, Gate: c.named(g.fork), Work: *set.Step}, true
				}
			}
		}
	}
	return Gap{}, false
}

// variable spells what a step sets, or gives "".
func (s *Step) variable() string {
	if s.Kind != Set || s.Var == nil {
		return ""
	}
	return cmp.Or(s.Name, s.Cond.Subject)
}

// reads reports whether the tests of a fork name a variable.
func (s *space) reads(f fork, variable string) bool {
	return s.asksAny(f, func(test *Cond) bool { return spelling.Mentions(members.ReplaceAllString(test.Text, ""), variable) })
}

var members = regexp.MustCompile(`\.` + name.String())

// onlyTold reports whether a function sets a variable, and only to what the server knows of who calls.
func (r *run) onlyTold(variable string) bool {
	sets := slices.DeleteFunc(slices.Clone(r.events), func(e event) bool { return e.variable() != variable })
	return len(sets) > 0 && !slices.ContainsFunc(sets, func(set event) bool { return input.MatchString(set.Text) || !signedIn.MatchString(set.Text) })
}

// isRead reports whether a fork may test the very variable that a step sets, with nothing set to it in between.
func (r *run) isRead(set event, f fork) bool {
	return !slices.ContainsFunc(r.events[set.at+1:f.next], func(e event) bool { return e.Var == set.Var && r.implies(set.when, e.when) }) &&
		(f.Cond.uses(set.Var) || strings.HasSuffix(f.Cond.Text, " raises"))
}

func (c *Cond) uses(v any) bool {
	return c != nil && (slices.Contains(c.Uses, v) || c.Var == v || c.X.uses(v) || c.Y.uses(v))
}
