package github

import (
	"context"
	"fmt"
	"io/fs"

	gh "github.com/google/go-github/v60/github"
)

// maxComparedFiles is where GitHub cuts off the files of a comparison.
const maxComparedFiles = 300

// ReadFile reads a file of at most 1 MB at a commit. The error for an absent
// file is fs.ErrNotExist.
func (r *Repo) ReadFile(ctx context.Context, commit, path string) ([]byte, error) {
	file, err := fetch(ctx, r.Client, func() (*gh.RepositoryContent, *gh.Response, error) {
		file, _, resp, err := r.api.Repositories.GetContents(ctx, r.Owner, r.Name, path, &gh.RepositoryContentGetOptions{Ref: commit})
		return file, resp, err
	})
	if Missing(err) || err == nil && file == nil {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	if file.GetEncoding() == "none" {
		return nil, fmt.Errorf("%s is larger than the 1 MB that Verify reads through GitHub's API", path)
	}
	text, err := file.GetContent()
	return []byte(text), err
}

// Comparison is what one revision adds to another.
type Comparison struct {
	MergeBase string
	Files     []File
	// Cut is set when there may be more files than are listed.
	Cut bool
}

// Compare gives what head adds to base.
func (r *Repo) Compare(ctx context.Context, base, head string) (Comparison, error) {
	c, err := fetch(ctx, r.Client, func() (*gh.CommitsComparison, *gh.Response, error) {
		return r.api.Repositories.CompareCommits(ctx, r.Owner, r.Name, base, head, nil)
	})
	if err != nil {
		return Comparison{}, err
	}
	result := Comparison{MergeBase: c.GetMergeBaseCommit().GetSHA(), Cut: len(c.Files) >= maxComparedFiles}
	for _, f := range c.Files {
		result.Files = append(result.Files, fileOf(f))
	}
	return result, nil
}
