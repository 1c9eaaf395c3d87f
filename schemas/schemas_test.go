// Package schemas_test derives the JSON Schemas in this folder from the code.
// Run it with VERIFY_TEST_UPDATE=1 to write them.
package schemas_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/testkit"
)

type schema = map[string]any

func either(schemas ...schema) schema { return schema{"anyOf": schemas} }

func listOf(items schema) schema { return schema{"type": "array", "items": items} }

// written gives the schemas of the types that are not written as their Go type suggests.
func written() map[reflect.Type]schema {
	text, level := schema{"type": "string"}, schema{"enum": []string{"block", "warn"}}
	return map[reflect.Type]schema{
		reflect.TypeFor[evidence.Verdict](): {"enum": evidence.Verdicts()},
		reflect.TypeFor[policy.Version]():   {"const": 1},
		reflect.TypeFor[policy.Mode]():      {"enum": []evidence.Mode{evidence.Enforce, evidence.Observe}},
		reflect.TypeFor[policy.RuleName]():  {"enum": evidence.Rules()},
		reflect.TypeFor[policy.Name]():      text,
		reflect.TypeFor[policy.Duration]():  {"type": "string", "pattern": `^([0-9.]+ ?(ms|s|m|h) ?)+$`},
		reflect.TypeFor[policy.Date]():      {"type": "string", "format": "date"},
		reflect.TypeFor[policy.Levels]():    either(level, schema{"type": "object", "additionalProperties": level}),
		reflect.TypeFor[policy.Command]():   either(text, listOf(text)),
		reflect.TypeFor[policy.Commands]():  either(text, listOf(either(text, listOf(text)))),
		reflect.TypeFor[policy.JSON]():      {},
	}
}

// derive gives the schema of a type of the policy, or else of the report.
func derive(t reflect.Type, inPolicy bool) schema {
	if s, ok := written()[t]; ok {
		return s
	}
	switch t.Kind() {
	case reflect.Pointer:
		return derive(t.Elem(), inPolicy)
	case reflect.String:
		return schema{"type": "string"}
	case reflect.Bool:
		return schema{"type": "boolean"}
	case reflect.Float64:
		return schema{"type": "number"}
	case reflect.Int, reflect.Int64:
		return schema{"type": "integer"}
	case reflect.Map:
		values := derive(t.Elem(), inPolicy)
		if inPolicy && t.Elem().Kind() == reflect.String {
			values = schema{"type": []string{"string", "number", "boolean"}}
		}
		return schema{"type": "object", "propertyNames": derive(t.Key(), inPolicy), "additionalProperties": values}
	case reflect.Slice:
		items := derive(t.Elem(), inPolicy)
		if inPolicy && strings.HasPrefix(t.Name(), "List[") {
			return either(items, listOf(items))
		}
		return listOf(items)
	case reflect.Struct:
		if t.PkgPath() == "time" {
			return schema{"type": "string", "format": "date-time"}
		}
		return deriveStruct(t, inPolicy)
	}
	panic("no schema for " + t.String())
}

func deriveStruct(t reflect.Type, inPolicy bool) schema {
	properties, required := schema{}, []string{}
	if inPolicy {
		for key, field := range policy.Keys(t) {
			properties[key] = derive(field, true)
		}
		return schema{"type": "object", "properties": properties, "additionalProperties": false}
	}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		if properties[name] = derive(field.Type, false); options == "" {
			required = append(required, name)
		}
	}
	return schema{"type": "object", "properties": properties, "required": required}
}

func TestSchemasMatchTheCode(t *testing.T) {
	for name, s := range map[string]schema{
		"policy": derive(reflect.TypeFor[policy.Policy](), true), "report": derive(reflect.TypeFor[evidence.Report](), false),
	} {
		s["$schema"], s["title"] = "https://json-schema.org/draft/2020-12/schema", "Verify "+name
		text, err := json.MarshalIndent(s, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		testkit.Golden(t, name+".json", string(text)+"\n")
	}
}

func TestTheSchemaAndTheReaderAgree(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile("policy.json")
	if err != nil {
		t.Fatal(err)
	}
	policies := map[string]bool{"gaurds: []": false, "mode: enforced": false, "tests: {budget: 20}": false, "rules: {guard-ded: warn}": false}
	for _, page := range []string{"policy", "contracts", "repair", "decisions", "criteria"} {
		text, err := os.ReadFile("../docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		if _, block, found := strings.Cut(string(text), "```yaml\n"); found {
			example, _, _ := strings.Cut(block, "```")
			policies[example] = true
		}
	}
	for text, valid := range policies {
		var node yaml.Node
		if err := yaml.Unmarshal([]byte(text), &node); err != nil {
			t.Fatal(err)
		}
		data, _ := policy.ToJSON(&node)
		value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		_, readErr := policy.Parse("verify.yml", []byte(text))
		if schemaErr := compiled.Validate(value); (schemaErr == nil) != valid || (readErr == nil) != valid {
			t.Errorf("%s\nschema: %v\nreader: %v", text, schemaErr, readErr)
		}
	}
}
