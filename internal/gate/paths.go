package gate

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/policy"
)

// Protects says what makes a path protected, or gives "" if nothing does.
func (c *Chain) Protects(file string) string {
	// Some file systems take .GitHub for .github.
	lower := strings.ToLower(file)
	switch {
	case slices.Contains(policy.Paths(), lower):
		return "the policy"
	case lower == policy.LockPath:
		return "the contract lock"
	case strings.HasPrefix(lower, ".github/workflows/"):
		return "a workflow"
	case slices.Contains(policy.CodeownersPaths(), file):
		return "the list of owners"
	case slices.Contains(strings.Split(lower, "/"), ".git"):
		return "git's own data"
	case c.Sealed[file] != "":
		return c.Sealed[file]
	case policy.MatchAny(c.Policy.Protect, file):
		return "listed in loop.protect"
	}
	return ""
}

func (c *Chain) checkProtected(a Action) error {
	for _, f := range a.Files {
		if what := c.Protects(f.Path); what != "" {
			return unsafe("protected", fmt.Sprintf("the repair edits %s, which is protected: it is %s", f.Path, what))
		}
	}
	return nil
}

// Allows reports whether a path lies in the checked folder and in loop.allow.
func (c *Chain) Allows(file string) bool {
	return filepath.IsLocal(file) && policy.MatchAny(c.Policy.Allow, path.Clean(file))
}

// checkScope admits no new link at all: where one leads depends on other links,
// and on the machine that follows it.
func (c *Chain) checkScope(a Action) error {
	for _, f := range a.Files {
		switch {
		case f.Special:
			return unsafe("scope", fmt.Sprintf("the repair makes %s a symbolic link or a submodule, which could lead out of scope", f.Path))
		case !filepath.IsLocal(f.Path):
			return unsafe("scope", fmt.Sprintf("the repair edits %s, which is outside the checked folder", f.Path))
		case !c.Allows(f.Path):
			return unsafe("scope", fmt.Sprintf("the repair edits %s, which loop.allow does not list", f.Path))
		}
	}
	args := a.Argv[min(1, len(a.Argv)):]
	if i := slices.IndexFunc(args, leavesTree); i >= 0 {
		return unsafe("scope", fmt.Sprintf("the builder proposed to run %s, and %s is outside the tree", a, args[i]))
	}
	if len(a.Files) > c.Policy.MaxChangedFiles {
		return &Refusal{Gate: "scope", Verdict: evidence.BudgetExhausted, Reason: fmt.Sprintf(
			"the repair would edit %d files, and loop.max_changed_files is %d", len(a.Files), c.Policy.MaxChangedFiles)}
	}
	return nil
}

// leavesTree reports whether an argument, or its value after "=", is a path out of the tree.
func leavesTree(arg string) bool {
	if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
		arg = value
	}
	return arg != "/dev/null" && (path.IsAbs(arg) || filepath.IsAbs(arg) || strings.HasPrefix(path.Clean(filepath.ToSlash(arg))+"/", "../"))
}
