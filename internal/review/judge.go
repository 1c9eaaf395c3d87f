package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hmarr/codeowners"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/policy"
)

// judge holds what a session has read of the things that a change is judged by.
// None of them comes from the change.
type judge struct {
	commit      string
	policy      *policy.Policy
	codeowners  *codeowners.Ruleset
	permissions map[string]github.Permission
	files       []github.File
}

// readFile reads a file at a commit, from a local copy if there is one.
func (s *session) readFile(ctx context.Context, commit, name string) ([]byte, error) {
	if s.Files != nil {
		if data, err := s.Files(ctx, commit, name); err == nil || errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	return s.Repo.ReadFile(ctx, commit, name)
}

// judgeCommit gives the commit that the policy and the owners come from: the
// base, or where that left the default branch. Anyone who can push can make a base.
func (s *session) judgeCommit(ctx context.Context) (string, error) {
	if s.judge.commit != "" {
		return s.judge.commit, nil
	}
	commit := s.pull.Base
	if trunk := s.pull.DefaultBranch; trunk != "" && s.pull.BaseRef != trunk {
		switch comparison, err := s.Repo.Compare(ctx, trunk, commit); {
		case github.Missing(err): // the two have no history in common
			commit = trunk
		case err != nil:
			return "", fmt.Errorf("finding where %s left %s: %w", s.pull.BaseRef, trunk, err)
		default:
			commit = comparison.MergeBase
		}
	}
	s.judge.commit = commit
	return commit, nil
}

// firstFile reads the first of the files that the judging commit has. name is empty if it has none.
func (s *session) firstFile(ctx context.Context, names []string) (name string, data []byte, err error) {
	commit, err := s.judgeCommit(ctx)
	if err != nil {
		return "", nil, err
	}
	for _, name := range names {
		if data, err := s.readFile(ctx, commit, name); !errors.Is(err, fs.ErrNotExist) {
			return name, data, err
		}
	}
	return "", nil, nil
}

func (s *session) policy(ctx context.Context) (*policy.Policy, error) {
	if s.judge.policy != nil {
		return s.judge.policy, nil
	}
	name, data, err := s.firstFile(ctx, s.policyPaths())
	if err != nil {
		return nil, fmt.Errorf("reading the policy: %w", err)
	}
	s.judge.policy, err = policy.Parse(name, data)
	return s.judge.policy, err
}

// policyPaths lists where the policy may be: in the checked folder, else at the root.
func (s *session) policyPaths() []string {
	var paths []string
	for _, dir := range slices.Compact([]string{path.Clean(s.Dir), "."}) {
		for _, file := range policy.Paths() {
			paths = append(paths, path.Join(dir, file))
		}
	}
	return paths
}

// modeOf observes where a repository has no policy.
func modeOf(p *policy.Policy) evidence.Mode {
	if p.File == "" {
		return evidence.Observe
	}
	return evidence.Mode(p.Mode)
}

func (s *session) maxRounds(ctx context.Context) int {
	p, err := s.policy(ctx)
	if err != nil {
		p = policy.Default()
	}
	return p.Loop.MaxRounds
}

// ownersOf gives the owners of a file of the report, or of any changed file if
// file is empty. With none, anyone with write access is one.
func (s *session) ownersOf(ctx context.Context, file string) ([]string, error) {
	p, err := s.policy(ctx)
	if err != nil {
		return nil, err
	}
	var owners []string
	for _, owner := range p.Owners {
		owners = append(owners, owner.Handle())
	}
	if len(owners) > 0 {
		return owners, nil
	}
	rules, err := s.codeowners(ctx)
	if err != nil || len(rules) == 0 {
		return nil, err
	}
	paths, err := s.pathsOf(ctx, file)
	for _, name := range paths {
		if rule, err := rules.Match(name); rule != nil && err == nil {
			for _, owner := range rule.Owners {
				owners = append(owners, owner.String())
			}
		}
	}
	slices.Sort(owners)
	return slices.Compact(owners), err
}

func (s *session) pathsOf(ctx context.Context, file string) ([]string, error) {
	if file != "" {
		return []string{path.Join(s.Dir, file)}, nil
	}
	files, err := s.changedFiles(ctx)
	if github.Missing(err) {
		return []string{"any"}, nil // only a rule for all files matches
	}
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths, err
}

func (s *session) changedFiles(ctx context.Context) (_ []github.File, err error) {
	if s.judge.files == nil {
		s.judge.files, err = s.Repo.Files(ctx, s.pull.Number)
	}
	return s.judge.files, err
}

// codeowners reads the rules as GitHub does, which skips a line that is invalid.
func (s *session) codeowners(ctx context.Context) (codeowners.Ruleset, error) {
	if s.judge.codeowners != nil {
		return *s.judge.codeowners, nil
	}
	_, data, err := s.firstFile(ctx, policy.CodeownersPaths())
	if err != nil {
		return nil, fmt.Errorf("reading CODEOWNERS: %w", err)
	}
	var rules codeowners.Ruleset
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if parsed, err := codeowners.ParseFile(strings.NewReader(line)); err == nil {
			rules = append(rules, parsed...)
		}
	}
	s.judge.codeowners = &rules
	return rules, nil
}
