package contracts

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// A schema that needs more than this goes round in circles, or explodes.
const (
	maxDepth = 400
	maxSteps = 2_000_000
)

// walker judges a value by a JSON Schema. It is no general validator: it heeds
// types, nulls and required fields, and grades each departure. Extra fields,
// formats and bounds are not its concern.
type walker struct {
	root  any
	steps int
	// err is set when part of the schema could not be applied.
	err error
}

func (w *walker) exhausted(depth int) bool {
	if w.steps++; w.steps <= maxSteps && depth <= maxDepth {
		return false
	}
	w.steps, w.err = maxSteps, errors.New("the schema is too deep or too involved to apply")
	return true
}

func (w *walker) check(node, value any, path string, depth int) []Violation {
	schema := object(node)
	if schema == nil || w.exhausted(depth) || value == nil && schema["nullable"] == true {
		return nil
	}
	if v, wrong := checkType(types(schema), value, path); wrong {
		return []Violation{v}
	}
	var violations []Violation
	for _, part := range w.parts(schema) {
		violations = append(violations, w.check(part, value, path, depth+1)...)
	}
	for _, union := range []string{"anyOf", "oneOf"} {
		violations = append(violations, w.checkUnion(list(schema[union]), value, path, depth+1)...)
	}
	switch value := value.(type) {
	case map[string]any:
		violations = append(violations, w.checkObject(schema, value, path, depth+1)...)
	case []any:
		for i, element := range value {
			violations = append(violations, w.check(itemSchema(schema, i), element, item(path, i), depth+1)...)
		}
	}
	return violations
}

// parts gives the schemas that apply beside this one: its reference and its allOf.
func (w *walker) parts(schema map[string]any) []any {
	parts := list(schema["allOf"])
	if ref, ok := schema["$ref"].(string); ok {
		return append(slices.Clone(parts), w.resolve(ref))
	}
	return parts
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func (w *walker) resolve(ref string) any {
	pointer, local := strings.CutPrefix(ref, "#")
	pointer, _ = url.PathUnescape(pointer)
	target := w.root
	for _, step := range strings.Split(pointer, "/")[1:] {
		target, _ = lookup(target, pointerEscapes.Replace(step))
	}
	if !local || target == nil || pointer != "" && pointer[0] != '/' {
		w.err = fmt.Errorf("the schema's reference %q leads to nothing in the lock", ref)
		return nil
	}
	return target
}

// types gives the types that a schema allows by itself, or none for any.
func types(schema map[string]any) []string {
	var names []string
	for _, t := range append(slices.Clone(list(schema["type"])), schema["type"]) {
		if name, ok := t.(string); ok {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		for _, value := range constants(schema) {
			names = append(names, typeOf(value))
		}
	}
	if len(names) == 0 && schema["properties"] != nil && schema["anyOf"] == nil && schema["oneOf"] == nil {
		return []string{typeObject}
	}
	return slices.Compact(names)
}

func constants(schema map[string]any) []any {
	if value, ok := schema["const"]; ok {
		return []any{value}
	}
	return list(schema["enum"])
}

func scalar(name string) bool { return name != typeNull && name != typeObject && name != typeArray }

func checkType(allowed []string, value any, path string) (Violation, bool) {
	actual := typeOf(value)
	if len(allowed) == 0 || slices.Contains(allowed, actual) || slices.Contains(allowed, typeInteger) && isInteger(value) {
		return Violation{}, false
	}
	return Violation{grade(allowed, actual), path, strings.Join(allowed, " or "), show(value)}, true
}

// grade judges a type that is not among those allowed.
func grade(allowed []string, actual string) Outcome {
	if scalar(actual) && slices.ContainsFunc(allowed, scalar) {
		return Degraded
	}
	return Breaking
}

func (w *walker) checkObject(schema, value map[string]any, path string, depth int) []Violation {
	var violations []Violation
	properties := object(schema["properties"])
	for _, name := range required(schema) {
		if _, present := value[name]; !present && object(properties[name])["writeOnly"] != true {
			want := strings.Join(types(object(properties[name])), " or ")
			violations = append(violations, Violation{Breaking, field(path, name), strings.TrimSpace("a required "+want) + " field", "missing"})
		}
	}
	for _, name := range sortedKeys(properties) {
		if got, present := value[name]; present {
			violations = append(violations, w.check(properties[name], got, field(path, name), depth)...)
		}
	}
	return violations
}

func required(schema map[string]any) []string {
	var names []string
	for _, entry := range list(schema["required"]) {
		if name, ok := entry.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

func itemSchema(schema map[string]any, i int) any {
	for _, tuple := range [][]any{list(schema["prefixItems"]), list(schema["items"])} {
		if i < len(tuple) {
			return tuple[i]
		}
	}
	return schema["items"]
}

// checkUnion judges by the branch that fits best. Where constants tell the
// branches apart, only those that the value claims to be are tried.
func (w *walker) checkUnion(branches []any, value any, path string, depth int) []Violation {
	if claimed := slices.DeleteFunc(slices.Clone(branches), func(b any) bool { return w.contradicts(b, value, depth) }); len(claimed) > 0 {
		branches = claimed
	}
	var best []Violation
	for i, branch := range branches {
		violations := w.check(branch, value, path, depth)
		if len(violations) == 0 {
			return nil
		}
		if i == 0 || slices.Compare(badness(violations, path), badness(best, path)) < 0 {
			best = violations
		}
	}
	return best
}

// badness ranks a branch that breaks as a whole below one that breaks in a field.
func badness(violations []Violation, path string) []int {
	rank := []int{0, 0, len(violations)}
	for _, v := range violations {
		if v.Outcome == Breaking && v.Path == path {
			rank[0]++
		} else if v.Outcome == Breaking {
			rank[1]++
		}
	}
	return rank
}

// contradicts reports whether a field of the value has another constant than the branch's.
func (w *walker) contradicts(branch, value any, depth int) bool {
	schema := object(branch)
	if schema == nil || w.exhausted(depth) {
		return false
	}
	for name, property := range object(schema["properties"]) {
		got, present := object(value)[name]
		if allowed := constants(object(property)); present && len(allowed) == 1 && !Equal(allowed[0], got) {
			return true
		}
	}
	return slices.ContainsFunc(w.parts(schema), func(part any) bool { return w.contradicts(part, value, depth+1) })
}
