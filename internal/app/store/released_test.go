//go:build unix

package store

import (
	_ "embed"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/org/verify-action/internal/testkit/postgres"
)

//go:embed testdata/version2.sql
var version2 string

func TestAReleasedDatabaseOpensWhole(t *testing.T) {
	postgres.OnBoth(t, func(t *testing.T, address string) {
		ctx, dir := t.Context(), t.TempDir()
		old, err := connect(ctx, address, dir)
		must(t, err)
		_, err = old.ExecContext(ctx, version2)
		must(t, errors.Join(err, old.Close()))

		db, err := Open(ctx, address, dir)
		must(t, err)
		defer func() { must(t, db.Close()) }()
		report, runErr := db.Run(ctx, "r1", time.UnixMilli(1700000000000))
		links, linkErr := db.Linked(ctx, "o/r#1")
		mark, markErr := db.Mark(ctx, "redelivered")
		check, checkErr := db.Check(ctx, "o/r#2")
		pending, pendingErr := Select(ctx, db, func(body *string) []any { return []any{body} }, `SELECT body FROM deliveries WHERE body IS NOT NULL`)
		must(t, errors.Join(runErr, linkErr, markErr, checkErr, pendingErr))
		got := fmt.Sprintf("%s %v %d %s %s %s %v", report, links, mark.UnixMilli(), check.Work, check.Request, check.Result, pending)
		if want := "report [{o/r#2 5 linked}] 1700000000000 work request result [pending]"; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}
