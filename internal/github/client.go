// Package github is Verify's only way to GitHub. It speaks in its own small
// types, waits out rate limits and server errors, and cannot merge, push or
// approve: its transport refuses every route that is not on a list.
package github

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// PublicURL is the root of github.com's REST API.
const PublicURL = "https://api.github.com"

const (
	defaultBackoff = time.Second
	defaultMaxWait = 15 * time.Minute
	requestTimeout = time.Minute
)

// Options configures a Client. The zero value reads github.com anonymously.
type Options struct {
	// URL is the REST root, such as https://HOST/api/v3 on Enterprise Server.
	URL string
	// GraphQLURL defaults to the endpoint that goes with URL.
	GraphQLURL string
	// NoGraphQL makes every query fail with ErrNoGraphQL.
	NoGraphQL bool
	// Token is sent as a bearer token. Auth, if set, signs requests in its place.
	Token string
	Auth  func(next http.RoundTripper) http.RoundTripper
	// Transport carries the requests that the route list lets through.
	Transport http.RoundTripper
	// Routes are allowed on top of those that a review needs.
	Routes []Route
	// Backoff is the first pause after a server error. It doubles each time.
	Backoff time.Duration
	// MaxWait is the longest rate limit that is waited out; a longer one gives *Limited.
	MaxWait time.Duration
	// Optional is for a caller that can do without GitHub. A call that gets no answer,
	// or meets a rate limit that lasts, gives ErrUnreachable, and so do all after it.
	Optional bool
	// Offline makes every call give ErrUnreachable, and sends none.
	Offline bool
}

// Client calls one GitHub with one identity. It is safe for concurrent use.
type Client struct {
	api     *gh.Client
	graphql string
	backoff time.Duration
	maxWait time.Duration

	optional bool
	offline  atomic.Bool
}

// New makes a client. It sends nothing.
func New(opts Options) (*Client, error) {
	root, err := parseURL(strings.TrimRight(cmp.Or(opts.URL, PublicURL), "/") + "/")
	if err != nil {
		return nil, err
	}
	graphql, err := parseURL(cmp.Or(opts.GraphQLURL, strings.Replace(root.String(), "/api/v3/", "/api/", 1)+"graphql"))
	if err != nil {
		return nil, err
	}
	var transport http.RoundTripper = &listedTransport{
		next: cmp.Or(opts.Transport, http.DefaultTransport), root: root, graphql: graphql,
		routes: slices.Concat(reviewRoutes, opts.Routes),
	}
	if opts.Auth != nil {
		transport = opts.Auth(transport)
	}
	api := gh.NewClient(&http.Client{Transport: transport, Timeout: requestTimeout})
	if opts.Auth == nil && opts.Token != "" {
		api = api.WithAuthToken(opts.Token)
	}
	api.BaseURL, api.UserAgent = root, "verify"
	c := &Client{api: api, backoff: cmp.Or(opts.Backoff, defaultBackoff), maxWait: cmp.Or(opts.MaxWait, defaultMaxWait)}
	c.optional = opts.Optional
	c.offline.Store(opts.Offline)
	if !opts.NoGraphQL {
		c.graphql = graphql.String()
	}
	return c, nil
}

func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, fmt.Errorf("%q is not the address of a GitHub API; give one like %s or https://HOST/api/v3", text, PublicURL)
	}
	return u, nil
}

// Repo is one repository, as a Client sees it.
type Repo struct {
	*Client
	Owner, Name string
}

// Repo gives the repository with the full name "owner/name".
func (c *Client) Repo(fullName string) *Repo {
	owner, name, _ := strings.Cut(fullName, "/")
	return &Repo{Client: c, Owner: owner, Name: name}
}

// FullName gives "owner/name".
func (r *Repo) FullName() string { return r.Owner + "/" + r.Name }

// User is an account. The zero value is nobody, as in an event with no actor.
type User struct {
	Login string `json:"login,omitempty"`
	Bot   bool   `json:"bot,omitempty"`
}

// Is reports whether the account has this login. Logins ignore case.
func (u User) Is(login string) bool { return u.Login != "" && strings.EqualFold(u.Login, login) }

func userOf(u *gh.User) User {
	return User{Login: u.GetLogin(), Bot: u.GetType() == "Bot" || strings.HasSuffix(u.GetLogin(), "[bot]")}
}
