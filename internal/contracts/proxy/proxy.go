// Package proxy puts the contract verifier in front of a running service.
package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/contracts/wire"
)

// maxRequest is the largest request body that is read to learn which call it makes.
const maxRequest = 8 << 20

// Config says what a Proxy stands in front of, and how.
type Config struct {
	Upstream *url.URL
	// Load reads the contract from the lock: at the start, and at each refresh.
	Load func() (*contracts.Contract, error)
	// StateFile keeps the quarantine across restarts.
	StateFile string
	// AdminToken is what a refresh must present. With none, every refresh is refused.
	AdminToken string
	// Observe records and counts, and neither blocks nor quarantines.
	Observe bool
	Log     *slog.Logger
}

// Proxy is the handler.
type Proxy struct {
	Config
	contract   atomic.Pointer[contracts.Contract]
	quarantine *quarantine
	calls      *prometheus.CounterVec
	recent     recent
	admin      http.Handler
	forward    *httputil.ReverseProxy
}

// New loads the contract and the quarantine.
func New(config Config) (*Proxy, error) {
	p := &Proxy{Config: config}
	contract, err := config.Load()
	if err != nil {
		return nil, err
	}
	p.contract.Store(contract)
	if p.quarantine, err = openQuarantine(config.StateFile); err != nil {
		return nil, err
	}
	p.admin = p.adminRoutes()
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy, transport.DisableCompression, transport.MaxIdleConnsPerHost = nil, true, 100
	p.forward = &httputil.ReverseProxy{
		Transport: transport, Rewrite: p.rewrite, ModifyResponse: p.inspect, ErrorHandler: p.upstreamFailed,
		ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}
	return p, nil
}

// exchange is one HTTP request whose response is to be judged.
type exchange struct {
	*Proxy
	contract *contracts.Contract
	// route is the call that a plain request makes. waiting holds the MCP requests
	// whose responses have yet to be seen.
	route   *contracts.Call
	waiting []wire.Message
	batch   bool
}

type exchangeKey struct{}

func exchangeOf(r *http.Request) *exchange {
	x, _ := r.Context().Value(exchangeKey{}).(*exchange)
	return x
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, AdminPrefix) {
		p.admin.ServeHTTP(w, r)
		return
	}
	x := p.begin(r)
	if x == nil {
		p.forward.ServeHTTP(w, r)
		return
	}
	if reason := x.checkQuarantine(); reason != "" {
		status, body := x.refusal(http.StatusServiceUnavailable, reason)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(body)
		return
	}
	p.forward.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x)))
}

// begin works out which calls a request makes. It gives nil for one that is none
// of the contract's business.
func (p *Proxy) begin(r *http.Request) *exchange {
	x := &exchange{Proxy: p, contract: p.contract.Load()}
	var body []byte
	if r.ContentLength != 0 && !strings.Contains(r.Header.Get("Content-Type"), "grpc") {
		var err error
		if body, err = io.ReadAll(io.LimitReader(r.Body, maxRequest)); err != nil || len(body) == maxRequest {
			r.Body = rejoin(body, r.Body)
		} else {
			// The server closes its own body once the response starts, and a late read
			// of that would cut the response short.
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
	}
	messages, _, batch := wire.Messages(body)
	for _, m := range messages {
		if len(m.ID) > 0 && (m.Method == wire.ListTools || m.Call().Tool != "") {
			x.waiting, x.batch = append(x.waiting, m), batch
		}
	}
	if len(x.waiting) > 0 {
		return x
	}
	args, err := contracts.Decode(body)
	if err != nil && len(body) > 0 {
		args = string(body) // no pin is for such a body
	}
	x.route = &contracts.Call{Method: r.Method, Target: r.URL.RequestURI(), Args: args}
	if _, op := x.contract.Find(*x.route); op != nil {
		return x
	}
	if len(body) == maxRequest {
		x.count(*x.route, skippedLarge)
	} else if (len(messages) == 0 || messages[0].Method == "") && r.Header.Get("Mcp-Session-Id") == "" {
		x.count(*x.route, contracts.Unverified)
	}
	return nil
}

// rejoin gives a body whose start has been read already.
func rejoin(start []byte, rest io.ReadCloser) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), rest), rest}
}

// pending gives the calls that have not been judged.
func (x *exchange) pending() []contracts.Call {
	if x.route != nil {
		return []contracts.Call{*x.route}
	}
	var calls []contracts.Call
	for _, m := range x.waiting {
		if call := m.Call(); call.Tool != "" {
			calls = append(calls, call)
		}
	}
	return calls
}

// checkQuarantine says why the request must not be forwarded, if it must not.
func (x *exchange) checkQuarantine() string {
	for _, call := range x.pending() {
		name, _ := x.contract.Find(call)
		if entry, held := x.quarantine.holds(name); held && !x.Observe {
			x.count(call, quarantined)
			return fmt.Sprintf("%s is in quarantine for its %s: %s", name, entry.Source, entry.Reason)
		}
	}
	return ""
}

// refusal gives the answer that stands in for the whole response.
func (x *exchange) refusal(status int, reason string) (int, []byte) {
	if x.route != nil {
		body, _ := json.Marshal(map[string]string{"error": "verify: " + reason})
		return status, body
	}
	var errs []json.RawMessage
	for _, m := range x.waiting {
		errs = append(errs, rpcError(m.ID, reason))
	}
	return http.StatusOK, joinMessages(errs, x.batch)
}

func rpcError(id json.RawMessage, reason string) json.RawMessage {
	const internalError = -32603
	text, _ := json.Marshal(map[string]any{
		"jsonrpc": "2.0", "id": id, "error": map[string]any{"code": internalError, "message": "verify: " + reason},
	})
	return text
}

func joinMessages(texts []json.RawMessage, batch bool) []byte {
	if !batch {
		return texts[0]
	}
	joined, _ := json.Marshal(texts) // each was read or written as JSON
	return joined
}

func (p *Proxy) rewrite(r *httputil.ProxyRequest) {
	r.SetURL(p.Upstream)
	r.SetXForwarded()
	if exchangeOf(r.In) != nil {
		r.Out.Header.Set("Accept-Encoding", readableEncodings(r.In.Header))
		r.Out.Header.Del("Range")
	}
}

func (p *Proxy) upstreamFailed(w http.ResponseWriter, r *http.Request, err error) {
	if x := exchangeOf(r); x != nil {
		x.giveUp(upstreamError)
	}
	p.Log.Warn("the service failed", "error", err)
	http.Error(w, "verify: the service failed: "+err.Error(), http.StatusBadGateway)
}
