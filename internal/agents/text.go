package agents

import (
	"encoding/json"
	"strings"
)

// maxStarts bounds the search for JSON in a long answer.
const maxStarts = 2000

// lastObject finds the last JSON object with this key in text, which may have
// prose or code fences around it. It gives nil if there is none.
func lastObject(text, key string) map[string]json.RawMessage {
	var last map[string]json.RawMessage
	for range maxStarts {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		var object map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		if decoder.Decode(&object) != nil {
			text = text[start+1:]
			continue
		}
		if object[key] != nil {
			last = object
		}
		text = text[start+int(decoder.InputOffset()):]
	}
	return last
}
