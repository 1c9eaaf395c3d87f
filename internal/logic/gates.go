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

// gate is a fork of which one side keeps work back.
type gate struct {
	fork
	standing standing
	// validates is set where it judges a value, and then fails.
	validates bool
	// vets is set where it tests the error of a call that is no guard's, and names or reports that as a check.
	vets bool
	// side is the truth of the condition there, and refuses holds the outcomes in which the function takes it.
	side    bool
	refuses formula
	// behind holds the work that only the other side does, and taken the steps on this one.
	behind, taken []event
}

// gates finds the forks that keep work back.
func (r *run) gates(guards bool) []gate {
	var found []gate
	for _, f := range r.forks {
		for _, side := range []bool{true, false} {
			if g := r.gateAt(f, side); g.refuses != never && len(g.behind) > 0 && r.rate(&g, guards) {
				found = append(found, g)
			}
		}
	}
	return found
}

func (r *run) gateAt(f fork, side bool) gate {
	asked := r.and(f.asked, r.usual)
	g := gate{fork: f, side: side}
	g.refuses = r.and(asked, r.sideOf(g))
	allows := r.and(asked, r.not(g.refuses))
	for _, e := range r.events[f.next:] {
		switch taken := r.meet(e.when, g.refuses); {
		case taken && e.Step != end:
			g.taken = append(g.taken, e)
		case !taken && e.Weight > Idle && r.meet(e.when, allows):
			g.behind = append(g.behind, e)
		}
	}
	return g
}

// sideOf gives the outcomes in which a gate would refuse, if it were asked.
func (s *space) sideOf(g gate) formula {
	if g.side {
		return g.cond
	}
	return s.not(g.cond)
}

