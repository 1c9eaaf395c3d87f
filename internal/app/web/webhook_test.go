package web

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// GitHub's published example.
const (
	secret    = "It's a Secret to Everybody"
	payload   = "Hello, World!"
	signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
)

// harness is a Server that keeps deliveries in memory.
type harness struct {
	Server
	stored []Hook
	fail   error
}

func newHarness(secret string) *harness {
	h := &harness{}
	h.Server = Server{
		Secret: func() string { return secret }, Answered: func(string, time.Duration) {},
		Metrics: http.NotFoundHandler(), Log: slog.New(slog.DiscardHandler),
		Accept: func(_ context.Context, hook Hook) (string, error) {
			h.stored = append(h.stored, hook)
			return "stored", h.fail
		},
	}
	return h
}

func (h *harness) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.Handler().ServeHTTP(w, r)
	return w
}

func (h *harness) post(body io.Reader, header, value string) int {
	r := httptest.NewRequest(http.MethodPost, "/webhook", body)
	r.Header.Set("X-GitHub-Event", "ping")
	r.Header.Set("X-GitHub-Delivery", "d-1")
	r.Header.Set(header, value)
	return h.serve(r).Code
}

func TestASignedDeliveryIsStoredThenAcknowledged(t *testing.T) {
	h := newHarness(secret)
	status := h.post(strings.NewReader(payload), "X-Hub-Signature-256", signature)
	if status != http.StatusAccepted || len(h.stored) != 1 || h.stored[0].ID != "d-1" || string(h.stored[0].Payload) != payload {
		t.Errorf("status %d, stored %+v", status, h.stored)
	}
	for want, fail := range map[int]error{http.StatusServiceUnavailable: errors.New("disk full"), http.StatusBadRequest: ErrPayload} {
		if h.fail = fail; h.post(strings.NewReader(payload), "X-Hub-Signature-256", signature) != want {
			t.Errorf("%v is not answered with %d", fail, want)
		}
	}
}

func TestADeliveryThatIsNotSignedIsRefusedAndNotStored(t *testing.T) {
	const withNoSecret = "sha256=2bbcfa9524f3218c7a34b30e6936f8b1a4516cb097f1a85a1c7d98b5977ec769"
	for name, c := range map[string]struct{ secret, body, header, value string }{
		"no signature":        {secret, payload, "X-Hub-Signature-256", ""},
		"another secret":      {"other", payload, "X-Hub-Signature-256", signature},
		"an edited payload":   {secret, payload + " ", "X-Hub-Signature-256", signature},
		"a cut signature":     {secret, payload, "X-Hub-Signature-256", signature[:20]},
		"only SHA-1":          {secret, payload, "X-Hub-Signature", "sha1=01dc10d0c83e72ed246219cdd91669667fe2ca59"},
		"no secret in itself": {"", payload, "X-Hub-Signature-256", withNoSecret},
	} {
		h := newHarness(c.secret)
		if status := h.post(strings.NewReader(c.body), c.header, c.value); status != http.StatusUnauthorized || len(h.stored) > 0 {
			t.Errorf("%s: status %d, and %d stored", name, status, len(h.stored))
		}
	}
}

func TestAnOversizedPayloadIsRefused(t *testing.T) {
	h, large := newHarness(secret), strings.Repeat("x", maxPayload+1)
	for name, body := range map[string]io.Reader{"announced": strings.NewReader(large), "streamed": io.MultiReader(strings.NewReader(large))} {
		if status := h.post(body, "X-Hub-Signature-256", signature); status != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: status %d", name, status)
		}
	}
}
