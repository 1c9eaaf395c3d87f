package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// standsIn reports whether a guard that came to a seam may do the job of one that left.
func (m *Maps) standsIn(came, lost wiring.Site) bool {
	was, is := refusals(m.base, lost), refusals(m.head, came)
	same := slices.ContainsFunc(was, func(r string) bool { return slices.Contains(is, r) })
	unknown := len(was) == 0 || len(is) == 0
	switch {
	case came.Hash == lost.Hash && strings.TrimRight(came.Guard, digits) == strings.TrimRight(lost.Guard, digits):
		return true // functions with no name of their own are counted, and one before it has come or gone
	case isSwitch(came.Guard) && !isSwitch(lost.Guard) && condition(lost.Guard) != "":
		return false // only a comparison of the two functions can tell whom its labels let in
	case isLibrary(lost) && comparesSeal.MatchString(lost.Guard) && onlyCalls.MatchString(condition(came.Guard)):
		return false // a helper that made the comparison would be a guard itself
	case m.isLaxer(came, lost), (isLibrary(lost) || vetsSecret.MatchString(lastName(lost.Guard))) && onlyPresence.MatchString(condition(came.Guard)):
		return false
	case slices.Contains(m.head.Names, lost.Guard):
		// It is still there, so this is a swap, and one old guard for another is for an owner to judge.
		return (same || unknown && resembles(lost.Guard, came.Guard)) && !slices.Contains(m.base.Names, came.Guard)
	case condition(lost.Guard) != "" && condition(came.Guard) != "":
		return (same || unknown || asksTheSame(came, lost)) && !m.isRemnant(came, lost)
	}
	return unknown || slices.Contains(was, denial) == slices.Contains(is, denial)
}

func isSwitch(guard string) bool { return strings.HasPrefix(condition(guard), scope.Switch) }

const digits = "0123456789"

// onlyPresence matches a condition that asks no more than whether a value is there.
var onlyPresence = regexp.MustCompile(`^(!|not )?[\pL\pN_$.?]+( (is|is not|[!=]=+) (None|null|nil|undefined|""|''))?$`)

var onlyCalls = regexp.MustCompile(`^(!|not )?\w+\([^()]*\)$`)

var vetsSecret = regexp.MustCompile(`^(?i:check|verify|validate|compare)\w*(?i:password|signature|secret)$`)

var comparedField = regexp.MustCompile(`^[\pL\pN_$]+(\.[\pL\pN_$]+) [!=]=+ [\pL_$]`)

var flagField = regexp.MustCompile(`^[\pL\pN_$.()]+\.[\pL\pN_$]+$`)

// asksTheSame reports whether an inline guard refuses for a lost one's reason among others, compares the same
// field with a variable, or tests the same flag in the same function.
func asksTheSame(came, lost wiring.Site) bool {
	now, old := condition(came.Guard), condition(lost.Guard)
	is, was := comparedField.FindStringSubmatch(now), comparedField.FindStringSubmatch(old)
	return is != nil && was != nil && is[1] == was[1] || sameCode(now, old) || quotes(alternatives.Split(now, -1), old) ||
		flagField.MatchString(now) && flagField.MatchString(old) && lastName(now) == lastName(old) && holder(came.Guard) == holder(lost.Guard)
}

var alternatives = regexp.MustCompile(` (or|\|\|) `)

// isRemnant reports whether an inline guard is one of the alternatives for which
// a lost one refused, with no other new site at its seam to hold the rest.
func (m *Maps) isRemnant(came, lost wiring.Site) bool {
	reasons := alternatives.Split(condition(lost.Guard), -1)
	return len(reasons) > 1 && !m.isBroken(came) && quotes(reasons, condition(came.Guard)) && !slices.ContainsFunc(m.head.Sites, func(s wiring.Site) bool {
		return m.isNew(s) && s.Guard != came.Guard && s.Seam == came.Seam
	})
}

// denial stands for every refusal that turns on who is asking.
const denial = "denial"

var deniesAccess = regexp.MustCompile(`40[137]|proxyauth|unauth|forbid|denied|permission|disallowed|not (allowed|permitted)`)

// statuses gives the number of each other HTTP status by which guards often refuse.
var statuses = map[string]string{
	"badrequest": "400", "notfound": "404", "methodnotallowed": "405", "conflict": "409", "requestentitytoolarge": "413",
	"unsupportedmediatype": "415", "unprocessableentity": "422", "toomanyrequests": "429",
}

// ControlsAccess tells a guard of who may from a validator of input, by the policy, its name or its refusal.
func ControlsAccess(s wiring.Site) bool {
	return s.Declared || spelling.AboutAccess(s.Guard) || spelling.NamesGuard(s.Guard) || slices.Contains(refusals(&wiring.Map{}, s), denial)
}

// refusals gives the ways in which a guard and its parts refuse, each in one spelling.
func refusals(code *wiring.Map, site wiring.Site) []string {
	var kinds []string
	for _, s := range append(slices.Collect(maps.Values(parts(code, site.Guard))), site) {
		text := strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(lastName(s.Refusal), "_", "")), "status")
		text = cmp.Or(statuses[text], strings.ReplaceAll(text, "'", `"`))
		if isMessage := strings.Contains(s.Refusal, " "); deniesAccess.MatchString(text) || isMessage && deniesAccess.MatchString(strings.ToLower(s.Refusal)) {
			text = denial
		}
		if text != "" {
			kinds = append(kinds, text)
		}
	}
	return kinds
}
