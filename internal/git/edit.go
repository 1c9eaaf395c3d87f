package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// Blob stores content as it is, and gives its id.
func (s *Store) Blob(ctx context.Context, content string) (string, error) {
	out, err := run(ctx, s.checkout.Root, s.env, strings.NewReader(content), "hash-object", "-w", "--no-filters", "--stdin")
	return strings.TrimSpace(string(out)), err
}

// With gives the tree in which each change's path holds its New entry, or is
// gone if that is the zero Entry.
func (s *Store) With(ctx context.Context, tree string, changes []Change) (string, error) {
	if len(changes) == 0 {
		return tree, nil
	}
	v, done, err := s.viewOf(ctx, s.checkout.Root, tree)
	if err != nil {
		return "", err
	}
	defer done()
	var entries strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", cmp.Or(c.New.Mode, "0"), cmp.Or(c.New.Blob, strings.Repeat("0", len(tree))), c.Path)
	}
	if _, err := v.git(ctx, strings.NewReader(entries.String()), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return v.writeTree(ctx)
}
