package workspace

import "context"

// Copy makes the folder "to" equal to a laid out tree, touching only what differs.
// Links stay as they are, so the copy uses the same installed dependencies.
func Copy(ctx context.Context, from, to string) error {
	return newMirror(ctx, nil, "").folder(from, to, "")
}
