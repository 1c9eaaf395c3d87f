package compare

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// Owed gives the base's sites, less the discovered ones that would only pass for removed, as those of
// the guards that Unfollowed gave would. It needs the maps' Code.
func (m *Maps) Owed(unfollowed []Shift) []wiring.Site {
	excuses := []func(wiring.Site) bool{
		m.isRewritten, m.composed, m.branchWent, m.revalidated, m.resealed, m.retired, m.emptied, m.rewrapped, m.becameDetail, m.movedBeside, m.gainedSeam, m.pulledUp, m.wasUnresolved, m.wentWithRoute,
	}
	return m.withoutLapsedSeams(slices.DeleteFunc(slices.Clone(m.base.Sites), func(s wiring.Site) bool {
		_, kept := m.headSites[s.ID]
		if slices.ContainsFunc(unfollowed, func(loss Shift) bool { return leadsThrough(s, loss.Site.Guard) && (!kept || len(s.Covers) > 0) }) {
			return !s.Declared
		}
		return !kept && !s.Declared && slices.ContainsFunc(excuses, func(excuse func(wiring.Site) bool) bool { return excuse(s) })
	}))
}

// withoutLapsedSeams takes from each check that many seams share those that no longer answer for the guard which holds it, or that do no work
// any more, and from each middleware those that have lost their routes.
func (m *Maps) withoutLapsedSeams(owed []wiring.Site) []wiring.Site {
	had, has := cover(m.base), cover(&wiring.Map{Sites: owed})
	for i, s := range owed {
		if s.Declared {
			continue
		}
		_, written := spanOf(s)
		owed[i].Covers = slices.DeleteFunc(slices.Clone(s.Covers), func(seam string) bool {
			_, was := had[seam][s.Seam]
			_, is := has[seam][s.Seam]
			_, stays := m.after[m.seamNow(seam)][s.Guard]
			return !stays && (written && (was && !is || m.doesNothing(seam)) || !written && m.isUnrouted(seam))
		})
	}
	return owed
}

// wentWithRoute reports whether a middleware is lost together with the route of its one handler.
func (m *Maps) wentWithRoute(s wiring.Site) bool {
	_, written := spanOf(s)
	return !written && len(s.Covers) == 0 && m.isUnrouted(s.Seam)
}

// isUnrouted reports whether the change leaves a handler as it is, and takes every mention of it out of the files that it edits.
func (m *Maps) isUnrouted(handler string) bool {
	return sourceOf(m.head, handler) != "" && !m.Rewrites(handler) && mentions(m.base, handler) > 0 && mentions(m.head, handler) == 0
}

// emptied reports whether a seam that did work behind a site is left with nothing to do.
func (m *Maps) emptied(s wiring.Site) bool {
	return s.Effect != "" && len(s.Covers) == 0 && m.doesNothing(s.Seam)
}

var onlyEnds = regexp.MustCompile(`^(return(nil|None)?;?|pass)?}?$`)

// doesNothing reports whether a seam of the head ends at once. For a hook that is named for a check, that is to allow.
func (m *Maps) doesNothing(seam string) bool {
	body, found := bodyOf(m.head, seam)
	return found && !spelling.NamesGuard(seam) && !spelling.AboutAccess(lastName(seam)) && onlyEnds.MatchString(strings.Join(strings.Fields(body), ""))
}

// bodyOf gives the text of a function after its head, with no remarks.
func bodyOf(code *wiring.Map, function string) (string, bool) {
	source := sourceOf(code, function)
	opening := bodyStart.FindStringIndex(source)
	if opening == nil {
		return "", false
	}
	return remark.ReplaceAllString(source[opening[1]:], ""), true
}

var closure = regexp.MustCompile(`^(.*)\.func\d+$`)

// rewrapped reports whether an applied guard had a wrapper's closure for its seam only because the handler in
// that wrapper could not be told, and its file calls both as often as before, for a handler that is new to it.
func (m *Maps) rewrapped(s wiring.Site) bool {
	wrapper := closure.FindStringSubmatch(s.Seam)
	if _, written := spanOf(s); written || wrapper == nil {
		return false
	}
	kept := func(function string) bool {
		was := len(callsTo(m.base, s.File, function))
		return was > 0 && was == len(callsTo(m.head, s.File, function))
	}
	return kept(wrapper[1]) && kept(s.Guard) && slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool {
		return now.Guard == s.Guard && now.File == s.File && m.baseSites[now.ID].ID == "" && m.before[now.Seam] == nil
	})
}

// becameDetail reports whether the function that calls a library's guard has come to count as a guard itself, as by a new name, and keeps that call.
func (m *Maps) becameDetail(s wiring.Site) bool {
	if !isLibrary(s) || sourceOf(m.base, s.Guard) != "" {
		return false
	}
	holder := s.Path[len(s.Path)-2].Name
	return slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool {
		return m.isNew(now) && now.Seam == m.seamNow(s.Seam) && (now.Guard == holder || !slices.Contains(m.head.Names, holder)) &&
			sourceOf(m.head, now.Guard) != "" && maps.Equal(wordingOf(m.head, now.Guard), wordingOf(m.base, holder))
	})
}

