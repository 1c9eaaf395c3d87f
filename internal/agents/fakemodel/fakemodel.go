// Package fakemodel is a scripted model behind both providers' HTTP APIs, for tests.
package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// What each reply reports that it used.
const (
	InputTokens  = 100
	OutputTokens = 20
)

// Reply is what the model says: text, or a call of Tool with Args.
type Reply struct {
	Text string
	Tool string
	Args map[string]any
	// Cost is reported over the OpenAI API only.
	Cost float64
	// Status, if set, makes the reply an error with Text as its message.
	Status int
}

// Request is what a client sent.
type Request struct {
	Model, Key, Body string
}

// Server answers each model name from a script of its own. The last reply of a
// script repeats.
type Server struct {
	URL string

	mu       sync.Mutex
	scripts  map[string][]Reply
	requests []Request
}

// New starts a server that ends with the test.
func New(t testing.TB, scripts map[string][]Reply) *Server {
	s := &Server{scripts: scripts}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests gives what has been sent to one model so far.
func (s *Server) Requests(model string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return r.Model != model })
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short body names no model
	request := Request{Body: string(body), Key: r.Header.Get("X-Api-Key") + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}
	var named struct{ Model string }
	_ = json.Unmarshal(body, &named)
	request.Model = named.Model
	reply, id := s.next(request)

	w.Header().Set("Content-Type", "application/json")
	var response object
	switch {
	case reply.Status != 0:
		w.WriteHeader(reply.Status)
		response = object{"error": object{"message": reply.Text}}
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		response = reply.completion(id)
	case r.URL.Path == "/v1/messages":
		response = reply.message(id)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
	_ = json.NewEncoder(w).Encode(response)
}

func (s *Server) next(request Request) (Reply, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	script := s.scripts[request.Model]
	if len(script) == 0 {
		return Reply{Status: http.StatusNotFound, Text: "no such model"}, ""
	}
	s.scripts[request.Model] = script[min(1, len(script)-1):]
	return script[0], fmt.Sprintf("call_%d", len(s.requests))
}

func (r Reply) completion(id string) object {
	message := object{"role": "assistant", "content": r.Text}
	if r.Tool != "" {
		args, _ := json.Marshal(r.Args) // scripts hold plain values
		message["tool_calls"] = []object{{"id": id, "type": "function", "function": object{"name": r.Tool, "arguments": string(args)}}}
	}
	return object{
		"choices": []object{{"message": message}},
		"usage":   object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "cost": r.Cost},
	}
}

func (r Reply) message(id string) object {
	block := object{"type": "text", "text": r.Text}
	if r.Tool != "" {
		block = object{"type": "tool_use", "id": id, "name": r.Tool, "input": r.Args}
	}
	return object{
		"type": "message", "role": "assistant", "content": []object{block},
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
	}
}
