package web

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/org/verify-action/evidence"
)

const (
	// maxPayload is the most that GitHub sends.
	maxPayload = 25 << 20
	// A payload must be read before its signature can be checked, so anyone can
	// make the App hold one. Only a few may be larger than usualPayload at once.
	usualPayload     = 1 << 20
	maxLargePayloads = 8
)

// ErrPayload marks a delivery that is signed but cannot be read.
var ErrPayload = errors.New("the payload cannot be read")

var errBusy = errors.New("too many large payloads are being read")

// plainID is the form of an id that is taken as it is.
var plainID = regexp.MustCompile(`^[\w.-]{1,100}$`)

// checkSignature refuses a payload unless header is its HMAC-SHA256 under secret.
// With no secret it refuses everything.
func checkSignature(secret, header string, payload []byte) error {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(payload)
	if secret == "" || !hmac.Equal([]byte(header), []byte("sha256="+hex.EncodeToString(mac.Sum(nil)))) {
		return errors.New("the header X-Hub-Signature-256 is missing or wrong; GitHub and the App must have the same webhook secret")
	}
	return nil
}

// webhook acknowledges a delivery only after it is stored.
func (s *Server) webhook(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	answer := func(status int, outcome, text string) {
		say(w, status, text)
		s.Answered(outcome, time.Since(start))
	}
	payload, err := s.read(w, r)
	if err != nil {
		status, text := unread(err)
		answer(status, "unread", text)
		return
	}
	if err := checkSignature(s.Secret(), r.Header.Get("X-Hub-Signature-256"), payload); err != nil {
		answer(http.StatusUnauthorized, "unsigned", err.Error())
		return
	}
	hook := Hook{ID: r.Header.Get("X-GitHub-Delivery"), Event: r.Header.Get("X-GitHub-Event"), Payload: payload, Origin: origin(r)}
	if !plainID.MatchString(hook.ID) {
		hook.ID = evidence.Digest(hook.Event, cmp.Or(hook.ID, string(payload)))
	}
	switch outcome, err := s.Accept(r.Context(), hook); {
	case errors.Is(err, ErrPayload):
		answer(http.StatusBadRequest, "malformed", err.Error())
	case err != nil:
		s.Log.Error("storing a delivery", "delivery", hook.ID, "error", err)
		answer(http.StatusServiceUnavailable, "failed", "the delivery could not be stored; the App will ask for it again")
	default:
		answer(http.StatusAccepted, outcome, outcome)
	}
}

func (s *Server) read(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxPayload {
		return nil, &http.MaxBytesError{Limit: maxPayload}
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, usualPayload))
	if err != nil || len(start) < usualPayload {
		return start, err
	}
	select {
	case s.large <- struct{}{}:
		defer func() { <-s.large }()
	default:
		return nil, errBusy
	}
	rest, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPayload-usualPayload))
	return append(start, rest...), err
}

// unread gives the answer to a request whose payload could not be read.
func unread(err error) (int, string) {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, "the payload is larger than the limit of 25 MiB"
	}
	return http.StatusServiceUnavailable, err.Error()
}
