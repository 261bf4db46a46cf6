package llm

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"loopagent/backend/base/phrase"
)

const (
	connectTime  = 8 * time.Second
	maxErrorBody = 256 << 10
)

// NewClient returns a client for model servers. It honours the proxy variables, keeps connections, follows a redirect only
// within one server, and sets no limit on a whole request: see Watch.
func NewClient() *http.Client {
	return &http.Client{
		Transport: watchedTransport{&http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTime, KeepAlive: 30 * time.Second}).DialContext,
			TLSHandshakeTimeout: connectTime,
			IdleConnTimeout:     90 * time.Second,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
			WriteBufferSize:     32 << 10,
		}},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			first := earlier[0]
			if len(earlier) > 5 || next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme ||
				next.Method != first.Method {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// Patience is how long a server may be silent: before its headers, before the first token, and after it.
type Patience struct{ Headers, FirstToken, Silence time.Duration }

// Watchdog cancels a request whose server has gone quiet. The context's cause is then an *Error.
type Watchdog struct {
	patience Patience
	cancel   context.CancelCauseFunc

	mu      sync.Mutex
	timer   *time.Timer
	limit   time.Duration
	started bool
}

type watchdogKey struct{}

// Watch returns a context for one request by a NewClient. Call Stop when the request is over.
func Watch(ctx context.Context, patience Patience) (context.Context, *Watchdog) {
	dog := &Watchdog{patience: patience, limit: patience.Headers}
	ctx, dog.cancel = context.WithCancelCause(ctx)
	dog.timer = time.AfterFunc(dog.limit, func() {
		dog.mu.Lock()
		defer dog.mu.Unlock()
		dog.cancel(NewError(Retryable, phrase.New("llm.silent", "the server sent nothing for %s", dog.limit)))
	})
	return context.WithValue(ctx, watchdogKey{}, dog), dog
}

// Started says that the first token has arrived.
func (d *Watchdog) Started() { d.heard(true) }

// Stop ends the watch and its context.
func (d *Watchdog) Stop() {
	d.timer.Stop()
	d.cancel(nil)
}

func (d *Watchdog) heard(token bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.limit = d.patience.FirstToken
	if d.started = d.started || token; d.started {
		d.limit = d.patience.Silence
	}
	d.timer.Reset(d.limit)
}

type watchedTransport struct{ *http.Transport }

func (t watchedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body := watchedBody{Reader: response.Body, Closer: response.Body}
	if response.StatusCode >= 400 {
		body.Reader = io.LimitReader(response.Body, maxErrorBody) // OpenAI's SDK reads an error's body whole
	}
	if dog, ok := request.Context().Value(watchdogKey{}).(*Watchdog); ok {
		dog.heard(false)
		body.dog = dog
	}
	response.Body = body
	return response, nil
}

type watchedBody struct {
	io.Reader
	io.Closer
	dog *Watchdog
}

func (b watchedBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if n > 0 && b.dog != nil {
		b.dog.heard(false)
	}
	return n, err
}
