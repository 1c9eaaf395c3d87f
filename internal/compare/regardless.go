package compare

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

// upkeep matches what a refusal does too for a good reason: it saves what it has noted, clears up, or uses a code up.
var upkeep = regexp.MustCompile(`\b(commit|flush|save$|te?mp|file|(remove|unlink) .*(name|path)$|attempts?|fail\w*|code|otp|nonce|challenge|password|audit|history|lock)\b`)

// isWholeWork reports whether a change is all that a check kept back, and no step that may belong to its refusal as well.
func isWholeWork(old, now scope.Check, work scope.Errand) bool {
	notes := slices.ContainsFunc(now.Regardless, func(other scope.Write) bool { return other.Afterwards && other.Sets })
	return len(old.Behind) == 1 && !notes && !upkeep.MatchString(spelling.Spaced(work.Text)) && !strings.Contains(spelling.Spaced(now.Text), "password")
}

// doneRegardless finds a change that a check kept back, and that is now made for those whom it refuses too: by the same
// call on the way out, or ahead of a check that has nothing left to keep back, by another write to the same store.
func doneRegardless(old, now scope.Check) (wiring.Fault, bool) {
	for _, write := range now.Regardless {
		if slices.ContainsFunc(old.Regardless, func(other scope.Write) bool { return sameCode(other.Text, write.Text) }) {
			continue
		}
		for _, work := range old.Behind {
			store := strings.TrimSuffix(work.Callee, lastName(work.Callee))
			switch {
			case !work.Changes:
			case write.Afterwards && sameCode(work.Text, write.Text) && isWholeWork(old, now, work):
				return wiring.Fault{
					Rule: evidence.RefusalContinues, Key: "despite " + work.Callee, Line: write.Line,
					Message: fmt.Sprintf("the change runs `%s` also when %s refuses", work.Callee, now.Title),
					Remedy:  "run it only once the check has allowed",
				}, true
			case !write.Afterwards && old.Denies && len(now.Behind) == 0 && store != "" && strings.HasPrefix(write.Target, store):
				return wiring.Fault{
					Rule: evidence.GuardLate, Key: "before " + write.Target, Line: now.Line, Early: write.Target,
					Message: fmt.Sprintf("`%s` takes the place of `%s`, and comes before %s, so a refusal comes too late", write.Target, work.Callee, now.Title),
					Remedy:  fmt.Sprintf("move the check above `%s`", write.Target),
				}, true
			}
		}
	}
	return wiring.Fault{}, false
}
