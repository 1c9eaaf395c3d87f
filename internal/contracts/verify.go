package contracts

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Outcome is what became of one call.
type Outcome string

// The outcomes of Verify.
const (
	OK Outcome = "ok"
	// Degraded is one scalar type in place of another.
	Degraded Outcome = "degraded"
	Breaking Outcome = "breaking"
	// Unverified means that there was nothing to judge the response by.
	Unverified Outcome = "unverified"
)

// Call is a tool call, or with no Tool an HTTP request.
type Call struct {
	Tool string
	// Target is the request's path and query.
	Method, Target string
	// Args holds the tool's arguments, or the request's body, as Decode gives them.
	Args any
}

// Violation is one way in which a response departs from the lock.
type Violation struct {
	// Outcome is Breaking or Degraded.
	Outcome Outcome `json:"outcome"`
	// Path names the field; it is empty for the whole response.
	Path string `json:"path"`
	Want string `json:"want"`
	Got  string `json:"got"`
}

func (v Violation) String() string {
	return fmt.Sprintf("%s should be %s, and is %s", cmp.Or(v.Path, "the response"), v.Want, v.Got)
}

// Verdict is the judgement of one response.
type Verdict struct {
	Outcome Outcome
	// Violations holds the first few, those that break first.
	Violations []Violation
	// Why explains Unverified.
	Why string
}

const maxViolations = 20

func verdictOf(violations []Violation) Verdict {
	if len(violations) == 0 {
		return Verdict{Outcome: OK}
	}
	slices.SortStableFunc(violations, func(a, b Violation) int { return cmp.Compare(a.Outcome, b.Outcome) })
	return Verdict{Outcome: violations[0].Outcome, Violations: violations[:min(len(violations), maxViolations)]}
}

// Find gives the name and the entry of the call's tool or route. The entry is
// nil if the lock has none.
func (c *Contract) Find(call Call) (string, *Operation) {
	if call.Tool != "" {
		return call.Tool, c.Tools[call.Tool]
	}
	key := matchRoute(c.Routes, call)
	return key, c.Routes[key]
}

// Verify judges the body of a response that is no error result.
func (c *Contract) Verify(call Call, body []byte) Verdict {
	_, op := c.Find(call)
	if op == nil {
		return Verdict{Outcome: Unverified, Why: "the lock does not know this call; run verify contract snapshot"}
	}
	reference, pins := op.reference(), op.pinsFor(call)
	if reference == nil && len(pins) == 0 {
		return Verdict{Outcome: Unverified, Why: "the lock has no schema, shape or pin for this call"}
	}
	value, err := Decode(body)
	if err != nil {
		return verdictOf([]Violation{{Breaking, "", "JSON", show(string(body))}})
	}
	var violations []Violation
	for _, pin := range pins {
		violations = append(violations, Pinned(pin.Expect, value)...)
	}
	w := &walker{root: c.rootFor(call.Tool != "", reference)}
	pinned := len(violations)
	for _, v := range w.check(reference, value, "", 0) {
		if !slices.ContainsFunc(violations[:pinned], func(pin Violation) bool { return pin.Path == v.Path }) {
			violations = append(violations, v)
		}
	}
	verdict := verdictOf(violations)
	if w.err != nil && verdict.Outcome != Breaking {
		return Verdict{Outcome: Unverified, Why: w.err.Error()}
	}
	return verdict
}

func (op *Operation) reference() any {
	if op.Schema != nil {
		return op.Schema
	}
	return op.Shape
}

// rootFor gives the document in which a schema's references are resolved.
func (c *Contract) rootFor(tool bool, schema any) any {
	if tool {
		return schema
	}
	return map[string]any{"components": c.Components}
}

func (op *Operation) pinsFor(call Call) []Pin {
	return slices.DeleteFunc(slices.Clone(op.Pins), func(pin Pin) bool { return !pin.covers(call) })
}

func (pin Pin) covers(call Call) bool {
	none := func(args any) bool { return args == nil || typeOf(args) == typeObject && len(object(args)) == 0 }
	return (Equal(pin.Args, call.Args) || none(pin.Args) && none(call.Args)) &&
		(call.Tool != "" || canonicalTarget(pin.Target) == canonicalTarget(call.Target))
}

func canonicalTarget(target string) string {
	path, query, _ := strings.Cut(target, "?")
	if values, err := url.ParseQuery(query); err == nil {
		query = values.Encode()
	}
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	return path + "?" + query
}

// Pinned compares a value with pins. A pinned object pins only the fields that it names.
func Pinned(expect map[string]any, value any) []Violation { return pinned(expect, value, "") }

func pinned(expect map[string]any, value any, path string) []Violation {
	var violations []Violation
	for _, name := range sortedKeys(expect) {
		want := expect[name]
		switch got, found := lookup(value, name); {
		case !found:
			violations = append(violations, Violation{Breaking, field(path, name), show(want), "missing"})
		case typeOf(want) == typeObject && typeOf(got) == typeObject:
			violations = append(violations, pinned(object(want), got, field(path, name))...)
		case !Equal(want, got):
			violations = append(violations, Violation{Breaking, field(path, name), show(want), show(got)})
		}
	}
	return violations
}
