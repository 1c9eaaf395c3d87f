package logic

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// standing is how surely a gate is a guard's. The less sure, the fewer causes of a gap count.
type standing uint8

const (
	// plain: nothing marks it as one. Only a lost exit or a lost verdict counts.
	plain standing = iota
	// diverting: it speaks of access, and sends the caller to other work. Work that comes ahead of it counts too.
	diverting
	// slight: it only tests for a missing value or a failure, which a later step often does too. All counts but its removal.
	slight
	sure
)

// rate gives a gate its standing, and reports whether its side is a refusal at all.
func (r *run) rate(g *gate, guards bool) bool {
	ends := func(least Refusal) bool {
		return r.implies(g.refuses, r.whenAny(g.taken, func(e event) bool { return e.Refusal >= least }))
	}
	does := func(least Weight) bool {
		return slices.ContainsFunc(g.taken, func(e event) bool { return e.Weight >= least })
	}
	verdict, worded := r.asksAny(g.fork, func(c *Cond) bool { return c.Guard }), r.isWorded(g)
	g.vets = !verdict && r.asksAny(g.fork, func(c *Cond) bool {
		return c.Failure && (vetting.MatchString(c.Text) || callersFilter(c.Text) != nil || g.says(spelling.Refuses))
	})
	if g.vets {
		g.standing = slight
	}
	switch {
	case !r.asksAny(g.fork, func(c *Cond) bool { return !methodTest.MatchString(c.Text) }) && g.says(wrongMethod.MatchString):
		return ends(Fails) // a router may do that as well
	case ends(Fails):
		g.validates = r.asksAny(g.fork, func(c *Cond) bool { return r.judges(g, c) })
		if verdict || worded || g.validates && (guards || ends(Denies)) {
			g.standing = sure
		} else if ends(Denies) {
			g.standing = slight
		}
		return true
	case r.asksAny(g.fork, func(c *Cond) bool { return isSignedIn.MatchString(c.Text) && r.refusesOn(g, c, true) }):
		return false // one who is signed in is spared the form
	case g.skips(g.side):
		// To drop such a test may only be to take in more items.
		if verdict || worded {
			g.standing = slight
		}
		return true
	case len(g.behind) == 1 && g.behind[0].Step == end:
		return false // to return early with nothing left to do is no refusal
	case !does(Answers):
		if verdict || worded {
			g.standing = sure
		}
		return verdict || g.vets || g.exits(g.side)
	case (verdict || spelling.AboutAccess(g.Text)) && g.onlyKeepsSession():
		g.standing = sure // what follows is the form once more, or another way to sign in
		return true
	}
	// A branch with other work may be the one for those who have a right.
	entitled := some(g.tested, func(test int) bool {
		return r.conds[test] != nil && (r.conds[test].Meant || r.conds[test].Guard) && r.meet(g.refuses, r.holds(test))
	})
	if worded && !entitled && !does(Admits) {
		if g.standing = diverting; !does(Changes) {
			g.standing = slight
		}
	}
	return g.exits(g.side)
}

// refusesOn reports whether a gate only refuses on one outcome of a test.
func (r *run) refusesOn(g *gate, c *Cond, outcome bool) bool {
	holds := r.holds(slices.Index(r.conds, c))
	if !outcome {
		holds = r.not(holds)
	}
	return r.implies(g.refuses, holds)
}

// judges reports whether a test of a gate asks more than whether something is missing or has failed.
// What is refused for being true of a call, or for having a password, is not missing.
func (r *run) judges(g *gate, c *Cond) bool {
	return !c.Failure && (c.Subject == "" || c.Subject == c.Text && strings.HasSuffix(c.Text, ")") && r.refusesOn(g, c, true) ||
		noPassword.MatchString(c.Text) && r.refusesOn(g, c, false))
}

// isWorded reports whether a gate speaks of access, in a test or in its refusal.
func (r *run) isWorded(g *gate) bool {
	if r.asksAny(g.fork, func(c *Cond) bool {
		return r.judges(g, c) && spelling.AboutAccess(c.Text) || permits.MatchString(c.Text) && g.says(spelling.Refuses)
	}) {
		return true
	}
	explained := r.whenAny(g.taken, func(e event) bool { return (e.Kind == Exit || e.Refusal > None) && spelling.AboutAccess(e.Text) })
	noted := g.exits(g.side) && slices.ContainsFunc(g.branch(g.side), func(s Step) bool { return s.Kind == Set && spelling.Refuses(s.Text) })
	return (noted || r.implies(g.refuses, explained)) && r.asksAny(g.fork, func(c *Cond) bool { return r.judges(g, c) })
}

// onlyKeepsSession reports whether a gate has no refusal written out, and its other side signs a user in.
func (g *gate) onlyKeepsSession() bool {
	return len(g.branch(g.side)) == 0 && slices.ContainsFunc(g.branch(!g.side), func(s Step) bool { return signsIn.MatchString(s.Text) })
}

var (
	// vetting matches the call of a function that is named as a check, and that by which a signer reads what it has signed.
	vetting = regexp.MustCompile(`^([\w.]*\.)?(?i:check|validate|verify|confirm)([A-Z]\w*)?\(|(?i:signer|securecookie)\w*\.Decode\(`)
	// signsIn matches the call by which Flask-Login, Django or Passport starts a session.
	signsIn    = regexp.MustCompile(`^(login_user\(|(auth[._])?login\(request, |req\.log[iI]n\()`)
	isSignedIn = regexp.MustCompile(`\.(is_authenticated|isAuthenticated\(\))$`)
	// permits matches a setting that lets some callers in.
	permits     = regexp.MustCompile(`(?i:config|cfg|settings)\.(Allow[A-Z]|allow[A-Z_]|ALLOW_)\w+$`)
	noPassword  = regexp.MustCompile(`(?i)\.\w*(password_?hash|hashed_?password) == (""|None|null)$`)
	methodTest  = regexp.MustCompile(`\.[mM]ethod\b`)
	wrongMethod = regexp.MustCompile(`(?i)\b405\b|method_?not_?allowed`)
)
