package mcp

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

const clientName = "Loop Agent"

// errClosed is the cause of a connection that we ended.
var errClosed = phrase.Errorf("mcp.disconnected", "the server was disconnected")

// lasting marks a failure that another attempt would only repeat.
type lasting struct{ error }

func (l lasting) Unwrap() error { return l.error }

// refusal marks an error that the server gave in answer to the handshake.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// connection is one session with a server. Its context ends when the session does, with the reason as its cause.
type connection struct {
	*client.Client
	life      context.Context
	lose      context.CancelCauseFunc
	transport string
	hello     *protocol.InitializeResult
	stop      func()
	closed    sync.Once
	// stale is set from a notification of change until the lists are read again.
	stale      atomic.Bool
	refreshing sync.Mutex
	// waiting holds each *pending by its progress token.
	waiting  sync.Map
	order    fieldOrder
	incoming incoming
}

func (c *connection) close() {
	c.closed.Do(func() {
		c.lose(errClosed)
		if c.stop != nil {
			c.stop()
		}
		if c.Client != nil {
			_ = c.Close()
		}
	})
}

// dial tries each way that a definition allows. The handshake comes before the stateless protocol, because an older
// server may hang or die on a request that it does not know.
func (s *server) dial(ctx context.Context, d Definition) (*connection, error) {
	kinds := []string{cmp.Or(d.Server.Transport, Stdio)}
	if d.Server.URL != "" && d.Server.Transport != SSE {
		kinds = []string{HTTP, SSE} // READMEs call both "http"
	}
	var first error
	for _, kind := range kinds {
		c, err := s.open(ctx, d, kind, protocol.LATEST_LEGACY_PROTOCOL_VERSION)
		// A server that knows only the stateless protocol may refuse the handshake with any code or status.
		_, refused := errors.AsType[refusal](err)
		if err != nil && (refused && kind == Stdio || kind == HTTP && !s.web.wantsSignIn() && !isLasting(err)) {
			stateless, statelessErr := s.open(ctx, d, kind, protocol.LATEST_PROTOCOL_VERSION)
			if _, speaksOthers := errors.AsType[protocol.UnsupportedProtocolVersionError](statelessErr); statelessErr == nil ||
				speaksOthers || isLasting(statelessErr) {
				c, err = stateless, statelessErr
			}
		}
		if err == nil {
			return c, nil
		} else if cause, lasts := errors.AsType[lasting](err); lasts {
			return nil, cause
		}
		first = cmp.Or(first, err)
		if s.web.wantsSignIn() || client.IsOAuthAuthorizationRequiredError(err) {
			return nil, lasting{errSignIn}
		}
	}
	if errors.Is(first, transport.ErrLegacySSEServer) {
		first = phrase.Errorf("mcp.wrongProtocol",
			"the address answers neither as Streamable HTTP nor as SSE (%s); check the URL and headers",
			s.web.lastRefusal())
	}
	return nil, first
}

func isLasting(err error) bool {
	_, lasts := errors.AsType[lasting](err)
	return lasts
}

// offers returns what a server may ask of us. Over SSE the library drops a server's requests, so nothing is offered.
func (s *server) offers(c *connection, d Definition) (options []client.ClientOption) {
	if c.transport == SSE {
		return nil
	}
	both := &protocol.ElicitationCapability{Form: &struct{}{}, URL: &struct{}{}}
	options = append(options, client.WithClientCapabilities(protocol.ClientCapabilities{Elicitation: both}),
		client.WithElicitationHandler(elicitor{s, c}))
	if s.hub.offersRoots(d) {
		options = append(options, client.WithRootsHandler(root(s.hub.Root)))
	}
	return options
}

func (s *server) open(ctx context.Context, d Definition, kind, version string) (_ *connection, err error) {
	c := &connection{transport: kind}
	c.life, c.lose = context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { c.lose(context.Cause(ctx)) })()
	defer func() {
		if err != nil {
			err = c.explain(err)
			c.close()
		}
	}()
	carrier, err := s.carrier(c, d, kind, version)
	if err != nil {
		return nil, err
	}
	c.Client = client.NewClient(carrier, s.offers(c, d)...)
	c.OnConnectionLost(func(err error) { c.lose(phrase.Errorf("mcp.connectionLost", "the connection was lost: %w", err)) })
	c.OnNotification(func(notification protocol.JSONRPCNotification) { s.notified(c, notification) })
	if err := c.Start(c.life); err != nil {
		return nil, err
	}
	var hello protocol.InitializeRequest
	hello.Params.ProtocolVersion, hello.Params.ClientInfo = version, protocol.Implementation{Name: clientName, Version: "1"}
	if c.hello, err = c.Initialize(c.life, hello); isTransportError(err) {
		return nil, err
	} else if err != nil {
		return nil, refusal{err}
	}
	if protocol.IsModernProtocol(c.ProtocolVersion()) {
		changes := protocol.SubscriptionFilter{ToolsListChanged: true, PromptsListChanged: true, ResourcesListChanged: true}
		_, _ = c.ListenAsync(c.life, changes, func(err error) { s.log.Note("not listening for changes: %v", err) })
	}
	return c, nil
}

// explain puts the reason that a connection ended in place of the error that this caused.
func (c *connection) explain(err error) error {
	if c.transport == Stdio && c.stop != nil && isTransportError(err) {
		select { // a write fails a moment before the exit is seen
		case <-c.life.Done():
		case <-time.After(exitGrace):
		}
	}
	if wrapped, ok := errors.AsType[*transport.Error](err); ok {
		err = wrapped.Err
	}
	return cmp.Or(context.Cause(c.life), err)
}

func isTransportError(err error) bool {
	_, ok := errors.AsType[*transport.Error](err)
	return ok
}

func (s *server) carrier(c *connection, d Definition, kind, version string) (transport.Interface, error) {
	if kind == Stdio {
		return s.startProcess(c, d)
	}
	if !isWebAddress(d.Server.URL) {
		return nil, lasting{phrase.Errorf("mcp.badURL", "the URL must start with http:// or https://")}
	}
	web := llm.NewClient()
	if d.Server.Grant == ClientCredentials {
		web.Transport = &credentials{RoundTripper: web.Transport, server: s, client: d}
	}
	s.web.watch(web, d.Headers, &c.order)
	c.stop = web.CloseIdleConnections
	logger := slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelWarn}))
	oauth, signedIn := s.savedOAuth(d)
	if kind == SSE {
		options := []transport.ClientOption{
			transport.WithHeaders(d.Headers), transport.WithHTTPClient(web), transport.WithSSELogger(logger),
			transport.WithResponseTimeout(longestRequest + time.Second),
		}
		if signedIn {
			options = append(options, transport.WithOAuth(oauth))
		}
		carrier, err := transport.NewSSE(d.Server.URL, options...)
		return tappedSSE{carrier}, err
	}
	options := []transport.StreamableHTTPCOption{
		transport.WithHTTPHeaders(d.Headers), transport.WithHTTPBasicClient(web), transport.WithHTTPLogger(logger),
	}
	if !protocol.IsModernProtocol(version) {
		options = append(options, transport.WithContinuousListening()) //nolint:staticcheck // the only way in which older servers announce changes
	}
	if signedIn {
		options = append(options, transport.WithHTTPOAuth(oauth))
	}
	carrier, err := transport.NewStreamableHTTP(d.Server.URL, options...)
	return tappedHTTP{carrier, &c.incoming}, err
}
