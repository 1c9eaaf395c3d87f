package fake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// PullSpec describes a pull request to open.
type PullSpec struct {
	Author, Body string
	// Head and Base are revisions of the repository. Base is a branch, main if empty.
	Head, Base string
	// Fork says that the head comes from the author's own copy of the repository.
	Fork, Draft bool
}

// Pull is a pull request.
type Pull struct {
	*Issue

	spec       PullSpec
	head, base string
	closed     bool
	linked     []*Issue
	reviews    []*Review
}

// OpenPull opens a pull request. Event("opened", author) gives its first event.
func (r *Repo) OpenPull(spec PullSpec) *Pull {
	defer r.server.lock()()
	spec.Base = cmp.Or(spec.Base, "main")
	p := &Pull{Issue: r.openIssue(spec.Author, spec.Body), spec: spec, base: r.resolve(spec.Base)}
	r.pulls[p.Number] = p
	p.moveHead(spec.Head)
	return p
}

func (p *Pull) moveHead(revision string) {
	p.head = p.repo.resolve(revision)
	if _, done := p.repo.git("update-ref", fmt.Sprintf("refs/pull/%d/head", p.Number), p.head); !done {
		p.repo.server.t.Errorf("fake GitHub: %s has no revision %q", p.repo.Name, revision)
	}
}

// Head gives the head commit.
func (p *Pull) Head() string {
	defer p.repo.server.lock()()
	return p.head
}

// Push moves the head to a revision.
func (p *Pull) Push(sender, revision string) Event {
	defer p.repo.server.lock()()
	before := p.head
	p.moveHead(revision)
	return p.event("synchronize", sender, Object{"before": before, "after": p.head})
}

// Event gives a pull_request event. The actions closed, reopened and
// ready_for_review also do what they say.
func (p *Pull) Event(action, sender string) Event {
	defer p.repo.server.lock()()
	switch action {
	case "closed", "reopened":
		p.closed = action == "closed"
	case "ready_for_review":
		p.spec.Draft = false
	}
	return p.event(action, sender, Object{})
}

// Retarget gives the pull request another base branch.
func (p *Pull) Retarget(sender, branch string) Event {
	defer p.repo.server.lock()()
	p.spec.Base, p.base = branch, p.repo.resolve(branch)
	return p.event("edited", sender, Object{})
}

// Link links an issue by hand, which only GraphQL shows.
func (p *Pull) Link(issue *Issue) {
	defer p.repo.server.lock()()
	p.linked = append(p.linked, issue)
}

// Enqueue gives the merge_group event for a commit that merges the pull request into its base.
func (p *Pull) Enqueue(revision string) Event {
	defer p.repo.server.lock()()
	base := p.repo.resolve(p.spec.Base)
	return p.repo.Event("merge_group", "checks_requested", p.author, Object{"merge_group": Object{
		"head_sha": p.repo.resolve(revision), "base_sha": base, "base_ref": "refs/heads/" + p.spec.Base,
		"head_ref": fmt.Sprintf("refs/heads/gh-readonly-queue/%s/pr-%d-%s", p.spec.Base, p.Number, base),
	}})
}

// WorkflowRun adds a finished run of verify.yml on the head, and gives the event for its end.
func (p *Pull) WorkflowRun(actor, conclusion string) Event {
	defer p.repo.server.lock()()
	p.repo.workflows = append(p.repo.workflows, &WorkflowRun{ID: p.repo.server.nextID(), Head: p.head, Conclusion: conclusion})
	pulls := []Object{}
	if !p.spec.Fork {
		pulls = append(pulls, Object{"number": p.Number, "base": Object{"repo": Object{"id": p.repo.ID}}})
	}
	return p.repo.Event("workflow_run", "completed", actor, Object{"workflow_run": Object{
		"event": "pull_request", "conclusion": conclusion, "actor": user(actor), "pull_requests": pulls,
		"path": ".github/workflows/verify.yml", "head_sha": p.head, "head_branch": p.spec.Head, "head_repository": p.headRepo(),
	}})
}

func (p *Pull) headOwner() string {
	if p.spec.Fork {
		return p.author
	}
	owner, _, _ := strings.Cut(p.repo.Name, "/")
	return owner
}

func (p *Pull) headRepo() Object {
	repo := p.repo.render()
	repo["owner"], repo["full_name"] = user(p.headOwner()), fmt.Sprint(p.headOwner(), "/", repo["name"])
	return repo
}

func (p *Pull) render() Object {
	pull := p.Issue.render()
	delete(pull, "pull_request")
	pull["draft"] = p.spec.Draft
	pull["head"] = Object{"sha": p.head, "ref": p.spec.Head, "repo": p.headRepo()}
	pull["base"] = Object{"sha": p.base, "ref": p.spec.Base, "repo": p.repo.render()}
	if p.closed {
		pull["state"] = "closed"
	}
	return pull
}

// handlePull adds a route below a pull request.
func (s *Server) handlePull(method, below, permission string, handler func(*Call, *Pull) Reply) {
	s.Handle(method+" /repos/{owner}/{repo}/pulls/{number}"+below, permission, func(c *Call) Reply {
		if pull := c.Repo.pulls[c.Int("number")]; pull != nil {
			return handler(c, pull)
		}
		return notFound()
	})
}

func (s *Server) handlePulls() {
	s.Handle("GET /repos/{owner}/{repo}/pulls", "pull_requests:read", func(c *Call) Reply {
		var pulls []*Pull
		branch := c.URL.Query().Get("head")
		for _, number := range slices.Sorted(maps.Keys(c.Repo.pulls)) {
			if p := c.Repo.pulls[number]; !p.closed && (branch == "" || branch == p.headOwner()+":"+p.spec.Head) {
				pulls = append(pulls, p)
			}
		}
		return page(c, pulls, (*Pull).render)
	})
	s.handlePull("GET", "", "pull_requests:read", func(_ *Call, p *Pull) Reply { return ok(p.render()) })
	s.handlePull("GET", "/files", "pull_requests:read", func(c *Call, p *Pull) Reply {
		files := p.repo.diff(p.base, p.head)
		return page(c, files[:min(len(files), 3000)], changedFile.render)
	})
	// A commit's author and committer are the accounts named as in git.
	s.handlePull("GET", "/commits", "pull_requests:read", func(c *Call, p *Pull) Reply {
		out, _ := p.repo.git("log", "--reverse", "--format=%H%x00%an%x00%cn", p.base+".."+p.head)
		lines := slices.Collect(strings.Lines(out))
		return page(c, lines[:min(len(lines), 250)], func(line string) Object {
			fields := strings.Split(strings.TrimSpace(line), "\x00")
			return Object{"sha": fields[0], "author": user(fields[1]), "committer": user(fields[2])}
		})
	})
}
