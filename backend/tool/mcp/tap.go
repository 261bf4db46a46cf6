package mcp

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

// The library refuses a whole page for one odd tool, or a whole result for one odd part, and it reorders schemas.
// So each transport is tapped: the library speaks the protocol, and we read the result as it came.

type tapKey struct{}

// emptyCursorKey marks a request for the page at the cursor "", which the library would leave out.
type emptyCursorKey struct{}

type tap struct {
	response *transport.JSONRPCResponse
}

// raw makes a request through the library and returns its result as the server sent it.
func raw[R, T any](ctx context.Context, send func(context.Context, R) (T, error), request R) (gjson.Result, error) {
	var t tap
	_, err := send(context.WithValue(ctx, tapKey{}, &t), request)
	if t.response != nil && t.response.Error == nil {
		if result := gjson.ParseBytes(t.response.Result); err == nil || result.Get("resultType").Str != "input_required" {
			return result, nil
		}
	}
	return gjson.Result{}, err
}

func tapped(ctx context.Context, inner transport.Interface, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	params := map[string]json.RawMessage{}
	if ctx.Value(emptyCursorKey{}) != nil && json.Unmarshal(llm.JSON(request.Params), &params) == nil {
		params["cursor"] = json.RawMessage(`""`)
		request.Params = params
	}
	response, err := inner.SendRequest(ctx, request)
	if p := pendingIn(ctx); p != nil && response != nil {
		p.conn.order.note(response.Result)
	}
	if t, ok := ctx.Value(tapKey{}).(*tap); ok {
		t.response = response
	}
	return response, err
}

type tappedStdio struct {
	*transport.Stdio
	incoming *incoming
}

func (t tappedStdio) SetRequestHandler(handle transport.RequestHandler) {
	t.Stdio.SetRequestHandler(t.incoming.withdrawable(handle))
}

func (t tappedStdio) SendRequest(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	return tapped(ctx, t.Stdio, request)
}

type tappedHTTP struct {
	*transport.StreamableHTTP
	incoming *incoming
}

func (t tappedHTTP) SetRequestHandler(handle transport.RequestHandler) {
	t.StreamableHTTP.SetRequestHandler(t.incoming.withdrawable(handle))
}

func (t tappedHTTP) SendRequest(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	return tapped(ctx, t.StreamableHTTP, request)
}

type tappedSSE struct{ *transport.SSE }

func (t tappedSSE) SendRequest(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	return tapped(ctx, t.SSE, request)
}
