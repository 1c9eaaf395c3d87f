package web

import (
	"cmp"
	"context"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

//go:embed setup.html
var setupHTML string

var setupPage = template.Must(template.New("setup").Parse(setupHTML))

// Setup registers the App through GitHub's manifest flow, once.
type Setup struct {
	// Token is the one-time secret that the operator brings.
	Token string
	// State is the secret that goes to GitHub and comes back.
	State string
	// WebURL is the root of GitHub's pages. PublicURL is the App's own, if the operator has set it.
	WebURL, PublicURL string
	// Register trades GitHub's code for credentials and keeps them. It gives the App's page on GitHub.
	Register func(ctx context.Context, code, publicURL string) (page string, err error)

	mu   sync.Mutex
	done bool
}

// manifest asks for no permission that can merge or push.
func manifest(publicURL string) map[string]any {
	return map[string]any{
		"name": "Verify", "url": publicURL, "public": false,
		"description":     "Checks that a pull request meets its requirements and that its guards are reached.",
		"hook_attributes": map[string]any{"url": publicURL + "/webhook", "active": true},
		"redirect_url":    publicURL + "/setup",
		"default_permissions": map[string]string{
			"metadata": "read", "contents": "read", "issues": "read", "members": "read", "merge_queues": "read",
			"checks": "write", "pull_requests": "write",
		},
		"default_events": []string{"pull_request", "issue_comment", "issues", "check_run", "check_suite", "merge_group"},
	}
}

type setupView struct {
	// Action and Manifest make the form that goes to GitHub.
	Action, Manifest string
	Token, Org       string
	Webhook          string
	// Install is the page that follows a registration.
	Install string
}

func (s *Server) setup(w http.ResponseWriter, r *http.Request) {
	private(w)
	if s.Setup == nil {
		say(w, http.StatusNotFound, "the App is registered already")
		return
	}
	view, status, problem := s.Setup.step(r)
	if problem != "" {
		say(w, status, problem)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = setupPage.Execute(w, view) // the browser may have left
}

func (s *Setup) step(r *http.Request) (view setupView, status int, problem string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	query, publicURL := r.URL.Query(), cmp.Or(s.PublicURL, origin(r))
	switch {
	case s.done:
		return view, http.StatusNotFound, "the App is registered already"
	case query.Has("code") && matches(query.Get("state"), s.State):
		// The credentials come only once, so a browser that leaves must not stop this.
		page, err := s.Register(context.WithoutCancel(r.Context()), query.Get("code"), publicURL)
		if err != nil {
			return view, http.StatusBadGateway, "the registration did not complete: " + err.Error() + "; reload this page, or open the setup link again"
		}
		s.done = true
		return setupView{Install: page + "/installations/new"}, http.StatusOK, ""
	case !query.Has("code") && matches(query.Get("token"), s.Token):
		return s.form(strings.TrimSpace(query.Get("org")), publicURL), http.StatusOK, ""
	}
	return view, http.StatusForbidden, "open the setup link that the App printed when it started"
}

func (s *Setup) form(org, publicURL string) setupView {
	action := s.WebURL
	if org != "" {
		action += "/organizations/" + url.PathEscape(org)
	}
	text, _ := json.Marshal(manifest(publicURL)) // it holds only strings and flags
	return setupView{
		Action: action + "/settings/apps/new?state=" + url.QueryEscape(s.State), Manifest: string(text),
		Token: s.Token, Org: org, Webhook: publicURL + "/webhook",
	}
}

func matches(given, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
