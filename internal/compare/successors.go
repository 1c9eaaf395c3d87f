package compare

import (
	"regexp"
	"slices"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// This file tells what may have become of a site for which the head has no other.

// Unfollowed gives the middleware that some seams seem to have lost, while the change hands it to code that
// could not be followed. Whether it still guards them is not known. It needs the maps' Code.
func (m *Maps) Unfollowed() []Shift {
	return slices.DeleteFunc(m.Removed(), func(loss Shift) bool { return loss.Site.Declared || !m.handsAway(loss.Site.Guard) })
}

func (m *Maps) handsAway(guard string) bool {
	was, known := m.base.Code.(scope.Lender)
	is, _ := m.head.Code.(scope.Lender)
	return known && is != nil && is.HandedAway(guard) > was.HandedAway(guard)
}

var (
	validator = regexp.MustCompile(`(?i)valid`)
	ofAccess  = regexp.MustCompile(`(?i)auth|token|sign|password|secret|key|session|csrf|access|permission|owner|origin|url|redirect|path`)
	// vetting matches a call that is named for checking the form of what it is given.
	vetting = regexp.MustCompile(`(?i:schema|valid|errors$|problems$)|[a-z](Input|Model|DTO|Payload)$`)
)

// revalidated reports whether the change deletes a validator of plain input, and its caller has a new way to vet that, such as a schema.
func (m *Maps) revalidated(s wiring.Site) bool {
	span, written := spanOf(s)
	if name := lastName(s.Guard); !written || condition(s.Guard) != "" || !validator.MatchString(name) || ofAccess.MatchString(name) ||
		slices.Contains(m.head.Names, s.Guard) || slices.Contains(refusals(m.base, s), denial) {
		return false
	}
	_, had := split(callsIn(m.base, s.File, span.In), nil, nil)
	return slices.ContainsFunc(callsIn(m.head, s.File, span.In), func(c scope.Call) bool { return had[c.Callee] == 0 && vetting.MatchString(c.Callee) })
}

var (
	callOfName = regexp.MustCompile(`[\pL\pN_$]+\(`)
	answering  = regexp.MustCompile(`(?i)status|json|abort|error|exception|send\(|respon|redirect|header`)
)

// retired reports whether the change deletes a function whole, with a site and the errands behind it, and the seam that called it does nothing in its place.
func (m *Maps) retired(s wiring.Site) bool {
	if len(s.Path) < 3 {
		return false
	}
	holder := s.Path[len(s.Path)-2].Name
	if !slices.Contains(m.base.Names, holder) || slices.Contains(m.head.Names, holder) || !m.hadErrands(s) {
		return false
	}
	was, is := tally(callOfName.FindAllString(sourceOf(m.base, s.Path[len(s.Path)-3].Name), -1)), sourceOf(m.head, s.Path[len(s.Path)-3].Name)
	return is != "" && !slices.ContainsFunc(callOfName.FindAllString(is, -1), func(call string) bool { return was[call] == 0 && !answering.MatchString(call) }) &&
		!slices.ContainsFunc(m.base.Sites, func(other wiring.Site) bool { return other.Guard == holder })
}

func (m *Maps) hadErrands(s wiring.Site) bool {
	for _, o := range outlinesOf(m.base) {
		if o.File == s.File && slices.ContainsFunc(o.Checks, func(c scope.Check) bool { return c.Line == s.Line && len(c.Behind) > 0 }) {
			return true
		}
	}
	return false
}
