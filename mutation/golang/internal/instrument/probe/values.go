//go:build go1.21

package probe

import (
	"context"
	"reflect"
	"unsafe"
)

var (
	errorType   = reflect.TypeOf((*error)(nil)).Elem()
	contextType = reflect.TypeOf((*context.Context)(nil)).Elem()
)

// around is the body of a function that stands in for the function f.
type around func(f reflect.Value, args []reflect.Value) []reflect.Value

// replace gives a function of f's type that runs body. Outside a run, and for a
// nil function, it gives f.
func replace(f any, body around) any {
	if state.log == nil {
		return f
	}
	return surround(reflect.ValueOf(f), body).Interface()
}

func surround(f reflect.Value, body around) reflect.Value {
	if f.IsNil() {
		return f
	}
	return reflect.MakeFunc(f.Type(), func(args []reflect.Value) []reflect.Value { return body(f, args) })
}

// invoke calls f with arguments as reflect.MakeFunc hands them over.
func invoke(f reflect.Value, args []reflect.Value) []reflect.Value {
	if f.Type().IsVariadic() {
		return f.CallSlice(args)
	}
	return f.Call(args)
}

// forward calls next in place of a function of type t, whose signature may differ.
func forward(next reflect.Value, t reflect.Type, args []reflect.Value) []reflect.Value {
	in := make([]reflect.Value, next.Type().NumIn())
	for i := range in {
		in[i] = reflect.Zero(next.Type().In(i))
	}
	return fill(zeros(t), invoke(next, fill(in, args)))
}

// fill replaces each of the zero values by the first unused source that suits
// it, or else by a stand-in.
func fill(values, sources []reflect.Value) []reflect.Value {
	sources = append([]reflect.Value(nil), sources...)
	for i, value := range values {
		if j := suiting(value.Type(), sources); j >= 0 {
			values[i] = sources[j].Convert(value.Type())
			sources = append(sources[:j], sources[j+1:]...)
		} else {
			values[i] = standIn(value.Type(), nil)
		}
	}
	return values
}

func zeros(function reflect.Type) []reflect.Value {
	results := make([]reflect.Value, function.NumOut())
	for i := range results {
		results[i] = reflect.Zero(function.Out(i))
	}
	return results
}

// suiting gives the index of the value that best serves as a t, or -1.
func suiting(t reflect.Type, values []reflect.Value) int {
	for i, value := range values {
		if value.Type() == t {
			return i
		}
	}
	for i, value := range values {
		if t.Kind() == reflect.Interface && t.NumMethod() > 0 && value.Type().Implements(t) {
			return i
		}
	}
	return -1
}

// standIn gives a value for data that a guard did not produce: one of its
// inputs, or else an empty value that can be used without a panic.
func standIn(t reflect.Type, args []reflect.Value) reflect.Value {
	if i := suiting(t, args); i >= 0 && t.Kind() != reflect.Bool {
		return args[i].Convert(t)
	}
	switch {
	case t == contextType:
		return convert(context.Background(), t)
	case t.Kind() == reflect.Pointer && !t.Implements(errorType):
		return reflect.New(t.Elem()).Convert(t)
	case t.Kind() == reflect.Map:
		return reflect.MakeMap(t)
	case t.Kind() == reflect.Func:
		return reflect.MakeFunc(t, func([]reflect.Value) []reflect.Value { return zeros(t) })
	}
	return reflect.Zero(t)
}

func convert(value any, t reflect.Type) reflect.Value {
	if value == nil {
		return reflect.Zero(t)
	}
	return reflect.ValueOf(value).Convert(t)
}

func equal(got reflect.Value, value any) bool {
	want := convert(value, got.Type())
	if want.IsZero() {
		return got.IsZero()
	}
	return reflect.DeepEqual(got.Interface(), want.Interface())
}

// exposed gives a field of an addressable struct as a value that can be read and set.
func exposed(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

// copyOf gives an addressable shallow copy.
func copyOf(value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	return copied
}
