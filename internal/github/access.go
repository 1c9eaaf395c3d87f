package github

import (
	"context"
	"net/url"

	gh "github.com/google/go-github/v60/github"
)

// Permission is an account's highest grant on a repository. Maintainers show as
// Write; triagers, and any stranger on a public repository, as "read".
type Permission string

// The permissions that count.
const (
	Admin Permission = "admin"
	Write Permission = "write"
)

// CanWrite reports whether the account can push.
func (p Permission) CanWrite() bool { return p == Admin || p == Write }

// Permission looks up what an account may do. An unknown account has none.
func (r *Repo) Permission(ctx context.Context, login string) (Permission, error) {
	level, err := fetch(ctx, r.Client, func() (*gh.RepositoryPermissionLevel, *gh.Response, error) {
		return r.api.Repositories.GetPermissionLevel(ctx, r.Owner, r.Name, url.PathEscape(login))
	})
	if Missing(err) {
		return "none", nil
	}
	return Permission(level.GetPermission()), err
}

// Private reports whether the repository is hidden from the public.
func (r *Repo) Private(ctx context.Context) (bool, error) {
	repo, err := fetch(ctx, r.Client, func() (*gh.Repository, *gh.Response, error) {
		return r.api.Repositories.Get(ctx, r.Owner, r.Name)
	})
	return repo.GetPrivate(), err
}

// InTeam reports whether an account is an active member of a team. A team that
// the token cannot see has no members.
func (c *Client) InTeam(ctx context.Context, org, team, login string) (bool, error) {
	membership, err := fetch(ctx, c, func() (*gh.Membership, *gh.Response, error) {
		return c.api.Teams.GetTeamMembershipBySlug(ctx, org, team, url.PathEscape(login))
	})
	if Missing(err) {
		return false, nil
	}
	return membership.GetState() == "active", err
}
