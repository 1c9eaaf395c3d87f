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

func TestCommandsThatOneFunctionMakesAreToldApartByTheirWords(t *testing.T) {
	t.Parallel()
	command := func(word string) string {
		return `&cobra.Command{Use: "` + word + `", RunE: func(cmd *cobra.Command, args []string) error { return remove(cmd, args) }}`
	}
	const hook = "\tdb.PersistentPreRunE = adminsOnly\n"
	repo := cobraRepo(t)
	repo.Replace("main.go", "\treturn top\n", "\t// more\n\tdb := &cobra.Command{Use: \"db\"}\n"+hook+
		"\tdb.AddCommand("+command("wipe TABLE")+")\n\ttop.AddCommand(db, "+command("tidy")+")\n\treturn top\n")
	repo.Commit()
	repo.Replace("main.go", "// more", "top.AddCommand("+command("sweep")+")")
	if summary := repo.Report("check", "--base", "HEAD").Summary(); strings.Contains(summary, "guard-removed") || strings.Contains(summary, "guard-activated") {
		t.Error(summary)
	}
	repo.Replace("main.go", hook, "")
	if f := repo.Report("check", "--base", "HEAD").Finding(evidence.GuardRemoved); f.File != "main.go" {
		t.Errorf("%+v", f)
	}
}
