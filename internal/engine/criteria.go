package engine

import (
	"cmp"

	"github.com/org/verify-action/internal/criteria"
)

// reportCriteria adds the criteria, with their findings, evidence and gaps, to
// the report. It reads the sources itself, so that the lab cannot leave one out.
func (k *check) reportCriteria() {
	seen := cmp.Or(k.seen.Criteria, &criteria.Observations{Unlisted: "the check ended early"})
	criteria.Read(k.job.Criteria).Settle(k.report, *seen)
}
