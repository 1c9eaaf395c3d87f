package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkBesideABareProxy sends each call through both proxies in turn.
func BenchmarkBesideABareProxy(b *testing.B) {
	rows := strings.Repeat(`{"date": "2026-01-31", "text": "a kettle and two cups", "usd": 12.5},`, 148)
	body := `{"jsonrpc": "2.0", "id": 7, "result": {"structuredContent": {"balance_usd": 120, "rows": [` + rows + `{}]}}}`
	for name, service := range map[string]http.Handler{
		"JSON": canned(body), "SSE": canned("data: "+body+"\n\n", "Content-Type", "text/event-stream"),
	} {
		b.Run(name, func(b *testing.B) {
			verifying := newFixture(b, service)
			server := httptest.NewServer(httputil.NewSingleHostReverseProxy(verifying.config.Upstream))
			defer server.Close()
			var times [2][]time.Duration
			for b.Loop() {
				for i, f := range []*fixture{{t: b, url: server.URL}, verifying} {
					start := time.Now()
					f.do("POST", "/mcp", toolCall)
					times[i] = append(times[i], time.Since(start))
				}
			}
			verifying.wantCounts("get_account", map[string]int{"ok": b.N})
			median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[b.N/2].Seconds() * 1000 }
			b.ReportMetric(float64(len(body))/1024, "KiB")
			b.ReportMetric(median(0), "bare-ms")
			b.ReportMetric(median(1)-median(0), "added-ms")
			b.ReportMetric(median(1)/median(0), "times-bare")
		})
	}
}

// BenchmarkLongStream compares the live heap after a tenth of a stream and at its end.
func BenchmarkLongStream(b *testing.B) {
	const frames = 200_000
	frame := fmt.Sprintf("data: {\"method\": \"notifications/message\", \"params\": {\"data\": %q}}\n\n", strings.Repeat("x", 1000))
	f := newFixture(b, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for range frames {
			_, _ = io.WriteString(w, frame)
		}
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	for b.Loop() {
		resp, err := http.Post(f.url+"/mcp", "application/json", strings.NewReader(toolCall))
		if err != nil {
			b.Fatal(err)
		}
		heapAfter := func(n int) float64 {
			if _, err := io.CopyN(io.Discard, resp.Body, int64(n*len(frame))); err != nil {
				b.Fatal(err)
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return float64(stats.HeapAlloc)
		}
		early := heapAfter(frames / 10)
		b.ReportMetric(heapAfter(frames-frames/10)/early, "heap-at-end/at-a-tenth")
		b.ReportMetric(float64(frames*len(frame)>>20), "MiB")
		_ = resp.Body.Close()
	}
}
