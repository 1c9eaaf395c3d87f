package fake

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// Issue is an issue, or the conversation of a pull request.
type Issue struct {
	Number int64

	repo     *Repo
	author   string
	body     string
	deleted  bool
	edits    []edit
	comments []*Comment
	labels   []string
	timeline []labelEvent
}

type edit struct {
	editor string
	at     time.Time
}

// OpenIssue opens an issue. Issues and pull requests share their numbers, which start at 1.
func (r *Repo) OpenIssue(author, body string) *Issue {
	defer r.server.lock()()
	return r.openIssue(author, body)
}

func (r *Repo) openIssue(author, body string) *Issue {
	issue := &Issue{Number: int64(len(r.issues) + 1), repo: r, author: author, body: body}
	r.issues[issue.Number] = issue
	return issue
}

// Edit replaces the body.
func (i *Issue) Edit(editor, body string) Event {
	defer i.repo.server.lock()()
	changes := Object{"body": Object{"from": i.body}}
	i.body, i.edits = body, append(i.edits, edit{editor, now()})
	return i.event("edited", editor, Object{"changes": changes})
}

// Delete deletes the issue, which then answers 410.
func (i *Issue) Delete() {
	defer i.repo.server.lock()()
	i.deleted = true
}

// event builds a pull_request event for a pull request, or else an issues event.
func (i *Issue) event(action, sender string, fields Object) Event {
	if pull := i.repo.pulls[i.Number]; pull != nil {
		fields["number"], fields["pull_request"] = i.Number, pull.render()
		return i.repo.Event("pull_request", action, sender, fields)
	}
	fields["issue"] = i.render()
	return i.repo.Event("issues", action, sender, fields)
}

func (i *Issue) render() Object {
	issue := Object{"number": i.Number, "user": user(i.author), "body": nil, "state": "open", "labels": i.renderLabels()}
	if i.body != "" {
		issue["body"] = i.body
	}
	if i.repo.pulls[i.Number] != nil {
		issue["pull_request"] = Object{}
	}
	return issue
}

// handleIssue adds a route below an issue.
func (s *Server) handleIssue(method, below, permission string, handler func(*Call, *Issue) Reply) {
	s.Handle(method+" /repos/{owner}/{repo}/issues/{number}"+below, permission, func(c *Call) Reply {
		switch issue := c.Repo.issues[c.Int("number")]; {
		case issue == nil:
			return notFound()
		case issue.deleted:
			return Fail(http.StatusGone, "This issue was deleted")
		default:
			return handler(c, issue)
		}
	})
}

func (s *Server) handleIssues() {
	s.handleIssue("GET", "", "issues:read", func(_ *Call, i *Issue) Reply { return ok(i.render()) })
	s.Handle("POST /graphql", "metadata:read", s.answerQuery)
}

func (s *Server) answerQuery(c *Call) Reply {
	var request struct {
		Query     string
		Variables struct {
			Owner, Name string
			Number      int64
		}
	}
	c.Decode(&request)
	vars := request.Variables
	repo := s.repos[vars.Owner+"/"+vars.Name]
	if !c.Grant.sees(repo) || repo.issues[vars.Number] == nil {
		return ok(Object{"data": Object{"repository": nil}, "errors": []Object{{"type": "NOT_FOUND", "message": "Could not resolve"}}})
	}
	var data Object
	switch nodes := []any{}; {
	case strings.Contains(request.Query, "closingIssuesReferences") && repo.pulls[vars.Number] != nil:
		for _, issue := range repo.pulls[vars.Number].linked {
			var node any
			if c.Grant.sees(issue.repo) {
				node = Object{"number": issue.Number, "body": issue.body, "repository": Object{"nameWithOwner": issue.repo.Name}}
			}
			nodes = append(nodes, node)
		}
		data = Object{"pullRequest": Object{"closingIssuesReferences": Object{"nodes": nodes, "pageInfo": Object{"hasNextPage": false}}}}
	case strings.Contains(request.Query, "userContentEdits"):
		for _, e := range slices.Backward(repo.issues[vars.Number].edits) {
			nodes = append(nodes, Object{"editedAt": e.at, "editor": Object{"login": e.editor}})
		}
		data = Object{"issueOrPullRequest": Object{"userContentEdits": Object{"nodes": nodes}}}
	default:
		s.t.Errorf("fake GitHub: unknown GraphQL query %q", request.Query)
	}
	return ok(Object{"data": Object{"repository": data}})
}
