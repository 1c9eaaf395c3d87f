// Package web is the App's HTTP routes.
package web

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/org/verify-action/evidence"
)

// Hook is a webhook delivery whose signature is good.
type Hook struct {
	ID, Event string
	Payload   []byte
	// Origin is the scheme and host that it was sent to.
	Origin string
}

// Server holds what the routes need. Every field but Setup must be set.
type Server struct {
	// Secret gives the webhook secret, or "" while the App is not registered.
	Secret func() string
	// Accept returns once a delivery is safe on disk, or known to be of no use.
	// It says which, in a word. It fails with ErrPayload for one that cannot be read.
	Accept func(context.Context, Hook) (string, error)
	// Answered is told the outcome of each request to the webhook, and how long it took.
	Answered func(outcome string, took time.Duration)
	// Ready says why the App cannot take deliveries, if it cannot.
	Ready func(context.Context) error
	// Report gives the report behind a link, or nil.
	Report  func(ctx context.Context, id string) (*evidence.Report, error)
	Metrics http.Handler
	// Setup is nil unless the App has yet to be registered.
	Setup *Setup
	Log   *slog.Logger

	// large holds a token for each large payload that is being read.
	large chan struct{}
}

// Handler gives the routes.
func (s *Server) Handler() http.Handler {
	s.large = make(chan struct{}, maxLargePayloads)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /webhook", s.webhook)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { say(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("GET /metrics", s.Metrics)
	mux.HandleFunc("GET /setup", s.setup)
	mux.HandleFunc("GET /runs/{id}", s.run)
	return mux
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	if err := s.Ready(r.Context()); err != nil {
		say(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	say(w, http.StatusOK, "ready")
}

// say answers in plain text.
func say(w http.ResponseWriter, status int, text string) { http.Error(w, text, status) }

// private marks a page whose address is a secret.
func private(w http.ResponseWriter) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Robots-Tag", "noindex")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("X-Frame-Options", "DENY")
}

// origin gives the scheme and host that a request was sent to, before any proxy.
func origin(r *http.Request) string {
	if r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
