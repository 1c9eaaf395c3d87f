package contracts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// outline is a schema flattened: by path, what it lets a value be there. "[]"
// stands for an array's items.
type outline map[string]slot

type slot struct {
	// types is empty where any type is allowed.
	types    []string
	required bool
}

// outline flattens a schema. open holds the references being followed, at which
// a recursive schema is cut off.
func (w *walker) outline(node any, path string, open []string) outline {
	schema := object(node)
	o := outline{path: {types: types(schema)}}
	ref, _ := schema["$ref"].(string)
	if w.exhausted(len(open)) || ref != "" && slices.Contains(open, ref) {
		return o
	}
	open = append(slices.Clone(open), ref)
	for name, property := range object(schema["properties"]) {
		o.narrow(w.outline(property, field(path, name), open))
	}
	for _, name := range required(schema) {
		o.narrow(outline{field(path, name): {required: true}})
	}
	if items := object(schema["items"]); items != nil {
		o.narrow(w.outline(items, path+"[]", open))
	}
	for _, part := range w.parts(schema) {
		o.narrow(w.outline(part, path, open))
	}
	var branches []outline
	for _, branch := range slices.Concat(list(schema["anyOf"]), list(schema["oneOf"])) {
		branches = append(branches, w.outline(branch, path, open))
	}
	o.narrow(union(branches, path))
	if here := o[path]; schema["nullable"] == true && len(here.types) > 0 {
		o[path] = slot{append(slices.Clone(here.types), typeNull), here.required}
	}
	return o
}

// narrow adds what another schema demands too.
func (o outline) narrow(other outline) {
	for path, s := range other {
		if len(o[path].types) > 0 {
			s.types = o[path].types
		}
		o[path] = slot{s.types, s.required || o[path].required}
	}
}

// union gives what any of the branches allows. A field is required if every
// branch that can be an object requires it.
func union(branches []outline, root string) outline {
	merged, anything := outline{}, map[string]bool{}
	for _, branch := range branches {
		for path, s := range branch {
			anything[path] = anything[path] || len(s.types) == 0
			merged[path] = slot{types: slices.Compact(slices.Sorted(slices.Values(append(merged[path].types, s.types...))))}
		}
	}
	for path, s := range merged {
		parent := path[:max(strings.LastIndexByte(path, '.'), 0)]
		s.required = path != root && !slices.ContainsFunc(branches, func(b outline) bool {
			above, present := b[parent]
			return present && (len(above.types) == 0 || slices.Contains(above.types, typeObject)) && !b[path].required
		})
		if anything[path] {
			s.types = nil
		}
		merged[path] = s
	}
	return merged
}

// loosened lists what the newer outline allows and the older did not.
func loosened(older, newer outline) []Violation {
	var violations []Violation
	for _, path := range sortedKeys(older) {
		if slices.ContainsFunc(violations, func(v Violation) bool {
			return v.Outcome == Breaking && (v.Path == "" || strings.HasPrefix(path, v.Path+".") || strings.HasPrefix(path, v.Path+"["))
		}) {
			continue
		}
		was := older[path]
		now, kept := newer[path]
		want := strings.Join(was.types, " or ")
		extra := slices.DeleteFunc(slices.Clone(now.types), func(t string) bool {
			return slices.Contains(was.types, t) || t == typeInteger && slices.Contains(was.types, typeNumber)
		})
		switch {
		case was.required && !now.required:
			violations = append(violations, Violation{Breaking, path, "required", map[bool]string{true: "optional", false: "gone"}[kept]})
		case len(was.types) == 0 || !kept:
		case len(now.types) == 0:
			violations = append(violations, Violation{Breaking, path, want, "of any type"})
		case len(extra) > 0:
			outcome := Degraded
			for _, t := range extra {
				outcome = min(outcome, grade(was.types, t))
			}
			violations = append(violations, Violation{outcome, path, want, strings.Join(now.types, " or ")})
		}
	}
	return violations
}

func (c *Contract) outlineOf(tool bool, schema any) outline {
	return (&walker{root: c.rootFor(tool, schema)}).outline(schema, "", nil)
}

// VerifySchema judges the output schema that a tool declares now, or its lack of
// one, against the schema in the lock.
func (c *Contract) VerifySchema(tool string, schema any) Verdict {
	op := c.Tools[tool]
	if op == nil || op.Schema == nil {
		return Verdict{Outcome: Unverified, Why: "the lock has no schema for this tool"}
	}
	return verdictOf(loosened(c.outlineOf(true, op.Schema), c.outlineOf(true, schema)))
}

// Allows says, in a phrase each, what a newer lock lets through that this one does not.
func (l *Lock) Allows(newer *Lock) []string {
	var phrases []string
	for _, name := range sortedKeys(l.Contracts) {
		was, now := l.Contracts[name], newer.Contracts[name]
		if now == nil {
			phrases = append(phrases, "anything from "+name)
			continue
		}
		for _, tool := range sortedKeys(was.Tools) {
			phrases = append(phrases, was.allows(now, true, tool, was.Tools[tool], now.Tools[tool])...)
		}
		for _, route := range sortedKeys(was.Routes) {
			phrases = append(phrases, was.allows(now, false, route, was.Routes[route], now.Routes[route])...)
		}
	}
	return phrases
}

func (c *Contract) allows(newer *Contract, tool bool, name string, was, now *Operation) []string {
	if now == nil {
		return []string{"anything from " + name}
	}
	var phrases []string
	for _, pin := range was.Pins {
		call := Call{Target: pin.Target, Args: pin.Args}
		kept := map[string]any{}
		for _, p := range now.pinsFor(call) {
			for path, value := range p.Expect {
				kept[path] = value
			}
		}
		for _, v := range Pinned(pin.Expect, kept) {
			got := map[bool]string{true: "anything", false: v.Got}[v.Got == "missing"]
			phrases = append(phrases, fmt.Sprintf("%s of %s to be %s, not %s (probe %s)", v.Path, name, got, v.Want, pin.Probe))
		}
	}
	for _, v := range loosened(c.outlineOf(tool, was.reference()), newer.outlineOf(tool, now.reference())) {
		phrases = append(phrases, fmt.Sprintf("%s of %s to be %s, not %s", cmp.Or(v.Path, "the response"), name, v.Got, v.Want))
	}
	return phrases
}
