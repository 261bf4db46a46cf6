package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// MaxSpill bounds the file that keeps a long output.
const MaxSpill = 8 << 20

// Capture keeps the head and tail of an output in bounded memory, and the start of a longer one in a file.
type Capture struct {
	// MaxSpill bounds the start that is kept for the file. It can be lowered before the first write.
	MaxSpill int

	limit     int
	spillPath string
	mask      func(string) string

	mu         sync.Mutex
	head, tail []byte
	total      int
	spill      []byte
	// peeked is how much of the output Fresh has returned.
	peeked  int
	colours colourFilter
	// awaited is the pattern of Watch until it has come, and recent the end of the output, in which it may have begun.
	awaited *regexp.Regexp
	recent  []byte
}

// NewCapture keeps about limit bytes. If more comes and spillPath is not empty, Take saves it there, passed through mask.
func NewCapture(limit int, spillPath string, mask func(string) string) *Capture {
	return &Capture{MaxSpill: MaxSpill, limit: limit, spillPath: spillPath, mask: mask}
}

// Write never fails.
func (c *Capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	written := len(data)
	data = c.colours.strip(data)
	c.look(data)
	c.total += len(data)
	if c.spillPath != "" {
		c.spill = append(c.spill, data[:min(len(data), c.MaxSpill-len(c.spill))]...)
	}
	n := min(len(data), c.limit*2/5-len(c.head))
	c.head = append(c.head, data[:n]...)
	c.tail = append(c.tail, data[n:]...)
	if keep := c.tailSize(); len(c.tail) > 4*keep {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-keep:])]
	}
	return written, nil
}

// Watch returns a test of whether the output has matched a pattern since the last Take, even in a part that is not kept.
func (c *Capture) Watch(pattern *regexp.Regexp) (seen func() bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.awaited, c.recent = pattern, nil
	c.look(slices.Concat(c.head, c.tail))
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.awaited == nil
	}
}

func (c *Capture) look(data []byte) {
	if c.awaited == nil {
		return
	}
	c.recent = append(c.recent[max(0, len(c.recent)-4096):], data...)
	if c.awaited.Match(c.recent) || c.awaited.MatchString(Clean(c.recent)) {
		c.awaited, c.recent = nil, nil
	}
}

// colourFilter drops control sequences such as colours as they come, so that they use none of the room.
type colourFilter struct{ afterEscape, inSequence bool }

func (f *colourFilter) strip(data []byte) []byte {
	if !f.afterEscape && !f.inSequence && bytes.IndexByte(data, 0x1b) < 0 {
		return data
	}
	kept := make([]byte, 0, len(data))
	for _, b := range data {
		switch escaped := f.afterEscape; {
		case f.inSequence && b >= ' ' && b <= '~':
			f.inSequence = b < '@'
		case b == 0x1b:
			f.afterEscape, f.inSequence = true, false
		case escaped && b == '[':
			f.afterEscape, f.inSequence = false, true
		case escaped:
			kept, f.afterEscape = append(kept, 0x1b, b), false
		default:
			kept, f.inSequence = append(kept, b), false
		}
	}
	return kept
}

func (c *Capture) tailSize() int { return c.limit - c.limit*2/5 }

// Len returns how many bytes came since the last Take.
func (c *Capture) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total
}

// Fresh returns the whole lines that came since it was last called, for a live view. In a flood it skips to the latest.
func (c *Capture) Fresh() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := c.tail
	if len(c.head)+len(c.tail) == c.total {
		kept = append(bytes.Clone(c.head), c.tail...)
	}
	fresh := kept[max(0, len(kept)-min(c.total-c.peeked, 8<<10)):]
	end := bytes.LastIndexAny(fresh, "\r\n") + 1
	c.peeked = c.total - (len(fresh) - end)
	return Clean(fresh[:end])
}

// Drop forgets the output so far.
func (c *Capture) Drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.head, c.tail, c.total, c.spill, c.peeked = nil, nil, 0, nil, 0
}

// Take returns the output so far as clean text, and starts afresh.
func (c *Capture) Take() string {
	c.mu.Lock()
	head, tail, total, spill := c.head, c.tail, c.total, c.spill
	c.head, c.tail, c.total, c.spill, c.peeked = nil, nil, 0, nil, 0
	c.mu.Unlock()
	if total <= c.limit {
		return Clean(append(head, tail...))
	}
	tail = tail[len(tail)-c.tailSize():]
	// Cutting at line ends keeps characters, escape sequences and keys whole.
	if i := bytes.LastIndexByte(head, '\n'); i > len(head)/2 {
		head = head[:i]
	}
	if i := bytes.IndexByte(tail, '\n'); i >= 0 && i < len(tail)/2 {
		tail = tail[i+1:]
	}
	return fmt.Sprintf("%s\n[… %d bytes left out%s …]\n%s", Clean(head), total-len(head)-len(tail),
		c.save(spill, total), Clean(tail))
}

func (c *Capture) save(spill []byte, total int) string {
	if c.spillPath == "" || os.MkdirAll(filepath.Dir(c.spillPath), 0o700) != nil ||
		os.WriteFile(c.spillPath, []byte(c.mask(Clean(spill))), 0o600) != nil {
		return ""
	}
	if total > len(spill) {
		return fmt.Sprintf("; the first %d MB are in %s", c.MaxSpill>>20, c.spillPath)
	}
	return "; all of it is in " + c.spillPath
}

// Clean turns a program's output into plain text: no escape sequences, only the last state of a redrawn line, valid UTF-8.
func Clean(data []byte) string {
	var text strings.Builder
	text.Grow(len(data))
	var plain []byte
	for line := range bytes.Lines(data) {
		body := bytes.TrimRight(line, "\r\n")
		plain = withoutControls(plain[:0], body[bytes.LastIndexByte(body, '\r')+1:])
		if utf8.Valid(plain) {
			text.Write(plain)
		} else if decoded, ok := decodeLegacy(plain); ok {
			text.WriteString(decoded)
		} else {
			text.Write(bytes.ToValidUTF8(plain, []byte("\uFFFD")))
		}
		if len(body) < len(line) {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

func withoutControls(into, line []byte) []byte {
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case b == 0x1b:
			i = endOfEscape(line, i)
		case b == '\t' || (b >= ' ' && b != 0x7f):
			into = append(into, b)
		}
	}
	return into
}

// endOfEscape returns the index of the last byte of the escape sequence that starts at i.
func endOfEscape(line []byte, i int) int {
	if i++; i >= len(line) {
		return i
	}
	switch line[i] {
	case '[':
		for i++; i < len(line) && (line[i] < '@' || line[i] > '~'); {
			i++
		}
	case ']', 'P', '^', '_':
		for i < len(line) && line[i] != '\a' && (line[i] != '\\' || line[i-1] != 0x1b) {
			i++
		}
	default:
		for i < len(line) && line[i] >= ' ' && line[i] < '0' {
			i++
		}
	}
	return i
}
