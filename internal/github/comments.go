package github

import (
	"context"
	"slices"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// Comment is a comment in a pull request's conversation.
type Comment struct {
	ID      int64     `json:"id"`
	Author  User      `json:"author"`
	Body    string    `json:"body"`
	Created time.Time `json:"created"`
	// Edited is set when the text may no longer be its author's: anyone with
	// write access can edit any comment.
	Edited bool `json:"edited,omitempty"`
}

func commentOf(c *gh.IssueComment) Comment {
	created := c.GetCreatedAt().Time
	return Comment{
		ID: c.GetID(), Author: userOf(c.GetUser()), Body: c.GetBody(),
		Created: created, Edited: c.GetUpdatedAt().After(created),
	}
}

// Comments lists a conversation, oldest first.
func (r *Repo) Comments(ctx context.Context, number int) ([]Comment, error) {
	return list(ctx, r.Client, commentOf, func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return r.api.Issues.ListComments(ctx, r.Owner, r.Name, number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
}

// AddComment posts a comment once, even if GitHub fails after storing it. It gives
// the account that GitHub says it was posted as, or nobody if that answer was lost.
func (r *Repo) AddComment(ctx context.Context, number int, body string) (author User, err error) {
	err = r.retry(ctx, func() error {
		posted, _, err := r.api.Issues.CreateComment(ctx, r.Owner, r.Name, number, &gh.IssueComment{Body: &body})
		author = userOf(posted.GetUser())
		return err
	}, func() (bool, error) {
		comments, err := r.Comments(ctx, number)
		return slices.ContainsFunc(comments, func(c Comment) bool { return c.Author.Bot && c.Body == body }), err
	})
	return author, err
}

// EditComment replaces a comment's text.
func (r *Repo) EditComment(ctx context.Context, id int64, body string) error {
	_, err := fetch(ctx, r.Client, func() (*gh.IssueComment, *gh.Response, error) {
		return r.api.Issues.EditComment(ctx, r.Owner, r.Name, id, &gh.IssueComment{Body: &body})
	})
	return err
}

// DeleteComment deletes a comment, unless it is gone already.
func (r *Repo) DeleteComment(ctx context.Context, id int64) error {
	return r.remove(ctx, func() (*gh.Response, error) { return r.api.Issues.DeleteComment(ctx, r.Owner, r.Name, id) })
}

// React puts a reaction such as "+1" on a comment. A repeat changes nothing.
func (r *Repo) React(ctx context.Context, id int64, content string) error {
	_, err := fetch(ctx, r.Client, func() (*gh.Reaction, *gh.Response, error) {
		return r.api.Reactions.CreateIssueCommentReaction(ctx, r.Owner, r.Name, id, content)
	})
	return err
}

func (c *Client) remove(ctx context.Context, call func() (*gh.Response, error)) error {
	err := c.retry(ctx, func() error {
		_, err := call()
		return err
	}, nil)
	if Missing(err) {
		return nil
	}
	return err
}
