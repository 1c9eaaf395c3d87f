package fake

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// App is the server's one GitHub App, installed on all of its repositories.
type App struct {
	ID     int64
	Slug   string
	Secret string
	// Key is the private key, in PEM form.
	Key []byte
	// Code is what the manifest flow hands back. It can be converted once.
	Code string

	server      *Server
	public      *rsa.PublicKey
	converted   bool
	uninstalled map[int64]bool

	client   *http.Client
	hookMu   sync.Mutex
	hook     string
	attempts []attempt
}

// AddApp registers the App, and serves the repositories over git's HTTP protocol to its tokens.
func (s *Server) AddApp(slug string) *App {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		s.t.Errorf("fake GitHub: %v", err)
	}
	a := &App{
		ID: 7, Slug: slug, Secret: rand.Text(), Code: rand.Text(), server: s, public: &key.PublicKey, uninstalled: map[int64]bool{},
		Key: pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
	}
	a.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	a.handle("GET /app", func(*Call) Reply { return ok(a.render()) })
	a.handle("POST /app/installations/{installation}/access_tokens", a.issue)
	s.Handle("POST /app-manifests/{code}/conversions", "", a.convert)
	a.handleHook()
	s.Use(s.serveGit)
	return a
}

// Uninstall removes an installation, whose tokens can then no longer be had.
func (a *App) Uninstall(installation int64) {
	defer a.server.lock()()
	a.uninstalled[installation] = true
}

func (a *App) render() Object {
	return Object{"id": a.ID, "slug": a.Slug, "name": a.Slug, "html_url": a.server.URL + "/apps/" + a.Slug}
}

func (a *App) convert(c *Call) Reply {
	if c.PathValue("code") != a.Code || a.converted {
		return notFound()
	}
	a.converted = true
	app := a.render()
	app["pem"], app["webhook_secret"], app["client_id"], app["client_secret"] = string(a.Key), a.Secret, "client", "unused"
	return Reply{Status: http.StatusCreated, Body: app}
}

// handle adds a route that takes the App's JWT.
func (a *App) handle(pattern string, handler func(*Call) Reply) {
	a.server.Handle(pattern, "", func(c *Call) Reply {
		if token, bearer := strings.CutPrefix(c.Header.Get("Authorization"), "Bearer "); !bearer || !a.signed(token) {
			return Fail(http.StatusUnauthorized, "A JSON web token could not be decoded")
		}
		return handler(c)
	})
}

func (a *App) signed(token string) bool {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return false
	}
	// What cannot be decoded fails the checks below.
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	var claims struct {
		Iss      any
		Iat, Exp int64
	}
	_ = json.Unmarshal(payload, &claims)
	digest, at := sha256.Sum256([]byte(parts[0]+"."+parts[1])), time.Now().Unix()
	return rsa.VerifyPKCS1v15(a.public, crypto.SHA256, digest[:], signature) == nil &&
		fmt.Sprint(claims.Iss) == fmt.Sprint(a.ID) && claims.Iat <= at && at < claims.Exp && claims.Exp <= at+600
}

// issue gives an installation token, narrowed as asked and never widened.
func (a *App) issue(c *Call) Reply {
	var narrow struct {
		Repositories []string
		Permissions  map[string]string
	}
	c.Decode(&narrow)
	full := Grant{Permissions: append(ReadWrite().Permissions, "members:read", "merge_queues:read")}
	grant := Grant{App: a.Slug, Expires: now().Add(time.Hour)}
	for scope, level := range narrow.Permissions {
		grant.Permissions = append(grant.Permissions, scope+":"+level)
	}
	if grant.Permissions == nil {
		grant.Permissions = full.Permissions
	}
	for name, repo := range a.server.repos {
		_, short, _ := strings.Cut(name, "/")
		if repo.Installation == c.Int("installation") && (narrow.Repositories == nil || slices.Contains(narrow.Repositories, short)) {
			grant.Repos = append(grant.Repos, name)
		}
	}
	switch {
	case a.uninstalled[c.Int("installation")]:
		return notFound()
	case len(grant.Repos) < max(len(narrow.Repositories), 1):
		return invalid("There is at least one repository that does not exist or is not accessible to the parent installation.")
	case slices.ContainsFunc(grant.Permissions, func(p string) bool { return !full.holds(p) }):
		return invalid("The permissions requested are not granted to this installation.")
	}
	return Reply{Status: http.StatusCreated, Body: Object{"token": a.server.issueToken(grant), "expires_at": grant.Expires}}
}
