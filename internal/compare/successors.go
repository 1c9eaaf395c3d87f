package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// This file tells what may have become of a site for which the head has no other.

// Unfollowed gives the middleware that some seams seem to have lost, while the change hands it to code that
// could not be followed. Whether it still guards them is not known. It needs the maps' Code.
func (m *Maps) Unfollowed() []Shift {
	return slices.DeleteFunc(m.Removed(), func(loss Shift) bool {
		return loss.Site.Declared || !m.handsAway(loss.Site.Guard) && !m.becameCallback(loss) && !m.becameHandler(loss.Site)
	})
}

// Unrecognised gives the checks that the change rewrites, and that still refuse as far as can be told, in a form that is
// no site. Nothing would show that they are reached. It needs the maps' Code.
func (m *Maps) Unrecognised() []Shift {
	var shifts []Shift
	now := bySeam(m.head, func(seam string) string { return seam })
	for _, s := range m.base.Sites {
		seam := m.seamNow(s.Seam)
		if _, kept := m.after[seam][s.Guard]; kept || m.after[seam] == nil || s.Declared || m.ignores(s.File) {
			continue
		}
		// A new site may be the check in its new form. A filter is never a site.
		if m.becameFilter(s) || !slices.ContainsFunc(now[seam], func(heir *wiring.Site) bool { return m.isNew(*heir) }) && m.isRewritten(s) {
			shifts = addShift(shifts, s, seam)
		}
	}
	return Distinct(shifts)
}

// isRewritten reports whether a lost check is still made, in other words.
func (m *Maps) isRewritten(s wiring.Site) bool {
	return m.inlined(s) || m.joined(s) || m.becameFilter(s) || m.becameBlock(s) || m.becameOtherCall(s) || m.wasRearranged(s)
}

// becameFilter reports whether a test of whose a record is has given way to a look-up among the caller's own, in the same function or in a helper.
func (m *Maps) becameFilter(s wiring.Site) bool {
	function := holder(s.Guard)
	owner := logic.CallersFilter(sourceOf(m.head, function))
	return owner != "" && logic.CallersFilter(sourceOf(m.base, function)) == "" && comparedField.MatchString(condition(s.Guard)) && strings.Contains(condition(s.Guard), owner) ||
		m.becameArgument(s)
}

// ownerTest matches a comparison of a record's field with someone. Its groups are the field and that one.
var ownerTest = regexp.MustCompile(`^[\w.?]+\.(\w+) [!=]=+ ([\w.]+)$`)

// becameArgument reports whether the one whom a lost test compared a field with is now handed to a helper, which has come to filter by that field.
func (m *Maps) becameArgument(s wiring.Site) bool {
	test := ownerTest.FindStringSubmatch(condition(s.Guard))
	if test == nil {
		return false
	}
	filter := regexp.MustCompile(`\b` + test[1] + `( ?[:=] ?[\pL_]|,? *\n? *})`)
	filters := func(code *wiring.Map, function string) int {
		return len(filter.FindAllString(sourceOf(code, function), -1))
	}
	for _, helper := range minorsOf(m.head).Functions {
		if helper.Name == holder(s.Guard) || filters(m.head, helper.Name) <= filters(m.base, helper.Name) {
			continue
		}
		call := regexp.MustCompile(`\b` + regexp.QuoteMeta(lastName(helper.Name)) + `\([^()]*\b` + regexp.QuoteMeta(test[2]) + `\b`)
		if handed := func(code *wiring.Map) int { return len(call.FindAllString(sourceOf(code, holder(s.Guard)), -1)) }; handed(m.head) > handed(m.base) {
			return true
		}
	}
	return false
}

