package review

import (
	"context"
	"fmt"

	"github.com/org/verify-action/checks"
)

// heedTwins keeps a run from passing while another open pull request with the
// same head is blocked. GitHub binds a check to a commit, so a second pull
// request with an easier base or fewer criteria would turn the first one green.
func (s *session) heedTwins(ctx context.Context, want *checks.Run) error {
	if s.out.View.Report.Blocks() {
		return nil
	}
	seen := map[int]bool{s.pull.Number: true}
	for _, run := range s.runs {
		if run.ExternalID == s.externalID() {
			continue
		}
		twin := decodeRecord(run.Text)
		if twin == nil || seen[twin.Number] {
			continue
		}
		seen[twin.Number] = true
		if twin.Head != s.pull.Head || !twin.shown().Blocks() {
			continue
		}
		pull, err := s.Repo.Pull(ctx, twin.Number)
		if err != nil && !s.denied(err) {
			return fmt.Errorf("reading pull request #%d, which has the same head: %w", twin.Number, err)
		}
		if !pull.Closed && pull.Head == s.pull.Head {
			*want = checks.Shared(*want, twin.Number)
			return nil
		}
	}
	return nil
}
