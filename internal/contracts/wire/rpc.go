package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"mime"
	"net/http"
	"strings"

	"github.com/org/verify-action/internal/contracts"
)

// The MCP methods that contracts concern.
const (
	CallTool  = "tools/call"
	ListTools = "tools/list"
)

// Message is a JSON-RPC request, notification or response.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

// Messages reads one message or a batch, with the text of each. It gives none if
// data is neither.
func Messages(data []byte) (messages []Message, texts []json.RawMessage, batch bool) {
	texts = []json.RawMessage{data}
	if batch = bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")); batch {
		if texts = nil; json.Unmarshal(data, &texts) != nil {
			return nil, nil, true
		}
	}
	messages = make([]Message, len(texts))
	for i, text := range texts {
		if json.Unmarshal(text, &messages[i]) != nil {
			return nil, nil, batch
		}
	}
	return messages, texts, batch
}

// Answers reports whether the message is the response to a request. The server's
// own requests number their ids apart, so one of those may have the same id.
func (m Message) Answers(request Message) bool {
	if m.Method != "" {
		return false
	}
	a, errA := contracts.Decode(m.ID)
	b, errB := contracts.Decode(request.ID)
	return errA == nil && errB == nil && contracts.Equal(a, b)
}

// Failed reports whether the response is a JSON-RPC error.
func (m Message) Failed() bool { return present(m.Error) }

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// Call gives the tool call that a request makes. Its Tool is empty for any other message.
func (m Message) Call() contracts.Call {
	var params struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	if m.Method != CallTool || json.Unmarshal(m.Params, &params) != nil {
		return contracts.Call{}
	}
	args, _ := contracts.Decode(params.Arguments) // none is nil
	return contracts.Call{Tool: params.Name, Args: args}
}

// ToolOutput gives the JSON that a tools/call response carries: its structured
// content, else its first text, as a string unless that text is JSON itself. For
// an error result it gives the error.
func (m Message) ToolOutput() (output []byte, failed bool) {
	if m.Failed() {
		return m.Error, true
	}
	var result struct {
		IsError    bool            `json:"isError"`
		Structured json.RawMessage `json:"structuredContent"`
		Content    []struct {
			Text json.RawMessage `json:"text"`
		} `json:"content"`
	}
	if json.Unmarshal(m.Result, &result) != nil {
		return m.Result, false
	}
	if present(result.Structured) {
		return result.Structured, result.IsError
	}
	for _, content := range result.Content {
		var text string
		if !present(content.Text) || json.Unmarshal(content.Text, &text) != nil {
			continue
		}
		if json.Valid([]byte(text)) {
			return []byte(text), result.IsError
		}
		return content.Text, result.IsError
	}
	return m.Result, result.IsError
}

// Tools gives the output schema of each tool in a tools/list response, nil where
// it declares none, and the cursor of the next page.
func (m Message) Tools() (schemas map[string]any, next string) {
	var result struct {
		Tools []struct {
			Name   string          `json:"name"`
			Schema json.RawMessage `json:"outputSchema"`
		} `json:"tools"`
		Next string `json:"nextCursor"`
	}
	_ = json.Unmarshal(m.Result, &result) // anything else lists no tool
	schemas = map[string]any{}
	for _, tool := range result.Tools {
		schemas[tool.Name], _ = contracts.Decode(tool.Schema)
	}
	return schemas, result.Next
}

// IsStream reports whether a response is an event stream.
func IsStream(header http.Header) bool {
	media, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return media == "text/event-stream"
}

// Encoding gives a response's content encoding, "identity" if it has none.
func Encoding(header http.Header) string {
	return cmp.Or(strings.ToLower(header.Get("Content-Encoding")), "identity")
}
