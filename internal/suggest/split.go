// Package suggest turns a tested repair into review suggestions and a patch for
// the rest, and remembers across pushes what was offered and what was applied.
// It does no I/O.
package suggest

import (
	"errors"
	"fmt"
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

// Split cuts patch, a diff against the pull request's head, into suggestions and
// the rest. diff is the pull request's own diff, with three lines of context.
// Paths in both are relative to the repository's root.
func Split(patch, diff string) (Offer, error) { return split(patch, diff, nil) }

// split is Split, but the parts whose ids are in offered go to the rest.
func split(patch, diff string, offered map[string]bool) (Offer, error) {
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		return Offer{}, fmt.Errorf("reading the repair's patch: %w", err)
	}
	if len(files) == 0 {
		return Offer{}, errors.New("the repair's patch changes no file")
	}
	visible, err := visibleLines(diff)
	if err != nil {
		return Offer{}, err
	}
	var offer Offer
	for _, file := range files {
		offer.add(file, visible[file.NewName], offered)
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

// visibleLines gives, by file, the head's lines in each hunk of the diff.
func visibleLines(diff string) (map[string][]span, error) {
	files, _, err := gitdiff.Parse(strings.NewReader(diff))
	if err != nil {
		return nil, fmt.Errorf("reading the pull request's diff: %w", err)
	}
	visible := map[string][]span{}
	for _, file := range files {
		for _, hunk := range file.TextFragments {
			first := int(hunk.NewPosition)
			visible[file.NewName] = append(visible[file.NewName], span{first, first + int(hunk.NewLines) - 1})
		}
	}
	return visible, nil
}
