package contracts

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

// Declare takes the schemas of successful JSON responses from an OpenAPI 3 document.
func (c *Contract) Declare(document any) error {
	doc := object(document)
	if doc["openapi"] == nil || object(doc["paths"]) == nil {
		return errors.New(`this is no OpenAPI 3 document: it lacks "openapi" or "paths"`)
	}
	if c.Routes == nil {
		c.Routes = map[string]*Operation{}
	}
	if schemas := object(doc["components"])["schemas"]; schemas != nil {
		c.Components = map[string]any{"schemas": schemas}
	}
	w := &walker{root: doc}
	prefix := ""
	if server, _ := lookup(doc, "servers.0.url"); typeOf(server) == "string" {
		if u, err := url.Parse(server.(string)); err == nil {
			prefix = strings.TrimSuffix(u.Path, "/")
		}
	}
	for path, pathItem := range object(doc["paths"]) {
		for method, operation := range w.follow(pathItem) {
			if schema := w.successSchema(object(object(operation)["responses"])); schema != nil {
				c.Routes[strings.ToUpper(method)+" "+prefix+path] = &Operation{Schema: schema}
			}
		}
	}
	return w.err
}

// follow gives the object that a node is, or refers to.
func (w *walker) follow(node any) map[string]any {
	for depth := 0; !w.exhausted(depth); depth++ {
		ref, ok := object(node)["$ref"].(string)
		if !ok {
			break
		}
		node = w.resolve(ref)
	}
	return object(node)
}

// successSchema gives the union of the 2xx responses' JSON schemas. An empty
// schema, which frameworks write where they know nothing, is none.
func (w *walker) successSchema(responses map[string]any) any {
	var schemas []any
	for _, status := range sortedKeys(responses) {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		content := object(w.follow(responses[status])["content"])
		for _, media := range sortedKeys(content) {
			schema := object(object(content[media])["schema"])
			if strings.Contains(media, "json") && len(schema) > 0 && !slices.ContainsFunc(schemas, func(s any) bool { return Equal(s, schema) }) {
				schemas = append(schemas, schema)
			}
		}
	}
	switch len(schemas) {
	case 0:
		return nil
	case 1:
		return schemas[0]
	}
	return map[string]any{"anyOf": schemas}
}
