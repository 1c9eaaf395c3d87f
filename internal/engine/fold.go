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

// foldWays makes one fault of those by which one new branch goes round several discovered guards. Its hash covers them all.
func foldWays(faults []compare.Fault) []compare.Fault {
	folds := func(f compare.Fault) bool { return f.Rule == evidence.GuardBypassed && f.New && !f.Declared }
	var folded []compare.Fault
	for _, f := range faults {
		i := -1
		if folds(f) && len(f.Sites) > 0 {
			i = slices.IndexFunc(folded, func(first compare.Fault) bool {
				return folds(first) && first.File == f.File && first.Key == f.Key && first.Seam == f.Seam
			})
		}
		if i < 0 {
			folded = append(folded, f)
		} else {
			folded[i].Hash = evidence.Digest(folded[i].Hash, f.Guard, f.Hash)
			if also := ", and without " + f.Guard; f.Guard != folded[i].Guard && !strings.Contains(folded[i].Message, also) {
				folded[i].Message += also
			}
		}
	}
	return folded
}

// foldLate makes one fault of those by which one effect comes before several discovered checks at a seam. Its hash covers them all.
func foldLate(faults []compare.Fault) []compare.Fault {
	var folded []compare.Fault
	for _, f := range faults {
		i := slices.IndexFunc(folded, func(first compare.Fault) bool {
			return f.Early != "" && !f.Declared && first.Early == f.Early && first.File == f.File && first.Seam == f.Seam && first.New == f.New
		})
		if i < 0 {
			folded = append(folded, f)
		} else {
			folded[i].Hash = evidence.Digest(folded[i].Hash, f.Guard, f.Hash)
			folded[i].Remedy = strings.TrimSuffix(folded[i].Remedy, ".") + fmt.Sprintf(", and the one on line %d too", f.Line)
		}
	}
	return folded
}

// foldTwins makes one fault of those that would read alike, as when one condition asks a guard twice. Its hash covers them all.
func foldTwins(faults []compare.Fault) []compare.Fault {
	var folded []compare.Fault
	for _, f := range faults {
		i := slices.IndexFunc(folded, func(first compare.Fault) bool {
			return first.File == f.File && first.Line == f.Line && first.Message == f.Message && first.New == f.New
		})
		if i < 0 {
			folded = append(folded, f)
		} else {
			folded[i].Hash = evidence.Digest(folded[i].Hash, f.Hash)
		}
	}
	return folded
}
