package llm

import (
	"strings"
	"time"

	"loopagent/backend/base/phrase"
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
	// Declined marks a refusal of what was asked, whose words say nothing of how to ask.
	Declined bool `json:"-"`
	// BadImage marks a fault in one of the request's images, as opposed to a model that sees none.
	BadImage bool `json:"-"`

	// own is the part of Message that is in our words.
	own phrase.Phrase
}

// NewError returns a failure in our own words.
func NewError(kind ErrorKind, said phrase.Phrase) *Error {
	return &Error{Kind: kind, Message: said.Text, own: said}
}

func (e *Error) Error() string { return e.Phrase().Text }

// Phrase says what Error does.
func (e *Error) Phrase() phrase.Phrase {
	if e.Status < 300 {
		return e.Said()
	}
	return phrase.New("llm.status", "%s (HTTP %d)", e.Said(), e.Status)
}

// Said is Message as a phrase. Where masking has changed our words they lose their code, so that no argument holds
// what the text hides.
func (e *Error) Said() phrase.Phrase {
	before, after, found := strings.Cut(e.Message, e.own.Text)
	if !found {
		return phrase.Plain(e.Message)
	}
	return phrase.Join("", phrase.Plain(before), e.own, phrase.Plain(after))
}
