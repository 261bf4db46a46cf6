package models

import (
	"context"
	"crypto/sha256"
	"math/rand/v2"
	"sync"
	"time"

	"loopagent/backend/model/llm"
)

// rateLimits holds the waits that servers have asked for, so that every run of the program keeps to them.
type rateLimits struct {
	mu    sync.Mutex
	holds map[account]hold
}

// account is a key at a server. With a model, it is that model's own allowance.
type account struct {
	server, model string
	key           [sha256.Size]byte
}

type hold struct {
	// until is the end of the wait, and next the first moment after it that no request has taken.
	until, next time.Time
	cause       *llm.Error
}

func (l *rateLimits) extend(of account, wait time.Duration, cause *llm.Error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holds == nil {
		l.holds = map[account]hold{}
	}
	if until := time.Now().Add(wait); until.After(l.holds[of].until) {
		l.holds[of] = hold{until: until, next: until, cause: cause}
	}
}

func (l *rateLimits) remaining(of account) (time.Duration, *llm.Error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.holds[of].until), l.holds[of].cause
}

// queue returns the time until a request's turn, and puts the next one's a gap later.
func (l *rateLimits) queue(of account, gap time.Duration) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	held, found := l.holds[of]
	if !found {
		return 0
	}
	wait := max(time.Until(held.next), 0)
	held.next = time.Now().Add(wait + gap)
	l.holds[of] = held
	return wait
}

func (r *route) account(ofModel bool) account {
	of := account{server: r.base.BaseURL, key: sha256.Sum256(llm.JSON([]any{r.base.Key, r.base.Headers}))}
	if ofModel {
		of.model = r.base.Model
	}
	return of
}

// shareLimit tells the other runs of a wait. One too long to be kept is left for each to hear, and fail on, itself.
func (r *route) shareLimit(cause *llm.Error, wait time.Duration) {
	if wait > 0 && wait <= maxRetryAfter {
		r.service.limits.extend(r.account(false), wait, cause)
		r.service.limits.extend(r.account(true), wait, cause)
	}
}

// awaitTurn waits while the account is rate limited, which costs no attempt. Requests that have waited then go one by
// one. It returns the limit if failing over is better than waiting, or if the context ends.
func (r *route) awaitTurn(ctx context.Context, observer Observer, hasFallback, waited bool) *llm.Error {
	// A model that stands in for a limited one often has the same key, and an allowance of its own.
	of, limits := r.account(r.standsIn), &r.service.limits
	for {
		wait, cause := limits.remaining(of)
		switch {
		case wait > failoverTime && hasFallback:
			return cause
		case wait > 0:
			if observer.Held != nil && (!waited || wait >= time.Second) {
				observer.Held(r.name(), wait, faultOf(cause).Phrase())
			}
			waited = true
		case waited:
			gap := r.service.Backoff / 2
			wait, waited = limits.queue(of, gap+rand.N(gap+1)), false
		default:
			return nil
		}
		if !sleep(ctx, wait) {
			return &llm.Error{Kind: llm.RateLimit, Message: ctx.Err().Error()}
		}
	}
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
