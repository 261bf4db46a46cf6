package mcp

import (
	"context"
	"crypto/rand"
	"sync"
	"time"
)

// longestRequest ends a request whose server reports progress for ever.
const longestRequest = 24 * time.Hour

// pendingKey holds a request's *pending in its context.
type pendingKey struct{}

// pending is a request that waits for its answer.
type pending struct {
	conn  *connection
	token string
	began time.Time
	// forms takes what the server asks meanwhile to the goroutine that made the request.
	forms chan asking
	over  <-chan struct{}

	mu      sync.Mutex
	silence time.Duration
	timer   *time.Timer
	held    bool
}

func pendingIn(ctx context.Context) *pending {
	p, _ := ctx.Value(pendingKey{}).(*pending)
	return p
}

// patiently returns a context that ends with errTimeout once the server has reported no progress for so long.
func (c *connection) patiently(ctx context.Context, silence time.Duration) (context.Context, context.CancelFunc) {
	p := &pending{conn: c, token: rand.Text(), began: time.Now(), forms: make(chan asking), silence: silence}
	ctx, release := context.WithTimeoutCause(context.WithValue(ctx, pendingKey{}, p), longestRequest, errTimeout)
	ctx, cancel := context.WithCancelCause(ctx)
	p.over, p.timer = ctx.Done(), time.AfterFunc(silence, func() { cancel(errTimeout) })
	c.waiting.Store(p.token, p)
	return ctx, func() {
		c.waiting.Delete(p.token)
		p.hold(true)
		release()
	}
}

// hold stops the request's time, or starts it afresh.
func (p *pending) hold(held bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held = held; held {
		p.timer.Stop()
	} else {
		p.timer.Reset(p.silence)
	}
}

func (c *connection) progressed(token any) {
	text, _ := token.(string)
	found, _ := c.waiting.Load(text)
	if p, ok := found.(*pending); ok {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !p.held {
			p.timer.Reset(p.silence)
		}
	}
}

// oldest returns the request that has waited longest, or nil.
func (c *connection) oldest() (oldest *pending) {
	for _, found := range c.waiting.Range {
		if p, ok := found.(*pending); ok && (oldest == nil || p.began.Before(oldest.began)) {
			oldest = p
		}
	}
	return oldest
}
