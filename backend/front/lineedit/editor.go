// Package lineedit reads lines from a terminal while other text is printed above them. The keys and the walk through
// history are x/term's. That takes every letter for one column and ends a line at a pasted line break, so the line is
// drawn here, and pastes are put in whole.
//
// No whole editor does this job. ergochat/readline has no bracketed paste, so each pasted line would be sent on its own.
// reeflective/readline asks the terminal for the cursor's place at each redraw, and redraws the line for a print from
// another goroutine with no lock against its own editing, while a run prints all the time.
package lineedit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/term"
)

// A paste with more lines or bytes than these stands in the line as a short mark.
const (
	foldLines = 8
	foldBytes = 1000
	// maxTyped is the length at which x/term drops letters.
	maxTyped = 4096
)

// Setup describes an editor.
type Setup struct {
	In, Out *os.File
	History *History
	// MaxPaste bounds a paste, in bytes.
	MaxPaste int
	// Safe spells out what a terminal must not be sent.
	Safe func(string) string
	// Complete returns the words that a line could become.
	Complete func(line string) []string
	// Interrupt is called for Ctrl+C, after the line is emptied. It is told whether that held anything.
	Interrupt func(hadText bool)
	// Suspend is called for Ctrl+Z, with the terminal given back. It returns once that may be taken again.
	Suspend func()
}

// Editor owns a terminal until it is closed. One goroutine calls ReadLine; any may call the other methods.
type Editor struct {
	Setup
	terminal *term.Terminal

	// These belong to ReadLine. raw is what was read and not yet looked at, and keys what x/term gets next.
	raw    []byte
	keys   bytes.Buffer
	insert string
	folded map[string]string

	mu     sync.Mutex
	prompt string
	line   string
	pos    int
	// row is the cursor's, counted from the prompt's.
	row    int
	closed bool
	// restore is nil while the terminal is given back.
	restore *term.State
	// replace, if not nil, becomes the line before the next key counts.
	replace *string
}

// Open takes the terminal.
func Open(setup Setup) (*Editor, error) {
	e := &Editor{Setup: setup, folded: map[string]string{}}
	e.terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyReader{e}, io.Discard}, "")
	e.terminal.AutoCompleteCallback, e.terminal.History = e.onKey, recall{e}
	return e, e.take()
}

// Close gives the terminal back.
func (e *Editor) Close() { e.release(true) }

func (e *Editor) take() (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return io.EOF
	}
	if e.restore, err = term.MakeRaw(int(e.In.Fd())); err != nil {
		return err
	}
	_, _ = io.WriteString(e.Out, "\x1b[?2004h")
	return nil
}

func (e *Editor) release(forGood bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.restore != nil {
		_, _ = io.WriteString(e.Out, e.erase()+"\x1b[?2004l")
		_ = term.Restore(int(e.In.Fd()), e.restore)
	}
	e.restore, e.row, e.closed = nil, 0, e.closed || forGood
}

// ReadLine returns the next line, with its pastes, or io.EOF after Ctrl+D on an empty one.
func (e *Editor) ReadLine() (string, error) {
	line, err := e.terminal.ReadLine()
	if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
		return "", err
	}
	e.mu.Lock()
	e.line, e.pos = "", 0
	e.draw(e.prompt + e.Safe(line) + "\n")
	e.mu.Unlock()
	var pairs []string
	for mark, text := range e.folded {
		pairs = append(pairs, mark, text)
	}
	return strings.NewReplacer(pairs...).Replace(line), nil
}

// Write prints above the line, and ends what it prints with a line break.
func (e *Editor) Write(text []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(text) > 0 {
		e.draw(strings.TrimSuffix(string(text), "\n") + "\n")
	}
	return len(text), nil
}

// SetPrompt changes what stands before the line.
func (e *Editor) SetPrompt(prompt string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if prompt != e.prompt {
		e.prompt = prompt
		e.draw("")
	}
}

// Swap replaces what has been typed, and returns it.
func (e *Editor) Swap(line string) (old string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	old = e.line
	e.line, e.pos, e.replace = line, len(line), &line
	e.draw("")
	return old
}

// onKey hears the keys that x/term has no use for.
func (e *Editor) onKey(line string, pos int, key rune) (string, int, bool) {
	switch {
	case key == '\t':
		line = e.complete(line)
		return line, len(line), true
	case key >= ' ' && utf8.ValidRune(key) && len(line) >= maxTyped:
		return line[:pos] + string(key) + line[pos:], pos + utf8.RuneLen(key), true
	case key != keySync:
		return "", 0, false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.replace != nil {
		line, pos, e.replace = *e.replace, len(*e.replace), nil
	}
	e.line, e.pos = line[:pos]+e.insert+line[pos:], pos+len(e.insert)
	e.insert = ""
	e.draw("")
	return e.line, e.pos, true
}

// complete goes as far as all the words agree, and lists them if that is no further.
func (e *Editor) complete(line string) string {
	words := e.Complete(line)
	if len(words) == 0 {
		return line
	}
	common := []rune(words[0])
	for _, word := range words {
		for !strings.HasPrefix(word, string(common)) {
			common = common[:len(common)-1]
		}
	}
	if len(words) > 1 && string(common) == line {
		_, _ = io.WriteString(e, e.Safe(strings.Join(words, "  ")))
	}
	return string(common)
}

// fold returns a text, or if it is long a mark that ReadLine turns back into it.
func (e *Editor) fold(text string) string {
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if lines <= foldLines && len(text) <= foldBytes {
		return text
	}
	mark := fmt.Sprintf("[paste %d: %d lines]", len(e.folded)+1, lines)
	if lines == 1 {
		mark = fmt.Sprintf("[paste %d: %d bytes]", len(e.folded)+1, len(text))
	}
	for known, same := range e.folded {
		if same == text {
			return known
		}
	}
	e.folded[mark] = text
	return mark
}

// beforeCursor counts the letters that one Backspace takes. Half a mark would be sent in place of its paste.
func (e *Editor) beforeCursor() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	for mark := range e.folded {
		if strings.HasSuffix(e.line[:e.pos], mark) {
			return len(mark)
		}
	}
	return 1
}

// recall shows x/term the history. What goes into that is the caller's choice.
type recall struct{ *Editor }

func (recall) Add(string)           {}
func (r recall) Len() int           { return r.History.count() }
func (r recall) At(back int) string { return r.fold(r.History.at(back)) }
