package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
)

// Registration is an App that was made from a manifest.
type Registration struct {
	ID            int64  `json:"id"`
	PrivateKey    string `json:"private_key"`
	WebhookSecret string `json:"webhook_secret"`
	// Page is the App's own page on GitHub.
	Page string `json:"page,omitempty"`
}

// Register ends the manifest flow with the code that GitHub handed back. A code works once.
func Register(ctx context.Context, opts Options, code string) (Registration, error) {
	opts.Routes = []Route{{http.MethodPost, "/app-manifests/*/conversions"}}
	client, err := New(opts)
	if err != nil {
		return Registration{}, err
	}
	app, _, err := client.api.Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	return Registration{ID: app.GetID(), PrivateKey: app.GetPEM(), WebhookSecret: app.GetWebhookSecret(), Page: app.GetHTMLURL()}, err
}

// WebURL gives the root of the web pages that go with a REST root.
func WebURL(api string) (string, error) {
	u, err := parseURL(cmp.Or(api, PublicURL))
	if err != nil {
		return "", err
	}
	if strings.Trim(u.Path, "/") == "" {
		u.Host = strings.TrimPrefix(u.Host, "api.")
	}
	return u.Scheme + "://" + u.Host, nil
}
