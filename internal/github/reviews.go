package github

import (
	"context"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"github.com/org/verify-action/checks"
)

// Reviews lists a pull request's reviews, each as its author and its body.
func (r *Repo) Reviews(ctx context.Context, number int) ([]Comment, error) {
	convert := func(review *gh.PullRequestReview) Comment {
		return Comment{ID: review.GetID(), Author: userOf(review.GetUser()), Body: review.GetBody()}
	}
	return list(ctx, r.Client, convert, func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return r.api.PullRequests.ListReviews(ctx, r.Owner, r.Name, number, &page)
	})
}

// AddReview posts a review that only comments, once, even if GitHub fails after
// storing it. One anchor outside the diff fails it whole, with status 422.
func (r *Repo) AddReview(ctx context.Context, number int, commit string, review checks.Review) error {
	request := &gh.PullRequestReviewRequest{CommitID: &commit, Body: &review.Body, Event: new("COMMENT")}
	for _, c := range review.Comments {
		draft := &gh.DraftReviewComment{Path: &c.Path, Body: &c.Body, Line: &c.Line, Side: new("RIGHT")}
		if c.StartLine > 0 && c.StartLine < c.Line {
			draft.StartLine, draft.StartSide = &c.StartLine, draft.Side
		}
		request.Comments = append(request.Comments, draft)
	}
	return r.retry(ctx, func() error {
		_, _, err := r.api.PullRequests.CreateReview(ctx, r.Owner, r.Name, number, request)
		return err
	}, func() (bool, error) {
		reviews, err := r.Reviews(ctx, number)
		return slices.ContainsFunc(reviews, func(c Comment) bool { return c.Author.Bot && c.Body == review.Body }), err
	})
}
