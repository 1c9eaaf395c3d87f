package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v60/github"
)

// Event is what Verify needs of a webhook delivery or a workflow's trigger.
// Events can be late, repeated and out of order, so it is a hint of what to read.
type Event struct {
	Name         string `json:"name"`
	Action       string `json:"action,omitempty"`
	Repo         string `json:"repo,omitempty"`
	RepoID       int64  `json:"repo_id,omitempty"`
	CloneURL     string `json:"clone_url,omitempty"`
	Installation int64  `json:"installation,omitempty"`
	Sender       User   `json:"sender"`
	// DefaultBranch is the repository's.
	DefaultBranch string `json:"default_branch,omitempty"`

	// Number is the pull request's, or 0 if the event names none.
	Number int `json:"number,omitempty"`
	// Issue is the number of a plain issue that the event is about.
	Issue int `json:"issue,omitempty"`
	// Head is the commit that the event is about, and Before the head that a push replaced.
	Head   string `json:"head,omitempty"`
	Before string `json:"before,omitempty"`
	// Pull is the pull request as it was when the event fired.
	Pull    *Pull    `json:"pull,omitempty"`
	Label   string   `json:"label,omitempty"`
	Comment *Comment `json:"comment,omitempty"`
	// Button is the identifier of the check run's button that was pressed.
	Button   string    `json:"button,omitempty"`
	Group    *Group    `json:"group,omitempty"`
	Workflow *Workflow `json:"workflow,omitempty"`
}

// Group is an entry of a merge queue. Its commit is the event's Head.
type Group struct {
	// Base is the commit that the entry was built on: the entry ahead, or the branch.
	// A workflow_run event does not give it.
	Base    string `json:"base"`
	BaseRef string `json:"base_ref"`
}

// Workflow is the finished run that a workflow_run event reports.
type Workflow struct {
	// Event is the name of what started the run.
	Event      string `json:"event"`
	Conclusion string `json:"conclusion"`
	// Path is the workflow file's.
	Path string `json:"path"`
	// Branch is the head's, as "owner:name".
	Branch string `json:"branch"`
}

type payload struct {
	Action          string              `json:"action"`
	Before          string              `json:"before"`
	Number          int                 `json:"number"`
	Repository      *gh.Repository      `json:"repository"`
	Installation    *struct{ ID int64 } `json:"installation"`
	Sender          *gh.User            `json:"sender"`
	PullRequest     *gh.PullRequest     `json:"pull_request"`
	Issue           *gh.Issue           `json:"issue"`
	Comment         *gh.IssueComment    `json:"comment"`
	Label           *gh.Label           `json:"label"`
	CheckRun        *gh.CheckRun        `json:"check_run"`
	CheckSuite      *gh.CheckSuite      `json:"check_suite"`
	RequestedAction *gh.RequestedAction `json:"requested_action"`
	MergeGroup      *gh.MergeGroup      `json:"merge_group"`
	WorkflowRun     *workflowRun        `json:"workflow_run"`
}

type workflowRun struct {
	gh.WorkflowRun
	Path string `json:"path"`
}

// ParseEvent reads the payload of an event of any name.
func ParseEvent(name string, data []byte) (Event, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, fmt.Errorf("the payload of the %s event is not what GitHub sends: %w", name, err)
	}
	e := Event{
		Name: name, Action: p.Action, Before: p.Before, Sender: userOf(p.Sender), Label: p.Label.GetName(),
		Repo: p.Repository.GetFullName(), RepoID: p.Repository.GetID(), CloneURL: p.Repository.GetCloneURL(),
		DefaultBranch: p.Repository.GetDefaultBranch(),
	}
	if p.Installation != nil {
		e.Installation = p.Installation.ID
	}
	if p.Comment != nil {
		e.Comment = new(commentOf(p.Comment))
	}
	if p.RequestedAction != nil {
		e.Button = p.RequestedAction.Identifier
	}
	e.locate(p)
	return e, nil
}

// locate finds the pull request, the issue or the merge group that the event is about.
func (e *Event) locate(p payload) {
	switch {
	case p.PullRequest != nil:
		e.Pull = new(pullOf(p.PullRequest))
		e.Pull.Number = cmp.Or(e.Pull.Number, p.Number)
		e.Number, e.Head = e.Pull.Number, e.Pull.Head
	case p.Issue != nil && p.Issue.IsPullRequest():
		e.Number = p.Issue.GetNumber()
	case p.Issue != nil:
		e.Issue = p.Issue.GetNumber()
	case p.CheckRun != nil:
		e.Head, e.Number = p.CheckRun.GetHeadSHA(), onlyPull(p.CheckRun.PullRequests)
		if number, err := strconv.Atoi(p.CheckRun.GetExternalID()); err == nil && number > 0 {
			e.Number = number
		}
	case p.CheckSuite != nil:
		e.Head, e.Number = p.CheckSuite.GetHeadSHA(), onlyPull(p.CheckSuite.PullRequests)
	case p.MergeGroup != nil:
		g := p.MergeGroup
		e.Head, e.Group = g.GetHeadSHA(), &Group{Base: g.GetBaseSHA(), BaseRef: strings.TrimPrefix(g.GetBaseRef(), "refs/heads/")}
		_, e.Number = queueEntry(g.GetHeadRef())
	case p.WorkflowRun != nil:
		e.locateWorkflow(p.WorkflowRun, p.Repository.GetID())
	}
}

func (e *Event) locateWorkflow(w *workflowRun, repoID int64) {
	e.Head, e.Workflow = w.GetHeadSHA(), &Workflow{Event: w.GetEvent(), Conclusion: w.GetConclusion(), Path: WorkflowPath(w.Path)}
	if owner := w.GetHeadRepository().GetOwner().GetLogin(); owner != "" {
		e.Workflow.Branch = owner + ":" + w.GetHeadBranch()
	}
	if w.Actor != nil {
		e.Sender = userOf(w.Actor)
	}
	if w.GetEvent() == "merge_group" {
		e.Group = &Group{}
		e.Group.BaseRef, e.Number = queueEntry(w.GetHeadBranch())
		return
	}
	// The list also holds pull requests that other repositories opened from this branch.
	var own []*gh.PullRequest
	for _, pull := range w.PullRequests {
		if id := pull.GetBase().GetRepo().GetID(); id == repoID || id == 0 {
			own = append(own, pull)
		}
	}
	e.Number = onlyPull(own)
}

var workflowRef = regexp.MustCompile(`^(\.github/workflows/[^/]+\.ya?ml)@`)

// WorkflowPath gives a workflow file's path without the "@REF" that GitHub may add.
func WorkflowPath(path string) string {
	if m := workflowRef.FindStringSubmatch(path); m != nil {
		return m[1]
	}
	return path
}

func onlyPull(pulls []*gh.PullRequest) int {
	if len(pulls) != 1 {
		return 0
	}
	return pulls[0].GetNumber()
}

var queueBranch = regexp.MustCompile(`gh-readonly-queue/(.+)/pr-(\d+)-[0-9a-f]+$`)

// queueEntry reads the name of a merge queue's branch, the only place that has
// the pull request's number.
func queueEntry(branch string) (baseRef string, number int) {
	m := queueBranch.FindStringSubmatch(branch)
	if m == nil {
		return "", 0
	}
	number, _ = strconv.Atoi(m[2]) // out of range reads as no pull request
	return m[1], number
}
