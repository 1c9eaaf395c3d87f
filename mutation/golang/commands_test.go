package golang_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// cobraRepo holds a program that uses the cobra which Verify itself is built with.
func cobraRepo(t *testing.T) *testkit.Repo {
	t.Helper()
	module, err := os.ReadFile(filepath.Join(testkit.Root(), "go.mod"))
	must(t, err)
	sums, err := os.ReadFile(filepath.Join(testkit.Root(), "go.sum"))
	must(t, err)
	needed := regexp.MustCompile(`github.com/(spf13/(cobra|pflag)|inconshreveable/mousetrap) v\S+`).FindAllString(string(module), -1)
	repo := newRepo(t, "commands.txtar")
	repo.Write("go.mod", "module example.com/shop\n\ngo 1.24\n\nrequire (\n"+strings.Join(needed, "\n")+"\n)\n")
	repo.Write("go.sum", string(sums))
	repo.Commit()
	return repo
}

func TestHooksOfCommandsAreProven(t *testing.T) {
	t.Parallel()
	wantSites(t, cobraRepo(t).Report("check", "--all").Want(evidence.ShallowProof, evidence.MutantSurvived, evidence.GuardUnreached), map[string]string{
		"users.go":  "proven killed example.com/shop.TestStrangerDropsNoUser",
		"orders.go": "weak survived",
		"stock.go":  "unreached unreached",
	})
}

func TestACommandLosesItsHook(t *testing.T) {
	t.Parallel()
	repo := cobraRepo(t)
	for _, c := range []struct{ file, old, edited string }{
		{"orders.go", "PreRunE: adminsOnly,", ""},
		{"stock.go", "PreRunE:", "PostRunE:"},
		// cobra runs only the nearest persistent hook.
		{"users.go", `Use:  "drop",`, `Use: "drop", PersistentPreRun: func(*cobra.Command, []string) {},`},
	} {
		repo.Replace(c.file, c.old, c.edited)
	}
	summary := repo.Report("check", "--base", "HEAD").Summary()
	if want := "the base guards main.dropUser.RunE, main.orders.RunE and main.stock.RunE with main.adminsOnly"; !strings.Contains(summary, want) || strings.Count(summary, "guard-removed") != 1 {
		t.Error(summary)
	}
}
