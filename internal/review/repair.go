package review

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/org/verify-action/checks"
	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/suggest"
)

// offerRepair posts the report's tested repair as one review, unless it was
// offered before, or mends only what an owner has accepted, or the rounds are used.
// A refresh is offered although it mends what its owner has just accepted.
func (s *session) offerRepair(ctx context.Context, refresh bool) error {
	rec, shown := s.record, s.record.shown()
	if len(shown.Repairs) == 0 || s.ReadOnly {
		return nil
	}
	repair := shown.Repairs[0]
	stands := func(f evidence.Finding) bool { return f.Dismissed == nil && slices.Contains(repair.Fixes, f.ID) }
	if len(repair.Fixes) > 0 && !refresh && !slices.ContainsFunc(shown.Findings, stands) {
		rec.Report.Repairs = nil
		return nil
	}
	files, err := s.changedFiles(ctx)
	if err != nil && !s.denied(err) {
		return fmt.Errorf("reading the files of #%d: %w", s.pull.Number, err)
	}
	diff := suggest.Diff{}
	for _, f := range files {
		diff[f.Path] = f.Patch
	}
	v := checks.View{Report: shown, Dir: s.Dir}
	err = s.postOffer(ctx, v, diff)
	if github.Status(err) == http.StatusUnprocessableEntity {
		err = s.postOffer(ctx, v, nil) // GitHub refused an anchor, so all goes into the patch
	}
	switch {
	case err == nil, errors.Is(err, suggest.ErrOffered):
		return nil
	case interrupted(ctx, err), github.Status(err) >= http.StatusInternalServerError, s.denied(err):
		return s.tolerate(err, "the suggestions", pullsWrite)
	}
	rec.Report.Repairs = nil
	rec.Report.NotVerified = append(rec.Report.NotVerified, evidence.Gap{What: "a repair", Why: "it was not offered: " + err.Error()})
	return nil
}

// postOffer records an offer only once GitHub holds it.
func (s *session) postOffer(ctx context.Context, v checks.View, diff suggest.Diff) error {
	ledger := suggest.Ledger{Offers: slices.Clone(s.record.Repairs.Offers)}
	limit := s.maxRounds(ctx)
	offer, err := ledger.Offer(v.Report.Repairs[0], diff, s.headReader(ctx), limit)
	if err != nil {
		return err
	}
	reviews, err := s.Repo.Reviews(ctx, s.pull.Number)
	if err != nil && !github.Missing(err) {
		return err
	}
	if len(s.marked(reviews, "repair", offer.ID)) == 0 {
		var comments []checks.ReviewComment
		for _, suggestion := range offer.Suggestions {
			comments = append(comments, checks.ReviewComment{
				Path: suggestion.Path, StartLine: suggestion.First, Line: suggestion.Last, Body: suggestion.Block(),
			})
		}
		review := v.Review(comments, offer.Rest, ledger.Rounds()+1, limit)
		review.Body = marker("repair", offer.ID) + review.Body
		if err := s.Repo.AddReview(ctx, s.pull.Number, s.pull.Head, review); err != nil {
			return err
		}
	}
	s.record.Repairs = ledger
	return nil
}
