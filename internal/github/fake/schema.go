package fake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
)

// description is GitHub's OpenAPI description, in a folder beside the checkout.
const description = "shared/github/github-openapi-subset.json"

// findDescription looks in each folder above this file, and gives "" if none has it.
func findDescription() string {
	_, dir, _, _ := runtime.Caller(0)
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		if _, err := os.Stat(filepath.Join(dir, description)); err == nil {
			return filepath.Join(dir, description)
		}
	}
	return ""
}

// schemaRouter is nil where the description is absent.
var schemaRouter = sync.OnceValues(func() (routers.Router, error) {
	path := findDescription()
	if path == "" {
		return nil, nil
	}
	doc, err := openapi3.NewLoader().LoadFromFile(path)
	if err != nil {
		return nil, err
	}
	doc.Servers = nil
	return gorillamux.NewRouter(doc)
})

// The description's router takes no slash in a parameter, and has neither
// GraphQL nor workflow runs.
var (
	slashedTail = regexp.MustCompile(`^(/repos/[^/]+/[^/]+/(?:contents|compare)/).+`)
	undescribed = regexp.MustCompile(`^/graphql$|^/repos/[^/]+/[^/]+/actions/`)
)

// conform checks a request and its successful reply against the description.
// It gives the reply's body with the required properties that the fake does not
// model filled in.
func conform(r *http.Request, status int, body []byte) ([]byte, error) {
	router, err := schemaRouter()
	if router == nil || undescribed.MatchString(r.URL.Path) {
		return body, err
	}
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = slashedTail.ReplaceAllString(r.URL.Path, "${1}x"), ""
	route, params, err := router.FindRoute(r)
	if err != nil {
		return body, err
	}
	err = openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
		Request: r, PathParams: params, Route: route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	})
	if err != nil || status >= http.StatusMultipleChoices {
		return body, err
	}
	response := route.Operation.Responses.Status(status)
	if response == nil {
		return body, fmt.Errorf("status %d is not described", status)
	}
	media := response.Value.Content.Get("application/json")
	if media == nil || body == nil {
		return body, nil
	}
	var value any
	if err := json.NewDecoder(bytes.NewReader(body)).Decode(&value); err != nil {
		return body, err
	}
	value = complete(value, media.Schema.Value)
	if err := media.Schema.Value.VisitJSON(value); err != nil {
		return body, errors.New(strings.SplitN(err.Error(), "\n", 2)[0])
	}
	return json.Marshal(value)
}

// complete gives a copy of value with a blank for each required property that it lacks.
func complete(value any, schema *openapi3.Schema) any {
	for _, part := range schema.AllOf {
		value = complete(value, part.Value)
	}
	for _, choice := range append(schema.OneOf[:len(schema.OneOf):len(schema.OneOf)], schema.AnyOf...) {
		if filled := complete(value, choice.Value); choice.Value.VisitJSON(filled) == nil {
			return filled
		}
	}
	switch value := value.(type) {
	case []any:
		if schema.Items != nil {
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = complete(item, schema.Items.Value)
			}
			return items
		}
	case Object:
		return completeObject(value, schema)
	}
	return value
}

func completeObject(value Object, schema *openapi3.Schema) Object {
	object := Object{}
	for name, field := range value {
		if property := schema.Properties[name]; property != nil {
			field = complete(field, property.Value)
		}
		object[name] = field
	}
	for _, name := range schema.Required {
		if _, has := object[name]; has {
			continue
		}
		if object[name] = nil; schema.Properties[name] != nil {
			object[name] = blank(schema.Properties[name].Value)
		}
	}
	return object
}

func blank(schema *openapi3.Schema) any {
	switch {
	case schema.Nullable:
		return nil
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Format == "date-time":
		return "2020-01-01T00:00:00Z"
	case schema.Type.Is("string"):
		return ""
	case schema.Type.Is("boolean"):
		return false
	case schema.Type.Is("integer"), schema.Type.Is("number"):
		return 0.0
	case schema.Type.Is("array"):
		return []any{}
	}
	return complete(Object{}, schema)
}
