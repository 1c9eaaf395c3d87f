package proxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/org/verify-action/internal/atomicfile"
)

// Source is the bucket that holds a quarantined tool.
type Source string

// The buckets. A tools/list sync owns FromSchema; only a refresh releases FromResponse.
const (
	FromSchema   Source = "schema"
	FromResponse Source = "response"
)

// Entry is one reason why a tool or a route is in quarantine.
type Entry struct {
	Tool   string    `json:"tool"`
	Source Source    `json:"source"`
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
}

const stateVersion = 1

type state struct {
	Version    int     `json:"version"`
	Quarantine []Entry `json:"quarantine"`
}

// quarantine is the list of entries, kept in a file.
type quarantine struct {
	file    string
	mu      sync.RWMutex
	entries []Entry
}

func openQuarantine(file string) (*quarantine, error) {
	q := &quarantine{file: file}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return q, q.save()
	} else if err != nil {
		return nil, err
	}
	var stored state
	if err := json.Unmarshal(data, &stored); err != nil || stored.Version != stateVersion {
		return nil, fmt.Errorf("the quarantine in %s is damaged or from a newer release; upgrade Verify, or delete the file to release every tool", file)
	}
	q.entries = stored.Quarantine
	return q, nil
}

func (q *quarantine) list() []Entry {
	q.mu.RLock()
	defer q.mu.RUnlock()
	return append([]Entry{}, q.entries...)
}

func (q *quarantine) holds(tool string) (Entry, bool) {
	q.mu.RLock()
	defer q.mu.RUnlock()
	if i := slices.IndexFunc(q.entries, func(e Entry) bool { return e.Tool == tool }); i >= 0 {
		return q.entries[i], true
	}
	return Entry{}, false
}

// add keeps an entry that the bucket has already. It holds in memory even if it cannot be saved.
func (q *quarantine) add(entry Entry) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if slices.ContainsFunc(q.entries, func(e Entry) bool { return e.Tool == entry.Tool && e.Source == entry.Source }) {
		return nil
	}
	q.entries = append(q.entries, entry)
	slices.SortFunc(q.entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Source, b.Source)) })
	return q.save()
}

// release removes the entries that match, and gives them.
func (q *quarantine) release(match func(Entry) bool) ([]Entry, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	released := slices.DeleteFunc(append([]Entry{}, q.entries...), func(e Entry) bool { return !match(e) })
	if len(released) == 0 {
		return released, nil
	}
	q.entries = slices.DeleteFunc(q.entries, match)
	return released, q.save()
}

// save replaces the file whole, so that a crash leaves the old list or the new.
func (q *quarantine) save() error {
	data, err := json.MarshalIndent(state{stateVersion, append([]Entry{}, q.entries...)}, "", "  ")
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(q.file), 0o700)); err != nil {
		return err
	}
	return atomicfile.Write(q.file, data, 0o644)
}