// movedBeside reports whether a guard has gone into a new middleware, for a router that is not understood: one that is named on
// a line with its old handler, or that may be among those to which this handler hands its request.
func (m *Maps) movedBeside(s wiring.Site) bool {
	return slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool {
		same := now.Guard == s.Guard || condition(s.Guard) != "" && sameCode(condition(now.Guard), condition(s.Guard))
		if _, written := spanOf(now); !written || !same || m.before[now.Seam] != nil || slices.Contains(m.base.Names, now.Seam) || timesBefore(m.head, now.Seam, m.seamNow(s.Seam)) > 0 {
			return false
		}
		if handler := sourceOf(m.head, m.seamNow(s.Seam)); strings.Contains(handler, ".ServeHTTP(") || appliedAndCalled(now.Seam).MatchString(handler) {
			return true
		}
		for _, function := range minorsOf(m.head).Functions {
			for line := range strings.Lines(function.Source) {
				said := wordsIn(line)
				beside := said[lastName(s.Seam)] > 0 || madeFor(line, s.Seam) && strings.Contains(sourceOf(m.head, now.Seam), "."+lastName(s.Seam)+"(")
				if said[lastName(now.Seam)] > 0 && beside && lastName(now.Seam) != lastName(s.Seam) {
					return true
				}
			}
		}
		return false
	})
}

// madeFor reports whether a line makes the value whose method a handler is, as newListHandler() does for listHandler.Handle.
func madeFor(line, handler string) bool {
	parts := strings.Split(strings.ToLower(handler), ".")
	return len(parts) == 3 && (strings.Contains(strings.ToLower(line), "new"+parts[1]+"(") || strings.Contains(strings.ToLower(line), parts[1]+"{"))
}

// appliedAndCalled matches a middleware that is given a handler, and at once the request.
func appliedAndCalled(middleware string) *regexp.Regexp {
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(lastName(middleware)) + `\(.+\)\(`)
}

// gainedSeam reports whether a check only counts for another seam, because a function on its unedited way has become one.
func (m *Maps) gainedSeam(s wiring.Site) bool {
	on := func(seam string) bool { return !slices.Contains(m.base.Seams, seam) && leadsThrough(s, seam) }
	_, written := spanOf(s)
	return written && slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool { return now.Hash == s.Hash && now.File == s.File && on(now.Seam) }) &&
		!slices.ContainsFunc(s.Path, func(step evidence.Step) bool { return m.Rewrites(step.Name) })
}

// wasUnresolved reports whether a call that the change leaves alone was read in a base that does not compile, where it may go by another name.
func (m *Maps) wasUnresolved(s wiring.Site) bool {
	_, written := spanOf(s)
	return written && len(m.base.Unjudged) > 0 && sourceOf(m.base, s.Guard) == "" && condition(s.Guard) == "" &&
		!slices.ContainsFunc(s.Path, func(step evidence.Step) bool { return m.Rewrites(step.Name) })
}

// pulledUp reports whether a method's check has moved to a new method of that name in a base class, which it calls.
func (m *Maps) pulledUp(s wiring.Site) bool {
	method := lastName(s.Seam)
	header, _, _ := strings.Cut(sourceOf(m.head, strings.TrimSuffix(s.Seam, "."+method)), "\n")
	own := sourceOf(m.head, s.Seam)
	return (strings.Contains(own, "super()."+method+"(") || strings.Contains(own, "super."+method+"(")) && slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool {
		class, inherited := strings.CutSuffix(now.Seam, "."+method)
		return inherited && now.Guard == s.Guard && m.adds(now.Seam) && wordsIn(header)[lastName(class)] > 0
	})
}

// composed reports whether a library's guard has become a base of a class that the change writes and applies at its seam.
func (m *Maps) composed(s wiring.Site) bool {
	return sourceOf(m.base, s.Guard) == "" && condition(s.Guard) == "" && slices.ContainsFunc(m.head.Sites, func(now wiring.Site) bool {
		header, _, _ := strings.Cut(sourceOf(m.head, now.Guard), ":")
		return m.standsAlike(s, now) && strings.HasPrefix(header, "class ") && sourceOf(m.base, now.Guard) == "" && wordsIn(header)[lastName(s.Guard)] > 0
	})
}

// inlined reports whether the change writes a guard's whole body out in its caller, and deletes the function.
func (m *Maps) inlined(s wiring.Site) bool {
	return len(s.Path) > 1 && !slices.Contains(m.head.Names, s.Guard) && len(parts(m.base, s.Guard)) == 0 && m.writesOut(s.Guard, s.Path[len(s.Path)-2].Name)
}

// writesOut reports whether the change puts the body of a helper into a function.
func (m *Maps) writesOut(helper, caller string) bool {
	text, found := bodyOf(m.base, helper)
	if !found {
		return false
	}
	body, was, is := wordsIn(text), wordsIn(sourceOf(m.base, caller)), wordsIn(sourceOf(m.head, caller))
	if is.holds(body) {
		return !was.holds(body)
	}
	// A predicate may be tidied on its way, if its caller then has every test, exit and comparison.
	all, gained := 0, 0
	for word, n := range body {
		all, gained = all+n, gained+min(n, max(is[word]-was[word], 0))
	}
	keeps := func(words ...string) bool {
		spare := 0
		for _, word := range words {
			spare += is[word] - was[word] - body[word]
		}
		return spare >= 0
	}
	return body["return"] > 0 && 5*gained >= 3*all && is["return"] >= was["return"] &&
		keeps("if") && keeps("throw", "raise", "panic") && keeps("==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "is")
}

var (
	bodyStart = regexp.MustCompile(`[{:]\r?\n`)
	// remark matches a doc string, or a comment on a line of its own.
	remark = regexp.MustCompile(`(?m)^\s*("""(?s:.*?)"""|(#|//).*)`)
)
