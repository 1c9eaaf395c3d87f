package contracts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/org/verify-action/internal/phrase"
)

// The types of JSON values, as a schema names them.
const (
	typeNull    = "null"
	typeObject  = "object"
	typeArray   = "array"
	typeNumber  = "number"
	typeInteger = "integer"
)

func newDecoder(data []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder
}

// Decode reads one JSON value, and keeps every digit of its numbers.
func Decode(data []byte) (any, error) {
	var value any
	decoder := newDecoder(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return value, nil
}

func typeOf(value any) string {
	switch value.(type) {
	case nil:
		return typeNull
	case map[string]any:
		return typeObject
	case []any:
		return typeArray
	case json.Number:
		return typeNumber
	case bool:
		return "boolean"
	}
	return "string"
}

func number(n json.Number) *big.Float {
	const precision = 256
	f, _, err := big.ParseFloat(string(n), 10, precision, big.ToNearestEven)
	if err != nil {
		return new(big.Float).SetInf(false) // its exponent is beyond any use
	}
	return f
}

func isInteger(value any) bool {
	n, ok := value.(json.Number)
	return ok && (!strings.ContainsAny(string(n), ".eE") || number(n).IsInt())
}

// Equal compares JSON values. 120 and 120.0 are one number.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case json.Number:
		b, ok := b.(json.Number)
		return ok && (a == b || number(a).Cmp(number(b)) == 0)
	}
	return typeOf(a) == typeOf(b) && a == b
}

// show gives a value as short JSON, for a message.
func show(value any) string {
	const most = 120
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return phrase.Clip(strings.TrimSpace(out.String()), most)
}

// lookup finds a field by its name, or else by a path such as items[0].price or items.0.price.
func lookup(value any, path string) (any, bool) {
	if direct, found := object(value)[path]; found {
		return direct, true
	}
	for _, step := range strings.FieldsFunc(strings.TrimPrefix(path, "$"), func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		items := list(value)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
			value = items[i]
		} else if field, found := object(value)[step]; found {
			value = field
		} else {
			return nil, false
		}
	}
	return value, true
}

// object and list give the value as that type, or nil.

func object(value any) map[string]any { m, _ := value.(map[string]any); return m }

func list(value any) []any { l, _ := value.([]any); return l }

func field(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func item(path string, i int) string { return fmt.Sprintf("%s[%d]", path, i) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
