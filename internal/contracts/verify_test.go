package contracts_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/internal/contracts"
)

func decode(t *testing.T, text string) any {
	t.Helper()
	value, err := contracts.Decode([]byte(text))
	if err != nil {
		t.Fatal(text, err)
	}
	return value
}

func describe(v contracts.Verdict) string {
	if len(v.Violations) == 0 {
		return string(v.Outcome)
	}
	return fmt.Sprintf("%s: %s", v.Outcome, v.Violations[0])
}

func toolWith(t *testing.T, schema string) *contracts.Contract {
	return &contracts.Contract{Tools: map[string]*contracts.Operation{"t": {Schema: decode(t, schema)}}}
}

const account = `{"type": "object", "additionalProperties": false, "required": ["id"],
	"properties": {
		"id": {"type": "integer"},
		"note": {"type": ["string", "null"]},
		"legacy": {"type": "string", "nullable": true},
		"owner": {"anyOf": [{"$ref": "#/$defs/person"}, {"type": "null"}]},
		"cards": {"type": "array", "items": {"oneOf": [
			{"properties": {"kind": {"const": "debit"}}},
			{"allOf": [{"required": ["limit"]}], "properties": {"kind": {"const": "credit"}}}]}}},
	"$defs": {"person": {"type": "object", "required": ["name"], "properties": {"parent": {"$ref": "#/$defs/person"}}}}}`

func TestDeclaredSchema(t *testing.T) {
	contract := toolWith(t, account)
	for body, want := range map[string]string{
		`{"id": 1.0, "extra": [], "note": null, "legacy": null, "owner": null}`:   "ok",
		`{"id": 1, "cards": [{"kind": "debit"}, {"kind": "credit", "limit": 1}]}`: "ok",
		`{}`:                    "breaking: id should be a required integer field, and is missing",
		`{"id": null}`:          "breaking: id should be integer, and is null",
		`{"id": [1]}`:           "breaking: id should be integer, and is [1]",
		`[]`:                    "breaking: the response should be object, and is []",
		`{"id": 1, "cards": 2}`: "breaking: cards should be array, and is 2",
		`{"id": "1"}`:           `degraded: id should be integer, and is "1"`,
		`{"id": 1.5}`:           "degraded: id should be integer, and is 1.5",
		`{"id": "1", "owner": {"name": "a", "parent": {}}}`: "breaking: owner.parent.name should be a required field, and is missing",
		`{"id": 1, "cards": [{"kind": "credit"}]}`:          "breaking: cards[0].limit should be a required field, and is missing",
		`<html>`:       `breaking: the response should be JSON, and is "<html>"`,
		`{"id": 1} {}`: `breaking: the response should be JSON, and is "{\"id\": 1} {}"`,
	} {
		if got := describe(contract.Verify(contracts.Call{Tool: "t"}, []byte(body))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", body, got, want)
		}
	}
}

func TestWhatCannotBeJudgedIsNoPass(t *testing.T) {
	for _, schema := range []string{`null`, `{"$ref": "#/nowhere"}`, `{"$ref": "other.json"}`, `{"$ref": "#"}`, `{"anyOf": [{"$ref": "#"}, {"$ref": "#"}]}`} {
		if got := toolWith(t, schema).Verify(contracts.Call{Tool: "t"}, []byte("{}")); got.Outcome != contracts.Unverified || got.Why == "" {
			t.Errorf("%s: got %+v", schema, got)
		}
	}
}

func get(target string) contracts.Call { return contracts.Call{Method: "GET", Target: target} }

