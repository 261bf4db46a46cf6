package llm

import (
	"fmt"
	"time"
)

// ErrorKind says what can be done about a failed request.
type ErrorKind string

// The kinds of failure.
const (
	// Retryable is an outage or a broken reply: the same request may work in a moment.
	Retryable ErrorKind = "retryable"
	// RateLimit passes after a wait.
	RateLimit ErrorKind = "rate_limit"
	// Quota is spent credit: waiting does not help, another model may.
	Quota ErrorKind = "quota"
	// TooLong is a request that does not fit the context window.
	TooLong ErrorKind = "too_long"
	// Auth is a key that is missing or refused.
	Auth ErrorKind = "auth"
	// Fatal is a request that the server will never take.
	Fatal ErrorKind = "fatal"
)

// Error is a failed request, in the server's own words where it gave any.
type Error struct {
	Kind    ErrorKind `json:"kind"`
	Status  int       `json:"status,omitempty"`
	Message string    `json:"message"`
	// Window is the real context window, if the server named it.
	Window     int           `json:"window,omitempty"`
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
}

func (e *Error) Error() string {
	if e.Status < 300 {
		return e.Message
	}
	return fmt.Sprintf("%s (HTTP %d)", e.Message, e.Status)
}
