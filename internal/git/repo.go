// Package git reads a checkout through the git program without writing to it.
// New objects go to a private store that borrows the checkout's own.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/proc"
)

// ErrNoFolder is Find's error for a path that is not a folder.
var ErrNoFolder = errors.New("no such folder; give the path of the project to check")

// Checkout is a folder and the repository that it lies in, if any.
type Checkout struct {
	// Root is the top of the work tree, or the folder itself outside a repository.
	Root string
	// Prefix is the folder's path below Root, with a final "/", or "".
	Prefix string
	// Refusal is why git does not take the folder for part of a repository, or "".
	Refusal string

	gitDir, objects, index string
	env                    []string
}

// Find locates the repository around dir. environ is the caller's environment.
func Find(ctx context.Context, dir string, environ []string) (*Checkout, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if info, statErr := os.Stat(abs); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s: %w", dir, ErrNoFolder)
	}
	c := &Checkout{Root: abs, env: append(slices.DeleteFunc(slices.Clone(environ), redirectsGit),
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")}
	if _, err := proc.LookPath(c.env, "git"); err != nil {
		return nil, fmt.Errorf("git is needed and is not on PATH; install it: %w", err)
	}
	out, err := c.text(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--show-prefix",
		"--git-dir", "--git-path", "objects", "--git-path", "index")
	parts := strings.Split(out, "\n")
	if err != nil || len(parts) != 5 {
		c.Refusal = fmt.Sprint(err)
		return c, ctx.Err()
	}
	if _, err := c.text(ctx, "check-ignore", "-q", "."); err == nil && parts[1] != "" {
		c.Refusal = "the repository around it ignores it"
		return c, nil
	}
	c.Root, c.Prefix = filepath.FromSlash(parts[0]), parts[1]
	c.gitDir, c.objects, c.index = parts[2], parts[3], parts[4]
	return c, nil
}

// redirectsGit matches the variables that a git hook sets, which would point
// our commands at the hook's repository.
func redirectsGit(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
		"GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS",
	}, name)
}

// Versioned reports whether the folder is part of a repository.
func (c *Checkout) Versioned() bool { return c.gitDir != "" }

// Dir gives the folder that was asked for.
func (c *Checkout) Dir() string { return filepath.Join(c.Root, filepath.FromSlash(c.Prefix)) }

// Commit gives the id of the commit that rev names, or "" if there is none.
func (c *Checkout) Commit(ctx context.Context, rev string) string {
	if !c.Versioned() {
		return ""
	}
	id, _ := c.text(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	return id
}

// MergeBase gives the best common ancestor of two commits, or "" if there is none.
func (c *Checkout) MergeBase(ctx context.Context, a, b string) string {
	id, _ := c.text(ctx, "merge-base", a, b)
	return id
}

// BeforeEdits gives, oldest first, the parent of each of the last commits between
// base and head that edit one of the paths. It gives none where git cannot tell.
func (c *Checkout) BeforeEdits(ctx context.Context, base, head string, paths []string, most int) []string {
	out, _ := c.text(ctx, append([]string{
		"--literal-pathspecs", "log", "--first-parent", "--reverse", "--no-show-signature", "--format=%P", fmt.Sprint("-", most), base + ".." + head, "--",
	}, paths...)...)
	var parents []string
	for line := range strings.Lines(out) {
		if ids := strings.Fields(line); len(ids) > 0 {
			parents = append(parents, ids[0])
		}
	}
	return parents
}

// DefaultBranches gives the commits at the tips of the default branch: the
// remote's first, then the local one.
func (c *Checkout) DefaultBranches(ctx context.Context) []string {
	if !c.Versioned() {
		return nil
	}
	listing, _ := c.text(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes/origin")
	tips, names := map[string]string{}, []string{"main", "master", "trunk"}
	var local []string
	for line := range strings.Lines(listing) {
		ref := strings.Fields(line)
		tips[ref[0]] = ref[1]
		if name, ok := strings.CutPrefix(ref[0], "refs/heads/"); ok {
			local = append(local, name)
		} else if ref[0] == "refs/remotes/origin/HEAD" && len(ref) == 3 {
			names = slices.Insert(names, 0, strings.TrimPrefix(ref[2], "refs/remotes/origin/"))
		}
	}
	if len(local) == 1 && len(tips) == 1 {
		names = local
	}
	for _, name := range names {
		found := []string{tips["refs/remotes/origin/"+name], tips["refs/heads/"+name]}
		if found = slices.DeleteFunc(found, func(id string) bool { return id == "" }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (c *Checkout) text(ctx context.Context, args ...string) (string, error) {
	out, err := run(ctx, c.Root, c.env, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

func run(ctx context.Context, dir string, env []string, stdin io.Reader, args ...string) ([]byte, error) {
	settings := []string{"-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.untrackedCache=false",
		"-c", "core.safecrlf=false", "-c", "core.quotePath=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := proc.Command(ctx, dir, env, "git", append(settings, args...)...)
	var stdout bytes.Buffer
	var stderr proc.Tail
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	err := proc.Run(cmd)
	if exit := new(exec.ExitError); errors.As(err, &exit) && ctx.Err() == nil {
		return nil, fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(stderr.String()))
	}
	return stdout.Bytes(), errors.Join(ctx.Err(), err)
}

// fields splits the output of a git command run with -z.
func fields(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}
