package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"loopagent/backend/engine/control"
	"loopagent/backend/front/lineedit"
	"loopagent/backend/supervisor"
)

// historyFile lies in the data folder.
const historyFile = "chat-history.jsonl"

// chatInput is what comes from the person.
type chatInput struct {
	// editor is nil unless both input and output are a terminal that can move its cursor.
	editor *lineedit.Editor
	// lines is closed at the end of the input, and fault then says why if that was no plain end.
	lines      chan string
	fault      error
	interrupts chan bool
	signals    chan os.Signal
}

func newChat(a *app, dialogue *supervisor.Dialogue) (*chat, error) {
	own := *a
	input := &chatInput{lines: make(chan string), interrupts: make(chan bool), signals: make(chan os.Signal, 1)}
	c := &chat{app: &own, chatInput: input, dialogue: dialogue}
	read := plainLines(a.in)
	if isTerminal(a.in) && isTerminal(a.out) && os.Getenv("TERM") != "dumb" && !a.json {
		awaitForeground(a.in)
		editor, err := lineedit.Open(lineedit.Setup{
			In: a.in.(*os.File), Out: a.out.(*os.File), MaxPaste: control.MaxText, Safe: visible, Complete: c.complete,
			History:   lineedit.OpenHistory(filepath.Join(a.supervisor.Home.Dir, historyFile)),
			Interrupt: func(hadText bool) { input.interrupts <- hadText },
			Suspend: func() {
				suspend()
				awaitForeground(a.in)
			},
		})
		if err != nil {
			return nil, err
		}
		c.editor, c.out, c.err, read = editor, editor, editor, editor.ReadLine
		c.setPrompt()
	}
	c.notes = &progress{out: c.out, colour: wantsColour(a.out)}
	if a.json {
		c.notes = &progress{out: a.err}
	}
	signal.Notify(input.signals, endingSignals()...)
	go func() {
		defer close(input.lines)
		for {
			line, err := read()
			if err != nil {
				input.fault = err
				return
			}
			input.lines <- line
		}
	}()
	return c, nil
}

func plainLines(in io.Reader) func() (string, error) {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, control.MaxText)
	return func() (string, error) {
		if lines.Scan() {
			return lines.Text(), nil
		}
		return "", cmp.Or(lines.Err(), io.EOF)
	}
}

// unread says why input was left unread, once there is no more.
func (i *chatInput) unread(more bool) error {
	if more || !errors.Is(i.fault, bufio.ErrTooLong) {
		return nil
	}
	return fmt.Errorf("a line holds at most %d kB; put long text in a file and name it", control.MaxText>>10)
}

func (i *chatInput) close() {
	signal.Stop(i.signals)
	if i.editor != nil {
		i.editor.Close()
	}
}

// remember leaves out of the file a line that begins with a space, as shells do, and one that may hold a secret.
func (c *chat) remember(line string) {
	if c.editor == nil {
		return
	}
	keep := !strings.HasPrefix(line, " ") && !c.supervisor.Home.Secrets.Suspects(line)
	if err := c.editor.History.Add(line, keep); err != nil {
		c.warn("the history was not saved: " + err.Error())
	}
}
