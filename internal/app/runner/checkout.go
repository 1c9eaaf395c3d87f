package runner

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/sandbox"
	"github.com/org/verify-action/internal/sandbox/deps"
)

// ErrFetch marks a failure to get the commits, which may pass.
var ErrFetch = errors.New("the commits could not be fetched")

var commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// gitEnv keeps git from reading the machine's settings and from asking questions.
var gitEnv = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}

// fetchScript gets refspecs from $1 into the mirror, which is the current folder,
// and prints the commits that $2, $3 and $4 then name.
const fetchScript = `set -e
[ -d objects ] || git init --quiet --bare --template= .
url=$1 head=$2 base=$3 main=$4; shift 4
git -c gc.autoDetach=false -c maintenance.autoDetach=false -c http.lowSpeedLimit=1000 -c http.lowSpeedTime=60 \
	fetch --quiet --force --no-tags --no-write-fetch-head -- "$url" "$@"
git rev-parse "$head^{commit}" "$base^{commit}" "$main^{commit}"`

// checkoutScript makes the current folder a checkout of $2 that borrows the
// objects of the mirror $1, with $3 as the tip of the default branch.
const checkoutScript = `set -e
objects=$1/objects head=$2 main=$3; shift 3
if [ ! -d .git ]; then
	git init --quiet --template= .
	mkdir -p .git/info
	printf '%s\n' "$@" >.git/info/exclude
	echo "$objects" >.git/objects/info/alternates
	git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/default
fi
git update-ref refs/remotes/origin/default "$main"
git checkout --quiet --force --detach "$head"
git clean --quiet -ffdx $(printf -- '-e %s ' "$@")`

// commits are the ids that a check works with.
type commits struct{ head, base, main string }

// fetch brings a change into its repository's mirror. git runs in the sandbox,
// for its limits, and the token is in its environment alone.
func (r *Runner) fetch(ctx context.Context, mirror string, c Change) (commits, error) {
	address, err := url.Parse(c.CloneURL)
	if err != nil || address.Host == "" || !commitID.MatchString(c.Head) || !commitID.MatchString(c.Base) {
		return commits{}, fmt.Errorf("GitHub named the repository %q and the commits %q and %q, which git cannot fetch", c.CloneURL, c.Base, c.Head)
	}
	unlock, err := r.locks.lock(ctx, mirror)
	if err != nil {
		return commits{}, err
	}
	defer unlock()
	if err := os.MkdirAll(mirror, 0o700); err != nil {
		return commits{}, err
	}
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+c.Token))
	job := sandbox.Job{
		Dir: mirror, Writable: []string{mirror}, Network: true, Files: r.Network.Files,
		Env: slices.Concat(r.Env, r.Network.Env, gitEnv, []string{
			"GIT_ALLOW_PROTOCOL=https:http", "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=http." + address.Scheme + "://" + address.Host + "/.extraHeader", "GIT_CONFIG_VALUE_0=" + header,
		}),
	}
	// A pull request's ref can lag behind a push, or be ahead of it. The commit itself is then asked for.
	for _, head := range slices.Compact([]string{c.headRef(), c.Head}) {
		var out string
		job.Args = fetchArgs(c, head)
		if out, err = r.Sandbox.Output(ctx, job); err == nil {
			if ids := strings.Fields(out); len(ids) == 3 {
				return commits{ids[0], ids[1], ids[2]}, nil
			}
		}
		if _, over := errors.AsType[*sandbox.LimitError](err); over {
			return commits{}, err
		}
		removeLocks(mirror)
	}
	return commits{}, fmt.Errorf("%w: %w", ErrFetch, r.Network.Redact(err))
}

func fetchArgs(c Change, head string) []string {
	// A branch's own name could collide with that of one which has since been deleted.
	local := func(name string) string { return "refs/fetched/" + evidence.Digest(name) }
	main, base := "refs/heads/"+c.DefaultBranch, "refs/heads/"+c.BaseRef
	if c.Group {
		base = c.Base
	}
	args := []string{"sh", "-c", fetchScript, "fetch", c.CloneURL, c.Head, local(base), local(main), head + ":" + local(c.Folder())}
	for _, ref := range slices.Compact([]string{base, main}) {
		args = append(args, ref+":"+local(ref))
	}
	return args
}

// removeLocks clears what a git that was killed has left. The caller holds the mirror.
func removeLocks(mirror string) {
	for _, pattern := range []string{"*.lock", "refs/fetched/*.lock"} {
		locks, _ := fs.Glob(os.DirFS(mirror), pattern)
		for _, lock := range locks {
			_ = os.Remove(filepath.Join(mirror, lock)) // the next fetch names one that stays
		}
	}
}

// checkout makes dir hold the head, and keeps installed dependencies. If that
// fails, as after a crash, it starts again from nothing.
func (r *Runner) checkout(ctx context.Context, mirror, dir string, ids commits) error {
	try := func() error {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		_, err := r.Sandbox.Output(ctx, sandbox.Job{
			Args: append([]string{"sh", "-c", checkoutScript, "checkout", mirror, ids.head, ids.main}, deps.Installed...),
			Dir:  dir, Env: slices.Concat(r.Env, gitEnv), Readable: []string{mirror}, Writable: []string{dir},
		})
		return err
	}
	if try() == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := sandbox.Remove(dir); err != nil {
		return err
	}
	if err := try(); err != nil {
		return errors.Join(fmt.Errorf("checking out %s: %w", ids.head, err), sandbox.Remove(dir))
	}
	return nil
}
