package llm

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
)

const (
	// MaxReply bounds the bytes of one streamed reply.
	MaxReply = 128 << 20
	// maxFrame bounds one frame, or a whole body sent in place of a stream.
	maxFrame = 16 << 20
	// drainTime is how long a finished stream may take to close, so that its connection can be used again.
	drainTime = 50 * time.Millisecond
)

// ErrEnd is what a frame's handler returns after the last frame. ReadFrames also returns it, for "[DONE]".
var ErrEnd = errors.New("end of the stream")

// ReadFrames hands each JSON value of a reply to handle, and closes the body. It goes by content and not by the declared
// type, so it reads server-sent events, JSON lines and a plain JSON body alike, and skips what keeps a connection alive.
// It returns nil at the end of the body, ErrEnd at the end of the stream, or an *Error.
func ReadFrames(body io.ReadCloser, handle func(frame gjson.Result) error) error {
	defer func() { _ = body.Close() }()
	limited := &io.LimitedReader{R: body, N: MaxReply}
	reader := frameReader{handle: handle}
	err := reader.read(limited)
	switch {
	case errors.Is(err, ErrEnd):
		giveUp := time.AfterFunc(drainTime, func() { _ = body.Close() })
		defer giveUp.Stop()
		_, _ = io.Copy(io.Discard, limited)
	case limited.N <= 0, errors.Is(err, bufio.ErrTooLong):
		return NewError(Fatal, phrase.New("llm.tooLarge",
			"the reply is over %d MB, or one part of it is over %d MB", MaxReply>>20, maxFrame>>20))
	}
	return err
}

type frameReader struct {
	handle func(gjson.Result) error
	event  string
	// data is a frame that spans several lines; loose is text outside any frame.
	data, loose []byte
	handled     bool
}

func (r *frameReader) read(body io.Reader) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxFrame)
	lines.Split(splitLines)
	for lines.Scan() {
		if err := r.line(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))); err != nil {
			return err
		}
		if len(r.data)+len(r.loose) > maxFrame {
			return bufio.ErrTooLong
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return err
	} else if err != nil {
		return Interrupted()
	}
	if err := r.endEvent(); err != nil {
		return err
	}
	switch {
	case gjson.ValidBytes(r.loose):
		return r.frame(r.loose)
	case !r.handled && len(r.loose) > 0 && r.loose[0] != '{':
		return NewError(Retryable, phrase.New("llm.page",
			"the server answered with a page, not a model's reply; check the address: %s",
			Clip(pageText(string(r.loose)), 200)))
	}
	return nil
}

// splitLines ends a line at LF, CRLF or a lone CR, as server-sent events do.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	if cr := bytes.IndexAny(data, "\r\n"); cr >= 0 && data[cr] == '\r' && cr+1 < len(data) && data[cr+1] != '\n' {
		return cr + 1, data[:cr], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (r *frameReader) line(line []byte) error {
	field, value, _ := bytes.Cut(line, []byte(":"))
	switch string(field) {
	case "":
		if len(line) == 0 {
			return r.endEvent()
		}
	case "event":
		r.event = string(bytes.TrimSpace(value))
	case "id", "retry":
	case "error":
		return Classify(http.StatusOK, nil, value)
	case "data":
		value = bytes.TrimSpace(value)
		if string(value) == "[DONE]" {
			return ErrEnd
		}
		if len(r.data) == 0 && gjson.ValidBytes(value) {
			return r.frame(value)
		}
		r.data = append(r.data, value...)
	default:
		if len(r.loose) == 0 && line[0] == '{' && gjson.ValidBytes(line) {
			return r.frame(line)
		}
		r.loose = append(append(r.loose, line...), '\n')
	}
	return nil
}

func (r *frameReader) endEvent() error {
	data := r.data
	defer func() { r.data, r.event = nil, "" }()
	switch {
	case len(data) == 0:
		return nil
	case gjson.ValidBytes(data), r.event == "error":
		return r.frame(data)
	case data[0] == '{' && r.event != "ping":
		return Interrupted() // to skip a damaged frame would silently drop a piece of a file
	}
	return nil
}

func (r *frameReader) frame(data []byte) error {
	if r.event == "error" {
		return Classify(http.StatusOK, nil, data)
	}
	frame := gjson.ParseBytes(data)
	if frame.Type != gjson.JSON {
		return nil
	}
	r.handled = true
	if strings.Contains(frame.Raw, `"error"`) {
		if err := InStream(frame); err != nil {
			return err
		}
	}
	return r.handle(frame)
}

// Ended turns the result of ReadFrames into that of an attempt. Finished says that the model's last word arrived.
func Ended(err error, finished bool) error {
	failure, failed := errors.AsType[*Error](err)
	switch {
	case failed && (!finished || failure.own.Code != Interrupted().own.Code):
		return failure
	case !finished:
		return Interrupted()
	}
	return nil
}
