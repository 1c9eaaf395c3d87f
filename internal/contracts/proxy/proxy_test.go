package proxy_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/contracts/proxy"
)

const (
	token = "admin-token"
	shape = `{"type": "object", "required": ["balance_usd"], "properties": {"balance_usd": {"type": "number"}}}`
	lock  = `{"version": 1, "contracts": {"bank": {
		"tools": {"get_account": {"schema": ` + shape + `, "pins": [{"probe": "p", "args": {"id": 1}, "expect": {"balance_usd": 120}}]}},
		"routes": {"GET /accounts/{#}": {"shape": ` + shape + `}, "GET /loop": {"schema": {"$ref": "#/components/x"}}}}}}`
	route    = "GET /accounts/{#}"
	toolCall = `{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "get_account", "arguments": {"id": 1}}}`
)

type fixture struct {
	t      testing.TB
	config proxy.Config
	url    string
}

func newFixture(t testing.TB, service http.Handler) *fixture {
	upstream := httptest.NewServer(service)
	t.Cleanup(upstream.Close)
	address, _ := url.Parse(upstream.URL)
	f := &fixture{t: t, config: proxy.Config{
		Upstream: address, AdminToken: token, StateFile: filepath.Join(t.TempDir(), "state.json"), Log: slog.New(slog.DiscardHandler),
		Load: func() (*contracts.Contract, error) {
			parsed, err := contracts.ParseLock([]byte(lock))
			return parsed.Contracts["bank"], err
		},
	}}
	f.restart()
	return f
}

func (f *fixture) restart() {
	handler, err := proxy.New(f.config)
	if err != nil {
		f.t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	f.t.Cleanup(server.Close)
	f.url = server.URL
}

func (f *fixture) do(method, path, body string, header ...string) (int, string) {
	f.t.Helper()
	req, _ := http.NewRequest(method, f.url+path, strings.NewReader(body))
	for pair := range slices.Chunk(header, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		f.t.Fatal(err)
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data)
}

func (f *fixture) status() (status proxy.Status) {
	f.t.Helper()
	if _, body := f.do("GET", "/_verify/status", ""); json.Unmarshal([]byte(body), &status) != nil {
		f.t.Fatal(body)
	}
	return status
}

func (f *fixture) wantHeld(want ...proxy.Source) {
	f.t.Helper()
	if got := f.status().Quarantine; !slices.EqualFunc(got, want, func(e proxy.Entry, s proxy.Source) bool { return e.Source == s }) {
		f.t.Fatalf("in quarantine: %v, want %v", got, want)
	}
}

func (f *fixture) wantCounts(tool string, want map[string]int) {
	f.t.Helper()
	_, metrics := f.do("GET", "/_verify/metrics", "")
	for outcome, n := range want {
		if line := fmt.Sprintf("verify_contract_calls_total{outcome=%q,tool=%q} %d\n", outcome, tool, n); !strings.Contains(metrics, line) {
			f.t.Errorf("no %sin\n%s", line, metrics)
		}
	}
}

// canned answers with a body, and with pairs of header names and values.
func canned(body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		_, _ = io.WriteString(w, body)
	}
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func result(usd string) string {
	return `{"jsonrpc": "2.0", "id": 7, "result": {"content": [{"type": "text", "text": "{\"balance_usd\": ` + usd + `}"}]}}`
}

func TestWhatGoesThrough(t *testing.T) {
	const sse, blocked = "text/event-stream", "breaks its contract"
	large := `{"pad": "` + strings.Repeat("x", contracts.MaxResponse) + `"}`
	others := "data: " + strings.Replace(result("1"), "7", `"7"`, 1) + "\r\n\r\ndata: {\"id\": 7, \"method\": \"ping\"}\n\n"
	for name, c := range map[string]struct {
		request, body string
		header        []string
		// want is part of a refusal, or empty for the service's own bytes.
		want, outcome string
	}{
		"fits":            {"", `{"balance_usd":1 }`, nil, "", "ok"},
		"degraded":        {"", `{"balance_usd": "1"}`, nil, "", "degraded"},
		"breaking":        {"", `{}`, nil, blocked, "breaking"},
		"not JSON":        {"", `<html>`, nil, blocked, "breaking"},
		"large":           {"", large, nil, "", "skipped_large"},
		"zipped":          {"", zipped(`{"balance_usd": 1}`), []string{"Content-Encoding", "gzip"}, "", "ok"},
		"zipped breaking": {"", zipped(`{}`), []string{"Content-Encoding", "gzip"}, blocked, "breaking"},
		"zip bomb":        {"", zipped(large), []string{"Content-Encoding", "gzip"}, "", "skipped_large"},
		"unreadable":      {"", "?", []string{"Content-Encoding", "br"}, "", "verifier_error"},
		"cut short":       {"", "{", []string{"Content-Length", "99"}, "middle of its answer", "upstream_error"},
		"tool":            {toolCall, result("120"), nil, "", "ok"},
		"tool not JSON":   {toolCall, "<html>", nil, `"id":7`, "breaking"},
		"batch":           {"[" + toolCall + "]", "[" + result("444") + "]", nil, `[{"error"`, "breaking"},
		"stream":          {toolCall, others + "data: " + result("120") + "\n\n", []string{"Content-Type", sse}, "", "ok"},
		"stream breaking": {toolCall, others + "id: 3\ndata: " + result("444"), []string{"Content-Type", sse}, others + "id: 3\ndata: {\"error\"", "breaking"},
		"stream zipped":   {toolCall, zipped("data: " + result("444") + "\n\n"), []string{"Content-Type", sse, "Content-Encoding", "gzip"}, blocked, "breaking"},
		"stream large":    {toolCall, "data: " + large + "\n\n", []string{"Content-Type", sse}, "", "skipped_large"},
		"stream cut":      {toolCall, others + `data: {"id": 7, "res`, []string{"Content-Type", sse}, "", "upstream_error"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, canned(c.body, c.header...))
			method, path, tool := "GET", "/accounts/1", route
			if c.request != "" {
				method, path, tool = "POST", "/mcp", "get_account"
			}
			_, got := f.do(method, path, c.request, "Accept-Encoding", "br, gzip")
			if c.want == "" && got != c.body || !strings.Contains(got, c.want) {
				t.Errorf("got %.300q", got)
			}
			f.wantCounts(tool, map[string]int{c.outcome: 1})
			if held := len(f.status().Quarantine) > 0; held != (c.outcome == "breaking") {
				t.Errorf("in quarantine: %t", held)
			}
		})
	}
}

