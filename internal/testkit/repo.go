package testkit

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/org/verify-action/evidence"
)

// Repo is a git repository in a temporary folder, with a cache of its own.
type Repo struct {
	Dir string
	// Env is added to the environment of the programs that run in the repository.
	Env []string
	// Program is the verify command to run, if not the one built from this tree.
	Program string
	t       testing.TB
}

// NewRepo commits the files of a txtar archive on the branch main, and checks out
// the branch "change", so that whatever is written next is the change.
func NewRepo(t testing.TB, archive string) *Repo {
	t.Helper()
	r := &Repo{Dir: t.TempDir(), t: t, Env: []string{
		"VERIFY_CACHE_DIR=" + t.TempDir(), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}
	r.Git("init", "-q", "-b", "main")
	r.Unpack(archive)
	r.Commit()
	r.Git("checkout", "-q", "-b", "change")
	return r
}

// NewExample gives a repository whose change adds a folder of examples/.
func NewExample(t testing.TB, name string) *Repo {
	t.Helper()
	r := NewRepo(t, "")
	r.must(os.CopyFS(r.Dir, os.DirFS(filepath.Join(Root(), "examples", name))))
	return r
}

// In gives the same repository for use in a subtest.
func (r *Repo) In(t testing.TB) *Repo {
	return &Repo{Dir: r.Dir, Env: slices.Clone(r.Env), Program: r.Program, t: t}
}

// Unpack writes the files of a txtar archive.
func (r *Repo) Unpack(archive string) {
	r.t.Helper()
	for _, f := range txtar.Parse([]byte(archive)).Files {
		r.Write(f.Name, string(f.Data))
	}
}

// Write writes a file, executable if it starts with "#!".
func (r *Repo) Write(name, content string) {
	r.t.Helper()
	path, mode := filepath.Join(r.Dir, name), os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	r.must(os.MkdirAll(filepath.Dir(path), 0o755))
	r.must(os.WriteFile(path, []byte(content), mode))
}

// Read reads a file.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(filepath.Join(r.Dir, name))
	r.must(err)
	return string(data)
}

// Replace edits the first place where a file holds old.
func (r *Repo) Replace(name, old, replacement string) {
	r.t.Helper()
	content := r.Read(name)
	if !strings.Contains(content, old) {
		r.t.Fatalf("%s does not hold %q", name, old)
	}
	r.Write(name, strings.Replace(content, old, replacement, 1))
}

// Commit commits everything and gives the commit's id.
func (r *Repo) Commit() string {
	r.t.Helper()
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", "commit")
	return r.Git("rev-parse", "HEAD")
}

// Git runs git and gives its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	out := Run(r.t, r.Command("git", args...))
	if out.Status != 0 {
		r.t.Fatalf("git %v: %s", args, out.Stderr)
	}
	return strings.TrimSpace(out.Stdout)
}

// Command prepares a program to run in the repository.
func (r *Repo) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), name, args...)
	cmd.Dir, cmd.Env = r.Dir, append(os.Environ(), r.Env...)
	return cmd
}

// Verify runs the built verify command.
func (r *Repo) Verify(args ...string) Output {
	r.t.Helper()
	program := r.Program
	if program == "" {
		program = Binary(r.t, "verify")
	}
	return Run(r.t, r.Command(program, args...))
}

// Report runs the built verify command with --format json and reads its report.
func (r *Repo) Report(args ...string) *Report {
	r.t.Helper()
	report := &Report{Output: r.Verify(append(args, "--format", "json")...), t: r.t}
	if err := json.Unmarshal([]byte(report.Stdout), &report.Report); err != nil {
		r.t.Fatalf("verify %v gave no report (status %d): %v\n%s", args, report.Status, err, report.Stderr)
	}
	return report
}

func (r *Repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Report is a report with the run that gave it.
type Report struct {
	evidence.Report
	Output
	t testing.TB
}

// Want stops the test unless the report has this verdict, and findings of exactly
// these rules count against the change.
func (r *Report) Want(verdict evidence.Verdict, rules ...evidence.Rule) *Report {
	r.t.Helper()
	var got []evidence.Rule
	for _, f := range r.Findings {
		if r.Counts(f) {
			got = append(got, f.Rule)
		}
	}
	if r.Verdict != verdict || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(rules))) {
		r.t.Fatalf("got %s %v, want %s %v\n%s", r.Verdict, got, verdict, rules, r.Summary())
	}
	return r
}

// Finding gives the first finding of a rule, or stops the test.
func (r *Report) Finding(rule evidence.Rule) evidence.Finding {
	r.t.Helper()
	i := slices.IndexFunc(r.Findings, func(f evidence.Finding) bool { return f.Rule == rule })
	if i < 0 {
		r.t.Fatalf("no %s finding\n%s", rule, r.Summary())
	}
	return r.Findings[i]
}

// Site gives a guard's site at a seam ("" for any), or stops the test.
func (r *Report) Site(guard, seam string) evidence.Site {
	r.t.Helper()
	for _, g := range r.Guards {
		for _, s := range g.Sites {
			if g.Name == guard && (seam == "" || s.Seam == seam) {
				return s
			}
		}
	}
	r.t.Fatalf("no site of %s at %q\n%s", guard, seam, r.Summary())
	return evidence.Site{}
}

// Summary gives the sites, findings and gaps, for a failure's message.
func (r *Report) Summary() string {
	var b strings.Builder
	for _, g := range r.Guards {
		for _, s := range g.Sites {
			fmt.Fprintf(&b, "site %s at %s %s:%d: %s %v\n", g.Name, s.Seam, s.File, s.Line, s.Status, s.Mutants)
		}
	}
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "finding %s %s:%d new=%t: %s\n", f.Rule, f.File, f.Line, f.New, f.Message)
	}
	for _, g := range r.NotVerified {
		fmt.Fprintf(&b, "gap %s: %s\n", g.What, g.Why)
	}
	return b.String()
}
