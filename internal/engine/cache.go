package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/workspace"
)

const (
	// maxCachedAge bounds how long a result outlives a change that Verify cannot see.
	maxCachedAge = 24 * time.Hour
	maxCached    = 32
)

// cached is what the lab saw, with the inputs that only the run could tell.
type cached struct {
	Seen *lab.Observations
	// Prose gives the content id of each document that something read during the run.
	Prose map[string]string
	// Outside gives the stamp of each file outside the trees that a test opened.
	Outside map[string]string
}

// observeOnce has the lab observe the trees, unless it has done so before and
// nothing that it could have read has changed since.
func (k *check) observeOnce(ctx context.Context) error {
	key, prose, err := k.cacheKey(ctx)
	if err != nil {
		return err
	}
	file := filepath.Join(k.Home, "results", key)
	if !k.Options.NoCache {
		if k.seen = recall(file, prose); k.seen != nil {
			k.Engine.Progress("nothing that the tests read has changed; using their last results")
			return nil
		}
	}
	_ = os.Remove(file) // this run replaces it, even with a result that is not kept
	var wasRead func() []string
	start := time.Now()
	err = k.observe(ctx, func(root string) { wasRead = workspace.Watch(root, slices.Sorted(maps.Keys(prose))) })
	if err != nil || !k.repeatable() {
		return err
	}
	entry := cached{Seen: k.seen, Prose: map[string]string{}, Outside: map[string]string{}}
	for _, doc := range wasRead() {
		entry.Prose[doc] = prose[doc]
	}
	for _, outside := range k.seen.Reads {
		if info, err := os.Stat(outside); err == nil && info.Mode().IsRegular() && info.ModTime().After(start) {
			return nil // it changed under the tests, so no stamp describes what they saw
		}
		entry.Outside[outside] = workspace.Stamp(outside)
	}
	remember(file, entry)
	return nil
}

// repeatable reports whether the same inputs can be expected to give the same observations.
func (k *check) repeatable() bool {
	for _, s := range k.seen.Studies {
		for _, proof := range s.Proofs {
			if proof.Transient {
				return false
			}
		}
	}
	return !k.seen.Unsteady && !k.job.Contracts.Only
}

// cacheKey covers every input that is known beforehand. It leaves out the content
// of documents, and gives their content ids by path. A criterion's evidence never
// comes from another tree, so with criteria nothing is left out.
func (k *check) cacheKey(ctx context.Context) (key string, prose map[string]string, err error) {
	entries, err := k.Store.List(ctx, k.tree)
	if err != nil {
		return "", nil, err
	}
	untracked, err := k.StampUntracked(entries)
	if err != nil {
		return "", nil, err
	}
	prose = map[string]string{}
	for i, e := range entries {
		if e.Regular() && lab.Prose(k.Relative(e.Path)) && !k.job.HasCriteria() {
			prose[e.Path], entries[i].Blob = e.Blob, ""
		}
	}
	env := k.Policy.Tests.Environment(k.Engine.Environ)
	job := k.job
	hash := sha256.New()
	err = json.NewEncoder(hash).Encode([]any{
		entries, untracked, k.BaseTree, job.Origin, job.Policy, job.All, job.Sites, job.Criteria, job.Contracts, env, stampPrograms(env),
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), prose, err
}

// stampPrograms stamps Verify itself, the toolchains and their settings.
func stampPrograms(env []string) []string {
	self, _ := os.Executable()
	config, _ := os.UserConfigDir()
	stamps := []string{workspace.Stamp(self), workspace.Stamp(filepath.Join(config, "go", "env"))}
	for _, language := range lab.Languages() {
		program, _ := proc.LookPath(env, language.Version[0]) // a missing one is stamped as absent
		stamps = append(stamps, program, workspace.Stamp(program))
	}
	return stamps
}

func recall(file string, prose map[string]string) *lab.Observations {
	info, err := os.Stat(file)
	if err != nil || time.Since(info.ModTime()) > maxCachedAge {
		return nil
	}
	var entry cached
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &entry) != nil {
		return nil
	}
	for doc, blob := range entry.Prose {
		if prose[doc] != blob {
			return nil
		}
	}
	for outside, stamp := range entry.Outside {
		if workspace.Stamp(outside) != stamp {
			return nil
		}
	}
	return entry.Seen
}

// remember stores an entry and drops the oldest. A failure only costs a later
// run its time, and recall passes over a file that was cut short.
func remember(file string, entry cached) {
	dir := filepath.Dir(file)
	data, err := json.Marshal(entry)
	if err != nil || os.MkdirAll(dir, 0o700) != nil || os.WriteFile(file, data, 0o600) != nil {
		return
	}
	stored, _ := os.ReadDir(dir)
	modified := func(e os.DirEntry) time.Time {
		if info, err := e.Info(); err == nil {
			return info.ModTime()
		}
		return time.Time{}
	}
	slices.SortFunc(stored, func(a, b os.DirEntry) int { return modified(b).Compare(modified(a)) })
	for _, old := range stored[min(len(stored), maxCached):] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
}
