package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"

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
	return s.hub.Backoff << min(s.failures-1, maxRestarts), !isLasting(err) && s.failures <= maxRestarts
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

// notified runs on the connection's reader, so it must not wait for the server.
func (s *server) notified(conn *connection, notification protocol.JSONRPCNotification) {
	fields := notification.Params.AdditionalFields
	switch {
	case notification.Method == "notifications/message":
		s.log.Note("%v: %s", fields["level"], llm.JSON(fields["data"]))
	case notification.Method == "notifications/progress":
		conn.progressed(fields["progressToken"])
	case notification.Method == "notifications/cancelled":
		conn.incoming.withdraw(fields["requestId"])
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
