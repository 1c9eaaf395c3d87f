package repair

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/git"
)

// ErrChangedMeanwhile is Apply's error when the user has edited a file that the repair edits too.
var ErrChangedMeanwhile = errors.New("changed while the loop ran")

// Apply makes the edits that lead from the change's tree to another in the working
// tree: all of them, or none. Other files, and git's index, are left alone.
func Apply(ctx context.Context, change *engine.Change, tree string) error {
	edits, err := change.Store.Diff(ctx, change.Tree, tree)
	if err != nil {
		return err
	}
	if err := untouched(ctx, change, edits); err != nil {
		return err
	}
	// Once begun, the edits are finished even on an interrupt.
	ctx = context.WithoutCancel(ctx)
	root := change.Checkout.Root
	var write []string
	for _, edit := range edits {
		if edit.New.Path != "" {
			write = append(write, edit.Path)
		} else if err := os.Remove(filepath.Join(root, edit.Path)); err != nil {
			return err
		}
	}
	return change.Store.Extract(ctx, tree, root, write)
}

func untouched(ctx context.Context, change *engine.Change, edits []git.Change) error {
	now, err := change.Store.WorkingTree(ctx)
	if err != nil {
		return err
	}
	meanwhile, err := change.Store.Diff(ctx, change.Tree, now)
	if err != nil {
		return err
	}
	var clashes []string
	for _, edit := range edits {
		// An ignored file is in no tree, and must not be written over either.
		info, err := os.Lstat(filepath.Join(change.Checkout.Root, edit.Path))
		inTheWay := edit.Old.Path == "" && err == nil && !info.IsDir()
		if inTheWay || slices.ContainsFunc(meanwhile, func(c git.Change) bool { return overlap(c.Path, edit.Path) }) {
			clashes = append(clashes, change.Relative(edit.Path))
		}
	}
	if len(clashes) > 0 {
		return fmt.Errorf("%s %w", strings.Join(clashes, ", "), ErrChangedMeanwhile)
	}
	return nil
}

// overlap reports whether two paths are the same, or one lies below the other.
func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}
