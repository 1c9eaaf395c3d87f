//go:build go1.21

package probe

import "reflect"

// A link is a middleware that hands a request on by the method Next of its
// context, as fiber's does. That moves the context's place among routes and handlers.
const (
	LinkRoute   = "indexRoute"
	LinkHandler = "indexHandler"
)

const statusOK = 200

// Link stands in for a middleware whose one parameter is such a context.
func Link[F any](m Middleware, link F) F {
	return replace(link, m.link).(F)
}

func (m Middleware) link(f reflect.Value, args []reflect.Value) (results []reflect.Value) {
	context := reflect.ValueOf(args[0].Interface())
	place := func() [2]int64 {
		return [2]int64{context.Elem().FieldByName(LinkRoute).Int(), context.Elem().FieldByName(LinkHandler).Int()}
	}
	refused := false
	m.serve(nil, func(*request, []reflect.Value) bool {
		before := place()
		results = invoke(f, args)
		refused = place() == before
		return !refused
	}, func() {
		if refused {
			response := context.MethodByName("Response").Call(nil)[0]
			response.MethodByName("ResetBody").Call(nil)
			response.MethodByName("SetStatusCode").Call([]reflect.Value{reflect.ValueOf(statusOK)})
		}
		results = context.MethodByName("Next").Call(nil)
	})
	return results
}