func TestOnlyAnAdminReleases(t *testing.T) {
	f := newFixture(t, canned("{}"))
	f.do("GET", "/accounts/1", "")
	for _, admin := range []string{"", token} {
		f.config.AdminToken = admin
		f.restart()
		for _, presented := range []string{"", "Bearer ", "Bearer guess"} {
			if status, _ := f.do("POST", "/_verify/refresh", "", "Authorization", presented); status != http.StatusUnauthorized {
				t.Errorf("%q gave %d", presented, status)
			}
		}
		f.wantHeld(proxy.FromResponse)
	}
	if status, _ := f.do("GET", "/accounts/2", ""); status != http.StatusServiceUnavailable {
		t.Errorf("after a restart the route gave %d", status)
	}
	f.do("POST", "/_verify/refresh?tool=another", "", "Authorization", "Bearer "+token)
	f.wantHeld(proxy.FromResponse)
	f.do("POST", "/_verify/refresh", "", "Authorization", "Bearer "+token)
	f.restart()
	f.wantHeld()

	if err := os.WriteFile(f.config.StateFile, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := proxy.New(f.config); err == nil {
		t.Error("a damaged quarantine was taken for an empty one")
	}
}

func TestAQuarantineOfFormat1Holds(t *testing.T) {
	f := newFixture(t, canned(`{"balance_usd": 120}`))
	const stored = `{"version": 1, "quarantine": [{"tool": "GET /accounts/{#}", "source": "response", "reason": "no balance", "since": "2026-12-01T10:00:00Z"}]}`
	if err := os.WriteFile(f.config.StateFile, []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	f.restart()
	want := proxy.Entry{Tool: route, Source: proxy.FromResponse, Reason: "no balance", Since: time.Date(2026, 12, 1, 10, 0, 0, 0, time.UTC)}
	if status, _ := f.do("GET", "/accounts/1", ""); status != http.StatusServiceUnavailable || !slices.Equal(f.status().Quarantine, []proxy.Entry{want}) {
		t.Errorf("the route gave %d, with %v in quarantine", status, f.status().Quarantine)
	}
}

func TestObservingBlocksNothing(t *testing.T) {
	f := newFixture(t, canned("{}"))
	f.config.Observe = true
	f.restart()
	for _, path := range []string{"/accounts/1", "/accounts/1", "/loop", "/unknown"} {
		if status, body := f.do("GET", path, ""); status != http.StatusOK || body != "{}" {
			t.Errorf("got %d %s", status, body)
		}
	}
	f.wantCounts(route, map[string]int{"breaking": 2})
	f.wantCounts("GET /loop", map[string]int{"unverified": 1})
	f.wantCounts("other", map[string]int{"unverified": 1})
	if status := f.status(); len(status.Recent) != 2 || len(status.Quarantine) != 0 {
		t.Errorf("got %+v", status)
	}
}
