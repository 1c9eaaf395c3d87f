package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// SaveRun keeps a report until it expires. Saving the same id again only moves that time.
func (db *DB) SaveRun(ctx context.Context, id string, owner int64, report []byte, expires time.Time) error {
	_, err := db.ExecContext(ctx, `
		INSERT INTO runs (id, owner, report, size, expires_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at`,
		id, owner, report, len(report), expires.UnixMilli())
	return err
}

// Run gives a saved report, or nil if there is none or it has expired.
func (db *DB) Run(ctx context.Context, id string, now time.Time) ([]byte, error) {
	var report []byte
	err := db.QueryRowContext(ctx, `SELECT report FROM runs WHERE id = $1 AND expires_at > $2`, id, now.UnixMilli()).Scan(&report)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return report, err
}

// PruneRuns deletes the reports that have expired, and the oldest of the rest
// until they fit in maxBytes.
func (db *DB) PruneRuns(ctx context.Context, now time.Time, maxBytes int64) error {
	_, err := db.ExecContext(ctx, `
		DELETE FROM runs WHERE expires_at <= $1 OR id IN (
			SELECT id FROM (SELECT id, CAST(SUM(size) OVER (ORDER BY expires_at DESC, id) AS BIGINT) AS total FROM runs) AS sized
			WHERE total > $2)`, now.UnixMilli(), maxBytes)
	return err
}

// Link is a pull request that takes requirements from issues.
type Link struct {
	Subject string
	Owner   int64
	// Body is what to deliver to the subject when one of the issues changes.
	Body string
}

// SetLinks replaces the issues of a pull request.
func (db *DB) SetLinks(ctx context.Context, link Link, issues []string) error {
	return db.Transact(ctx, NoLock, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM links WHERE subject = $1`, link.Subject)
		for i := 0; i < len(issues) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, `INSERT INTO links (issue, subject, owner, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
				issues[i], link.Subject, link.Owner, link.Body)
		}
		return err
	})
}

// Linked gives the pull requests that take requirements from an issue.
func (db *DB) Linked(ctx context.Context, issue string) ([]Link, error) {
	return Select(ctx, db, func(l *Link) []any { return []any{&l.Subject, &l.Owner, &l.Body} },
		`SELECT subject, owner, body FROM links WHERE issue = $1 ORDER BY subject`, issue)
}

// Forget deletes the reports, links and checks of an installation.
func (db *DB) Forget(ctx context.Context, owner int64) error {
	_, runs := db.ExecContext(ctx, `DELETE FROM runs WHERE owner = $1`, owner)
	_, links := db.ExecContext(ctx, `DELETE FROM links WHERE owner = $1`, owner)
	_, checks := db.ExecContext(ctx, `DELETE FROM checks WHERE owner = $1`, owner)
	return errors.Join(runs, links, checks)
}

// Mark gives the time last set under this name, or the start of 1970.
func (db *DB) Mark(ctx context.Context, name string) (time.Time, error) {
	var at int64
	err := db.QueryRowContext(ctx, `SELECT COALESCE(MAX(at), 0) FROM marks WHERE name = $1`, name).Scan(&at)
	return time.UnixMilli(at), err
}

// SetMark records a time under a name.
func (db *DB) SetMark(ctx context.Context, name string, at time.Time) error {
	_, err := db.ExecContext(ctx, `INSERT INTO marks (name, at) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at = excluded.at`,
		name, at.UnixMilli())
	return err
}
