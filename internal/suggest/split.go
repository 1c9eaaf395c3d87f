// Package suggest turns a tested repair into review suggestions and a patch for
// the rest, and remembers across pushes what was offered and what was applied.
// It does no I/O.
package suggest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// maxSuggestions keeps one review clear of GitHub's abuse limits.
const maxSuggestions = 30

// Offer is one repair, cut up for a review. Its parts belong together: applying
// every suggestion and then Rest gives exactly the tree that was checked.
type Offer struct {
	// ID names the repair's content, wherever its lines have moved.
	ID          string
	Suggestions []Suggestion
	// Rest is a patch for git apply with all that cannot be a suggestion, and
	// RestFiles lists its paths. Both are empty when there is nothing of the kind.
	Rest      string
	RestFiles []string

	parts []part
}

// Diff is the pull request's own diff: each file's hunks, as GitHub's patch
// field gives them, by the file's path from the repository's root.
type Diff map[string]string

// split cuts a patch against the pull request's head into suggestions and the
// rest. The parts whose ids are in offered go to the rest.
func split(patch string, diff Diff, offered map[string]bool) (Offer, error) {
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		return Offer{}, fmt.Errorf("reading the repair's patch: %w", err)
	}
	if len(files) == 0 {
		return Offer{}, errors.New("the repair's patch changes no file")
	}
	var offer Offer
	for _, file := range files {
		offer.add(file, visibleLines(diff[file.NewName]), offered)
	}
	offer.ID = offerID(offer.parts)
	return offer, nil
}

// add sorts one file's hunks into suggestions and the rest. The rest's line
// numbers are those of the file with the suggestions applied.
func (o *Offer) add(file *gitdiff.File, visible []span, offered map[string]bool) {
	parts := partsOf(file)
	o.parts = append(o.parts, parts...)
	if !editedInPlace(file) {
		o.keep(file)
		return
	}
	var rest []*gitdiff.TextFragment
	var shift int64
	for i, hunk := range file.TextFragments {
		s, ok := suggestionFor(hunk, visible)
		if ok && !offered[parts[i].ID] && len(o.Suggestions) < maxSuggestions {
			s.ID, s.Path = parts[i].ID, file.NewName
			o.Suggestions = append(o.Suggestions, s)
			shift += hunk.NewLines - hunk.OldLines
			continue
		}
		hunk.OldPosition += shift
		rest = append(rest, hunk)
	}
	if len(rest) > 0 {
		file.TextFragments, file.OldOIDPrefix, file.NewOIDPrefix = rest, "", ""
		o.keep(file)
	}
}

func (o *Offer) keep(file *gitdiff.File) {
	o.Rest += file.String()
	o.RestFiles = append(o.RestFiles, pathOf(file))
}

func pathOf(file *gitdiff.File) string {
	if file.IsDelete {
		return file.OldName
	}
	return file.NewName
}

// editedInPlace reports whether only the text of a regular file changes.
func editedInPlace(f *gitdiff.File) bool {
	const kindBits, regular = 0o170000, 0o100000
	if f.IsNew || f.IsDelete || f.IsRename || f.IsCopy || f.IsBinary || len(f.TextFragments) == 0 {
		return false
	}
	return (f.NewMode == 0 || f.NewMode == f.OldMode) && (f.OldMode == 0 || f.OldMode&kindBits == regular)
}

// span is a range of the head's lines, both ends included.
type span struct{ first, last int }

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d{1,9})(?:,(\d{1,9}))? @@`)

// visibleLines gives the head's lines in each hunk of one file's diff.
func visibleLines(hunks string) []span {
	var visible []span
	for _, m := range hunkHeader.FindAllStringSubmatch(hunks, -1) {
		first, _ := strconv.Atoi(m[1]) // the pattern admits only small numbers
		length, _ := strconv.Atoi(cmp.Or(m[2], "1"))
		visible = append(visible, span{first, first + length - 1})
	}
	return visible
}
