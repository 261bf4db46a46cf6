package mcp

import (
	"context"
	"crypto/rand"
	"time"
)

// longestRequest ends a request whose server reports progress for ever.
const longestRequest = 24 * time.Hour

// progressKey holds a request's progress token in its context.
type progressKey struct{}

// patiently returns a context that ends with errTimeout once the server has reported no progress for so long.
func (c *connection) patiently(ctx context.Context, silence time.Duration) (context.Context, context.CancelFunc) {
	token := rand.Text()
	ctx, release := context.WithTimeoutCause(context.WithValue(ctx, progressKey{}, token), longestRequest, errTimeout)
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(silence, func() { cancel(errTimeout) })
	c.waiting.Store(token, func() { timer.Reset(silence) })
	return ctx, func() {
		c.waiting.Delete(token)
		timer.Stop()
		release()
	}
}

func (c *connection) progressed(token any) {
	text, _ := token.(string)
	found, _ := c.waiting.Load(text)
	if extend, ok := found.(func()); ok {
		extend()
	}
}
