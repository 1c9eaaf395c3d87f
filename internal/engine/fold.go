package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/policy"
)

// foldRoutes makes one fault of those by which one middleware misses several routes. Its id
// covers them all, so setting it aside excuses no later route. One that the policy names stays apart.
func (s *study) foldRoutes(faults []compare.Fault) []compare.Fault {
	var folded []compare.Fault
	type place struct {
		guard, file string
		line        int
		isNew       bool
	}
	first, routes := map[place]int{}, map[int][]string{}
	for _, f := range faults {
		if f.Route == "" || slices.ContainsFunc(s.Policy.Suppress, func(e policy.Suppression) bool { return e.Finding == faultID(f) }) {
			folded = append(folded, f)
			continue
		}
		at := place{f.Guard, f.File, f.Line, f.New}
		if i, seen := first[at]; seen {
			folded[i].Key += " " + f.Key
		} else {
			first[at], folded = len(folded), append(folded, f)
		}
		routes[first[at]] = append(routes[first[at]], f.Route)
	}
	for i, missed := range routes {
		folded[i].Message = strings.Replace(folded[i].Message, " "+missed[0]+",", " "+phrase.Some(missed)+",", 1)
	}
	return folded
}

// fold joins each fault to the first earlier one that is its like, if there is one.
func fold(faults []compare.Fault, like func(first, f compare.Fault) bool, join func(first *compare.Fault, f compare.Fault)) []compare.Fault {
	var folded []compare.Fault
	for _, f := range faults {
		if i := slices.IndexFunc(folded, func(first compare.Fault) bool { return first.File == f.File && first.New == f.New && like(first, f) }); i >= 0 {
			join(&folded[i], f)
		} else {
			folded = append(folded, f)
		}
	}
	return folded
}

// foldWays makes one fault of those by which one new branch goes round several discovered guards. Its hash covers them all.
func foldWays(faults []compare.Fault) []compare.Fault {
	folds := func(f compare.Fault) bool { return f.Rule == evidence.GuardBypassed && f.New && !f.Declared }
	return fold(faults, func(first, f compare.Fault) bool {
		return folds(f) && len(f.Sites) > 0 && folds(first) && first.Key == f.Key && first.Seam == f.Seam
	}, func(first *compare.Fault, f compare.Fault) {
		first.Hash = evidence.Digest(first.Hash, f.Guard, f.Hash)
		if also := ", and without " + f.Guard; f.Guard != first.Guard && !strings.Contains(first.Message, also) {
			first.Message += also
		}
	})
}

// foldLate makes one fault of those by which one effect comes before several discovered checks at a seam. Its hash covers them all.
func foldLate(faults []compare.Fault) []compare.Fault {
	return fold(faults, func(first, f compare.Fault) bool {
		return f.Early != "" && !f.Declared && first.Early == f.Early && first.Seam == f.Seam
	}, func(first *compare.Fault, f compare.Fault) {
		first.Hash = evidence.Digest(first.Hash, f.Guard, f.Hash)
		first.Remedy = strings.TrimSuffix(first.Remedy, ".") + fmt.Sprintf(", and the one on line %d too", f.Line)
	})
}

// foldTwins makes one fault of those that would read alike, as when one condition asks a guard twice. Its hash covers them all.
func foldTwins(faults []compare.Fault) []compare.Fault {
	return fold(faults, func(first, f compare.Fault) bool { return first.Line == f.Line && first.Message == f.Message },
		func(first *compare.Fault, f compare.Fault) { first.Hash = evidence.Digest(first.Hash, f.Hash) })
}
