//go:build go1.21

package probe

import (
	"reflect"
	"strings"
)

const (
	junk = "Zq"
	// A large text or list is longer than the true one, and a large number is beyond every process id.
	largeText, largeNumber = 500, 10_000_000
	// forgedDepth bounds the forging of types and values that hold themselves.
	forgedDepth = 6
)

// Forges reports whether the run replaces a function's results.
func Forges(function string) bool { return state.forged == function }

// Forge gives a wrong value in place of a result of a function in the package pkg; see mutation.Forging.
func Forge[T any](result T, pkg string) T {
	forger{pkg: pkg, large: state.forging == "large", fill: state.forging == "fill"}.forge(reflect.ValueOf(&result).Elem(), forgedDepth)
	return result
}

type forger struct {
	pkg         string
	large, fill bool
}

// forge sets v, and alters nothing that v points to. It leaves errors as they are,
// and other packages' unexported fields.
func (f forger) forge(v reflect.Value, depth int) {
	if depth == 0 || v.Type().Implements(errorType) {
		return
	}
	switch t := v.Type(); t.Kind() {
	case reflect.Struct:
		for i := 0; i < t.NumField(); i++ {
			if field := t.Field(i); field.IsExported() || field.PkgPath == f.pkg {
				f.forge(exposed(v.Field(i)), depth-1)
			}
		}
	case reflect.Array:
		for i := 0; i < v.Len(); i++ {
			f.forge(v.Index(i), depth-1)
		}
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(t.Elem()))
		}
		v.Set(f.forged(v.Elem(), depth).Addr())
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(f.forged(v.Elem(), depth))
		} else if t.NumMethod() == 0 {
			v.Set(reflect.ValueOf(junk))
		}
	case reflect.Slice, reflect.Map:
		if !f.fill || v.Len() == 0 {
			v.Set(f.collection(v, depth))
		}
	default:
		if !f.fill || v.IsZero() {
			f.plain(v)
		}
	}
}

func (f forger) forged(v reflect.Value, depth int) reflect.Value {
	v = copyOf(v)
	f.forge(v, depth-1)
	return v
}

// collection gives a slice or a map of one made-up item. A large one has the true items too, each forged.
func (f forger) collection(v reflect.Value, depth int) reflect.Value {
	t := v.Type()
	extra := f.forged(reflect.Zero(t.Elem()), depth)
	if t.Kind() == reflect.Slice {
		items := reflect.Zero(t)
		for i := 0; f.large && i < v.Len(); i++ {
			items = reflect.Append(items, f.forged(v.Index(i), depth))
		}
		return reflect.Append(items, extra)
	}
	items := reflect.MakeMap(t)
	items.SetMapIndex(f.forged(reflect.Zero(t.Key()), depth), extra)
	for entry := v.MapRange(); f.large && entry.Next(); {
		items.SetMapIndex(entry.Key(), f.forged(entry.Value(), depth))
	}
	return items
}

func (f forger) plain(v reflect.Value) {
	switch t := v.Type(); {
	case t.Kind() == reflect.Bool:
		v.SetBool(!v.Bool())
	case t.Kind() == reflect.String && f.large:
		v.SetString(strings.Repeat(junk, v.Len()/len(junk)+largeText))
	case t.Kind() == reflect.String:
		v.SetString(junk)
	case t.Kind() == reflect.Func:
		v.Set(standIn(t, nil))
	case v.CanInt() || v.CanUint() || v.CanFloat():
		n := 1
		if f.large && t.Bits() >= 32 {
			n = largeNumber
		} else if f.large {
			n = 1<<(t.Bits()-1) - 2
		}
		if v.Equal(convert(n, t)) {
			n++
		}
		v.Set(convert(n, t))
	}
}
