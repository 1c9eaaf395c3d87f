package compare

import "slices"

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
