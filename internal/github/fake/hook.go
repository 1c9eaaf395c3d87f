package fake

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// hookTimeout is how long GitHub waits for the answer to a delivery.
const hookTimeout = 10 * time.Second

// Delivery is an event with the id that all attempts to deliver it share.
type Delivery struct {
	Event
	GUID string
}

// NewDelivery gives an event its id.
func NewDelivery(e Event) Delivery { return Delivery{Event: e, GUID: rand.Text()} }

type attempt struct {
	Delivery
	id, status int
	at         time.Time
	repeat     bool
}

// lockHook is apart from the server's lock, so that a slow route does not delay a delivery.
func (a *App) lockHook() (unlock func()) {
	a.hookMu.Lock()
	return a.hookMu.Unlock
}

// SetHook sets the address that deliveries go to.
func (a *App) SetHook(url string) {
	defer a.lockHook()()
	a.hook = url
}

// Deliver sends an event to the App, and gives the status of the answer, or 0 if there was none.
func (a *App) Deliver(e Event) int { return a.Send(NewDelivery(e), "") }

// Send makes one attempt at a delivery, to url or else to the hook's address.
func (a *App) Send(d Delivery, url string) int { return a.try(attempt{Delivery: d}, url) }

func (a *App) try(t attempt, url string) int {
	unlock := a.lockHook()
	if url == "" {
		url = a.hook
	}
	unlock()
	t.status = a.post(t.Delivery, url)
	defer a.lockHook()()
	t.id, t.at = len(a.attempts)+1, now()
	a.attempts = append(a.attempts, t)
	return t.status
}

// Sign gives the X-Hub-Signature-256 header of a payload.
func Sign(secret string, payload []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(payload)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

func (a *App) post(d Delivery, url string) int {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(d.Payload))
	if err != nil {
		return 0
	}
	req.Header = http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"GitHub-Hookshot/fake"},
		"X-Github-Event": {d.Name}, "X-Github-Delivery": {d.GUID}, "X-Hub-Signature-256": {Sign(a.Secret, d.Payload)},
	}
	resp, err := a.client.Do(req)
	if err != nil {
		return 0
	}
	defer func() { _ = resp.Body.Close() }()
	_, _ = io.Copy(io.Discard, resp.Body) // only the status counts
	return resp.StatusCode
}

// Undelivered counts the deliveries of which no attempt has succeeded.
func (a *App) Undelivered() int {
	defer a.lockHook()()
	arrived := map[string]bool{}
	for _, t := range a.attempts {
		arrived[t.GUID] = arrived[t.GUID] || t.status/100 == 2
	}
	missing := 0
	for _, ok := range arrived {
		if !ok {
			missing++
		}
	}
	return missing
}

func (a *App) handleHook() {
	a.handle("GET /app/hook/deliveries", a.listAttempts)
	a.handle("POST /app/hook/deliveries/{id}/attempts", func(c *Call) Reply {
		defer a.lockHook()()
		id := int(c.Int("id"))
		if id < 1 || id > len(a.attempts) {
			return notFound()
		}
		go a.try(attempt{Delivery: a.attempts[id-1].Delivery, repeat: true}, "")
		return Reply{Status: http.StatusAccepted, Body: Object{}}
	})
}

// listAttempts pages by cursor, newest first.
func (a *App) listAttempts(c *Call) Reply {
	defer a.lockHook()()
	end, err := strconv.Atoi(c.URL.Query().Get("cursor"))
	if err != nil || end > len(a.attempts) {
		end = len(a.attempts)
	}
	start := max(end-100, 0)
	listed := []Object{}
	for _, t := range slices.Backward(a.attempts[start:end]) {
		listed = append(listed, Object{
			"id": t.id, "guid": t.GUID, "delivered_at": t.at, "redelivery": t.repeat, "event": t.Name,
			"status_code": t.status, "status": http.StatusText(t.status),
		})
	}
	reply := ok(listed)
	if start > 0 {
		reply.Header = http.Header{"Link": {fmt.Sprintf(`<http://%s%s?cursor=%d>; rel="next"`, c.Host, c.URL.Path, start)}}
	}
	return reply
}
