package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/wiring"
)

// leastLikeness is the share of its words and signs that a function keeps when it is only renamed, or little more.
const leastLikeness = 0.8

// heirs gives, for each of these guards whose function the change takes away, the new function
// that is most nearly its copy. Under its new name discovery alone may not take it for a guard.
// It needs the maps' Code.
func (m *Maps) heirs(guards []string) []string {
	gone := slices.DeleteFunc(slices.Clone(guards), func(guard string) bool {
		return !slices.Contains(m.base.Names, guard) || slices.Contains(m.head.Names, guard)
	})
	if len(gone) == 0 {
		return nil
	}
	added := slices.DeleteFunc(slices.Clone(m.head.Names), func(name string) bool {
		_, had := slices.BinarySearch(m.base.Names, name)
		return had
	})
	texts := make([]wording, len(added))
	for i, name := range added {
		texts[i] = wordingOf(m.head, name)
	}
	var heirs []string
	for _, guard := range gone {
		old, heir, best := wordingOf(m.base, guard), "", leastLikeness
		for i, text := range texts {
			if likeness := old.likeness(text); likeness > best {
				heir, best = added[i], likeness
			}
		}
		if heir != "" {
			heirs = append(heirs, heir)
		}
	}
	return heirs
}

// Owed gives the base's sites, less the discovered ones that would only pass for removed. It needs the maps' Code.
func (m *Maps) Owed() []wiring.Site {
	return slices.DeleteFunc(slices.Clone(m.base.Sites), func(s wiring.Site) bool {
		_, kept := m.headSites[s.ID]
		return !kept && !s.Declared && (m.inlined(s) || m.branchWent(s))
	})
}

// inlined reports whether the change writes a guard's whole body out in its caller, and deletes the function.
func (m *Maps) inlined(s wiring.Site) bool {
	if len(s.Path) < 2 || slices.Contains(m.head.Names, s.Guard) || len(parts(m.base, s.Guard)) > 0 {
		return false
	}
	caller, source := s.Path[len(s.Path)-2].Name, sourceOf(m.base, s.Guard)
	opening := bodyStart.FindStringIndex(source)
	if opening == nil {
		return false
	}
	body := wordsIn(source[opening[1]:])
	return wordsIn(sourceOf(m.head, caller)).holds(body) && !wordsIn(sourceOf(m.base, caller)).holds(body)
}

// Unmoved gives the head's faults, less the discovered bypasses whose condition was part of a guard's rule
// until the change moved it into a new helper. It needs the maps' Code.
func (m *Maps) Unmoved() []wiring.Fault {
	isNew := func(step evidence.Step) bool {
		return slices.Contains(m.head.Names, step.Name) && !slices.Contains(m.base.Names, step.Name)
	}
	return slices.DeleteFunc(slices.Clone(m.head.Faults), func(f wiring.Fault) bool {
		_, when, _ := strings.Cut(strings.TrimSuffix(f.Message, ", which is so by default"), " when ")
		words := plainWord.FindAllString(holderOfField.ReplaceAllString(when, ""), -1)
		helper := slices.IndexFunc(f.Path, isNew)
		if f.Rule != evidence.GuardBypassed || f.Declared || f.OnRequest || len(words) == 0 || helper < 1 {
			return false
		}
		// Where the base has a bypass on that condition, their keys tell whether it is still the same way round.
		caller := f.Path[helper-1].Name
		if slices.ContainsFunc(m.base.Faults, func(old wiring.Fault) bool {
			return old.Rule == f.Rule && strings.Contains(old.Message, caller) && wordsIn(old.Message)[words[0]] > 0
		}) {
			return false
		}
		was, is := wordsIn(sourceOf(m.base, caller)), wordsIn(sourceOf(m.head, caller))
		return !slices.ContainsFunc(words, func(word string) bool { return is[word] >= was[word] })
	})
}

var (
	holderOfField = regexp.MustCompile(`[\pL_$][\pL\pN_$]*\.`)
	plainWord     = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)
)

var bodyStart = regexp.MustCompile(`[{:]\r?\n`)

// wording counts the words and operators of a function, less its own name.
type wording map[string]int

var wordOrOperator = regexp.MustCompile(`[\pL\pN_$]+|[!=<>&|]+`)

func wordingOf(code *wiring.Map, function string) wording {
	counts := wordsIn(sourceOf(code, function))
	delete(counts, lastName(function))
	return counts
}

func wordsIn(text string) wording {
	counts := wording{}
	for _, word := range wordOrOperator.FindAllString(text, -1) {
		counts[word]++
	}
	return counts
}

func sourceOf(code *wiring.Map, function string) string {
	if program, ok := code.Code.(scope.Program); ok {
		return program.Source(function)
	}
	return ""
}

func (w wording) holds(other wording) bool {
	for word, n := range other {
		if w[word] < n {
			return false
		}
	}
	return true
}

// likeness runs from 0, for nothing in common, to 1.
func (w wording) likeness(other wording) float64 {
	shared, all := 0, 0
	for word, n := range w {
		shared, all = shared+min(n, other[word]), all+n
	}
	for _, n := range other {
		all += n
	}
	return float64(2*shared) / float64(max(all, 1))
}
