package fake

import (
	"net/http"
	"slices"
)

// WorkflowRun is a run of the workflow verify.yml.
type WorkflowRun struct {
	ID   int64
	Head string
	// Conclusion is empty while it runs.
	Conclusion string
}

// WorkflowRuns lists the workflow's runs, oldest first.
func (r *Repo) WorkflowRuns() []WorkflowRun {
	defer r.server.lock()()
	return copies(r.workflows)
}

func (s *Server) handleWorkflows() {
	s.Handle("GET /repos/{owner}/{repo}/actions/workflows/verify.yml/runs", "actions:read", func(c *Call) Reply {
		runs := []Object{}
		for _, run := range slices.Backward(c.Repo.workflows) {
			if run.Head == c.URL.Query().Get("head_sha") {
				runs = append(runs, Object{"id": run.ID, "conclusion": run.Conclusion})
			}
		}
		return ok(Object{"total_count": len(runs), "workflow_runs": runs})
	})
	s.Handle("POST /repos/{owner}/{repo}/actions/runs/{id}/{verb}", "actions:write", func(c *Call) Reply {
		at := slices.IndexFunc(c.Repo.workflows, func(run *WorkflowRun) bool { return run.ID == c.Int("id") })
		if at < 0 {
			return notFound()
		}
		switch run, verb := c.Repo.workflows[at], c.PathValue("verb"); {
		case verb == "rerun" && run.Conclusion != "":
			run.Conclusion = ""
			return Reply{Status: http.StatusCreated, Body: Object{}}
		case verb == "cancel" && run.Conclusion == "":
			run.Conclusion = "cancelled"
			return Reply{Status: http.StatusAccepted, Body: Object{}}
		}
		return Fail(http.StatusConflict, "The run is not in a state for that")
	})
}
