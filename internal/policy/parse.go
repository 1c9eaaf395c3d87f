package policy

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/internal/textfile"
)

// MaxSize is the most bytes that a policy may have.
const MaxSize = 256 << 10

// Error is a fault in a policy.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Parse reads a policy, which file names in messages. Any error is an *Error.
func Parse(file string, data []byte) (*Policy, error) {
	p := Default()
	p.File = file
	if err := p.decode(data); err != nil {
		err.File = file
		return nil, err
	}
	return p, nil
}

func (p *Policy) decode(data []byte) *Error {
	if len(data) > MaxSize {
		return &Error{Message: fmt.Sprintf("the policy is larger than the limit of %d KiB", MaxSize>>10)}
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return &Error{Message: err.Error()}
	}
	var doc, extra yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return syntaxError(err)
	}
	if err := decoder.Decode(&extra); err != nil && !errors.Is(err, io.EOF) {
		return syntaxError(err)
	} else if err == nil && extra.Content[0].Tag != "!!null" {
		return &Error{Line: extra.Line, Message: "a policy is one YAML document; remove the --- line"}
	}
	// This refuses repeated keys and runaway aliases before check walks them.
	if err := doc.Decode(new(any)); err != nil {
		return syntaxError(err)
	}
	if err := check(doc.Content[0], reflect.TypeFor[Policy](), ""); err != nil {
		return err
	}
	if err := doc.Decode(p); err != nil {
		return syntaxError(err)
	}
	return nil
}

var yamlPosition = regexp.MustCompile(`line (\d+): (.*)`)

func syntaxError(err error) *Error {
	e := &Error{Message: strings.TrimPrefix(err.Error(), "yaml: ")}
	if m := yamlPosition.FindStringSubmatch(e.Message); m != nil {
		e.Line, _ = strconv.Atoi(m[1])
		e.Message = m[2]
	}
	e.Message = "not valid YAML: " + e.Message + "; check the indentation (spaces, not tabs), and quote values that start with * or @"
	return e
}

// check finds the first node that does not fit its type. key names the node in messages.
func check(node *yaml.Node, t reflect.Type, key string) *Error {
	node = resolve(node)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if node.Tag == "!!null" {
		return nil
	}
	if err := checkChildren(node, t, key); err != nil {
		return err
	}
	value := reflect.New(t).Interface()
	err := node.Decode(value)
	if mismatch := new(yaml.TypeError); errors.As(err, &mismatch) {
		err = fmt.Errorf("expected %s, found %s", expected(t), found(node))
	}
	if v, ok := value.(interface{ validate() error }); ok && err == nil {
		err = v.validate()
	}
	if err != nil {
		return &Error{Line: node.Line, Message: strings.TrimPrefix(key+": "+err.Error(), ": ")}
	}
	return nil
}

func checkChildren(node *yaml.Node, t reflect.Type, key string) *Error {
	custom := reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]())
	switch {
	case t.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			if err := check(item, t.Elem(), key); err != nil {
				return err
			}
		}
	case t.Kind() == reflect.Slice && custom:
		return check(node, t.Elem(), key)
	case node.Kind == yaml.MappingNode && !custom && (t.Kind() == reflect.Struct || t.Kind() == reflect.Map):
		for pair := range slices.Chunk(node.Content, 2) {
			if err := checkPair(pair[0], pair[1], t, key); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkPair(name, value *yaml.Node, t reflect.Type, key string) *Error {
	if name.Tag == "!!merge" {
		if value.Kind == yaml.SequenceNode {
			t = reflect.SliceOf(t)
		}
		return checkChildren(resolve(value), t, key)
	}
	below := strings.TrimPrefix(key+"."+name.Value, ".")
	if t.Kind() == reflect.Map {
		if err := check(name, t.Key(), key); err != nil {
			return err
		}
		return check(value, t.Elem(), below)
	}
	keys := Keys(t)
	field, known := keys[name.Value]
	if !known {
		nearest := spelling.Nearest(name.Value, slices.Sorted(maps.Keys(keys)))
		message := fmt.Sprintf("%s: unknown key %q; did you mean %q?", key, name.Value, nearest)
		return &Error{Line: name.Line, Message: strings.TrimPrefix(message, ": ")}
	}
	return check(value, field, below)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Keys gives the keys of one of the policy's structs, with their types.
func Keys(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if options == "inline" {
			maps.Copy(keys, Keys(field.Type))
		} else if name != "" && name != "-" {
			keys[name] = field.Type
		}
	}
	return keys
}

func expected(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "keys with values"
	default:
		return "a number"
	}
}

func found(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "keys with values"
	default:
		return fmt.Sprintf("%.60q", node.Value)
	}
}
