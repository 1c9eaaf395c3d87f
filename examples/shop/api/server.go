// Package api serves the shop over HTTP.
package api

import (
	"encoding/json"
	"io"
	"net/http"

	"example.com/shop/auth"
	"example.com/shop/store"
)

// Server holds what the handlers need.
type Server struct {
	Store      *store.Store
	Sessions   auth.Sessions
	HookSecret []byte
}

// Routes gives the shop's handler.
func (s *Server) Routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders/{id}", s.getOrder)
	mux.HandleFunc("DELETE /orders/{id}", s.deleteOrder)
	mux.HandleFunc("POST /hooks/payment", s.paymentHook)
	return mux
}

func (s *Server) getOrder(w http.ResponseWriter, r *http.Request) {
	if !auth.Check(s.Sessions, r) {
		http.Error(w, "sign in first", http.StatusUnauthorized)
		return
	}
	order, found := s.Store.Get(r.PathValue("id"))
	if !found {
		http.NotFound(w, r)
		return
	}
	_ = json.NewEncoder(w).Encode(order)
}

func (s *Server) deleteOrder(w http.ResponseWriter, r *http.Request) {
	if !auth.CanDelete(s.Sessions.User(r)) {
		http.Error(w, "admins only", http.StatusForbidden)
		return
	}
	s.Store.Delete(r.PathValue("id"))
	w.WriteHeader(http.StatusNoContent)
}

func (s *Server) paymentHook(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<10))
	if err != nil {
		http.Error(w, "unreadable body", http.StatusBadRequest)
		return
	}
	if !auth.ValidSignature(s.HookSecret, body, r.Header.Get("X-Signature")) {
		http.Error(w, "bad signature", http.StatusUnauthorized)
		return
	}
	s.Store.MarkPaid(string(body))
}
