package language

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"loopagent/backend/system/proc"
)

// maxUnread bounds the messages that a server has not taken. One that falls so far behind is ended.
const maxUnread = 2000

// maxSilence is how long a server may say nothing after a request before the status bar says so.
const maxSilence = 10 * time.Second

// link is the connection to one process. Sending never waits, so a server that hangs holds nobody up.
type link struct {
	job    *proc.Job
	conn   *jsonrpc2.Conn
	lastID atomic.Uint64
	stream *pipes
}

// dial starts a process. hear answers what the server sends, in order. changed is called as it falls silent or speaks again.
func dial(procs *proc.Registry, spec proc.Spec, changed func(), hear func(method string, params json.RawMessage) any) (*link, error) {
	output, outputEnd := io.Pipe()
	spec.Input, spec.Stdout = true, outputEnd
	job, err := procs.Start(spec)
	if err != nil {
		return nil, err
	}
	stream := &pipes{PipeReader: output, job: job, unread: make(chan []byte, maxUnread), changed: changed}
	go stream.feed()
	go func() {
		<-job.Done()
		_ = outputEnd.Close()
	}()
	handler := jsonrpc2.HandlerWithError(func(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		var params json.RawMessage
		if request.Params != nil {
			params = *request.Params
		}
		return hear(request.Method, params), nil
	})
	conn := jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}), handler,
		jsonrpc2.SetLogger(quietly{spec.Stderr}))
	return &link{job: job, conn: conn, stream: stream}, nil
}

// quietly logs what goes wrong with a connection. The answer to a request that was given up is no such thing.
type quietly struct{ io.Writer }

func (q quietly) Printf(format string, args ...any) {
	if !strings.Contains(format, "no corresponding request") {
		_, _ = fmt.Fprintln(q, strings.TrimSpace(fmt.Sprintf(format, args...)))
	}
}

func (l *link) call(ctx context.Context, method string, params, result any) error {
	id := l.lastID.Add(1)
	l.stream.expect()
	err := l.conn.Call(ctx, method, params, result, jsonrpc2.PickID(jsonrpc2.ID{Num: id}))
	if ctx.Err() != nil {
		l.tell("$/cancelRequest", object{"id": id})
	}
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return &refused{refusal}
	}
	return err
}

// tell sends a notification. If that fails the connection is over, and the server's watcher says so.
func (l *link) tell(method string, params any) {
	_ = l.conn.Notify(context.Background(), method, params)
}

// refused is a server's own error.
type refused struct{ cause *jsonrpc2.Error }

func (r *refused) Error() string { return r.cause.Message }

// isPassing reports whether a server asks for a request to be made again, as it does while files change.
func isPassing(err error) bool {
	const cancelled, modified, serverCancelled = -32800, -32801, -32802
	r, ok := errors.AsType[*refused](err)
	return ok && (r.cause.Code == cancelled || r.cause.Code == modified || r.cause.Code == serverCancelled)
}

// pipes joins a process's output and input.
type pipes struct {
	*io.PipeReader
	job     *proc.Job
	unread  chan []byte
	changed func()
	// asked is the time of the first request since the server last spoke, or nil.
	asked atomic.Pointer[time.Time]
}

func (p *pipes) expect() {
	if now := time.Now(); p.asked.CompareAndSwap(nil, &now) {
		time.AfterFunc(maxSilence, func() {
			if p.silent() {
				p.changed()
			}
		})
	}
}

func (p *pipes) silent() bool {
	asked := p.asked.Load()
	return asked != nil && time.Since(*asked) >= maxSilence
}

func (p *pipes) Read(data []byte) (int, error) {
	read, err := p.PipeReader.Read(data)
	wasSilent := p.silent()
	if p.asked.Store(nil); wasSilent {
		p.changed()
	}
	return read, err
}

func (p *pipes) Write(data []byte) (int, error) {
	select {
	case p.unread <- bytes.Clone(data):
		return len(data), nil
	default:
		return 0, errors.New("the server takes no more messages")
	}
}

func (p *pipes) feed() {
	for {
		select {
		case data := <-p.unread:
			_, _ = p.job.Input.Write(data) // it fails only once the process is ending
		case <-p.job.Done():
			return
		}
	}
}

// object is any of the protocol's structures.
type object = map[string]any
