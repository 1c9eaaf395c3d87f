package logic

import (
	"regexp"
	"slices"

	"github.com/org/verify-action/internal/spelling"
)

// This file finds a credential that the server has come to fill in for a caller who sends none.

const (
	// sentCredential matches the reading of a credential from a request, up to the end of its name.
	sentCredential = `\b(?:r|req|request|c|ctx)\.[\w.()?]*?(?i:headers?|cookies?|query|args|get)\b[\w.()?]*?[.(\[]["']?[\w-]*(?i:authorization|token|signature|secret|api[-_]?key)(?:[-_]?\d+)?`
	// serversOwn matches a value that owes nothing to what the caller knows: a text, a secret among the settings, or a signature that is made on the spot.
	serversOwn = `(?:b?["'][^"' ][^"']*["']|(?:[\w.]+\.)?(?i:sign|hmac|compute|expected)(?:[A-Z_]\w*)?\([^()]*\)|os\.(?i:getenv)\("\w+"\)|` +
		`(?i:(?:(?:config|cfg|settings|process\.env)\.|default|dev|admin|fallback)\w*(?:token|secret|key))|[A-Z_]*(?:TOKEN|SECRET|KEY))`
)

var (
	readsCredential = regexp.MustCompile(sentCredential + `(?:["')\]]|$)`)
	// defaulted matches such a reading with a value of the server's as its default.
	defaulted = regexp.MustCompile(`(?:^|[(\[]|[,=] )` + sentCredential + `(?:["']?[\])]? *(?:\?\?|\|\||or\b)|["'],) *(` + serversOwn + `)(?:[)\],]|$)`)
	ownValue  = regexp.MustCompile(`^` + serversOwn + `$`)
	// nobody matches a text that stands for no credential.
	nobody = regexp.MustCompile(`(?i)^["'](anon\w*|guest|none|null|missing|unknown|invalid|bearer ?|-)["']$`)
)

// supplied finds a guard's gate that now judges a value of the server's own where the request has no credential.
func (c *change) supplied() (Gap, bool) {
	guarded := slices.ContainsFunc(c.owed, func(old gate) bool { return old.standing >= slight })
	if !guarded || slices.ContainsFunc(c.was.forks, func(old fork) bool { _, did := c.was.fillsIn(old); return did }) {
		return Gap{}, false
	}
	for _, g := range c.gates {
		if value, found := c.is.fillsIn(g.fork); found && g.standing >= slight {
			return Gap{Cause: Supplied, Gate: *g.Step, Work: value}, true
		}
	}
	return Gap{}, false
}

// fillsIn gives the value of the server's own that takes the place of a missing credential, on its way to a fork.
func (r *run) fillsIn(f fork) (Step, bool) {
	if value := defaultIn(f.Text); value != "" {
		return Step{Text: value, Line: f.Line}, true
	}
	// read gathers the code on which the fork rests.
	read := f.Text
	for _, set := range slices.Backward(r.events[:f.next]) {
		if variable := set.variable(); variable == "" || !spelling.Mentions(read, variable) || !r.meet(set.when, f.asked) {
			continue
		}
		if value := defaultIn(set.Text); value != "" {
			return Step{Text: value, Line: set.Line}, true
		}
		if ownValue.MatchString(set.Text) && !nobody.MatchString(set.Text) && r.mendsCredential(set) {
			return *set.Step, true
		}
		read += " " + set.Text
	}
	return Step{}, false
}

// defaultIn gives the server's own value that some code has as the default of a credential, or "".
func defaultIn(code string) string {
	if found := defaulted.FindStringSubmatch(code); found != nil && !nobody.MatchString(found[1]) {
		return found[1]
	}
	return ""
}

// mendsCredential reports whether a step sets a variable that holds a request's credential, on a branch that tests it for being there.
func (r *run) mendsCredential(set event) bool {
	return readsCredential.MatchString(r.values[set.Var][0]) && slices.ContainsFunc(r.forks, func(f fork) bool {
		return f.Cond.uses(set.Var) && r.asksAny(f, func(test *Cond) bool { return test.Subject != "" }) &&
			slices.ContainsFunc(f.Then, func(s Step) bool { return s.Kind == Set && s.Line == set.Line })
	})
}
