package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/contracts/wire"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/release"
)

const (
	protocolVersion = "2025-06-18"
	maxToolPages    = 100
)

// session is an MCP client over streamable HTTP. It keeps each result as the
// server wrote it, which the SDK's client would decode, round and validate.
type session struct {
	*service
	endpoint string
	headers  map[string]string
	lastID   int
}

func (s *service) session(ctx context.Context, p policy.Probe) (*session, error) {
	_, endpoint := p.Request()
	key := fmt.Sprint(endpoint, p.Headers)
	if known := s.sessions[key]; known != nil {
		return known, nil
	}
	m := &session{service: s, endpoint: endpoint, headers: map[string]string{}}
	maps.Copy(m.headers, p.Headers)
	reply, err := m.call(ctx, "initialize", map[string]any{
		"protocolVersion": protocolVersion, "capabilities": map[string]any{},
		"clientInfo": map[string]string{"name": "verify", "version": release.Version()},
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	// A stateless server needs no handshake; if this one does, the call will say so.
	if err == nil && !reply.Failed() {
		var agreed struct{ ProtocolVersion string }
		_ = json.Unmarshal(reply.Result, &agreed)
		m.headers["MCP-Protocol-Version"] = cmp.Or(agreed.ProtocolVersion, protocolVersion)
		_, _ = s.fetch(ctx, request{http.MethodPost, endpoint, m.headers, `{"jsonrpc":"2.0","method":"notifications/initialized"}`}, contracts.MaxResponse)
	}
	s.sessions[key] = m
	return m, nil
}

func (m *session) call(ctx context.Context, method string, params map[string]any) (wire.Message, error) {
	m.lastID++
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": m.lastID, "method": method, "params": params})
	if err != nil {
		return wire.Message{}, err
	}
	resp, err := m.send(ctx, request{http.MethodPost, m.endpoint, m.headers, string(body)})
	if err != nil {
		return wire.Message{}, err
	}
	defer resp.Body.Close()
	if id := resp.Header.Get("Mcp-Session-Id"); id != "" {
		m.headers["Mcp-Session-Id"] = id
	}
	asked := wire.Message{ID: fmt.Append(nil, m.lastID)}
	if wire.IsStream(resp.Header) {
		return awaitFrame(wire.NewFrames(resp.Body, contracts.MaxResponse), asked)
	}
	data, err := readAll(resp.Body, contracts.MaxResponse)
	if reply, found := answerIn(data, asked); found || err != nil {
		return reply, err
	}
	return wire.Message{}, fmt.Errorf("the answer is not the JSON-RPC response to the call: %.120q", data)
}

func answerIn(data []byte, asked wire.Message) (wire.Message, bool) {
	messages, _, _ := wire.Messages(data)
	if i := slices.IndexFunc(messages, func(m wire.Message) bool { return m.Answers(asked) }); i >= 0 {
		return messages[i], true
	}
	return wire.Message{}, false
}

func awaitFrame(frames *wire.Frames, asked wire.Message) (wire.Message, error) {
	for {
		frame, whole, err := frames.Next()
		if !whole {
			return wire.Message{}, tooLarge(contracts.MaxResponse)
		}
		if reply, found := answerIn(wire.Data(frame), asked); found {
			return reply, nil
		}
		if err != nil {
			return wire.Message{}, errors.New("the service closed the stream before it answered")
		}
	}
}

func (s *service) callTool(ctx context.Context, p policy.Probe) (Answer, error) {
	m, err := s.session(ctx, p)
	if err != nil {
		return Answer{}, err
	}
	reply, err := m.call(ctx, wire.CallTool, map[string]any{"name": p.Tool, "arguments": json.RawMessage(cmp.Or(p.Args, "{}"))})
	output, failed := reply.ToolOutput()
	if failed {
		return Answer{Refusal: fmt.Sprintf("it answered with an error: %.200s", output)}, err
	}
	return Answer{Body: output}, err
}

// declareTools takes the output schemas of all tools at the endpoints that were probed.
func (s *service) declareTools(ctx context.Context, contract *contracts.Contract) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	contract.Tools = map[string]*contracts.Operation{}
	for _, key := range slices.Sorted(maps.Keys(s.sessions)) {
		params := map[string]any{}
		for range maxToolPages {
			reply, err := s.sessions[key].call(ctx, wire.ListTools, params)
			if err != nil && !errors.As(err, new(statusError)) {
				return fmt.Errorf("listing the tools: %w", err)
			}
			schemas, next := reply.Tools()
			for name, schema := range schemas {
				if schema != nil {
					contract.Tools[name] = &contracts.Operation{Schema: schema}
				}
			}
			if params["cursor"] = next; next == "" {
				break
			}
		}
	}
	return nil
}
