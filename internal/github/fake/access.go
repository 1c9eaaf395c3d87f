package fake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"time"
)

// ActionsApp is the App behind a workflow's GITHUB_TOKEN.
const ActionsApp = "github-actions"

// Grant is what a token may do.
type Grant struct {
	// App is the slug of the App that the token acts as; ActionsApp if empty.
	App string
	// Permissions holds entries such as "checks:write". Writing implies reading.
	Permissions []string
	// Repos, if not empty, are the only repositories that the token can see.
	Repos   []string
	Expires time.Time
}

// ReadOnly is the grant of a fork's pull request, and of a job that runs its code.
func ReadOnly() Grant {
	return Grant{Permissions: []string{"contents:read", "issues:read", "pull_requests:read", "checks:read"}}
}

// ReadWrite is the grant of a job that publishes.
func ReadWrite() Grant {
	return Grant{Permissions: []string{"contents:read", "issues:read", "pull_requests:write", "checks:write"}}
}

func (g Grant) holds(permission string) bool {
	scope, _, _ := strings.Cut(permission, ":")
	return scope == "metadata" || slices.Contains(g.Permissions, permission) || slices.Contains(g.Permissions, scope+":write")
}

func (g Grant) sees(repo *Repo) bool {
	return repo != nil && (len(g.Repos) == 0 || slices.Contains(g.Repos, repo.Name))
}

func (g Grant) login() string { return g.App + "[bot]" }

// Token issues a token.
func (s *Server) Token(g Grant) string {
	defer s.lock()()
	return s.issueToken(g)
}

func (s *Server) issueToken(g Grant) string {
	g.App = cmp.Or(g.App, ActionsApp)
	token := fmt.Sprintf("ghs_%d_fake.token-for_tests", s.nextID())
	s.grants[token] = g
	return token
}

// AddTeam creates the team "org/slug".
func (s *Server) AddTeam(name string, members ...string) {
	defer s.lock()()
	s.teams[name] = members
}

// admit does what GitHub does before any route, and reports whether it refused the call.
func (s *Server) admit(c *Call, permission string) (Reply, bool) {
	if c.UserAgent() == "" {
		return Fail(http.StatusForbidden, "Please make sure your request has a User-Agent header"), true
	}
	if len(c.Data) > 0 && !json.Valid(c.Data) {
		return Fail(http.StatusBadRequest, "Problems parsing JSON"), true
	}
	c.Repo = s.repos[c.PathValue("owner")+"/"+c.PathValue("repo")]
	if permission == "" {
		return Reply{}, false
	}
	_, token, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	grant, known := s.grants[token]
	c.Grant = grant
	switch {
	case !known || !grant.Expires.IsZero() && time.Now().After(grant.Expires):
		return Fail(http.StatusUnauthorized, "Bad credentials"), true
	case c.PathValue("repo") != "" && !grant.sees(c.Repo):
		return notFound(), true
	case !grant.holds(permission):
		reply := Fail(http.StatusForbidden, "Resource not accessible by integration")
		reply.Header = http.Header{"X-Accepted-Github-Permissions": {strings.Replace(permission, ":", "=", 1)}}
		return reply, true
	}
	return Reply{}, false
}

func (s *Server) handleAccess() {
	s.Handle("GET /repos/{owner}/{repo}", "metadata:read", func(c *Call) Reply { return ok(c.Repo.render()) })
	s.Handle("GET /repos/{owner}/{repo}/collaborators/{login}/permission", "metadata:read", func(c *Call) Reply {
		login := c.PathValue("login")
		role, known := c.Repo.roles[login]
		if !known && strings.HasSuffix(login, "[bot]") {
			return notFound()
		}
		role = cmp.Or(role, "read")
		permission := cmp.Or(map[string]string{"maintain": "write", "triage": "read"}[role], role)
		return ok(Object{"permission": permission, "role_name": role, "user": user(login)})
	})
	s.Handle("GET /orgs/{org}/teams/{team}/memberships/{login}", "members:read", func(c *Call) Reply {
		if !slices.Contains(s.teams[c.PathValue("org")+"/"+c.PathValue("team")], c.PathValue("login")) {
			return notFound()
		}
		return ok(Object{"state": "active", "role": "member"})
	})
}

// user renders an account, or nobody for "".
func user(login string) any {
	if login == "" {
		return nil
	}
	kind := "User"
	if strings.HasSuffix(login, "[bot]") {
		kind = "Bot"
	}
	return Object{"login": login, "id": crc32.ChecksumIEEE([]byte(login)), "type": kind}
}

// now has GitHub's resolution.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
