package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/shop/auth"
	"example.com/shop/store"
)

func newServer() *Server {
	return &Server{
		Store:    store.New(map[string]store.Order{"7": {Item: "kettle"}}),
		Sessions: auth.Sessions{"c": {Name: "customer"}, "a": {Name: "admin", Admin: true}},
	}
}

func call(s *Server, method, token string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, "/orders/7", nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response := httptest.NewRecorder()
	s.Routes().ServeHTTP(response, request)
	return response
}

func TestCustomerSeesOrder(t *testing.T) {
	if body := call(newServer(), "GET", "c").Body.String(); !strings.Contains(body, "kettle") {
		t.Errorf("got %q", body)
	}
}

func TestRejectsStranger(t *testing.T) {
	response := call(newServer(), "GET", "unknown")
	if response.Code != http.StatusUnauthorized || strings.Contains(response.Body.String(), "kettle") {
		t.Errorf("got %d %q", response.Code, response.Body)
	}
}

func TestAdminDeletes(t *testing.T) {
	s := newServer()
	call(s, "DELETE", "a")
	if _, found := s.Store.Get("7"); found {
		t.Error("the order is still there")
	}
}

func TestCustomerCannotDelete(t *testing.T) {
	if code := call(newServer(), "DELETE", "c").Code; code != http.StatusForbidden {
		t.Errorf("got %d", code)
	}
}