// becameCallback reports whether a middleware on the way to a check is now made by a new function, from a callback that still makes its call.
func (m *Maps) becameCallback(loss Shift) bool {
	way := loss.Site.Path
	for i := 1; i < len(way); i++ {
		file, maker := way[i-1].File, regexp.MustCompile(`\b`+regexp.QuoteMeta(lastName(way[i-1].Name))+` = (\w+)\(.*\b`+regexp.QuoteMeta(lastName(way[i].Name))+`\(`)
		for _, function := range minorsOf(m.head).Functions {
			if function.File != file {
				continue
			}
			if made := maker.FindStringSubmatch(function.Source); made != nil && m.adds(strings.TrimSuffix(way[i-1].Name, lastName(way[i-1].Name))+made[1]) {
				return true
			}
		}
	}
	return false
}

// becameHandler reports whether a check now lies behind a new function, which one on its old way hands on and does not call.
func (m *Maps) becameHandler(s wiring.Site) bool {
	return slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool {
		return now.Hash == s.Hash && now.File == s.File && m.adds(now.Seam) && slices.ContainsFunc(s.Path, func(step evidence.Step) bool {
			return step.Name != now.Seam && wordsIn(sourceOf(m.head, step.Name))[lastName(now.Seam)] > 0 && strings.Contains(sourceOf(m.base, step.Name), "func(")
		})
	})
}

var checking = regexp.MustCompile(`(?i)verif|check|valid|auth`)

// becameOtherCall reports whether a guard is deleted, and a new call that is named as a check decides the branch which it decided.
func (m *Maps) becameOtherCall(s wiring.Site) bool {
	if len(s.Path) < 2 || !slices.Contains(m.base.Names, s.Guard) || slices.Contains(m.head.Names, s.Guard) {
		return false
	}
	function := s.Path[len(s.Path)-2].Name
	was, is := sourceOf(m.base, function), sourceOf(m.head, function)
	asked := regexp.MustCompile(`(?m)^(\s*if .*?)[\w.]*\b` + regexp.QuoteMeta(lastName(s.Guard)) + `\(.*\)([^()\n]*\n.*)`).FindStringSubmatch(was)
	if asked == nil {
		return false
	}
	heir := regexp.MustCompile(regexp.QuoteMeta(asked[1]) + `[\w.]*?(\w+)\(.*\)` + regexp.QuoteMeta(asked[2]))
	return slices.ContainsFunc(heir.FindAllStringSubmatch(is, -1), func(call []string) bool {
		// One that is a site which stands in for it is compared as one.
		sited := slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool {
			return now.Seam == m.seamNow(s.Seam) && lastName(now.Guard) == call[1] && m.standsIn(now, s)
		})
		return checking.MatchString(call[1]) && wordsIn(was)[call[1]] == 0 && !sited
	})
}

var blockHead = regexp.MustCompile(`\bwith (?:\w+\.)*(\w+)\(`)

// becameBlock reports whether a library's decorator has become the head of a "with" in the function that it was on.
func (m *Maps) becameBlock(s wiring.Site) bool {
	if _, written := spanOf(s); written || len(s.Path) < 2 || !isLibrary(s) {
		return false
	}
	heads := blockHead.FindAllStringSubmatch(sourceOf(m.head, s.Path[len(s.Path)-2].Name), -1)
	return slices.ContainsFunc(heads, func(head []string) bool { return head[1] == lastName(s.Guard) })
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
	vetting = regexp.MustCompile(`(?i:schema|valid|safeParse|errors$|problems$)|[a-z](Input|Model|DTO|Payload)$`)
)

// revalidated reports whether a function has lost a validator of plain input, and has a new way to vet that, such as a schema.
func (m *Maps) revalidated(s wiring.Site) bool {
	span, written := spanOf(s)
	if name := lastName(s.Guard); !written || condition(s.Guard) != "" || !validator.MatchString(name) || ofAccess.MatchString(name) || slices.Contains(refusals(m.base, s), denial) {
		return false
	}
	_, had := split(callsIn(m.base, s.File, span.In), nil, nil)
	return slices.ContainsFunc(callsIn(m.head, s.File, span.In), func(c scope.Call) bool { return had[c.Callee] == 0 && vetting.MatchString(c.Callee) })
}

