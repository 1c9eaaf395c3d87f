package proxy

import (
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/org/verify-action/internal/contracts"
)

// AdminPrefix starts the paths that the proxy answers itself.
const AdminPrefix = "/_verify/"

// Status is the answer of the status route.
type Status struct {
	Observe    bool    `json:"observe"`
	Quarantine []Entry `json:"quarantine"`
	// Recent holds the last violations, oldest first.
	Recent []Violation `json:"recent"`
}

// Violation is a degraded or breaking response or schema that was seen.
type Violation struct {
	Entry
	Outcome contracts.Outcome `json:"outcome"`
}

// Refreshed is the answer of the refresh route.
type Refreshed struct {
	Released []Entry `json:"released"`
}

type recent struct {
	mu   sync.Mutex
	seen []Violation
}

func (r *recent) add(v Violation) {
	const kept = 100
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen = append(r.seen[max(0, len(r.seen)+1-kept):], v)
}

func (r *recent) list() []Violation {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]Violation{}, r.seen...)
}

func (p *Proxy) adminRoutes() http.Handler {
	p.calls = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "verify_contract_calls_total", Help: "Calls through the proxy, by tool or route and by outcome.",
	}, []string{"tool", "outcome"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(p.calls)
	mux := http.NewServeMux()
	mux.Handle("GET "+AdminPrefix+"metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET "+AdminPrefix+"status", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, Status{p.Observe, p.quarantine.list(), p.recent.list()})
	})
	mux.HandleFunc("POST "+AdminPrefix+"refresh", p.refresh)
	return mux
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the caller has gone
}

func (p *Proxy) isAdmin(r *http.Request) bool {
	return p.AdminToken != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+p.AdminToken)) == 1
}

// refresh reads the lock again and releases one tool, or all.
func (p *Proxy) refresh(w http.ResponseWriter, r *http.Request) {
	if !p.isAdmin(r) {
		http.Error(w, "a refresh needs the VERIFY_ADMIN_TOKEN that the proxy was started with", http.StatusUnauthorized)
		return
	}
	contract, err := p.Load()
	if err != nil {
		http.Error(w, "nothing was released: "+err.Error(), http.StatusConflict)
		return
	}
	p.contract.Store(contract)
	tool := r.URL.Query().Get("tool")
	released, err := p.quarantine.release(func(e Entry) bool { return tool == "" || e.Tool == tool })
	if err != nil {
		http.Error(w, "released, but only until a restart: "+err.Error(), http.StatusInternalServerError)
		return
	}
	p.Log.Info("refreshed", "released", len(released))
	writeJSON(w, Refreshed{released})
}
