package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

// migrations holds one file for each version, in order. A released file never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies River's migrations and ours. Processes that start together take turns.
func (db *DB) migrate(ctx context.Context) error {
	if !db.Shared() {
		if err := migrateRiver(ctx, riversqlite.New(db.DB)); err != nil {
			return err
		}
	}
	return db.Transact(ctx, migrationLock, func(tx *sql.Tx) error {
		if db.Shared() {
			if err := migrateRiver(ctx, riverpgxv5.New(db.Pool)); err != nil {
				return err
			}
		}
		return migrateOurs(ctx, tx)
	})
}

func migrateRiver[Tx any](ctx context.Context, driver riverdriver.Driver[Tx]) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

func migrateOurs(ctx context.Context, tx *sql.Tx) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS versions (version INTEGER PRIMARY KEY)`); err != nil {
		return err
	}
	var applied int
	if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM versions`).Scan(&applied); err != nil {
		return err
	}
	if applied > len(files) {
		return fmt.Errorf("it is at version %d, and this program knows only up to %d; run the newer release", applied, len(files))
	}
	for i, file := range files[applied:] {
		statements, err := migrations.ReadFile(file)
		if err == nil {
			_, err = tx.ExecContext(ctx, string(statements))
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO versions (version) VALUES ($1)`, applied+i+1)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}
