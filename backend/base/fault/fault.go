// Package fault keeps a panic to the work in which it happened.
package fault

import (
	"errors"
	"log/slog"
	"runtime/debug"

	"loopagent/backend/base/phrase"
)

// ErrPanic is in every error that Contain makes of a panic.
var ErrPanic = phrase.Errorf("fault.panic", "a fault in Loop Agent itself")

// Contain calls work, and returns its panic as an error. The stack goes to the log.
// Every goroutine that a run starts goes through it, since a panic anywhere else ends the program.
func Contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			err = phrase.Errorf("fault.contained", "%w (%v); the log has the details", ErrPanic, cause)
		}
	}()
	return work()
}

// IsPanic reports whether err came from a panic.
func IsPanic(err error) bool { return errors.Is(err, ErrPanic) }
