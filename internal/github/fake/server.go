// Package fake is a GitHub for tests: an HTTP server with state, backed by real
// git repositories. It enforces GitHub's limits and permissions, fails the test
// on an unknown route or an approving review, and checks every exchange against
// GitHub's OpenAPI description where that is at hand.
package fake

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// T is the part of testing.TB that the server needs.
type T interface {
	Errorf(format string, args ...any)
	Cleanup(func())
}

// Object is a JSON object.
type Object = map[string]any

// Server is one GitHub. Its methods, and those of its repositories and pull
// requests, are safe for concurrent use. Set its fields before the first request.
type Server struct {
	// URL is the root of the web host and of the REST API, which also answers below /api/v3.
	URL string
	// SkipSchema turns the OpenAPI checks off, for load runs.
	SkipSchema bool

	t      T
	mux    *http.ServeMux
	mu     sync.Mutex
	outer  http.Handler
	lastID int64
	calls  []string
	grants map[string]Grant
	repos  map[string]*Repo
	teams  map[string][]string
}

// New starts a server that stops with the test.
func New(t T) *Server {
	s := &Server{t: t, mux: http.NewServeMux(), grants: map[string]Grant{}, repos: map[string]*Repo{}, teams: map[string][]string{}}
	s.outer = http.HandlerFunc(s.route)
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("fake GitHub: unknown route %s %s", r.Method, r.URL.Path)
		http.Error(w, `{"message":"Not Found"}`, http.StatusNotFound)
	})
	s.handleAccess()
	s.handleCheckRuns()
	s.handleComments()
	s.handleContents()
	s.handleIssues()
	s.handleLabels()
	s.handlePulls()
	s.handleReviews()
	s.handleWorkflows()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		outer := s.outer
		s.mu.Unlock()
		outer.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Use puts middleware in front of all that the server does so far.
func (s *Server) Use(middleware func(next http.Handler) http.Handler) {
	defer s.lock()()
	s.outer = middleware(s.outer)
}

// Calls lists the requests that reached a route, each as "GET /repos/o/r/pulls/1".
func (s *Server) Calls() []string {
	defer s.lock()()
	return slices.Clone(s.calls)
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	for _, prefix := range []string{"/api/v3", "/api"} {
		if strings.HasPrefix(r.URL.Path, prefix+"/") {
			http.StripPrefix(prefix, s.mux).ServeHTTP(w, r)
			return
		}
	}
	s.mux.ServeHTTP(w, r)
}

// Call is one request to a route.
type Call struct {
	*http.Request
	Data  []byte
	Grant Grant
	// Repo is set on routes with {owner} and {repo}.
	Repo *Repo
}

// Decode reads the request's JSON body. A body of the wrong shape leaves v as
// it is, for the route's own checks to refuse.
func (c *Call) Decode(v any) { _ = json.Unmarshal(c.Data, v) }

// Int gives a wildcard of the route as a number, or 0.
func (c *Call) Int(name string) int64 {
	n, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return n
}

// Reply is a route's answer. Body is written as JSON.
type Reply struct {
	Status int
	Body   any
	Header http.Header
}

// Fail gives an error as GitHub words it.
func Fail(status int, message string) Reply {
	return Reply{Status: status, Body: Object{"message": message, "documentation_url": "https://docs.github.com/rest"}}
}

func ok(body any) Reply { return Reply{Status: http.StatusOK, Body: body} }

func notFound() Reply { return Fail(http.StatusNotFound, "Not Found") }

func invalid(message string) Reply { return Fail(http.StatusUnprocessableEntity, message) }

// Handle adds a route. pattern is as for http.ServeMux. permission, such as
// "checks:write", is what the caller's token must hold; with "" the handler
// does its own authentication. Handlers run one at a time, under the server's
// lock, so they use only its unexported methods.
func (s *Server) Handle(pattern, permission string, handler func(*Call) Reply) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body) // a cut body is bad JSON
		reply, body := s.serve(&Call{Request: r, Data: data}, permission, handler)
		if !s.SkipSchema {
			r.Body = io.NopCloser(bytes.NewReader(data))
			var err error
			if body, err = conform(r, reply.Status, body); err != nil {
				s.t.Errorf("fake GitHub: %s %s breaks the OpenAPI description: %v", r.Method, r.URL.Path, err)
			}
		}
		for name, values := range reply.Header {
			w.Header()[name] = values
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		_, _ = w.Write(body) // the client may have left
	})
}

func (s *Server) serve(c *Call, permission string, handler func(*Call) Reply) (Reply, []byte) {
	defer s.lock()()
	s.calls = append(s.calls, c.Method+" "+c.URL.Path)
	reply, refused := s.admit(c, permission)
	if !refused {
		reply = handler(c)
	}
	if reply.Body == nil {
		return reply, nil
	}
	body, err := json.Marshal(reply.Body)
	if err != nil {
		s.t.Errorf("fake GitHub: %v", err)
	}
	return reply, body
}

// page answers with the page of items that the call asks for.
func page[T any](c *Call, items []T, render func(T) Object) Reply {
	query := c.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	size = min(size, 100)
	number, _ := strconv.Atoi(query.Get("page"))
	number = max(number, 1)
	objects := []Object{}
	for _, item := range items[min((number-1)*size, len(items)):min(number*size, len(items))] {
		objects = append(objects, render(item))
	}
	reply := ok(objects)
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		reply.Header = http.Header{"Link": {fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.Path, query.Encode())}}
	}
	return reply
}
