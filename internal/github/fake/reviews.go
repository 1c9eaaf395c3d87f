package fake

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
)

// Review is a submitted review.
type Review struct {
	ID       int64           `json:"-"`
	Author   string          `json:"-"`
	Commit   string          `json:"commit_id"`
	Event    string          `json:"event"`
	Body     string          `json:"body"`
	Comments []ReviewComment `json:"comments"`
}

// ReviewComment is a review's comment on some lines. StartLine is 0 for one line.
type ReviewComment struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	Line      int    `json:"line"`
	Body      string `json:"body"`
}

// Reviews lists the pull request's reviews, oldest first.
func (p *Pull) Reviews() []Review {
	defer p.repo.server.lock()()
	return copies(p.reviews)
}

func (r *Review) render() Object {
	return Object{"id": r.ID, "user": user(r.Author), "body": r.Body, "state": "COMMENTED", "commit_id": r.Commit}
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// fault gives GitHub's reason to refuse the comment, or "".
func (c ReviewComment) fault(files []changedFile) string {
	at := slices.IndexFunc(files, func(f changedFile) bool { return f.path == c.Path })
	switch {
	case at < 0:
		return "Path could not be resolved"
	case c.StartLine >= c.Line:
		return "start_line must precede the line"
	case c.Body == "" || len(c.Body) > maxText:
		return "Body is blank or too long"
	}
	for _, m := range hunkHeader.FindAllStringSubmatch(files[at].patch, -1) {
		first, _ := strconv.Atoi(m[1])
		count, _ := strconv.Atoi(cmp.Or(m[2], "1"))
		if first <= cmp.Or(c.StartLine, c.Line) && c.Line < first+count {
			return ""
		}
	}
	return "Line could not be resolved"
}

func (s *Server) handleReviews() {
	s.handlePull("GET", "/reviews", "pull_requests:read", func(c *Call, p *Pull) Reply {
		return page(c, p.reviews, (*Review).render)
	})
	s.handlePull("POST", "/reviews", "pull_requests:write", func(c *Call, p *Pull) Reply {
		review := &Review{ID: s.nextID(), Author: c.Grant.login()}
		c.Decode(review)
		if review.Event != "COMMENT" {
			s.t.Errorf("fake GitHub: a review with the event %q", review.Event)
		}
		if review.Body == "" || len(review.Body) > maxText {
			return invalid("Body is blank or too long")
		}
		files := p.repo.diff(p.base, cmp.Or(review.Commit, p.head))
		for _, comment := range review.Comments {
			if fault := comment.fault(files); fault != "" {
				return Reply{Status: http.StatusUnprocessableEntity, Body: Object{"message": "Unprocessable Entity", "errors": []string{fault}}}
			}
		}
		p.reviews = append(p.reviews, review)
		return ok(review.render())
	})
}
