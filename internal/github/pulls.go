package github

import (
	"context"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"
)

// Pull is a pull request at one moment.
type Pull struct {
	Number int    `json:"number"`
	Body   string `json:"body,omitempty"`
	Author User   `json:"author"`
	Closed bool   `json:"closed,omitempty"`
	Draft  bool   `json:"draft,omitempty"`
	// Fork is set when the head is in another repository, or in one that is gone.
	Fork bool   `json:"fork,omitempty"`
	Head string `json:"head"`
	// Base is a commit of the branch BaseRef, not always its tip or the merge base.
	Base          string   `json:"base"`
	BaseRef       string   `json:"base_ref"`
	DefaultBranch string   `json:"default_branch,omitempty"`
	Labels        []string `json:"labels,omitempty"`
	// RepoURL is the repository's web page, and Private says that not everyone can see it.
	Private      bool   `json:"private,omitempty"`
	RepoURL      string `json:"repo_url,omitempty"`
	CloneURL     string `json:"clone_url,omitempty"`
	ChangedFiles int    `json:"changed_files,omitempty"`
}

// HasLabel reports whether the label is on. Labels ignore case.
func (p Pull) HasLabel(name string) bool {
	return slices.ContainsFunc(p.Labels, func(l string) bool { return strings.EqualFold(l, name) })
}

func pullOf(p *gh.PullRequest) Pull {
	head, base := p.GetHead(), p.GetBase()
	pull := Pull{
		Number: p.GetNumber(), Body: p.GetBody(), Author: userOf(p.GetUser()),
		Closed: p.GetState() == "closed", Draft: p.GetDraft(),
		Fork: head.GetRepo() == nil || head.GetRepo().GetFullName() != base.GetRepo().GetFullName(),
		Head: head.GetSHA(), Base: base.GetSHA(), BaseRef: base.GetRef(),
		DefaultBranch: base.GetRepo().GetDefaultBranch(), RepoURL: base.GetRepo().GetHTMLURL(),
		Private: base.GetRepo().GetPrivate(), CloneURL: base.GetRepo().GetCloneURL(), ChangedFiles: p.GetChangedFiles(),
	}
	for _, label := range p.Labels {
		pull.Labels = append(pull.Labels, label.GetName())
	}
	return pull
}

// Pull reads a pull request.
func (r *Repo) Pull(ctx context.Context, number int) (Pull, error) {
	p, err := fetch(ctx, r.Client, func() (*gh.PullRequest, *gh.Response, error) {
		return r.api.PullRequests.Get(ctx, r.Owner, r.Name, number)
	})
	if err != nil {
		return Pull{}, err
	}
	return pullOf(p), nil
}

// PullsAt lists the open pull requests whose head is the commit. branch, as
// "owner:name", narrows the search and may be empty. It finds those of forks too.
func (r *Repo) PullsAt(ctx context.Context, commit, branch string) ([]Pull, error) {
	pulls, err := list(ctx, r.Client, pullOf, func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return r.api.PullRequests.List(ctx, r.Owner, r.Name, &gh.PullRequestListOptions{State: "open", Head: branch, ListOptions: page})
	})
	return slices.DeleteFunc(pulls, func(p Pull) bool { return p.Head != commit }), err
}

// Commit is one commit of a pull request, with the accounts that it names.
type Commit struct {
	SHA               string
	Author, Committer User
}

// Commits lists a pull request's commits, oldest first. GitHub gives 250 at most.
func (r *Repo) Commits(ctx context.Context, number int) ([]Commit, error) {
	convert := func(c *gh.RepositoryCommit) Commit {
		return Commit{SHA: c.GetSHA(), Author: userOf(c.GetAuthor()), Committer: userOf(c.GetCommitter())}
	}
	return list(ctx, r.Client, convert, func(page gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		return r.api.PullRequests.ListCommits(ctx, r.Owner, r.Name, number, &page)
	})
}

// File is one changed file.
type File struct {
	Path string
	// OldPath is set for a rename.
	OldPath string
	// Blob is the content's hash at the head; empty if the file was removed.
	Blob string
	// Patch holds the hunks; it is empty for a binary or very large diff.
	Patch string
}

func fileOf(f *gh.CommitFile) File {
	file := File{Path: f.GetFilename(), OldPath: f.GetPreviousFilename(), Patch: f.GetPatch()}
	if f.GetStatus() != "removed" {
		file.Blob = f.GetSHA()
	}
	return file
}

// Files lists what a pull request changes. GitHub gives 3,000 at most: compare
// the count with Pull.ChangedFiles.
func (r *Repo) Files(ctx context.Context, number int) ([]File, error) {
	return list(ctx, r.Client, fileOf, func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return r.api.PullRequests.ListFiles(ctx, r.Owner, r.Name, number, &page)
	})
}