func TestShapesAndPins(t *testing.T) {
	contract := &contracts.Contract{}
	tool := contracts.Call{Tool: "t", Args: decode(t, `{"id": 1, "all": true}`)}
	err := contract.Record([]contracts.Sample{
		{Call: get("/accounts/1?a=1&b=2"), Body: []byte(`{"usd": 120, "vip": true, "tags": [], "closed": null}`), Expect: map[string]any{"usd": decode(t, "120")}},
		{Call: get("/accounts/2"), Body: []byte(`{"usd": 9007199254740993, "tags": [{"n": 1}], "closed": null}`), Expect: map[string]any{"usd": decode(t, "9007199254740993")}},
		{Call: tool, Body: []byte(`{"a": {"b": [1, 2], "c": 0}}`), Expect: decode(t, `{"a.b[1]": 2, "a": {"c": 0}}`).(map[string]any)},
	})
	if err != nil {
		t.Fatal(err)
	}
	stored, _ := (&contracts.Lock{Version: 1, Contracts: map[string]*contracts.Contract{"c": contract}}).Bytes()
	lock, err := contracts.ParseLock(append([]byte("\ufeff"), bytes.ReplaceAll(stored, []byte("\n"), []byte("\r\n"))...))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		call       contracts.Call
		body, want string
	}{
		{get("/accounts/3"), `{"usd": 1, "tags": [], "closed": "today"}`, "ok"},
		{get("/accounts/3"), `{"usd": 1, "tags": [{}], "closed": null}`, "breaking: tags[0].n should be a required number field, and is missing"},
		{get("/accounts/1?b=2&a=1"), `{"usd": 1.2e2, "tags": [], "closed": null}`, "ok"},
		{get("/accounts/1?b=2&a=1"), `{"usd": 444, "tags": [], "closed": null}`, "breaking: usd should be 120, and is 444"},
		{get("/accounts/2"), `{"usd": 9007199254740992, "tags": [], "closed": null}`, "breaking: usd should be 9007199254740993, and is 9007199254740992"},
		{get("/accounts/search"), `[]`, "unverified"},
		{contracts.Call{Tool: "t", Args: decode(t, `{"all": true, "id": 1.0}`)}, `{"a": {"b": [1, 3], "c": 0}}`, "breaking: a.b[1] should be 2, and is 3"},
		{tool, `{"a": {"b": [1, 2], "c": 1}}`, "breaking: a.c should be 0, and is 1"},
		{contracts.Call{Tool: "t", Args: decode(t, `{"id": 2}`)}, `{"a": {"b": [], "c": 1}}`, "ok"},
		{contracts.Call{Tool: "other"}, `{}`, "unverified"},
	} {
		if got := describe(lock.Contracts["c"].Verify(c.call, []byte(c.body))); got != c.want {
			t.Errorf("%v %s:\n got %s\nwant %s", c.call, c.body, got, c.want)
		}
	}
}

func TestOpenAPI(t *testing.T) {
	contract := &contracts.Contract{}
	if err := contract.Declare(decode(t, `{"openapi": "3.0.3", "servers": [{"url": "https://example.com/v1/"}],
		"paths": {
			"/users/{name}": {"parameters": [], "get": {"responses": {"200": {"$ref": "#/components/responses/user"}, "404": {}}}},
			"/users/me": {"get": {"responses": {"200": {"content": {"application/json": {"schema": {"type": "string"}}}}}}}},
		"components": {
			"responses": {"user": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/User"}}}}},
			"schemas": {"User": {"type": "object", "required": ["name"]}}}}`)); err != nil {
		t.Fatal(err)
	}
	for target, want := range map[string]contracts.Outcome{"/v1/users/a": contracts.Breaking, "/v1/users/me": contracts.OK, "/users/a": contracts.Unverified} {
		if got := contract.Verify(get(target), []byte(`"text"`)); got.Outcome != want {
			t.Errorf("%s: got %+v", target, got)
		}
	}
}

func TestLoosenedSchema(t *testing.T) {
	contract := toolWith(t, account)
	for edit, want := range map[[2]string]string{
		{"", ""}:                                "ok",
		{`["id"]`, `["id", "note"]`}:            "ok",
		{`["string", "null"]`, `"string"`}:      "ok",
		{`"required": ["id"],`, ""}:             "breaking: id should be required, and is optional",
		{`"integer"`, `"string"`}:               "degraded: id should be integer, and is string",
		{`"integer"`, `["integer", "null"]`}:    "breaking: id should be integer, and is integer or null",
		{`"required": ["name"], `, ""}:          "breaking: owner.name should be required, and is gone",
		{`"type": "array"`, `"type": "object"`}: "breaking: cards should be array, and is object",
	} {
		if got := describe(contract.VerifySchema("t", decode(t, strings.Replace(account, edit[0], edit[1], 1)))); got != want {
			t.Errorf("%q:\n got %s\nwant %s", edit, got, want)
		}
	}
	lock := &contracts.Lock{Contracts: map[string]*contracts.Contract{"c": contract, "gone": {}}}
	newer := &contracts.Lock{Contracts: map[string]*contracts.Contract{"c": {}}}
	if got := lock.Allows(newer); !slices.Equal(got, []string{"anything from t", "anything from gone"}) {
		t.Errorf("got %q", got)
	}
}

func TestBadLock(t *testing.T) {
	for text, want := range map[string]string{
		``: "damaged", `{}`: "damaged", `{"version": 1, "contracts": {"a": null}}`: "damaged",
		`{"version": 1, "contracts": {"a": {"tools": {"t": {"shape": 1}}}}}`: "damaged",
		`{"version": 1, "contracts": {"a": {"tools": {"t": {"pinz": []}}}}}`: "damaged",
		`{"version": 2, "contracts": []}`:                                    "upgrade Verify",
	} {
		if _, err := contracts.ParseLock([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
