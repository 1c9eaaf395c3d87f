package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Change is one path that differs between two trees. Where a tree lacks it,
// that side is the zero Entry. A rename is a deletion and an addition.
type Change struct {
	Path     string
	Old, New Entry
}

// Diff lists the paths that differ between two trees or commits.
func (s *Store) Diff(ctx context.Context, from, to string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	out, err := s.git(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	var changes []Change
	for pair := range slices.Chunk(fields(out), 2) {
		meta := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		side := func(mode, blob string) Entry {
			if mode == "000000" {
				return Entry{}
			}
			return Entry{Path: pair[1], Mode: mode, Blob: blob}
		}
		changes = append(changes, Change{Path: pair[1], Old: side(meta[0], meta[2]), New: side(meta[1], meta[3])})
	}
	return changes, err
}

// Patch gives the difference as a patch that git apply takes at the Root.
func (s *Store) Patch(ctx context.Context, from, to string) (string, error) {
	out, err := s.git(ctx, "diff-tree", "-r", "-p", "--binary", "--no-renames", "--no-ext-diff", "--no-textconv", from, to)
	return string(out), err
}

// Hunk is a range of lines in the newer tree, both ends included.
type Hunk struct{ First, Last int }

// Hunks gives, by path, the lines that were added or edited. Where lines were
// only removed it gives the lines on either side. A file that only moved has none.
func (s *Store) Hunks(ctx context.Context, from, to string) (map[string][]Hunk, error) {
	out, err := s.git(ctx, "diff-tree", "-r", "-p", "-U0", "--find-renames", "--diff-filter=d",
		"--ignore-cr-at-eol", "--no-ext-diff", "--no-textconv", from, to)
	if err != nil {
		return nil, err
	}
	files, _, err := gitdiff.Parse(bytes.NewReader(out))
	if err != nil {
		return nil, fmt.Errorf("reading git's diff: %w", err)
	}
	hunks := map[string][]Hunk{}
	for _, f := range files {
		for _, fragment := range f.TextFragments {
			first := int(fragment.NewPosition)
			hunk := Hunk{first, first + int(fragment.NewLines) - 1}
			if fragment.NewLines == 0 {
				hunk = Hunk{max(first, 1), first + 1}
			}
			hunks[f.NewName] = append(hunks[f.NewName], hunk)
		}
	}
	return hunks, nil
}
