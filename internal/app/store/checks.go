package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Check is the work that a subject is waiting for. A subject has at most one.
type Check struct {
	Subject string
	Owner   int64
	// Work is the same for requests that ask for the same.
	Work    string
	Request string
	// Result is nil until the work is done.
	Result []byte
}

// WantCheck makes c the subject's check. If it already has the same work, that stays as it is.
func (db *DB) WantCheck(ctx context.Context, c Check) error {
	_, err := db.ExecContext(ctx, `
		INSERT INTO checks (subject, owner, work, request, created_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (subject) DO UPDATE
		SET owner = excluded.owner, work = excluded.work, request = excluded.request, result = NULL, created_at = excluded.created_at
		WHERE checks.work <> excluded.work`, c.Subject, c.Owner, c.Work, c.Request, time.Now().UnixMilli())
	return err
}

// Check gives the subject's check, or nil.
func (db *DB) Check(ctx context.Context, subject string) (*Check, error) {
	c := Check{Subject: subject}
	err := db.QueryRowContext(ctx, `SELECT owner, work, request, result FROM checks WHERE subject = $1`, subject).
		Scan(&c.Owner, &c.Work, &c.Request, &c.Result)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &c, err
}

// Wanted reports whether c is still its subject's check.
func (db *DB) Wanted(ctx context.Context, c *Check) (bool, error) {
	var n int
	err := db.QueryRowContext(ctx, `SELECT COUNT(*) FROM checks WHERE subject = $1 AND work = $2`, c.Subject, c.Work).Scan(&n)
	return n > 0, err
}

// FinishCheck stores c's Result, unless the check is no longer wanted.
func (db *DB) FinishCheck(ctx context.Context, c *Check) error {
	_, err := db.ExecContext(ctx, `UPDATE checks SET result = $1 WHERE subject = $2 AND work = $3`, c.Result, c.Subject, c.Work)
	return err
}

// DropCheck leaves the subject with no check.
func (db *DB) DropCheck(ctx context.Context, subject string) error {
	_, err := db.ExecContext(ctx, `DELETE FROM checks WHERE subject = $1`, subject)
	return err
}

// PruneChecks drops the checks that were asked for before a time.
func (db *DB) PruneChecks(ctx context.Context, before time.Time) error {
	_, err := db.ExecContext(ctx, `DELETE FROM checks WHERE created_at < $1`, before.UnixMilli())
	return err
}
