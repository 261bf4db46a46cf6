package proc

import (
	"fmt"
	"regexp"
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

var (
	stackFrame = regexp.MustCompile(`(?m)^(?:[ \t]+(?:at|\d+:) .*|[Ss]tack backtrace:)\n?`)
	errorLine  = regexp.MustCompile(`(?m)^(?:[\w.]*(?:Error|Exception)(?: \[\w+\])?|panic|error): .*`)
)

// LastWords is the end of a log, led by its last error. Node, Java, Go and Rust print that before the stack.
func LastWords(log string) string {
	const excerpt = 600
	log = stackFrame.ReplaceAllString(log, "")
	thrown := ""
	if found := errorLine.FindAllStringIndex(log, -1); found != nil {
		at := found[len(found)-1]
		thrown, log = log[at[0]:min(at[1], at[0]+excerpt)], log[at[1]:]
	}
	return strings.TrimSpace(strings.ToValidUTF8(thrown+log[max(len(log)-excerpt, 0):], ""))
}
