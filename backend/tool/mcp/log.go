package mcp

import (
	"fmt"
	"strings"
	"sync"

	"loopagent/backend/system/proc"
)

const maxLog = 64 << 10

// serverLog keeps the end of what a server said outside the protocol, and of what happened to it.
type serverLog struct {
	mu   sync.Mutex
	text []byte
}

func (l *serverLog) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, data[max(0, len(data)-maxLog):]...); len(l.text) > 2*maxLog {
		l.text = append(l.text[:0], l.text[len(l.text)-maxLog:]...)
	}
	return len(data), nil
}

func (l *serverLog) note(format string, args ...any) { _, _ = fmt.Fprintf(l, format+"\n", args...) }

// tail returns the last whole lines that fit in limit bytes.
func (l *serverLog) tail(limit int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := string(l.text)
	if len(text) > limit {
		_, text, _ = strings.Cut(text[len(text)-limit:], "\n")
	}
	return strings.TrimSpace(proc.Clean([]byte(text)))
}
