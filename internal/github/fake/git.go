package fake

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"strings"
)

// serveGit answers git's fetches with git's own server. A push fails the test.
func (s *Server) serveGit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, below, isGit := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), ".git/")
		if !isGit || strings.Count(name, "/") != 1 {
			next.ServeHTTP(w, r)
			return
		}
		if strings.Contains(r.URL.String(), "git-receive-pack") {
			s.t.Errorf("fake GitHub: a push to %s", name)
			http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
			return
		}
		login, token, _ := r.BasicAuth()
		unlock := s.lock()
		repo, grant := s.repos[name], s.grants[token]
		unlock()
		if login != "x-access-token" || !grant.sees(repo) || !grant.holds("contents:read") {
			w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
			http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
			return
		}
		// CGI takes no chunked body. A cut one, like a missing git, fails the fetch.
		body, _ := io.ReadAll(r.Body)
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		r.URL.Path = "/" + below
		git, _ := exec.LookPath("git")
		backend := cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{
			"GIT_PROJECT_ROOT=" + repo.Dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		}}
		backend.ServeHTTP(w, r)
	})
}
