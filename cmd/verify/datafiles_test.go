package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/verify-action/internal/testkit"
)

func TestAGuardRestsOnAllOfItsDataAndOnLinksToIt(t *testing.T) {
	t.Parallel()
	// A report lists only the guards that are affected.
	r := testkit.NewRepo(t, `-- app.py --
FILES = ["long.txt", "linked.txt", "live/staff.txt", "outer.txt", "circle.txt"]
def is_authorized(user):
    return any(user in open(name).read() for name in FILES)
def handle_wipe(user, rows):
    if not is_authorized(user):
        return 403
    rows.clear()
-- strict/staff.txt --
ann
-- lax/staff.txt --
eve
-- members --
ann
`)
	outside := filepath.Join(t.TempDir(), "outside")
	link := func(name, target string) {
		_ = os.Remove(filepath.Join(r.Dir, name))
		if err := os.Symlink(target, filepath.Join(r.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	r.Write("long.txt", strings.Repeat("bob\n", 1<<20)+"ann\n")
	for name, target := range map[string]string{"linked.txt": "members", "live": "strict", "outer.txt": outside, "circle.txt": "circle.txt"} {
		link(name, target)
	}
	r.Commit()
	for name, c := range map[string]struct {
		edit     func()
		affected bool
	}{
		"the end of a long file":   {func() { r.Replace("long.txt", "ann", "eve") }, true},
		"a link's target":          {func() { r.Write("members", "eve\n") }, true},
		"where a link points":      {func() { link("outer.txt", outside+"-too") }, true},
		"where a folder's link is": {func() { link("live", "lax") }, true},
		"another file":             {func() { r.Write("colours.txt", "red\n") }, false},
	} {
		c.edit()
		if report := r.Report("check", "--base", "HEAD"); (len(report.Guards) > 0) != c.affected {
			t.Errorf("%s: %s\n%s", name, report.Verdict, report.Summary())
		}
		r.Git("checkout", "-qf")
		r.Git("clean", "-qf")
	}
}
