//go:build go1.21

package probe

import "reflect"

// A chain is a router's context that holds a request's handlers and its place
// among them, as gin's does. A middleware refuses by moving the place past the end.
const (
	ChainHandlers = "handlers"
	ChainIndex    = "index"
)

func chainField(context reflect.Value, name string) reflect.Value {
	return exposed(context.Elem().FieldByName(name))
}

// embeddedChain gives the framework's context, where a project has wrapped it in one of its own.
func embeddedChain(context reflect.Value) reflect.Value {
	field, _ := context.Type().Elem().FieldByName(ChainHandlers)
	if len(field.Index) < 2 {
		return context
	}
	return exposed(context.Elem().FieldByIndex(field.Index[:len(field.Index)-1]))
}

// Chain stands in for a middleware whose one parameter is a chain.
func Chain[F any](m Middleware, link F) F {
	return replace(link, m.chain).(F)
}

func (m Middleware) chain(f reflect.Value, args []reflect.Value) []reflect.Value {
	handlers, index := chainField(args[0], ChainHandlers), chainField(args[0], ChainIndex)
	at := int(index.Int())
	m.serve([]reflect.Value{embeddedChain(args[0])}, func(r *request, _ []reflect.Value) bool {
		if at >= 0 && at+1 < handlers.Len() {
			defer handlers.Set(copyOf(handlers))
			handlers.Set(announcing(handlers, at+1, r))
		}
		invoke(f, args)
		return r.passed.Load() || int(index.Int()) <= handlers.Len()
	}, func() { index.SetInt(int64(at)) })
	return nil
}

// announcing copies a list of handlers, and has the one at next pass the request.
func announcing(handlers reflect.Value, next int, r *request) reflect.Value {
	own := reflect.MakeSlice(handlers.Type(), handlers.Len(), handlers.Len())
	reflect.Copy(own, handlers)
	own.Index(next).Set(surround(handlers.Index(next), func(f reflect.Value, args []reflect.Value) []reflect.Value {
		r.pass(args)
		return invoke(f, args)
	}))
	return own
}

// Abort runs a statement that ends a chain. Where the exit is to be lost, the
// statement still writes its response, but the chain goes on.
func (s Spot) Abort(chain any, statement func()) {
	if s.Stay() {
		index := chainField(reflect.ValueOf(chain), ChainIndex)
		defer index.SetInt(index.Int())
	}
	statement()
}
