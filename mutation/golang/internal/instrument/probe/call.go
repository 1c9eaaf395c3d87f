//go:build go1.21

package probe

import "reflect"

// Verdict says how to read a guard's results.
type Verdict struct {
	// Index is the result that carries the verdict, and Err the guard's own error or -1.
	Index, Err int
	// Allow is a verdict that allows. If Refuse is set, it is the only one that
	// refuses. A set value is a slice of one, since nil is a value too.
	Allow, Refuse []any
}

// Call gives a function that stands in for guard at the spot. A guard with no
// results refuses by panicking.
func Call[F any](s Spot, v Verdict, guard F) F {
	return replace(guard, func(f reflect.Value, args []reflect.Value) []reflect.Value {
		return v.call(s.arrive(), f, args)
	}).(F)
}

func (v Verdict) call(a arrival, guard reflect.Value, args []reflect.Value) []reflect.Value {
	a.record(Reached)
	if a.mutant == dead {
		return v.allow(zeros(guard.Type()), args)
	}
	if guard.Type().NumOut() == 0 {
		callVoid(a, guard, args)
		return nil
	}
	results := invoke(guard, args)
	switch {
	case v.Err >= 0 && !results[v.Err].IsZero():
		a.record(Erred)
		if a.mutant == failOpen {
			return v.allow(results, args)
		}
	case v.refuses(results[v.Index]):
		a.record(Refused)
		if a.mutant == ignored {
			return v.allow(results, args)
		}
	}
	return results
}

func callVoid(a arrival, guard reflect.Value, args []reflect.Value) {
	returned := false
	defer func() {
		if !returned {
			a.record(Refused)
		}
	}()
	invoke(guard, args)
	returned = true
}

func (v Verdict) refuses(verdict reflect.Value) bool {
	if v.Refuse != nil {
		return equal(verdict, v.Refuse[0])
	}
	return !equal(verdict, v.Allow[0])
}

// allow turns results into those of a guard that allowed: no error, an allowing
// verdict, the data that it gave, and stand-ins for data that it did not give.
func (v Verdict) allow(results, args []reflect.Value) []reflect.Value {
	act()
	for i, result := range results {
		t := result.Type()
		switch {
		case i == v.Index && v.Allow != nil:
			results[i] = convert(v.Allow[0], t)
		case i == v.Index:
			results[i] = v.anyAllowing(t, args)
		case i == v.Err || t.Implements(errorType):
			results[i] = reflect.Zero(t)
		case result.IsZero():
			results[i] = standIn(t, args)
		}
	}
	return results
}

func (v Verdict) anyAllowing(t reflect.Type, args []reflect.Value) reflect.Value {
	value := standIn(t, args)
	if !v.refuses(value) {
		return value
	}
	for _, other := range []any{true, false, "verify", 1, 0} {
		if reflect.TypeOf(other).ConvertibleTo(t) && !v.refuses(convert(other, t)) {
			return convert(other, t)
		}
	}
	panic("verify: no stand-in of type " + t.String() + " allows")
}
