//go:build unix

package store

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/org/verify-action/internal/testkit/postgres"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStore(t *testing.T) {
	postgres.OnBoth(t, func(t *testing.T, address string) {
		dir := t.TempDir()
		if address != "" {
			openTogether(t, address)
		}
		db, err := Open(t.Context(), address, dir)
		must(t, err)
		t.Run("reports expire and are bounded", func(t *testing.T) { runs(t, db) })
		t.Run("a result is kept only for the work that is wanted", func(t *testing.T) { checks(t, db) })
		t.Run("links are replaced and forgotten", func(t *testing.T) { links(t, db) })

		_, err = db.Exec(`INSERT INTO versions (version) VALUES (999)`)
		must(t, err)
		must(t, db.Close())
		if _, err := Open(t.Context(), address, dir); err == nil || !strings.Contains(err.Error(), "run the newer release") {
			t.Errorf("opening a newer database: got %v", err)
		}
	})
}

func openTogether(t *testing.T, address string) {
	var opening sync.WaitGroup
	for range 3 {
		opening.Go(func() {
			db, err := Open(t.Context(), address, "")
			if err == nil {
				err = db.Close()
			}
			if err != nil {
				t.Errorf("migrating beside others: %v", err)
			}
		})
	}
	opening.Wait()
}

func runs(t *testing.T, db *DB) {
	ctx, now := t.Context(), time.Now()
	for id, life := range map[string]time.Duration{"expired": -time.Second, "older": time.Hour, "newer": 2 * time.Hour} {
		must(t, db.SaveRun(ctx, id, 1, []byte("\x00report"), now.Add(life)))
	}
	kept := func() (ids []string) {
		for _, id := range []string{"expired", "older", "newer"} {
			report, err := db.Run(ctx, id, now)
			if must(t, err); string(report) == "\x00report" {
				ids = append(ids, id)
			}
		}
		return ids
	}
	if got := strings.Join(kept(), " "); got != "older newer" {
		t.Errorf("readable: %s", got)
	}
	must(t, db.PruneRuns(ctx, now, 10))
	if got := strings.Join(kept(), " "); got != "newer" {
		t.Errorf("readable within 10 bytes: %s", got)
	}
}

func checks(t *testing.T, db *DB) {
	ctx := t.Context()
	first, second := Check{Subject: "s", Work: "first", Result: []byte("1")}, Check{Subject: "s", Work: "second", Result: []byte("2")}
	expect := func(work, result string) {
		t.Helper()
		if got, err := db.Check(ctx, "s"); err != nil || got.Work != work || string(got.Result) != result {
			t.Errorf("got %+v, %v; want %s with %q", got, err, work, result)
		}
	}
	must(t, db.WantCheck(ctx, first))
	must(t, db.FinishCheck(ctx, &first))
	must(t, db.WantCheck(ctx, first))
	expect("first", "1")
	must(t, db.WantCheck(ctx, second))
	must(t, db.FinishCheck(ctx, &first))
	expect("second", "")
	must(t, db.DropCheck(ctx, "s"))
	if wanted, err := db.Wanted(ctx, &second); wanted || err != nil {
		t.Errorf("a dropped check is wanted: %v", err)
	}
}

func links(t *testing.T, db *DB) {
	ctx, link := t.Context(), Link{Subject: "o/r#2", Owner: 5, Body: "{}"}
	must(t, db.SetLinks(ctx, link, []string{"old", "kept"}))
	must(t, db.SetLinks(ctx, link, []string{"kept", "kept"}))
	old, _ := db.Linked(ctx, "old")
	if kept, err := db.Linked(ctx, "kept"); err != nil || len(old) != 0 || len(kept) != 1 || kept[0] != link {
		t.Errorf("got %v and %v, %v", old, kept, err)
	}
	must(t, db.Forget(ctx, 5))
	if kept, err := db.Linked(ctx, "kept"); err != nil || len(kept) != 0 {
		t.Errorf("after Forget: %v, %v", kept, err)
	}
}

func TestABadAddressIsNotQuoted(t *testing.T) {
	if _, err := Open(t.Context(), "postgres://user:hunter2@[", ""); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
