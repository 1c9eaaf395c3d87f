package fake

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Faults makes a share of the API's calls fail, in each of GitHub's ways.
type Faults struct {
	mu       sync.Mutex
	share    float64
	random   *rand.Rand
	injected int
}

// InjectFaults fails about this share of the calls from now on.
func (s *Server) InjectFaults(share float64, seed uint64) *Faults {
	f := &Faults{share: share, random: rand.New(rand.NewPCG(seed, seed))}
	s.Use(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f.serve(w, r, next) })
	})
	return f
}

// Stop ends the faults, and gives the number of calls that were failed.
func (f *Faults) Stop() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.share = 0
	return f.injected
}

type fault int

const (
	noFault fault = iota
	refusedByServer
	lostAnswer
	primaryLimit
	secondaryLimit
)

func (f *Faults) draw(r *http.Request) fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	if strings.Contains(r.URL.Path, ".git/") || f.random.Float64() >= f.share {
		return noFault
	}
	f.injected++
	return 1 + fault(f.random.IntN(int(secondaryLimit)))
}

func (f *Faults) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	reply := Fail(http.StatusBadGateway, "Server Error")
	switch f.draw(r) {
	case noFault:
		next.ServeHTTP(w, r)
		return
	case refusedByServer:
	case lostAnswer:
		next.ServeHTTP(httptest.NewRecorder(), r)
	case primaryLimit:
		w.Header().Set("X-Ratelimit-Remaining", "0")
		w.Header().Set("X-Ratelimit-Reset", strconv.FormatInt(time.Now().Unix()+1, 10))
		reply = Fail(http.StatusForbidden, "API rate limit exceeded")
	case secondaryLimit:
		w.Header().Set("Retry-After", "1")
		reply = Reply{Status: http.StatusTooManyRequests, Body: Object{
			"message":           "You have exceeded a secondary rate limit",
			"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
		}}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	_ = json.NewEncoder(w).Encode(reply.Body) // the client may have left
}
