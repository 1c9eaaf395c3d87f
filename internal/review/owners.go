package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/policy"
)

var errNoActor = errors.New("GitHub does not say who did that")

// asOwner does what only an owner of the file may have done.
func (s *session) asOwner(ctx context.Context, who github.User, file string, do func() error) error {
	if err := s.checkOwner(ctx, who, file); err != nil {
		return err
	}
	return do()
}

// checkOwner refuses anyone who may not decide about a file, or about the whole
// change if file is empty. A look-up that fails refuses too.
func (s *session) checkOwner(ctx context.Context, who github.User, file string) error {
	if who.Login == "" {
		return errNoActor
	}
	p, err := s.policy(ctx)
	if err != nil {
		return fmt.Errorf("the owners are not known: %w", err)
	}
	if who.Bot || p.Decisions.IsAgent(who.Login) {
		return fmt.Errorf("%s is a bot's or an agent's account, and only a person can decide", who.Login)
	}
	permission, err := s.permission(ctx, who.Login)
	if err != nil {
		return err
	}
	if !permission.CanWrite() {
		return fmt.Errorf("only an owner can decide, and %s has no write access", who.Login)
	}
	if err := s.checkListed(ctx, who, file); err != nil {
		return err
	}
	if permission == github.Admin || p.Decisions.SelfApproval {
		return nil
	}
	return s.checkUninvolved(ctx, who)
}

// checkListed refuses an account that the file's owners, if it has any, do not include.
func (s *session) checkListed(ctx context.Context, who github.User, file string) error {
	owners, err := s.ownersOf(ctx, file)
	if err != nil {
		return fmt.Errorf("the owners are not known: %w", err)
	}
	if len(owners) == 0 || slices.ContainsFunc(owners, func(owner string) bool { return who.Is(strings.TrimPrefix(owner, "@")) }) {
		return nil
	}
	teams := s.Teams
	if teams == nil {
		teams = s.Repo.Client
	}
	refused := fmt.Errorf("only an owner can decide (%s), and %s is not known to be one", strings.Join(owners, ", "), who.Login)
	for _, owner := range owners {
		if org, team, isTeam := strings.Cut(strings.TrimPrefix(owner, "@"), "/"); isTeam {
			member, err := teams.InTeam(ctx, org, team, who.Login)
			if member && err == nil {
				return nil
			}
			if err != nil {
				refused = lookupFailed(ctx, "the members of "+owner, err)
			}
		}
	}
	return refused
}

// checkUninvolved refuses whoever wrote the pull request or pushed to it.
func (s *session) checkUninvolved(ctx context.Context, who github.User) error {
	involved := who.Is(s.pull.Author.Login) || slices.ContainsFunc(s.record.Pushers, who.Is)
	if !involved {
		commits, err := s.Repo.Commits(ctx, s.pull.Number)
		if err != nil && !github.Missing(err) {
			return lookupFailed(ctx, "who wrote the commits", err)
		}
		involved = slices.ContainsFunc(commits, func(c github.Commit) bool { return who.Is(c.Author.Login) || who.Is(c.Committer.Login) })
	}
	if involved {
		return fmt.Errorf("%s wrote or pushed to this change, so another owner or an admin must decide", who.Login)
	}
	return nil
}

// checkParticipant refuses anyone without write access, but for the pull request's author if orAuthor.
func (s *session) checkParticipant(ctx context.Context, who github.User, orAuthor bool) error {
	if who.Login == "" {
		return errNoActor
	}
	if orAuthor && who.Is(s.pull.Author.Login) {
		return nil
	}
	permission, err := s.permission(ctx, who.Login)
	if err == nil && !permission.CanWrite() {
		return fmt.Errorf("%s has no write access", who.Login)
	}
	return err
}

func (s *session) permission(ctx context.Context, login string) (github.Permission, error) {
	if known, found := s.judge.permissions[login]; found {
		return known, nil
	}
	permission, err := s.Repo.Permission(ctx, login)
	if err != nil {
		return "", lookupFailed(ctx, "the permission of "+login, err)
	}
	if s.judge.permissions == nil {
		s.judge.permissions = map[string]github.Permission{}
	}
	s.judge.permissions[login] = permission
	return permission, nil
}

func lookupFailed(ctx context.Context, what string, err error) error {
	if interrupted(ctx, err) {
		return err
	}
	return fmt.Errorf("%s could not be looked up (status %d); try again", what, github.Status(err))
}

// address says of each open decision who can answer it, or that nobody can.
func (s *session) address(ctx context.Context, r *evidence.Report) error {
	for i, d := range r.Decisions {
		if !d.Status.Waits() {
			continue
		}
		owners, why, err := s.whoCanAnswer(ctx, fileOf(r, d))
		if _, broken := errors.AsType[*policy.Error](err); broken || s.denied(err) {
			why = "The owners are not known: " + err.Error()
		} else if err != nil {
			return err
		}
		d.Owners, d.Status, d.Reason = owners, evidence.Open, why
		if why != "" {
			d.Status = evidence.Unavailable
		}
		r.Decisions[i] = d
	}
	return nil
}

// whoCanAnswer gives the file's owners who can decide. why is set if it has owners and none can.
func (s *session) whoCanAnswer(ctx context.Context, file string) (able []string, why string, err error) {
	p, err := s.policy(ctx)
	if err != nil {
		return nil, "", err
	}
	owners, err := s.ownersOf(ctx, file)
	if err != nil {
		return nil, "", err
	}
	var reasons []string
	for _, owner := range owners {
		if reason := s.whyUnable(ctx, p, owner, len(owners) == 1); reason != "" {
			reasons = append(reasons, reason)
		} else {
			able = append(able, owner)
		}
	}
	if len(able) > 0 {
		return able, "", nil
	}
	return nil, strings.Join(reasons, "; "), nil
}

// whyUnable says why an owner cannot be asked, or gives "". The pull request's
// author is looked up only if alone.
func (s *session) whyUnable(ctx context.Context, p *policy.Policy, owner string, alone bool) string {
	login, isHandle := strings.CutPrefix(owner, "@")
	switch {
	case !isHandle:
		return owner + " is an e-mail address, which Verify cannot match to an account"
	case strings.Contains(login, "/") && s.Teams == nil:
		return "the team " + login + " cannot be read without an owners-token"
	case p.Decisions.IsAgent(login):
		return login + " is an agent's account"
	case s.pull.Author.Is(login) && !p.Decisions.SelfApproval:
		if alone {
			if permission, err := s.permission(ctx, login); err == nil && permission == github.Admin {
				return ""
			}
		}
		return login + " wrote this change, and needs to be an admin or decisions.self_approval in the policy"
	}
	return ""
}
