//go:build go1.21

package probe

import (
	"reflect"
	"sync/atomic"
)

// Middleware describes a guard that stands in front of a handler. It refuses a
// request by not handing it on.
type Middleware struct {
	Spot Spot
	// Next is the index of the parameter that takes the handler.
	Next int
	// In and Out are set where the handler, or the guarded handler, is an interface.
	// Each turns it into a struct that implements it by one function field a method.
	In, Out any
	// Gate is set where a request may carry an http.ResponseWriter.
	Gate func(writer any) Held
}

// request is one request on its way through a middleware.
type request struct {
	passed atomic.Bool
	held   *hold
}

// pass notes that the request is handed on, with these arguments.
func (r *request) pass(args []reflect.Value) {
	r.passed.Store(true)
	r.held.release(args)
}

// serve takes one request through the middleware. guarded runs the middleware
// and reports whether it handed the request on; skip goes round it.
func (m Middleware) serve(args []reflect.Value, guarded func(*request, []reflect.Value) bool, skip func()) {
	a := m.Spot.arrive()
	a.record(Reached)
	defer Watch()
	if a.mutant == dead {
		act()
		skip()
		return
	}
	r, own := &request{}, append([]reflect.Value(nil), args...)
	if a.mutant == ignored && m.Gate != nil {
		r.held = holdResponse(own, m.Gate)
	}
	if guarded(r, own) {
		r.held.release(nil)
		return
	}
	a.record(Refused)
	if a.mutant == ignored {
		act()
		r.held.discard()
		skip()
	}
}

// Intercept stands in for a middleware that is given the handler with each
// request, as a gRPC interceptor is.
func Intercept[F any](m Middleware, interceptor F) F {
	return replace(interceptor, m.intercept).(F)
}

func (m Middleware) intercept(f reflect.Value, args []reflect.Value) (results []reflect.Value) {
	m.serve(args, func(r *request, args []reflect.Value) bool {
		args[m.Next] = surround(args[m.Next], func(next reflect.Value, args []reflect.Value) []reflect.Value {
			r.pass(args)
			return invoke(next, args)
		})
		results = invoke(f, args)
		return r.passed.Load()
	}, func() { results = forward(args[m.Next], f.Type(), args) })
	return results
}

// Hook stands in for a function that lets a command run by returning no error.
func Hook[F any](m Middleware, hook F) F {
	return replace(hook, m.hook).(F)
}

func (m Middleware) hook(f reflect.Value, args []reflect.Value) (results []reflect.Value) {
	m.serve(args, func(_ *request, args []reflect.Value) bool {
		results = invoke(f, args)
		return results[len(results)-1].IsNil()
	}, func() { results = zeros(f.Type()) })
	return results
}

// Wrap stands in for a function that takes a handler and gives a guarded one.
func Wrap[F any](m Middleware, wrap F) F {
	return replace(wrap, m.wrap).(F)
}

// wrapping is one handler inside one middleware.
type wrapping struct {
	Middleware
	key  string
	next map[string]reflect.Value
	// strays counts the calls of next from goroutines that belong to no request.
	strays atomic.Int64
}

func (m Middleware) wrap(f reflect.Value, args []reflect.Value) []reflect.Value {
	if args[m.Next].IsNil() {
		return invoke(f, args)
	}
	w := &wrapping{Middleware: m, key: m.Spot[0].Key, next: map[string]reflect.Value{}}
	args[m.Next] = eachMethod(args[m.Next], m.In, func(name string, next reflect.Value) around {
		w.next[name] = next
		return w.handOn
	})
	results := invoke(f, args)
	if !results[0].IsNil() {
		results[0] = eachMethod(results[0], m.Out, w.guard)
	}
	return results
}

// eachMethod replaces a handler's methods, or the function that it is.
func eachMethod(handler reflect.Value, adapter any, body func(name string, f reflect.Value) around) reflect.Value {
	if adapter == nil {
		return surround(handler, body("", handler))
	}
	methods := copyOf(reflect.ValueOf(adapter).Call([]reflect.Value{handler})[0])
	for i := 0; i < methods.NumField(); i++ {
		method := reflect.ValueOf(methods.Field(i).Interface())
		methods.Field(i).Set(surround(method, body(methods.Type().Field(i).Name, method)))
	}
	return methods.Convert(handler.Type())
}

// guard gives the body of one method of the guarded handler.
func (w *wrapping) guard(name string, _ reflect.Value) around {
	next, ok := w.next[name]
	if !ok && len(w.next) != 1 {
		return invoke
	}
	for _, only := range w.next {
		if !ok {
			next = only
		}
	}
	return func(f reflect.Value, args []reflect.Value) (results []reflect.Value) {
		w.serve(args, func(r *request, args []reflect.Value) bool {
			strays := w.strays.Load()
			defer w.begin(r).pop()
			results = invoke(f, args)
			return r.passed.Load() || w.strays.Load() != strays
		}, func() { results = forward(next, f.Type(), args) })
		return results
	}
}

func (w *wrapping) begin(r *request) *frame {
	state.mu.Lock()
	defer state.mu.Unlock()
	f := push(w.key)
	f.request = r
	return f
}

func (w *wrapping) handOn(next reflect.Value, args []reflect.Value) []reflect.Value {
	var r *request
	state.mu.Lock()
	if f := state.frames[label()].find(w.key); f != nil {
		r = f.request
	}
	state.mu.Unlock()
	if r != nil {
		r.pass(args)
	} else {
		w.strays.Add(1)
	}
	return invoke(next, args)
}
