package proc

import (
	"fmt"
	"strings"
	"sync"
)

// MaxLog is how much of a Log is kept.
const MaxLog = 64 << 10

// Log keeps the end of what a server said outside its protocol, and of what happened to it.
type Log struct {
	mu   sync.Mutex
	text []byte
}

func (l *Log) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, data[max(0, len(data)-MaxLog):]...); len(l.text) > 2*MaxLog {
		l.text = append(l.text[:0], l.text[len(l.text)-MaxLog:]...)
	}
	return len(data), nil
}

// Note adds a line.
func (l *Log) Note(format string, args ...any) { _, _ = fmt.Fprintf(l, format+"\n", args...) }

// Tail returns the last whole lines that fit in limit bytes.
func (l *Log) Tail(limit int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := string(l.text)
	if len(text) > limit {
		_, text, _ = strings.Cut(text[len(text)-limit:], "\n")
	}
	return strings.TrimSpace(Clean([]byte(text)))
}