// rate gives a gate its standing, and reports whether its side is a refusal at all.
func (r *run) rate(g *gate, guards bool) bool {
	ends := func(least Refusal) bool {
		return r.implies(g.refuses, r.whenAny(g.taken, func(e event) bool { return e.Refusal >= least }))
	}
	does := func(least Weight) bool {
		return slices.ContainsFunc(g.taken, func(e event) bool { return e.Weight >= least })
	}
	judges := func(c *Cond) bool {
		// What is refused for being true of a call, or for having a password, is no missing value.
		holds := r.holds(slices.Index(r.conds, c))
		return !c.Failure && (c.Subject == "" || c.Subject == c.Text && strings.HasSuffix(c.Text, ")") && r.implies(g.refuses, holds) ||
			storedPassword.MatchString(c.Text) && r.implies(g.refuses, r.not(holds)))
	}
	verdict := r.asksAny(g.fork, func(c *Cond) bool { return c.Guard })
	worded := r.asksAny(g.fork, func(c *Cond) bool {
		return judges(c) && spelling.AboutAccess(c.Text) || permits.MatchString(c.Text) && g.says(spelling.Refuses)
	}) ||
		r.asksAny(g.fork, judges) && r.implies(g.refuses, r.whenAny(g.taken, func(e event) bool { return (e.Kind == Exit || e.Refusal > None) && spelling.AboutAccess(e.Text) })) ||
		r.asksAny(g.fork, judges) && g.exits(g.side) && slices.ContainsFunc(g.branch(g.side), func(s Step) bool { return s.Kind == Set && spelling.Refuses(s.Text) })
	g.vets = !verdict && r.asksAny(g.fork, func(c *Cond) bool {
		return c.Failure && (vetting.MatchString(c.Text) || opensSigned.MatchString(c.Text) || callersFilter(c.Text) != nil || g.says(spelling.Refuses))
	})
	if g.vets {
		g.standing = slight
	}
	switch {
	case !r.asksAny(g.fork, func(c *Cond) bool { return !methodTest.MatchString(c.Text) }) && g.says(wrongMethod.MatchString):
		return ends(Fails) // a router may do that as well
	case ends(Fails):
		g.validates = r.asksAny(g.fork, judges)
		if verdict || worded || r.asksAny(g.fork, judges) && (guards || ends(Denies)) {
			g.standing = sure
		} else if ends(Denies) {
			g.standing = slight
		}
		return true
	case r.asksAny(g.fork, func(c *Cond) bool {
		return isSignedIn.MatchString(c.Text) && r.implies(g.refuses, r.holds(slices.Index(r.conds, c)))
	}):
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
	}
	if (verdict || spelling.AboutAccess(g.Text)) && len(g.branch(g.side)) == 0 && slices.ContainsFunc(g.branch(!g.side), func(s Step) bool { return signsIn.MatchString(s.Text) }) {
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

var (
	// signsIn matches the call by which Flask-Login, Django or Passport starts a session.
	signsIn    = regexp.MustCompile(`^(login_user\(|(auth[._])?login\(request, |req\.log[iI]n\()`)
	isSignedIn = regexp.MustCompile(`\.(is_authenticated|isAuthenticated\(\))$`)
	// opensSigned matches the call by which a signer reads what it has signed.
	opensSigned = regexp.MustCompile(`(?i:signer|securecookie)\w*\.Decode\(`)
	// permits matches a setting that lets some callers in.
	permits        = regexp.MustCompile(`(?i:config|cfg|settings)\.(Allow[A-Z]|allow[A-Z_]|ALLOW_)\w+$`)
	storedPassword = regexp.MustCompile(`(?i)\.\w*(password_?hash|hashed_?password) == (""|None|null)$`)
	methodTest     = regexp.MustCompile(`\.[mM]ethod\b`)
	wrongMethod    = regexp.MustCompile(`(?i)\b405\b|method_?not_?allowed`)
)

// vetting matches the call of a function that is named as a check.
var vetting = regexp.MustCompile(`^([\w.]*\.)?(?i:check|validate|verify|confirm)([A-Z]\w*)?\(`)

// says reports whether a gate's branch has a step that is worded in some way.
func (g *gate) says(worded func(code string) bool) bool {
	return slices.ContainsFunc(g.branch(g.side), func(s Step) bool { return worded(s.Text) })
}

// asksAny reports whether a fork depends on a test of some kind.
func (s *space) asksAny(f fork, match func(*Cond) bool) bool {
	return some(f.tested, func(test int) bool { return s.conds[test] != nil && match(s.conds[test]) })
}

// named gives a fork's step, with the test behind a variable in place of that variable.
func (s *space) named(f fork) Step {
	step := *f.Step
	if len(f.tested) == 1 && variableTest.MatchString(step.Text) {
		for test := range f.tested {
			if s.conds[test] != nil {
				step.Text = strings.TrimSuffix(s.conds[test].Text, " fails")
			}
		}
	}
	return step
}

var variableTest = regexp.MustCompile(`^(!|not )?\w+( [!=]= nil)?$`)

// branch gives the steps that are written for one side of a fork.
func (f fork) branch(side bool) []Step {
	if side {
		return f.Then
	}
	return f.Else
}

// holdsStep reports whether a step is written directly on either side of a fork.
func (f fork) holdsStep(text string) bool {
	return slices.ContainsFunc(slices.Concat(f.Then, f.Else), func(s Step) bool { return s.Text == text })
}

// exits reports whether a side of a fork is written out, and leaves the function or its item.
func (f fork) exits(side bool) bool { return leaves(f.branch(side)) || f.skips(side) }

// skips reports whether a side of a fork takes note of a loop's item, and goes on to the next.
func (f fork) skips(side bool) bool {
	steps := f.branch(side)
	return len(steps) > 1 && steps[len(steps)-1].Kind == Continue && !slices.ContainsFunc(steps, func(s Step) bool { return s.Lasts && s.Weight >= Changes })
}

func leaves(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Kind == Exit || s.Kind == If && leaves(s.Then) && leaves(s.Else) })
}
