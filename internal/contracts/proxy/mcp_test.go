package proxy_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/org/verify-action/internal/contracts/proxy"
)

type query struct {
	ID int `json:"id"`
}

type balance struct {
	USD float64 `json:"balance_usd"`
}

func TestBetweenTheSDKsClientAndServer(t *testing.T) {
	for _, jsonResponse := range []bool{true, false} {
		var usd atomic.Int64
		usd.Store(120)
		progress, listChanged := make(chan struct{}, 16), make(chan struct{}, 16)
		server := mcp.NewServer(&mcp.Implementation{Name: "bank"}, nil)
		addTool := func() {
			mcp.AddTool(server, &mcp.Tool{Name: "get_account"}, func(ctx context.Context, req *mcp.CallToolRequest, q query) (*mcp.CallToolResult, balance, error) {
				// The answer waits for the client to see the notification, so a proxy that held it would hang.
				_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: "p"})
				if !jsonResponse {
					<-progress
				}
				if q.ID == 0 {
					return nil, balance{}, errors.New("no such account")
				}
				return nil, balance{float64(usd.Load())}, nil
			})
		}
		addTool()
		f := newFixture(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{JSONResponse: jsonResponse}))
		session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, &mcp.ClientOptions{
			ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progress <- struct{}{} },
			ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { listChanged <- struct{}{} },
		}).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: f.url + "/mcp"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = session.Close() })
		call := func(id int, want string) {
			t.Helper()
			_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "get_account", Arguments: query{id}})
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Fatalf("json %t: got %v, want %q", jsonResponse, err, want)
			}
		}
		sync := func(want ...proxy.Source) {
			t.Helper()
			if _, err := session.ListTools(t.Context(), nil); err != nil {
				t.Fatal(err)
			}
			f.wantHeld(want...)
		}

		sync()
		call(1, "")
		call(0, "")
		usd.Store(444)
		call(2, "")
		call(1, "balance_usd should be 120, and is 444")
		usd.Store(120)
		sync(proxy.FromResponse)
		call(1, "in quarantine for its response")

		mcp.AddTool(server, &mcp.Tool{Name: "get_account"}, func(context.Context, *mcp.CallToolRequest, query) (*mcp.CallToolResult, query, error) {
			return nil, query{}, nil
		})
		<-listChanged // by way of the listening stream
		sync(proxy.FromResponse, proxy.FromSchema)
		addTool()
		<-listChanged
		sync(proxy.FromResponse)
		f.do("POST", "/_verify/refresh", "", "Authorization", "Bearer "+token)
		call(1, "")
		f.wantCounts("get_account", map[string]int{"ok": 3, "breaking": 1, "error_result": 1, "quarantined": 1})
	}
}