var (
	comparesSeal = regexp.MustCompile(`(?i)compare_digest|hmac\.Equal|ConstantTimeCompare|timingSafeEqual`)
	// sealing matches the ciphers that refuse to open what has been tampered with.
	sealing = regexp.MustCompile(`\b(AES(GCM|SIV|CCM|OCB3|GCMSIV)|X?ChaCha20Poly1305|Fernet|SecretBox|NewGCM|chacha20poly1305|secretbox|setAuthTag|jwtDecrypt)\b`)
)

// resealed reports whether a function no longer compares a signature, and opens an authenticated cipher instead.
func (m *Maps) resealed(s wiring.Site) bool {
	if len(s.Path) < 2 {
		return false
	}
	function := s.Path[len(s.Path)-2].Name
	if !comparesSeal.MatchString(s.Guard) {
		// The function may have been a guard only by that comparison.
		if wordsIn(sourceOf(m.head, function))[lastName(s.Guard)] == 0 {
			return false
		}
		function = s.Guard
	}
	was, is := sourceOf(m.base, function), sourceOf(m.head, function)
	return comparesSeal.MatchString(was) && !sealing.MatchString(was) && sealing.MatchString(is)
}

var (
	callOfName = regexp.MustCompile(`[\pL\pN_$]+\(`)
	storing    = regexp.MustCompile(`(\]|\.[\pL\pN_$]+) *[-+|]?=[^=]|\b(delete|clear)\(`)
	answering  = regexp.MustCompile(`(?i)status|json|abort|error|exception|send\(|respon|redirect|header`)
)

// retired reports whether the change deletes all errands behind a site, with or without their function,
// and the seam does nothing in their place.
func (m *Maps) retired(s wiring.Site) bool {
	_, old, found := m.outlined(s)
	if !found || len(old.Behind) == 0 || len(s.Path) < 2 || slices.ContainsFunc(m.base.Sites, func(other wiring.Site) bool { return inside(s, other.Guard) }) {
		return false
	}
	function := s.Path[len(s.Path)-2].Name
	if !slices.Contains(m.head.Names, function) && len(s.Path) > 2 {
		function = s.Path[len(s.Path)-3].Name
	}
	had, is := tally(callOfName.FindAllString(sourceOf(m.base, function), -1)), sourceOf(m.head, function)
	if slices.ContainsFunc(old.Behind, func(errand scope.Errand) bool { return errand.Stores }) && storing.MatchString(is) {
		return false
	}
	return is != "" && !slices.ContainsFunc(callOfName.FindAllString(is, -1), func(call string) bool {
		wasWork := slices.ContainsFunc(old.Behind, func(errand scope.Errand) bool { return lastName(errand.Callee)+"(" == call })
		return wasWork || had[call] == 0 && !answering.MatchString(call)
	})
}

// joined reports whether an inline guard may have become a new comparison in the condition of another in its function.
func (m *Maps) joined(s wiring.Site) bool {
	function, _, found := m.outlined(s)
	return found && condition(s.Guard) != "" && slices.ContainsFunc(outlinesOf(m.head)[function].Checks, func(c scope.Check) bool {
		return slices.ContainsFunc(c.Peers, func(peer string) bool { return !slices.Contains(outlinesOf(m.base)[function].Conditions, peer) })
	})
}

// outlined finds the check that a site of the base is, and its function.
func (m *Maps) outlined(s wiring.Site) (function string, c scope.Check, found bool) {
	for function, o := range outlinesOf(m.base) {
		if i := slices.IndexFunc(o.Checks, func(c scope.Check) bool { return c.Line == s.Line && slices.Contains(c.Sites, s.ID) && c.Text != "" }); o.File == s.File && i >= 0 {
			return function, o.Checks[i], true
		}
	}
	return "", c, false
}
