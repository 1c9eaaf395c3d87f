package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

var (
	rightWords  = strings.Fields(`admin admins staff superuser owner role roles permission permissions scope scopes`)
	signInWords = strings.Fields(`auth authenticate authenticated login logged signed session jwt`)
	waiverWords = strings.Fields(`or optional maybe`)
)

// isLaxer reports whether a guard that the change does not write asks, by its name, for less than a lost one did:
// only who calls, in place of a right, or the same with a way out.
func (m *Maps) isLaxer(came, lost wiring.Site) bool {
	if condition(came.Guard)+condition(lost.Guard) != "" || m.adds(came.Guard) {
		return false
	}
	names := func(s wiring.Site, list []string) bool {
		return slices.ContainsFunc(spelling.Words(lastName(s.Guard)+" "+s.Demand), func(word string) bool { return slices.Contains(list, word) })
	}
	return names(lost, rightWords) && !names(came, rightWords) && names(came, signInWords) && came.Demand == "" ||
		names(came, waiverWords) && !names(lost, waiverWords) && !orRefuses.MatchString(came.Guard)
}

var orRefuses = regexp.MustCompile(`(?i)or_?40\d$`)

var (
	highRanks = strings.Fields(`admin administrator superadmin superuser root owner`)
	lowRanks  = strings.Fields(`user member viewer reader guest editor customer anonymous`)
)

// loweredDemands gives the sites that asked a guard for a high rank alone, where every one that is left lets a low rank in.
func loweredDemands(before, now []*wiring.Site) []*wiring.Site {
	names := func(s *wiring.Site, ranks []string) bool {
		return slices.ContainsFunc(constants.FindAllString(strings.ToLower(s.Demand), -1), func(text string) bool {
			return slices.Contains(ranks, strings.TrimPrefix(strings.TrimPrefix(lastName(text), "role"), "_"))
		})
	}
	return slices.DeleteFunc(slices.Clone(before), func(old *wiring.Site) bool {
		return !names(old, highRanks) || names(old, lowRanks) || count(now, old.Guard) == 0 || len(now) != len(before) ||
			slices.ContainsFunc(now, func(s *wiring.Site) bool { return s.Guard == old.Guard && !names(s, lowRanks) })
	})
}

var constants = regexp.MustCompile(`[\pL\pN_.:]+`)
