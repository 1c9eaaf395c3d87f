package action

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/git"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/review"
)

// clone is the job's checkout. Its files and its HEAD stay as they are; it only
// gains the history that a shallow checkout lacks.
type clone struct {
	*git.Checkout
	settings *settings
	store    *git.Store
	storeDir string
}

// openClone gives nil where the folder is in no checkout.
func openClone(ctx context.Context, s *settings) *clone {
	checkout, err := git.Find(ctx, s.dir, s.cleanEnviron())
	if err != nil || !checkout.Versioned() {
		return nil
	}
	c := &clone{Checkout: checkout, settings: s}
	if c.storeDir, err = os.MkdirTemp(s.tempDir(), "verify-store-"); err == nil {
		c.store, _ = checkout.Store(ctx, c.storeDir) // without it, files are read through the API
	}
	return c
}

func (c *clone) close() {
	if c.storeDir != "" {
		_ = os.RemoveAll(c.storeDir)
	}
}

func (c *clone) readFile(ctx context.Context, commit, path string) ([]byte, error) {
	if c.store == nil || c.Commit(ctx, commit) == "" {
		return nil, errors.New("the checkout lacks the commit " + commit)
	}
	return c.store.ReadFile(ctx, commit, path)
}

func (c *clone) changes(ctx context.Context, base, head string) ([]github.File, error) {
	if c.store == nil || !c.joined(ctx, base, head) {
		return nil, errors.New("the checkout lacks the history of " + head)
	}
	changes, err := c.store.Diff(ctx, c.MergeBase(ctx, base, head), head)
	var files []github.File
	for _, change := range changes {
		files = append(files, github.File{Path: change.Path, Blob: change.New.Blob})
	}
	return files, err
}

func (c *clone) shallow(ctx context.Context) bool {
	answer, _ := c.git(ctx, nil, "rev-parse", "--is-shallow-repository") // what fails here fails the fetch too
	return answer == "true"
}

// revisions gives the head, the base and the default branch of a job, after
// fetching as little as it takes to find where they parted.
func (c *clone) revisions(ctx context.Context, job *review.Job, log func(string)) (engine.Options, error) {
	options, ready := c.resolve(ctx, job)
	var err error
	for _, depth := range []string{"--depth=50", "--depth=1000", "--unshallow"} {
		if ready {
			break
		}
		if !c.shallow(ctx) {
			depth = "--quiet" // a depth would cut the history that is there
		}
		log("fetching the history that the checkout lacks")
		err = c.fetch(ctx, job, depth)
		if options, ready = c.resolve(ctx, job); err != nil || depth == "--quiet" {
			break
		}
	}
	if c.MergeBase(ctx, options.Base, options.Head) != "" && options.DefaultBranch != "" {
		return options, nil
	}
	// GitHub's test merge holds the same change, though its lines may lie elsewhere.
	if base := c.Commit(ctx, "HEAD^1"); c.Commit(ctx, "HEAD^2") == job.Head && !stacked(job) {
		return engine.Options{Head: c.Commit(ctx, "HEAD"), Base: base, DefaultBranch: base}, nil
	}
	return options, fmt.Errorf("the checkout lacks the history between %.7s and %s (%w); give actions/checkout fetch-depth: 0",
		job.Head, job.BaseRef, cmp.Or(err, errors.New("they have no commit in common")))
}

func stacked(job *review.Job) bool {
	return job.DefaultBranch != "" && job.BaseRef != job.DefaultBranch
}

func tracking(branch string) string { return "refs/remotes/origin/" + branch }

// resolve gives the job's revisions, and reports whether the checkout holds all of their history that matters.
func (c *clone) resolve(ctx context.Context, job *review.Job) (engine.Options, bool) {
	options := engine.Options{Head: job.Head, Base: job.Base}
	// A pull request's base commit can be older than what its head has merged.
	if tip := c.Commit(ctx, tracking(job.BaseRef)); !job.Group && tip != "" && c.MergeBase(ctx, tip, job.Head) != job.Head &&
		(c.Commit(ctx, job.Base) == "" || c.MergeBase(ctx, tip, job.Base) == job.Base) {
		options.Base = tip
	}
	options.DefaultBranch = options.Base
	if stacked(job) {
		options.DefaultBranch = cmp.Or(c.Commit(ctx, tracking(job.DefaultBranch)), c.Commit(ctx, "refs/heads/"+job.DefaultBranch))
	}
	return options, c.joined(ctx, options.Head, options.Base) && c.joined(ctx, options.Base, options.DefaultBranch)
}

// joined reports whether two commits' merge base is known: no history is cut off above it.
func (c *clone) joined(ctx context.Context, a, b string) bool {
	base := c.MergeBase(ctx, a, b)
	if base == "" {
		return false
	}
	if !c.shallow(ctx) {
		return true
	}
	ends, err := c.git(ctx, nil, "rev-list", "--max-parents=0", a, b, "^"+base)
	return err == nil && ends == ""
}

// fetch asks for the job's commits by id, or else by the refs that should hold them.
func (c *clone) fetch(ctx context.Context, job *review.Job, depth string) (err error) {
	remote := "origin"
	if _, err := c.git(ctx, nil, "remote", "get-url", remote); err != nil {
		remote = cmp.Or(c.settings.event.CloneURL, remote)
	}
	var branches []string
	for _, branch := range slices.Compact([]string{job.BaseRef, cmp.Or(job.DefaultBranch, job.BaseRef)}) {
		branches = append(branches, "+refs/heads/"+branch+":"+tracking(branch))
	}
	commits, pull := []string{job.Head, job.Base}, []string{fmt.Sprintf("refs/pull/%d/head", job.Number)}
	for _, wanted := range [][]string{slices.Concat(commits, branches), slices.Concat(pull, branches), commits} {
		args := []string{"fetch", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", depth, "--", remote}
		if _, err = c.git(ctx, c.credentials(), append(args, wanted...)...); err == nil {
			break
		}
	}
	return err
}

func basicAuth(token string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

// credentials gives git the token for this GitHub alone, through the environment
// and so not on disk. The empty header first clears one that the checkout kept.
func (c *clone) credentials() []string {
	s := c.settings
	if s.token == "" {
		return nil
	}
	key := "http." + strings.TrimRight(cmp.Or(s.getenv("GITHUB_SERVER_URL"), "https://github.com"), "/") + "/.extraheader"
	n, _ := strconv.Atoi(s.getenv("GIT_CONFIG_COUNT")) // unset is none
	var env []string
	for _, header := range []string{"", "Authorization: Basic " + basicAuth(s.token)} {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, header))
		n++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}

func (c *clone) git(ctx context.Context, env []string, args ...string) (string, error) {
	cmd := proc.Command(ctx, c.Root, slices.Concat(c.settings.cleanEnviron(), env, []string{"GIT_TERMINAL_PROMPT=0"}), "git", args...)
	var stdout, stderr proc.Tail
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := proc.Run(cmd); err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.Join(strings.Fields(stderr.String()), " "), err.Error()))
	}
	return strings.TrimSpace(stdout.String()), nil
}
