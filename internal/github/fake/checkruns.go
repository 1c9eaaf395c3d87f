package fake

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"
)

// CheckRun is a check run.
type CheckRun struct {
	ID                     int64
	App, Name, Head        string
	Status, Conclusion     string
	ExternalID, DetailsURL string
	Title, Summary, Text   string
	Annotations            []Annotation
	Buttons                []Button

	repo      *Repo
	completed *time.Time
}

// Annotation is a check run's note on some lines.
type Annotation struct {
	Path    string `json:"path"`
	Line    int    `json:"start_line"`
	EndLine int    `json:"end_line"`
	Level   string `json:"annotation_level"`
	Title   string `json:"title"`
	Message string `json:"message"`
}

// Button is a check run's requested action.
type Button struct{ Label, Description, Identifier string }

// CheckRuns lists the check runs on a commit, oldest first.
func (r *Repo) CheckRuns(commit string) []CheckRun {
	defer r.server.lock()()
	return copies(r.runsOn(commit))
}

func (r *Repo) runsOn(commit string) []*CheckRun {
	return slices.DeleteFunc(slices.Clone(r.runs), func(run *CheckRun) bool { return run.Head != commit })
}

// Press gives the check_run event for a button, or for "Re-run" if button is empty.
func (run CheckRun) Press(sender, button string) Event {
	if button == "" {
		return run.repo.Event("check_run", "rerequested", sender, Object{"check_run": run.render()})
	}
	return run.repo.Event("check_run", "requested_action", sender, Object{
		"check_run": run.render(), "requested_action": Object{"identifier": button},
	})
}

func (run CheckRun) render() Object {
	object := Object{
		"id": run.ID, "name": run.Name, "head_sha": run.Head, "status": run.Status, "external_id": run.ExternalID,
		"completed_at": run.completed, "app": Object{"slug": run.App, "owner": user("github")}, "pull_requests": []Object{},
		"html_url": fmt.Sprintf("%s/%s/runs/%d", run.repo.server.URL, run.repo.Name, run.ID),
		"output":   Object{"title": run.Title, "summary": run.Summary, "text": run.Text, "annotations_count": len(run.Annotations)},
	}
	if run.Conclusion != "" {
		object["conclusion"] = run.Conclusion
	}
	return object
}

type checkRunRequest struct {
	Name, Status, Conclusion string
	Head                     string `json:"head_sha"`
	ExternalID               string `json:"external_id"`
	DetailsURL               string `json:"details_url"`
	Actions                  []Button
	Output                   *struct {
		Title, Summary, Text string
		Annotations          []Annotation
	}
}

// fault gives GitHub's reason to refuse the request, or "".
func (r checkRunRequest) fault() string {
	long := func(text string, limit int) bool { return utf8.RuneCountInString(text) > limit }
	badButton := func(b Button) bool { return long(b.Label, 20) || long(b.Description, 40) || long(b.Identifier, 20) }
	badAnnotation := func(a Annotation) bool {
		return a.Path == "" || a.Line < 1 || a.EndLine < a.Line || a.Message == "" || len(a.Message) > 64<<10 ||
			long(a.Title, 255) || !slices.Contains([]string{"notice", "warning", "failure"}, a.Level)
	}
	switch out := r.Output; {
	case r.Status == "completed" && r.Conclusion == "", r.Conclusion == "stale":
		return "conclusion is missing or invalid"
	case len(r.Actions) > 3 || slices.ContainsFunc(r.Actions, badButton):
		return "actions are invalid"
	case out == nil:
		return ""
	case out.Title == "" || out.Summary == "" || len(out.Title) > 255:
		return "output needs a title and a summary"
	case len(out.Summary) > maxText || len(out.Text) > maxText:
		return "summary exceeds a maximum bytesize of 65535"
	case len(out.Annotations) > 50 || slices.ContainsFunc(out.Annotations, badAnnotation):
		return "annotations are invalid"
	}
	return ""
}

func (run *CheckRun) apply(r checkRunRequest) {
	run.Name, run.ExternalID = cmp.Or(r.Name, run.Name), cmp.Or(r.ExternalID, run.ExternalID)
	run.DetailsURL, run.Conclusion = cmp.Or(r.DetailsURL, run.DetailsURL), cmp.Or(r.Conclusion, run.Conclusion)
	run.Status = cmp.Or(r.Status, run.Status, "queued")
	if run.Conclusion != "" { // a completed run cannot be put back in progress
		run.Status, run.completed = "completed", cmp.Or(run.completed, new(now()))
	}
	if r.Actions != nil {
		run.Buttons = r.Actions
	}
	if out := r.Output; out != nil {
		run.Title, run.Summary, run.Text = out.Title, out.Summary, out.Text
		run.Annotations = append(run.Annotations, out.Annotations...)
	}
}

func (s *Server) handleCheckRuns() {
	s.Handle("POST /repos/{owner}/{repo}/check-runs", "checks:write", func(c *Call) Reply {
		var request checkRunRequest
		c.Decode(&request)
		if fault := request.fault(); fault != "" || request.Name == "" || request.Head == "" {
			return invalid(cmp.Or(fault, "name and head_sha are required"))
		}
		run := &CheckRun{ID: s.nextID(), App: c.Grant.App, Head: request.Head, repo: c.Repo}
		run.apply(request)
		c.Repo.runs = append(c.Repo.runs, run)
		return Reply{Status: http.StatusCreated, Body: run.render()}
	})
	s.handleCheckRun("GET", "checks:read", func(_ *Call, run *CheckRun) Reply { return ok(run.render()) })
	s.handleCheckRun("PATCH", "checks:write", func(c *Call, run *CheckRun) Reply {
		var request checkRunRequest
		c.Decode(&request)
		if run.App != c.Grant.App {
			return Fail(http.StatusForbidden, "Invalid app_id - check run can only be modified by the GitHub App that created it")
		}
		if fault := request.fault(); fault != "" {
			return invalid(fault)
		}
		run.apply(request)
		return ok(run.render())
	})
	s.Handle("GET /repos/{owner}/{repo}/commits/{commit}/check-runs", "checks:read", listCheckRuns)
}

func listCheckRuns(c *Call) Reply {
	query, seen := c.URL.Query(), map[string]bool{}
	var runs []*CheckRun
	for _, run := range slices.Backward(c.Repo.runsOn(c.PathValue("commit"))) {
		named := !query.Has("check_name") || query.Get("check_name") == run.Name
		if named && (query.Get("filter") == "all" || !seen[run.App+" "+run.Name]) {
			runs, seen[run.App+" "+run.Name] = append(runs, run), true
		}
	}
	reply := page(c, runs, (*CheckRun).render)
	reply.Body = Object{"total_count": len(runs), "check_runs": reply.Body}
	return reply
}

func (s *Server) handleCheckRun(method, permission string, handler func(*Call, *CheckRun) Reply) {
	s.Handle(method+" /repos/{owner}/{repo}/check-runs/{id}", permission, func(c *Call) Reply {
		if at := slices.IndexFunc(c.Repo.runs, func(run *CheckRun) bool { return run.ID == c.Int("id") }); at >= 0 {
			return handler(c, c.Repo.runs[at])
		}
		return notFound()
	})
}
