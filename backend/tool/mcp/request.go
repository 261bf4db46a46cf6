package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/tool"
)

// maxVisits bounds how often a request is sent again for a server that wants a page visited first.
const maxVisits = 3

type sender func(context.Context, *connection) (gjson.Result, error)

// request sends one request. It is sent again only if the server refused it: for a session that it had
// forgotten, or until the person had been to a page.
func (s *server) request(ctx context.Context, ask Asker, send sender) (gjson.Result, error) {
	for tries := 0; ; tries++ {
		conn, err := s.connected(ctx)
		if err != nil {
			return gjson.Result{}, err
		}
		result, err := s.send(ctx, conn, ask, send)
		switch {
		case err == nil:
			return result, nil
		case ctx.Err() != nil:
			return result, ctx.Err()
		case errors.Is(err, errTimeout):
			return result, s.fault(tool.Timeout, phrase.Errorf("mcp.requestTimeout",
				"no answer in %s, so the request was cancelled; it may have taken effect", s.timeout()))
		case conn.transport != Stdio && (s.web.wantsSignIn() || client.IsOAuthAuthorizationRequiredError(err)):
			conn.lose(lasting{errSignIn})
			return result, s.fault(tool.PermissionError, errSignIn)
		case conn.transport == HTTP && tries == 0 && forgotSession(err, s.web.lastRefusal()):
			conn.lose(phrase.Errorf("mcp.forgotSession", "the server forgot the session"))
		case isLasting(err): // the client's credentials no longer do, so the request was refused
			cause, _ := errors.AsType[lasting](err)
			conn.lose(cause)
			return result, s.fault(tool.PermissionError, cause)
		case tries < maxVisits && s.visited(ctx, err, ask):
		case isTransportError(err):
			err = conn.explain(err)
			conn.lose(err)
			return result, s.fault(tool.NetworkError, phrase.Errorf("mcp.notRepeated",
				"%w\nThe request was not repeated, and may have taken effect. The server is being restarted", err))
		default:
			return result, s.fault(tool.Other, err)
		}
	}
}

var errTimeout = phrase.Errorf("mcp.timedOut", "timed out")

// send does not wait past its time for the library, which blocks for as long as a server does not read its input.
func (s *server) send(ctx context.Context, conn *connection, ask Asker, send sender) (gjson.Result, error) {
	ctx, cancel := conn.patiently(ctx, s.timeout())
	defer cancel()
	type outcome struct {
		result gjson.Result
		err    error
	}
	done := make(chan outcome, 1)
	s.web.clear()
	open, answered := context.WithCancel(ctx)
	go func() {
		defer answered()
		result, err := send(ctx, conn)
		done <- outcome{result, err}
	}()
	s.attend(open, pendingIn(ctx), ask)
	var got outcome
	select {
	case got = <-done:
	case <-ctx.Done():
		select {
		case got = <-done:
		case <-time.After(exitGrace):
			got.err = ctx.Err()
			conn.lose(phrase.Errorf("mcp.stoppedReading", "the server stopped reading"))
		}
	}
	if got.err != nil {
		got.err = cmp.Or(context.Cause(ctx), got.err)
	}
	return got.result, got.err
}

func forgotSession(err error, status string) bool {
	return errors.Is(err, transport.ErrSessionTerminated) ||
		strings.HasPrefix(status, "400") && strings.Contains(strings.ToLower(err.Error()), "session")
}
