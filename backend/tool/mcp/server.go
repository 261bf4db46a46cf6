package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

const (
	// connectTime allows for npx and uvx, which download a server at its first start.
	connectTime    = 2 * time.Minute
	defaultTimeout = 120
	maxRestarts    = 6
	// steadyTime is how long a server must have lived for its next death to count as the first.
	steadyTime = time.Minute
)

// server keeps one server connected.
type server struct {
	hub *Hub
	entry
	log proc.Log
	web webWatch

	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup

	mu       sync.Mutex
	choices  config.MCPChoices
	conn     *connection
	listing  listing
	failure  error
	failures int
	// attempt is closed when the connection attempt in progress ends.
	attempt chan struct{}
	began   time.Time
}

func (s *server) name() string { return s.definition.Server.Name }

func (s *server) timeout() time.Duration {
	return time.Duration(cmp.Or(s.definition.Server.TimeoutSeconds, defaultTimeout)) * time.Second
}

// start begins to connect, unless the server is connected or connecting. The channel is closed when the outcome is known.
func (s *server) start() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt != nil {
		return s.attempt
	}
	attempt := make(chan struct{})
	if s.life.Err() != nil || !s.wanted || s.conn != nil && s.conn.life.Err() == nil {
		close(attempt)
		return attempt
	}
	s.attempt, s.began, s.conn = attempt, time.Now(), nil
	s.work.Go(func() { s.serve(attempt) })
	return attempt
}

// serve connects, waits for the connection to end, and after a pause starts again.
func (s *server) serve(attempt chan struct{}) {
	s.hub.changed()
	conn, found, err := s.connect()
	s.mu.Lock()
	s.conn, s.failure, s.attempt = conn, err, nil
	if err == nil {
		s.listing = found
	}
	s.mu.Unlock()
	close(attempt)
	began := time.Now()
	if err == nil {
		s.log.Note("connected over %s", conn.transport)
		s.hub.changed()
		select {
		case <-conn.life.Done():
		case <-s.life.Done():
		}
		conn.close()
		err = context.Cause(conn.life)
	}
	if s.life.Err() != nil {
		return
	}
	if pause, again := s.failed(conn, err, time.Since(began)); again {
		select {
		case <-time.After(pause):
			s.start()
		case <-s.life.Done():
		}
	}
}

func (s *server) failed(conn *connection, err error, lived time.Duration) (pause time.Duration, again bool) {
	defer s.hub.changed()
	reason, _, _ := strings.Cut(err.Error(), ": ") // the rest may be an excerpt of this very log
	if conn == nil && s.definition.Server.URL != "" {
		reason = err.Error()
	}
	s.log.Note("%s", reason)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == conn && s.attempt == nil {
		s.conn, s.failure = nil, err
	}
	s.failures++
	if lived > steadyTime {
		s.failures = 1
	}
	_, lasts := errors.AsType[lasting](err)
	return s.hub.Backoff << min(s.failures-1, maxRestarts), !lasts && s.failures <= maxRestarts
}

func (s *server) connect() (*connection, listing, error) {
	definition, err := s.hub.complete(s.entry)
	if err != nil {
		return nil, listing{}, lasting{err}
	}
	silent := lasting{phrase.Errorf("mcp.silent", "the server did not answer in %s", connectTime)}
	ctx, cancel := context.WithTimeoutCause(s.life, connectTime, silent)
	defer cancel()
	conn, err := s.dial(ctx, definition)
	if err != nil {
		return nil, listing{}, err
	}
	found, err := s.list(ctx, conn)
	if err != nil {
		err = conn.explain(err)
		if s.web.wantsSignIn() {
			err = lasting{errSignIn}
		}
		conn.close()
		return nil, listing{}, err
	}
	return conn, found, nil
}

// connected returns a live connection, and starts a dead server at once rather than after its pause.
func (s *server) connected(ctx context.Context) (*connection, error) {
	select {
	case <-s.start():
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !s.approved:
		return nil, s.fault(tool.PermissionError, phrase.Errorf("mcp.unapproved",
			"the workspace defines it, and it is not approved"))
	case !s.wanted:
		return nil, s.fault(tool.Other, phrase.Errorf("mcp.off", "it is switched off"))
	case s.conn == nil:
		return nil, s.fault(tool.NetworkError, cmp.Or(s.failure, errClosed))
	}
	return s.conn, nil
}

func (s *server) fault(class tool.Class, err error) error {
	if errors.Is(err, errSignIn) {
		return tool.Errorf(tool.PermissionError, "%w", ofServer(s.name(), errSignIn))
	}
	return tool.Errorf(class, "%w", ofServer(s.name(), s.hub.masked(err).Err()))
}

func ofServer(name string, err error) error {
	return phrase.Errorf("mcp.ofServer", "MCP server %q: %w", name, err)
}

// request sends one request. It is sent again only if the server refused it for a session that it had forgotten.
func (s *server) request(ctx context.Context, send func(context.Context, *connection) (gjson.Result, error)) (gjson.Result, error) {
	for first := true; ; first = false {
		conn, err := s.connected(ctx)
		if err != nil {
			return gjson.Result{}, err
		}
		result, err := s.send(ctx, conn, send)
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
		case conn.transport == HTTP && first && forgotSession(err, s.web.lastRefusal()):
			conn.lose(phrase.Errorf("mcp.forgotSession", "the server forgot the session"))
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
func (s *server) send(ctx context.Context, conn *connection, send func(context.Context, *connection) (gjson.Result, error)) (gjson.Result, error) {
	ctx, cancel := conn.patiently(ctx, s.timeout())
	defer cancel()
	type outcome struct {
		result gjson.Result
		err    error
	}
	done := make(chan outcome, 1)
	s.web.clear()
	go func() {
		result, err := send(ctx, conn)
		done <- outcome{result, err}
	}()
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

// notified runs on the connection's reader, so it must not wait for the server.
func (s *server) notified(conn *connection, notification protocol.JSONRPCNotification) {
	fields := notification.Params.AdditionalFields
	switch {
	case notification.Method == "notifications/message":
		s.log.Note("%v: %s", fields["level"], llm.JSON(fields["data"]))
	case notification.Method == "notifications/progress":
		conn.progressed(fields["progressToken"])
	case strings.HasSuffix(notification.Method, "/list_changed") && !conn.stale.Swap(true):
		go s.refresh(conn)
	}
}

// refresh reads the lists again. Notifications that come while it waits its turn are covered by it.
func (s *server) refresh(conn *connection) {
	s.mu.Lock()
	attempt := s.attempt
	s.mu.Unlock()
	if attempt != nil {
		<-attempt
	}
	conn.refreshing.Lock()
	defer conn.refreshing.Unlock()
	conn.stale.Store(false)
	if conn.life.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(conn.life, s.timeout())
	defer cancel()
	found, err := s.list(ctx, conn)
	if err != nil {
		s.log.Note("reading the changed lists: %v", err)
		return
	}
	s.mu.Lock()
	if s.conn == conn {
		s.listing = found
	}
	s.mu.Unlock()
	s.hub.changed()
}

func (s *server) close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.work.Wait()
}
