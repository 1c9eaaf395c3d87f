//go:build go1.21

package probe

import (
	"bytes"
	"maps"
	"reflect"
)

// Held is a response writer that keeps back what it is given.
type Held interface {
	open()
	discard()
}

// responseWriter is http.ResponseWriter. Its header is a type parameter so that
// programs without net/http need not link it.
type responseWriter[H any] interface {
	Header() H
	Write([]byte) (int, error)
	WriteHeader(int)
}

type gate[H ~map[string][]string] struct {
	responseWriter[H]
	header  H // as it was at first
	opened  bool
	pending []func()
}

// Gate holds back an http.ResponseWriter. H is http.Header.
func Gate[H ~map[string][]string](writer any) Held {
	w := writer.(responseWriter[H])
	return &gate[H]{responseWriter: w, header: maps.Clone(w.Header())}
}

func (g *gate[H]) later(write func()) {
	if g.opened {
		write()
	} else {
		g.pending = append(g.pending, write)
	}
}

func (g *gate[H]) Write(data []byte) (int, error) {
	data = bytes.Clone(data)
	g.later(func() { _, _ = g.responseWriter.Write(data) }) // a held write has nobody to tell
	return len(data), nil
}

func (g *gate[H]) WriteHeader(status int) { g.later(func() { g.responseWriter.WriteHeader(status) }) }

func (g *gate[H]) Flush() {
	if flusher, ok := g.responseWriter.(interface{ Flush() }); ok {
		g.later(flusher.Flush)
	}
}

func (g *gate[H]) open() {
	for _, write := range g.pending {
		write()
	}
	g.opened, g.pending = true, nil
}

func (g *gate[H]) discard() {
	clear(g.Header())
	maps.Copy(g.Header(), g.header)
}

// hold keeps a middleware's response back until it is known not to be a refusal.
// A nil hold does nothing.
type hold struct {
	gate   Held
	writer reflect.Value
	// For a writer inside a router's context: its field, the struct that has the
	// field, and a copy of that struct, which also notes what has been written.
	field, owner, before reflect.Value
}

// holdResponse puts a gate in place of the response writer among args, or inside one.
func holdResponse(args []reflect.Value, gate func(any) Held) *hold {
	for i, arg := range args {
		if isWriter(arg) {
			h := &hold{gate: gate(arg.Interface()), writer: arg}
			args[i] = convert(h.gate, arg.Type())
			return h
		}
	}
	for _, arg := range args {
		if owner, field := findWriter(arg, 1); field.IsValid() {
			h := &hold{gate: gate(field.Interface()), writer: copyOf(field), field: field, owner: owner, before: copyOf(owner)}
			field.Set(reflect.ValueOf(h.gate))
			return h
		}
	}
	return nil
}

func isWriter(v reflect.Value) bool {
	return v.Type().PkgPath() == "net/http" && v.Type().Name() == "ResponseWriter" && !v.IsNil()
}

// findWriter finds the first response writer in a struct, or up to depth structs below it.
func findWriter(v reflect.Value, depth int) (owner, field reflect.Value) {
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	if v.Kind() != reflect.Struct || !v.CanAddr() {
		return owner, field
	}
	for i := 0; i < v.NumField() && !field.IsValid(); i++ {
		if member := exposed(v.Field(i)); isWriter(member) {
			return v, member
		} else if depth > 0 {
			owner, field = findWriter(member, depth-1)
		}
	}
	return owner, field
}

// release lets the response through, and takes the gate out of args.
func (h *hold) release(args []reflect.Value) {
	if h == nil {
		return
	}
	h.gate.open()
	if h.is(h.field) {
		h.field.Set(h.writer)
	}
	for i, arg := range args {
		if h.is(arg) {
			args[i] = h.writer
		}
	}
}

func (h *hold) is(v reflect.Value) bool {
	return v.IsValid() && isWriter(v) && v.Interface() == any(h.gate)
}

// discard undoes all that was written.
func (h *hold) discard() {
	if h == nil {
		return
	}
	h.gate.discard()
	if h.owner.IsValid() {
		h.owner.Set(h.before)
	}
}
