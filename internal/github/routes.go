package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// ErrRefused marks a request that the client itself would not send.
var ErrRefused = errors.New("refused by Verify's route list")

// Route is a method and a path below the REST root. In the path, "*" stands for
// one segment and a final "**" for one or more.
type Route struct{ Method, Path string }

const (
	repoPath    = "/repos/*/*"
	reviewsPath = repoPath + "/pulls/*/reviews"
)

// reviewRoutes is all that reviewing a pull request takes.
var reviewRoutes = []Route{
	{http.MethodGet, "/orgs/*/teams/*/memberships/*"},
	{http.MethodGet, repoPath},
	{http.MethodGet, repoPath + "/collaborators/*/permission"},
	{http.MethodGet, repoPath + "/contents/**"},
	{http.MethodGet, repoPath + "/compare/**"},
	{http.MethodGet, repoPath + "/commits/*/check-runs"},
	{http.MethodPost, repoPath + "/check-runs"},
	{http.MethodGet, repoPath + "/check-runs/*"},
	{http.MethodPatch, repoPath + "/check-runs/*"},
	{http.MethodGet, repoPath + "/issues/*"},
	{http.MethodGet, repoPath + "/issues/*/timeline"},
	{http.MethodGet, repoPath + "/issues/*/events"},
	{http.MethodGet, repoPath + "/issues/*/comments"},
	{http.MethodPost, repoPath + "/issues/*/comments"},
	{http.MethodPatch, repoPath + "/issues/comments/*"},
	{http.MethodDelete, repoPath + "/issues/comments/*"},
	{http.MethodPost, repoPath + "/issues/comments/*/reactions"},
	{http.MethodPost, repoPath + "/issues/*/labels"},
	{http.MethodDelete, repoPath + "/issues/*/labels/*"},
	{http.MethodGet, repoPath + "/pulls"},
	{http.MethodGet, repoPath + "/pulls/*"},
	{http.MethodGet, repoPath + "/pulls/*/commits"},
	{http.MethodGet, repoPath + "/pulls/*/files"},
	{http.MethodGet, reviewsPath},
	{http.MethodPost, reviewsPath},
	// GitHub redirects to these when a repository was renamed or an issue transferred.
	{http.MethodGet, "/repositories/*"},
	{http.MethodGet, "/repositories/*/issues/*"},
}

func (r Route) matches(method, urlPath string) bool {
	want, got := strings.Split(r.Path, "/"), strings.Split(urlPath, "/")
	if want[len(want)-1] == "**" && len(got) >= len(want) {
		want, got = want[:len(want)-1], got[:len(want)-1]
	}
	return r.Method == method && slices.EqualFunc(want, got, func(w, g string) bool { return w == g || w == "*" })
}

// listedTransport sends only what is on the list, and only to its own GitHub.
// Redirects pass through it too, so a token never follows one elsewhere.
type listedTransport struct {
	next          http.RoundTripper
	root, graphql *url.URL
	routes        []Route
}

func (t *listedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.checkRoute(req); err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	return t.next.RoundTrip(req)
}

// checkRoute refuses a route that is off the list, a review that is more than
// a comment, and any GraphQL but the client's own queries.
func (t *listedTransport) checkRoute(req *http.Request) error {
	below, inside := strings.CutPrefix(req.URL.EscapedPath(), t.root.EscapedPath())
	inside = inside && req.URL.Scheme == t.root.Scheme && req.URL.Host == t.root.Host && path.Clean(req.URL.Path) == req.URL.Path
	is := func(r Route) bool { return inside && r.matches(req.Method, "/"+below) }
	listed := slices.ContainsFunc(t.routes, is)
	switch {
	case req.Method == http.MethodPost && req.URL.String() == t.graphql.String():
		listed = slices.Contains(queries, bodyField(req, "query"))
	case is(Route{http.MethodPost, reviewsPath}):
		listed = bodyField(req, "event") == "COMMENT"
	}
	if !listed {
		return fmt.Errorf("%w: %s %s", ErrRefused, req.Method, req.URL.Path)
	}
	return nil
}

// bodyField gives a string of a request's JSON body, or "".
func bodyField(req *http.Request, key string) string {
	var fields map[string]any
	if req.GetBody != nil {
		if body, err := req.GetBody(); err == nil {
			_ = json.NewDecoder(body).Decode(&fields) // a body that cannot be read has no fields
			_ = body.Close()
		}
	}
	value, _ := fields[key].(string)
	return value
}
