package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Contracts lists the services whose responses are checked.
type Contracts []Contract

func (c Contracts) validate() error {
	return uniqueNames(c, "contracts", func(c Contract) string { return c.Name })
}

// Contract is a service and the probes that are run against it, in order.
type Contract struct {
	Name string `yaml:"name"`
	// Start listens on 127.0.0.1:$PORT.
	Start Command `yaml:"start"`
	// OpenAPI is a file, or with a leading "/" a path that the service answers.
	OpenAPI      string   `yaml:"openapi"`
	StartTimeout Duration `yaml:"start_timeout"`
	Timeout      Duration `yaml:"timeout"`
	Probes       []Probe  `yaml:"probes"`
}

func (c Contract) validate() error {
	if c.Name == "" || len(c.Start) == 0 || len(c.Probes) == 0 {
		return errors.New(`a contract needs "name", "start" and at least one of "probes"`)
	}
	return uniqueNames(c.Probes, "probes", func(p Probe) string { return p.Name.Text })
}

func uniqueNames[T any](items []T, what string, name func(T) string) error {
	for i, item := range items {
		if slices.ContainsFunc(items[:i], func(other T) bool { return name(other) == name(item) }) {
			return fmt.Errorf("two %s are named %q; rename one", what, name(item))
		}
	}
	return nil
}

// Probe is one HTTP request, or one MCP tool call to the endpoint at Path.
type Probe struct {
	Name    Name              `yaml:"name"`
	Get     string            `yaml:"get"`
	Post    string            `yaml:"post"`
	Method  string            `yaml:"method"`
	Path    string            `yaml:"path"`
	Headers map[string]string `yaml:"headers"`
	Body    JSON              `yaml:"body"`
	Tool    string            `yaml:"tool"`
	Args    JSON              `yaml:"args"`
	// Expect pins values of the response, by field or by dotted path.
	Expect JSON `yaml:"expect"`
	// Verifies claims the probe for a criterion, as a comment would a test.
	Verifies string `yaml:"verifies"`
}

func (p Probe) validate() error {
	given := slices.DeleteFunc([]string{p.Get, p.Post, p.Path}, func(s string) bool { return s == "" })
	_, target := p.Request()
	switch {
	case p.Name.Text == "":
		return errors.New(`a probe needs "name"`)
	case len(given) > 1 || len(given) == 0 && p.Tool == "" || p.Tool != "" && p.Get+p.Post != "":
		return fmt.Errorf(`probe %q needs one of "get", "post", "method" with "path", or "tool" with "path"`, p.Name.Text)
	case !strings.HasPrefix(target, "/"):
		return fmt.Errorf("probe %q: %q must be a path that starts with /", p.Name.Text, target)
	case p.Args != "" && (p.Tool == "" || p.Args[0] != '{') || p.Expect != "" && p.Expect[0] != '{':
		return fmt.Errorf(`probe %q: "expect" and "args" take keys with values, and "args" needs "tool"`, p.Name.Text)
	}
	return nil
}

// Request gives the probe's HTTP method, and its path with any query.
func (p Probe) Request() (method, target string) {
	target = p.Get + p.Post + p.Path
	switch {
	case p.Tool != "" && target == "":
		return "POST", "/mcp"
	case p.Tool != "" || p.Post != "":
		return "POST", target
	case p.Method != "":
		return strings.ToUpper(p.Method), target
	}
	return "GET", target
}

// JSON is a YAML value as JSON text. Dates stay the text that they were written as.
type JSON string

// UnmarshalYAML implements yaml.Unmarshaler.
func (j *JSON) UnmarshalYAML(node *yaml.Node) error {
	text, err := ToJSON(node)
	*j = JSON(text)
	return err
}

// ToJSON gives a YAML node as JSON text, with all keys as strings.
func ToJSON(node *yaml.Node) ([]byte, error) {
	var asText func(*yaml.Node)
	asText = func(n *yaml.Node) {
		for i, child := range n.Content {
			if child.Tag == "!!timestamp" || n.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge" {
				child.Tag = "!!str"
			}
			asText(child)
		}
	}
	asText(node)
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
