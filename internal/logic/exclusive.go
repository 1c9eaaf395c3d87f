package logic

import "regexp"

// equalsConstant matches the key of a test of a value against a literal, a constant or a member of an enumeration.
var equalsConstant = regexp.MustCompile(`^(.+)==("[^"]*"|\d+|([A-Z]\w*\.)*[A-Z]\w+|\w+\.(Method|Status|Type|Kind|Role|Mode|State)[A-Z]\w+)$`)

// possible reports whether some outcomes can come about, given that a value equals at most one constant.
func (s *space) possible(f formula) bool {
	tested, others := s.tests(f), map[string]formula{}
	for key, test := range s.numbers {
		if parts := equalsConstant.FindStringSubmatch(key); parts != nil && tested[test] {
			f = s.and(f, s.not(s.and(others[parts[1]], s.holds(test))))
			others[parts[1]] = s.or(others[parts[1]], s.holds(test))
		}
	}
	return f != never
}
