package github

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v60/github"
)

// tokenMargin is how long a token that is handed out stays good for, at least.
const tokenMargin = 20 * time.Minute

// appRoutes is what an App does under its own name.
var appRoutes = []Route{
	{http.MethodGet, "/app"},
	{http.MethodPost, "/app/installations/*/access_tokens"},
	{http.MethodGet, "/app/hook/deliveries"},
	{http.MethodPost, "/app/hook/deliveries/*/attempts"},
}

// App is a GitHub App. It gives out tokens that see one repository each, so
// that nothing of another can end up in a comment. It is safe for concurrent use.
type App struct {
	client *Client
	opts   Options

	mu     sync.Mutex
	slug   string
	tokens map[tokenKey]*gh.InstallationToken
}

type tokenKey struct {
	installation int64
	repo         string
	// fetchOnly narrows the token to reading contents.
	fetchOnly bool
}

// NewApp makes an App from its id and its private key in PEM form. It sends nothing.
func NewApp(opts Options, id int64, key []byte) (*App, error) {
	if _, err := ghinstallation.NewAppsTransport(nil, id, key); err != nil {
		return nil, fmt.Errorf("the App's private key is not the RSA key in PEM form that GitHub issues: %w", err)
	}
	own := opts
	own.Routes = appRoutes
	own.Auth = func(next http.RoundTripper) http.RoundTripper {
		signed, _ := ghinstallation.NewAppsTransport(next, id, key) // the key was read above
		return signed
	}
	client, err := New(own)
	return &App{client: client, opts: opts, tokens: map[tokenKey]*gh.InstallationToken{}}, err
}

// Slug gives the App's name as it appears in addresses and in its login.
func (a *App) Slug(ctx context.Context) (string, error) {
	a.mu.Lock()
	slug := a.slug
	a.mu.Unlock()
	if slug != "" {
		return slug, nil
	}
	app, err := fetch(ctx, a.client, func() (*gh.App, *gh.Response, error) { return a.client.api.Apps.Get(ctx, "") })
	if err != nil {
		return "", fmt.Errorf("asking GitHub for the App's name: %w", err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.slug = app.GetSlug()
	return a.slug, nil
}

// Repo gives a repository as an installation sees it, for a few minutes' use.
func (a *App) Repo(ctx context.Context, installation int64, fullName string) (*Repo, error) {
	opts := a.opts
	var err error
	if opts.Token, err = a.token(ctx, tokenKey{installation: installation, repo: fullName}); err != nil {
		return nil, err
	}
	client, err := New(opts)
	if err != nil {
		return nil, err
	}
	return client.Repo(fullName), nil
}

// FetchToken gives a token that can read one repository's contents and do nothing else.
func (a *App) FetchToken(ctx context.Context, installation int64, fullName string) (string, error) {
	return a.token(ctx, tokenKey{installation: installation, repo: fullName, fetchOnly: true})
}

// ErrNotInstalled says that the App has lost its access to a repository.
var ErrNotInstalled = errors.New("the App is not installed on the repository")

func (a *App) token(ctx context.Context, key tokenKey) (string, error) {
	a.mu.Lock()
	token := a.tokens[key]
	a.mu.Unlock()
	if lasts(token) {
		return token.GetToken(), nil
	}
	_, name, _ := strings.Cut(key.repo, "/")
	narrow := &gh.InstallationTokenOptions{Repositories: []string{name}}
	if key.fetchOnly {
		narrow.Permissions = &gh.InstallationPermissions{Contents: new("read")}
	}
	token, err := fetch(ctx, a.client, func() (*gh.InstallationToken, *gh.Response, error) {
		return a.client.api.Apps.CreateInstallationToken(ctx, key.installation, narrow)
	})
	// A suspended installation is forbidden, and a repository outside it is invalid.
	if Missing(err) || Forbidden(err) || Status(err) == http.StatusUnprocessableEntity {
		return "", fmt.Errorf("%w: %w", ErrNotInstalled, err)
	}
	if err != nil {
		return "", err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.tokens, func(_ tokenKey, t *gh.InstallationToken) bool { return !lasts(t) })
	a.tokens[key] = token
	return token.GetToken(), nil
}

func lasts(token *gh.InstallationToken) bool {
	return time.Until(token.GetExpiresAt().Time) > tokenMargin
}

// ForgetTokens drops an installation's tokens, which a change of its permissions
// or a revocation has made useless.
func (a *App) ForgetTokens(installation int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.tokens, func(key tokenKey, _ *gh.InstallationToken) bool { return key.installation == installation })
}
