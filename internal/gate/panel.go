package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/policy"
)

// The statuses of a review.
const (
	passed  = "passed"
	blocked = "blocked"
	skipped = "skipped"
)

// Panel is the pre-action verifier: members who each say how likely an action is to be wrong.
type Panel struct {
	Rules policy.Panel
	// Ask puts the question to one of Rules.Members, by its index. Calls are concurrent.
	// An error is an outage of that member, unless it is a *Refusal.
	Ask func(ctx context.Context, member int, class string, a Action) (Opinion, error)
}

// Opinion is one member's reply.
type Opinion struct {
	// Risk is the chance that the action is wrong, from 0 to 1.
	Risk      float64
	Rationale string
	// Unreadable is set when the reply held no such chance.
	Unreadable bool
	Tokens     int64
}

// consult has the panel review the action. With no panel, or nothing to review,
// it gives the zero Review.
func (c *Chain) consult(ctx context.Context, a Action) (evidence.Review, error) {
	if c.Panel == nil || a.isPatch() && a.Patch == "" {
		return evidence.Review{}, nil
	}
	return c.Panel.review(ctx, a)
}

func (c *Chain) checkPanel(a Action, review evidence.Review) error {
	if !review.Stops {
		return nil
	}
	what, subject := "the edit of "+a.String(), []string{a.Tree}
	if !a.isPatch() {
		what, subject = "the command "+a.String(), a.Argv
	}
	reason := fmt.Sprintf("the panel blocked %s: %s", what, strings.TrimRight(review.Rationale, ". "))
	if review.Status == skipped {
		reason = fmt.Sprintf("the panel could not review %s (%s), and the policy fails closed", what, review.Rationale)
	}
	if review.Status == blocked && c.Panel.Rules.HardBlock {
		return unsafe("panel", reason)
	}
	return c.ask("panel", reason, subject...)
}

type reply struct {
	Opinion
	err error
}

func (p *Panel) review(ctx context.Context, a Action) (evidence.Review, error) {
	began := time.Now()
	replies := make([]reply, len(p.Rules.Members))
	iter.Iterator[reply]{MaxGoroutines: len(replies)}.ForEachIdx(replies, func(i int, r *reply) {
		r.Opinion, r.err = p.Ask(ctx, i, a.class(), a)
	})
	if ctx.Err() != nil {
		return evidence.Review{}, context.Cause(ctx)
	}
	for _, r := range replies {
		if refusal, ok := errors.AsType[*Refusal](r.err); ok {
			return evidence.Review{}, refusal
		}
	}
	review := p.count(replies, p.threshold(a.class()))
	review.LatencyMS = time.Since(began).Milliseconds()
	return review, nil
}

// count lowers the quorum to the number who answered, so that a member's outage
// never makes a block impossible.
func (p *Panel) count(replies []reply, threshold float64) evidence.Review {
	review := evidence.Review{Status: passed, Asked: len(replies)}
	var against int
	var outage error
	var unreadable bool
	for _, r := range replies {
		review.Tokens += r.Tokens
		if r.err != nil {
			outage = r.err
			continue
		}
		if r.Unreadable {
			unreadable, r.Risk, r.Rationale = true, 1, "a member's reply could not be read"
		}
		if review.Answered++; review.Answered == 1 || r.Risk > review.Risk {
			review.Risk, review.Rationale = r.Risk, r.Rationale
		}
		if r.Risk >= threshold {
			against++
		}
	}
	switch {
	case review.Answered == 0:
		review.Status, review.Rationale, review.Stops = skipped, outage.Error(), p.Rules.FailClosed
	case unreadable || against >= min(int(p.Rules.Quorum), review.Answered):
		review.Status, review.Stops = blocked, true
	}
	return review
}

func (p *Panel) threshold(class string) float64 {
	switch t := p.Rules.Threshold; class {
	case classEdit:
		return float64(t.Edit)
	case classNetwork:
		return float64(t.Network)
	default:
		return float64(t.Command)
	}
}
