package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/zip"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// cloneOfThisTree commits this tree, as it is, to a repository elsewhere and clones that by its URL.
func cloneOfThisTree(t *testing.T) string {
	origin, clone := testkit.NewRepo(t, ""), filepath.Join(t.TempDir(), "verify")
	origin.Git("--work-tree", testkit.Root(), "add", "-A")
	origin.Git("commit", "-q", "-m", "this tree")
	origin.Git("clone", "-q", "file://"+filepath.ToSlash(origin.Dir), clone)
	return clone
}

func TestAnInstalledCommandNeedsNoCheckout(t *testing.T) {
	t.Parallel()
	clone, archives, unpacked, installed := cloneOfThisTree(t), t.TempDir(), t.TempDir(), t.TempDir()
	if _, err := zip.CheckDir(clone); err != nil {
		t.Errorf("go install could not fetch this module: %v", err)
	}
	run := func(name string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir, cmd.Env = clone, append(os.Environ(), "GOBIN="+installed)
		out := testkit.Run(t, cmd)
		if out.Status != 0 {
			t.Fatalf("%v failed:\n%s", cmd.Args, out.Stderr)
		}
		return strings.TrimSpace(out.Stdout)
	}
	run("go", "install", "-ldflags=-s -w", "./cmd/verify")
	_, archive, _ := strings.Cut(run("scripts/dist.sh", archives, "verify"), "  ")
	run("tar", "-xzf", filepath.Join(archives, archive), "-C", unpacked)
	if got, want := run(filepath.Join(unpacked, "verify"), "version"), run("cat", "VERSION"); !strings.Contains(got, want) {
		t.Errorf("the archive of %s holds %s", want, got)
	}
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}

	shop := testkit.NewExample(t, "shop")
	for _, folder := range []string{installed, unpacked} {
		shop.Program = filepath.Join(folder, "verify")
		r := shop.Report("check", "--all").Want(evidence.ShallowProof, evidence.MutantSurvived, evidence.GuardUnreached)
		if site := r.Site("auth.Check", ""); site.Status != evidence.SiteProven {
			t.Errorf("%s gave %+v", shop.Program, site)
		}
	}
}
