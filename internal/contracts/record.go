package contracts

import (
	"fmt"
	"slices"
)

// Sample is a probe's call and the JSON that answered it.
type Sample struct {
	Probe  string
	Call   Call
	Body   []byte
	Expect map[string]any
}

// Record adds the shapes and pins of the samples to a contract that holds what
// the service declares. It refuses a sample that the result would call breaking.
func (c *Contract) Record(samples []Sample) error {
	values := map[*Operation][]any{}
	for _, s := range samples {
		value, err := Decode(s.Body)
		if err != nil {
			return fmt.Errorf("probe %s: the response is not JSON: %s", s.Probe, show(string(s.Body)))
		}
		op := c.operationFor(s.Call)
		values[op] = append(values[op], value)
		if len(s.Expect) > 0 {
			op.Pins = append(op.Pins, Pin{Probe: s.Probe, Target: s.Call.Target, Args: s.Call.Args, Expect: s.Expect})
		}
	}
	for op, seen := range values {
		op.Shape = shapeOf(seen)
	}
	for _, s := range samples {
		switch verdict := c.Verify(s.Call, s.Body); verdict.Outcome {
		case Breaking:
			return fmt.Errorf("probe %s: %s; mend the service, its schema or the probe's expect", s.Probe, verdict.Violations[0])
		case Unverified:
			return fmt.Errorf("probe %s: %s", s.Probe, verdict.Why)
		}
	}
	return nil
}

func (c *Contract) operationFor(call Call) *Operation {
	key, op := c.Find(call)
	if op != nil {
		return op
	}
	operations := &c.Tools
	if call.Tool == "" {
		operations, key = &c.Routes, guessRoute(call)
	}
	if *operations == nil {
		*operations = map[string]*Operation{}
	}
	(*operations)[key] = &Operation{}
	return (*operations)[key]
}

// shapeOf gives the schema of what all the values have in common. Nothing is
// known of a field that was only ever null, or of the items of empty arrays.
func shapeOf(values []any) map[string]any {
	seen, fields := map[string]bool{}, map[string][]any{}
	var items []any
	objects := 0
	for _, value := range values {
		seen[typeOf(value)] = true
		items = append(items, list(value)...)
		if typeOf(value) == typeObject {
			objects++
		}
		for name, v := range object(value) {
			fields[name] = append(fields[name], v)
		}
	}
	shape := map[string]any{}
	if names := sortedKeys(seen); len(names) > 1 {
		shape["type"] = asList(names)
	} else if !seen[typeNull] {
		shape["type"] = names[0]
	}
	if len(items) > 0 {
		shape["items"] = shapeOf(items)
	}
	if len(fields) > 0 {
		properties := map[string]any{}
		for name, seen := range fields {
			properties[name] = shapeOf(seen)
		}
		shape["properties"] = properties
		shape["required"] = asList(slices.DeleteFunc(sortedKeys(fields), func(name string) bool { return len(fields[name]) < objects }))
	}
	return shape
}

func asList(names []string) []any {
	values := make([]any, len(names))
	for i, name := range names {
		values[i] = name
	}
	return values
}
