package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// ErrNoGraphQL is the error of a query on a client that has no GraphQL endpoint.
var ErrNoGraphQL = errors.New("no GraphQL endpoint is set")

var errQueryLimit = errors.New("GraphQL's rate limit is spent")

const (
	closingQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    closingIssuesReferences(first: 100, after: $after) {
      nodes { number body repository { nameWithOwner } }
      pageInfo { hasNextPage endCursor }
} } } }`
	editsQuery = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
    ... on Comment { userContentEdits(first: 100) { nodes { editedAt editor { login } } } }
} } }`
)

// queries is all the GraphQL that the transport lets through.
var queries = []string{closingQuery, editsQuery}

// Issue is an issue that may hold requirements.
type Issue struct {
	Repo   string
	Number int
	// Body is nil when the listing did not give it.
	Body *string
	// Pull is set when the number belongs to a pull request.
	Pull bool
}

// Issue reads an issue, following a transfer.
func (r *Repo) Issue(ctx context.Context, number int) (Issue, error) {
	issue, err := fetch(ctx, r.Client, func() (*gh.Issue, *gh.Response, error) {
		return r.api.Issues.Get(ctx, r.Owner, r.Name, number)
	})
	if err != nil {
		return Issue{}, err
	}
	return Issue{Repo: r.FullName(), Number: number, Body: new(issue.GetBody()), Pull: issue.IsPullRequest()}, nil
}

// ClosingIssues lists the issues that GitHub has linked to a pull request, by
// keyword or by hand. hidden counts those that the token cannot see.
func (r *Repo) ClosingIssues(ctx context.Context, number int) (issues []Issue, hidden int, err error) {
	vars := map[string]any{"number": number}
	for range maxPages {
		var data struct {
			PullRequest *struct {
				ClosingIssuesReferences struct {
					Nodes []*struct {
						Number     int
						Body       *string
						Repository struct{ NameWithOwner string }
					}
					PageInfo struct {
						HasNextPage bool
						EndCursor   string
					}
				}
			}
		}
		if err := r.query(ctx, closingQuery, vars, &data); data.PullRequest == nil {
			return nil, 0, errors.Join(errors.New("GraphQL gave no pull request"), err)
		}
		page := data.PullRequest.ClosingIssuesReferences
		for _, node := range page.Nodes {
			if node == nil {
				hidden++
				continue
			}
			issues = append(issues, Issue{Repo: node.Repository.NameWithOwner, Number: node.Number, Body: node.Body})
		}
		if !page.PageInfo.HasNextPage {
			break
		}
		vars["after"] = page.PageInfo.EndCursor
	}
	return issues, hidden, nil
}

// Editors lists who edited the body of an issue or a pull request since a time.
// A deleted account has an empty login.
func (r *Repo) Editors(ctx context.Context, number int, since time.Time) ([]User, error) {
	var data struct {
		IssueOrPullRequest struct {
			UserContentEdits struct {
				Nodes []struct {
					EditedAt time.Time
					Editor   struct{ Login string }
				}
			}
		}
	}
	if err := r.query(ctx, editsQuery, map[string]any{"number": number}, &data); err != nil {
		return nil, err
	}
	var editors []User
	for _, edit := range data.IssueOrPullRequest.UserContentEdits.Nodes {
		if !edit.EditedAt.Before(since) {
			editors = append(editors, User{Login: edit.Editor.Login})
		}
	}
	return editors, nil
}

// query runs a query about the repository. GraphQL can give data and an error together.
func (r *Repo) query(ctx context.Context, query string, vars map[string]any, repository any) error {
	if r.graphql == "" {
		return ErrNoGraphQL
	}
	vars["owner"], vars["name"] = r.Owner, r.Name
	var reply struct {
		Data   struct{ Repository any }
		Errors []struct{ Type, Message string }
	}
	reply.Data.Repository = repository
	err := r.retry(ctx, func() error {
		req, err := r.api.NewRequest(http.MethodPost, r.graphql, map[string]any{"query": query, "variables": vars})
		if err == nil {
			_, err = r.api.Do(ctx, req, &reply)
		}
		return err
	}, nil)
	if err == nil && len(reply.Errors) > 0 {
		if strings.HasPrefix(reply.Errors[0].Type, "RATE_LIMIT") {
			return errQueryLimit
		}
		return fmt.Errorf("GraphQL: %s", reply.Errors[0].Message)
	}
	return err
}
