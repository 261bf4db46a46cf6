package phrase

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"syscall"
)

// coded is an error with a code.
type coded struct {
	said  Phrase
	cause error
}

func (e *coded) Error() string  { return e.said.Text }
func (e *coded) Unwrap() error  { return e.cause }
func (e *coded) Phrase() Phrase { return e.said }

// Errorf is fmt.Errorf for an error that a person may meet. The code must be a literal, as for New.
func Errorf(code, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	return &coded{said: Phrase{Code: code, Args: arguments(format, args), Text: cause.Error()}, cause: cause}
}

// Err returns an error that says the phrase.
func (p Phrase) Err() error { return &coded{said: p} }

// Of returns what an error says. An error type gives its own words through a method `Phrase() Phrase`. Any other
// error stays as its text, in which the errors that it wraps keep their codes.
func Of(err error) Phrase {
	switch layer := err.(type) { //nolint:errorlint // each layer of wrapping is worded by itself
	case nil:
		return Phrase{}
	case interface{ Phrase() Phrase }:
		return layer.Phrase()
	case *fs.PathError: // the name of the system call tells a person nothing
		return Phrase{Code: Joined, Args: []Phrase{Plain(layer.Path + ": "), Of(layer.Err)}, Text: err.Error()}
	case interface{ Unwrap() error }:
		return around(err.Error(), []error{layer.Unwrap()})
	case interface{ Unwrap() []error }:
		return around(err.Error(), layer.Unwrap())
	}
	return ofSystem(err)
}

// around cuts text where it quotes the inner errors.
func around(text string, inner []error) Phrase {
	var parts []Phrase
	for _, err := range inner {
		said := Of(err)
		before, after, found := strings.Cut(text, said.Text)
		if found && said.Code != "" {
			parts, text = append(parts, Plain(before), said), after
		}
	}
	return Join("", append(parts, Plain(text))...)
}

// ofSystem gives codes to the errors of the system that people meet most.
func ofSystem(err error) Phrase {
	text := err.Error()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return New("system.missing", "%s", text)
	case errors.Is(err, fs.ErrPermission):
		return New("system.forbidden", "%s", text)
	case errors.Is(err, fs.ErrExist):
		return New("system.exists", "%s", text)
	case errors.Is(err, syscall.ENOSPC):
		return New("system.diskFull", "%s", text)
	case errors.Is(err, syscall.EROFS):
		return New("system.readOnly", "%s", text)
	case errors.Is(err, syscall.ENOTDIR):
		return New("system.notFolder", "%s", text)
	case errors.Is(err, syscall.EISDIR):
		return New("system.isFolder", "%s", text)
	case errors.Is(err, syscall.ENAMETOOLONG):
		return New("system.longName", "%s", text)
	case errors.Is(err, syscall.ECONNREFUSED):
		return New("system.refused", "%s", text)
	case errors.Is(err, exec.ErrNotFound):
		return New("system.noProgram", "%s", text)
	case errors.Is(err, context.DeadlineExceeded):
		return New("system.timeout", "%s", text)
	case errors.Is(err, context.Canceled):
		return New("system.cancelled", "%s", text)
	default:
		return Plain(text)
	}
}
