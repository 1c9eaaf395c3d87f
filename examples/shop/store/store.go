// Package store keeps the orders.
package store

import "sync"

// Order is one purchase.
type Order struct {
	Item string `json:"item"`
	Paid bool   `json:"paid"`
}

// Store holds orders by id.
type Store struct {
	mu     sync.Mutex
	orders map[string]Order
}

// New makes a store that holds these orders.
func New(orders map[string]Order) *Store { return &Store{orders: orders} }

// Get gives an order, and whether it exists.
func (s *Store) Get(id string) (Order, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	order, ok := s.orders[id]
	return order, ok
}

// MarkPaid records an order's payment.
func (s *Store) MarkPaid(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if order, ok := s.orders[id]; ok {
		order.Paid = true
		s.orders[id] = order
	}
}

// Delete removes an order.
func (s *Store) Delete(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.orders, id)
}
