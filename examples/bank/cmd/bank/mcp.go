package main

import (
	"encoding/json"
	"net/http"
)

type object = map[string]any

var tools = json.RawMessage(`{"tools": [{
	"name": "get_account",
	"inputSchema": {"type": "object", "properties": {"id": {"type": "integer"}}},
	"outputSchema": {
		"type": "object",
		"properties": {"id": {"type": "integer"}, "balance_usd": {"type": "number"}},
		"required": ["id", "balance_usd"]
	}
}]}`)

// serveMCP is as much of a stateless MCP server as one tool needs.
func serveMCP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct{ Arguments struct{ ID int } }
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	var result any
	switch request.Method {
	case "initialize":
		result = object{"protocolVersion": "2025-06-18", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "bank", "version": "1"}}
	case "tools/list":
		result = tools
	case "tools/call":
		a, found := lookUp(request.Params.Arguments.ID)
		result = object{"content": []any{}, "structuredContent": a, "isError": !found}
	default:
		w.WriteHeader(http.StatusAccepted)
		return
	}
	reply(w, object{"jsonrpc": "2.0", "id": request.ID, "result": result})
}
