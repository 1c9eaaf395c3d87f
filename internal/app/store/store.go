// Package store is the App's database: SQLite in the data folder, or PostgreSQL.
// One set of statements serves both.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver named "sqlite"
)

// minConnections leaves room for River's listener and a migration's lock beside the work.
const minConnections = 10

// DB is an open, migrated database.
type DB struct {
	*sql.DB
	// Pool is nil on SQLite.
	Pool *pgxpool.Pool
}

// Open opens PostgreSQL if address is set, else the SQLite file in dir, and
// brings its tables up to date.
func Open(ctx context.Context, address, dir string) (*DB, error) {
	db, err := connect(ctx, address, dir)
	if err != nil {
		return nil, err
	}
	if err := db.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the database: %w; check VERIFY_DATABASE_URL and VERIFY_DATA_DIR", err), db.Close())
	}
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("migrating the database: %w", err), db.Close())
	}
	return db, nil
}

func connect(ctx context.Context, address, dir string) (*DB, error) {
	if address == "" {
		file := url.URL{
			Scheme: "file", Path: filepath.Join(dir, "verify.db"),
			RawQuery: "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_txlock=immediate",
		}
		db, err := sql.Open("sqlite", file.String())
		if err != nil {
			return nil, err
		}
		db.SetMaxOpenConns(1) // SQLite has one writer, and waiting here is faster than waiting on its lock
		return &DB{DB: db}, nil
	}
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// The parser's message quotes the address, which may hold a password.
		return nil, errors.New("VERIFY_DATABASE_URL is not a PostgreSQL address; write it as postgres://USER:PASSWORD@HOST/DATABASE")
	}
	config.MaxConns = max(config.MaxConns, minConnections)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return &DB{DB: stdlib.OpenDBFromPool(pool), Pool: pool}, nil
}

// Shared reports whether other processes may be using the database.
func (db *DB) Shared() bool { return db.Pool != nil }

// Close closes every connection.
func (db *DB) Close() error {
	err := db.DB.Close()
	if db.Shared() {
		db.Pool.Close()
	}
	return err
}

// Lock names something that one transaction at a time may do, among all processes.
type Lock int64

// The locks. NoLock excludes nothing.
const (
	NoLock Lock = iota
	migrationLock
	AdmissionLock
)

// lockSpace keeps our advisory locks apart from those of other programs.
const lockSpace = 0x76657269 << 32

// Transact commits what do did, unless it fails. do must not use the DB itself:
// on SQLite the transaction holds the only connection.
func (db *DB) Transact(ctx context.Context, lock Lock, do func(*sql.Tx) error) error {
	return transact(ctx, db.BeginTx, func(tx *sql.Tx) error {
		if lock != NoLock && db.Shared() {
			if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, lockSpace+int64(lock)); err != nil {
				return err
			}
		}
		return do(tx)
	})
}

// Persist is Transact for what must survive a power cut. On SQLite no other
// commit waits for the disk. A cut can then lose only the last few, in order,
// which leaves the state that an earlier crash would have left.
func (db *DB) Persist(ctx context.Context, do func(*sql.Tx) error) error {
	if db.Shared() {
		return transact(ctx, db.BeginTx, do)
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		_, _ = conn.ExecContext(ctx, `PRAGMA synchronous = NORMAL`) // failing that, later commits are only slower
		_ = conn.Close()
	}()
	if _, err := conn.ExecContext(ctx, `PRAGMA synchronous = FULL`); err != nil {
		return err
	}
	return transact(ctx, conn.BeginTx, do)
}

func transact(ctx context.Context, begin func(context.Context, *sql.TxOptions) (*sql.Tx, error), do func(*sql.Tx) error) error {
	tx, err := begin(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it fails after a commit
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Querier is a DB or one of its transactions.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Select gives all rows of a query. fields says where each column goes.
func Select[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Changed reports whether a statement changed a row.
func Changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}
