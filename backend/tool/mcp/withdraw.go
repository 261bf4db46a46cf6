package mcp

import (
	"context"
	"sync"

	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
)

// incoming holds the requests that a server has made of us, so that it can withdraw them. The library ignores that.
type incoming struct {
	mu   sync.Mutex
	open map[string]context.CancelFunc
	// early is a withdrawal that found no request. It can overtake its own, which has a goroutine to wait for.
	early string
}

// withdrawable ends a handler's context when its request is withdrawn. Such a request gets no answer.
func (in *incoming) withdrawable(handle transport.RequestHandler) transport.RequestHandler {
	return func(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		id := request.ID.String()
		if !in.begin(id, cancel) {
			return nil, nil
		}
		response, err := handle(ctx, request)
		if !in.end(id) {
			return nil, nil
		}
		return response, err
	}
}

// begin and end report whether the server still wants an answer.
func (in *incoming) begin(id string, cancel context.CancelFunc) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.early == id {
		in.early = ""
		return false
	}
	if in.open == nil {
		in.open = map[string]context.CancelFunc{}
	}
	in.open[id] = cancel
	return true
}

func (in *incoming) end(id string) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	_, wanted := in.open[id]
	delete(in.open, id)
	return wanted
}

func (in *incoming) withdraw(requestID any) {
	in.mu.Lock()
	defer in.mu.Unlock()
	id := protocol.NewRequestId(requestID).String()
	if cancel, ok := in.open[id]; ok {
		delete(in.open, id)
		cancel()
	} else {
		in.early = id
	}
}
