package results

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"loopagent/backend/system/proc"
)

// maxLine bounds a line. A longer one is read and passed on in pieces.
const maxLine = 64 << 10

// A line of output. Its text has no colour and no line end.
type line struct {
	raw  []byte
	text string
}

// A reader follows one runner's ordinary output.
type reader interface {
	// read reports whether the line is noise that a switch of ours added.
	read(line) (hide bool)
	// busy reports whether the runner is amid its output. Until it is done no other reader gets a line,
	// so that what its tests print is not taken for another runner.
	busy() bool
	// end is called when the output ends.
	end()
}

// stream cuts the output into lines for the readers.
type stream struct {
	readable io.Writer
	readers  []reader

	mu      sync.Mutex
	partial []byte
	owner   reader
	closed  bool
	err     error
}

func (s *stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, io.ErrClosedPipe
	}
	for rest := data; len(rest) > 0; {
		n := min(len(rest), maxLine-len(s.partial))
		if i := bytes.IndexByte(rest[:n], '\n'); i >= 0 {
			n = i + 1
		}
		s.partial, rest = append(s.partial, rest[:n]...), rest[n:]
		if len(s.partial) == maxLine || s.partial[len(s.partial)-1] == '\n' {
			s.flush()
		}
	}
	return len(data), nil
}

// Close returns the first error of the readable writer, which does not keep results from being read.
func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.closed = true
		s.flush()
		for _, r := range s.readers {
			r.end()
		}
	}
	return s.err
}

func (s *stream) flush() {
	if len(s.partial) > 0 {
		s.offer(line{raw: s.partial, text: strings.TrimSuffix(proc.Clean(s.partial), "\n")})
	}
	s.partial = s.partial[:0]
}

func (s *stream) offer(l line) {
	readers := s.readers
	if s.owner != nil {
		readers = []reader{s.owner}
	}
	s.owner = nil
	for _, r := range readers {
		hide := r.read(l)
		if r.busy() {
			s.owner = r
		}
		if hide {
			return
		}
		if s.owner != nil {
			break
		}
	}
	s.show(l.raw)
}

func (s *stream) show(data []byte) {
	if s.err == nil && len(data) > 0 {
		_, s.err = s.readable.Write(data)
	}
}
