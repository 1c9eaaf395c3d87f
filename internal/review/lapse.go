package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
)

// scope is the code that a question with no finding is about: all that the change holds.
type scope struct {
	Head string `json:"head"`
	// Files has a short digest of each changed file's path and content.
	Files []string `json:"files"`
}

// lapse drops the answers that have no finding, and so no hash of their own code,
// once a push edits a file that the change held. Those about a source of
// requirements that cannot be read do not depend on the code, and stay.
func (s *session) lapse(ctx context.Context) error {
	rec, sources := s.record, s.agenda().Gaps
	aboutCode := func(id string) bool {
		return id != unlistedID && !slices.ContainsFunc(sources, func(g evidence.Gap) bool { return g.ID == id })
	}
	lapses := func(d evidence.Decision) bool { return d.Finding == "" && aboutCode(d.ID) }
	shown := rec.shown()
	if !slices.ContainsFunc(shown.NotVerified, func(g evidence.Gap) bool { return g.Counts && aboutCode(g.ID) }) &&
		!slices.ContainsFunc(slices.Concat(shown.Decisions, rec.Answers), lapses) {
		rec.Scope = scope{}
		return nil
	}
	if rec.Scope.Head == rec.Head {
		return nil
	}
	now, err := s.readScope(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(rec.Scope.Files, func(file string) bool { return !slices.Contains(now.Files, file) }) {
		for _, d := range questions(shown) {
			if lapses(d) {
				rec.Fresh = append(rec.Fresh, d.ID)
			}
		}
		rec.Answers = slices.DeleteFunc(rec.Answers, lapses)
	}
	rec.Scope = now
	return nil
}

// readScope gives the head's scope. Where the files are not all known, it is the commit itself.
func (s *session) readScope(ctx context.Context) (scope, error) {
	const digits = 12
	now := scope{Head: s.pull.Head}
	files, whole, err := s.listChange(ctx, &Job{Number: s.pull.Number, Base: s.pull.Base, Head: s.pull.Head})
	if s.denied(err) || err == nil && !whole {
		now.Files = []string{now.Head}
		return now, nil
	}
	if err != nil {
		return now, fmt.Errorf("reading the files of #%d: %w", s.pull.Number, err)
	}
	for _, f := range files {
		now.Files = append(now.Files, evidence.Digest(f.Path, f.Blob)[:digits])
		if f.OldPath != "" {
			now.Files = append(now.Files, evidence.Digest(f.OldPath, "")[:digits])
		}
	}
	return now, nil
}
