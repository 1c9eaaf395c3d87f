package fake

import (
	"net/http"
	"slices"
	"time"
)

// maxText is the limit, in bytes, of a comment and of a check run's summary and text.
const maxText = 65535

// Comment is a comment in a conversation.
type Comment struct {
	ID           int64
	Author, Body string
	Reactions    []string
	// Edits counts the updates to it.
	Edits int

	issue   *Issue
	created time.Time
}

// Say adds a comment.
func (i *Issue) Say(author, body string) Event {
	defer i.repo.server.lock()()
	comment := i.addComment(author, body)
	return i.repo.Event("issue_comment", "created", author, Object{"issue": i.render(), "comment": comment.render()})
}

// EditComment replaces a comment's text, as anyone with write access can.
func (i *Issue) EditComment(editor string, id int64, body string) Event {
	defer i.repo.server.lock()()
	comment := i.repo.comments[id]
	comment.Body, comment.Edits = body, comment.Edits+1
	return i.repo.Event("issue_comment", "edited", editor, Object{"issue": i.render(), "comment": comment.render()})
}

// DeleteComment deletes a comment, as anyone with write access can.
func (i *Issue) DeleteComment(id int64) {
	defer i.repo.server.lock()()
	i.repo.comments[id].remove()
}

// Comments lists the conversation, oldest first.
func (i *Issue) Comments() []Comment {
	defer i.repo.server.lock()()
	return copies(i.comments)
}

func copies[T any](items []*T) []T {
	values := make([]T, len(items))
	for i, item := range items {
		values[i] = *item
	}
	return values
}

func (i *Issue) addComment(author, body string) *Comment {
	comment := &Comment{ID: i.repo.server.nextID(), Author: author, Body: body, issue: i, created: now()}
	i.comments, i.repo.comments[comment.ID] = append(i.comments, comment), comment
	return comment
}

func (c *Comment) remove() {
	delete(c.issue.repo.comments, c.ID)
	c.issue.comments = slices.DeleteFunc(c.issue.comments, func(other *Comment) bool { return other == c })
}

func (c *Comment) render() Object {
	return Object{
		"id": c.ID, "user": user(c.Author), "body": c.Body, "author_association": "MEMBER",
		"created_at": c.created, "updated_at": c.created.Add(time.Duration(c.Edits) * time.Second),
	}
}

// withBody calls then with the comment body of a request, if GitHub would take it.
func withBody(c *Call, then func(body string) Reply) Reply {
	var request struct{ Body string }
	c.Decode(&request)
	switch {
	case request.Body == "":
		return invalid("Body cannot be blank")
	case len(request.Body) > maxText:
		return invalid("Body is too long (maximum is 65536 characters)")
	}
	return then(request.Body)
}

func (s *Server) handleComments() {
	s.handleIssue("GET", "/comments", "pull_requests:read", func(c *Call, i *Issue) Reply {
		return page(c, i.comments, (*Comment).render)
	})
	s.handleIssue("POST", "/comments", "pull_requests:write", func(c *Call, i *Issue) Reply {
		return withBody(c, func(body string) Reply {
			return Reply{Status: http.StatusCreated, Body: i.addComment(c.Grant.login(), body).render()}
		})
	})
	s.handleComment("PATCH", "", func(c *Call, comment *Comment) Reply {
		return withBody(c, func(body string) Reply {
			comment.Body, comment.Edits = body, comment.Edits+1
			return ok(comment.render())
		})
	})
	s.handleComment("DELETE", "", func(_ *Call, comment *Comment) Reply {
		comment.remove()
		return Reply{Status: http.StatusNoContent}
	})
	s.handleComment("POST", "/reactions", func(c *Call, comment *Comment) Reply {
		var request struct{ Content string }
		c.Decode(&request)
		reply := ok(Object{"content": request.Content, "user": user(c.Grant.login())})
		if !slices.Contains(comment.Reactions, request.Content) {
			comment.Reactions, reply.Status = append(comment.Reactions, request.Content), http.StatusCreated
		}
		return reply
	})
}

func (s *Server) handleComment(method, below string, handler func(*Call, *Comment) Reply) {
	s.Handle(method+" /repos/{owner}/{repo}/issues/comments/{id}"+below, "pull_requests:write", func(c *Call) Reply {
		if comment := c.Repo.comments[c.Int("id")]; comment != nil {
			return handler(c, comment)
		}
		return notFound()
	})
}
