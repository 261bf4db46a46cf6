package lineedit

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	// keySync is a key that nobody types. x/term hands it to onKey with the line and the cursor.
	keySync    = '\x00'
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	altEnter   = "\x1b\r"
)

// sequence matches a whole key that begins with Escape, and begun one whose end has not come yet.
var (
	sequence = regexp.MustCompile(`^\x1b(\[[0-?]*[ -/]*[@-~]|O[A-Z]|[bf\r\x7f])`)
	begun    = regexp.MustCompile(`^\x1b(\[[0-?]*[ -/]*|O)?$`)
)

// known spells a key as x/term knows it, or is empty if that has no use for it.
func known(key string) string {
	switch key {
	case "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[H", "\x1b[F", "\x1b[3~":
		return key
	case "\x1bOA", "\x1bOB", "\x1bOC", "\x1bOD", "\x1bOH", "\x1bOF":
		return "\x1b[" + key[2:]
	case "\x1b[1~", "\x1b[7~":
		return "\x1b[H"
	case "\x1b[4~", "\x1b[8~":
		return "\x1b[F"
	case "\x1b[1;3C", "\x1b[1;5C", "\x1bf":
		return "\x1b[1;3C"
	case "\x1b[1;3D", "\x1b[1;5D", "\x1bb":
		return "\x1b[1;3D"
	case "\x1b\x7f":
		return "\x17"
	default:
		return ""
	}
}

// keyReader gives x/term one key at a time.
type keyReader struct{ *Editor }

func (e keyReader) Read(into []byte) (int, error) {
	for e.keys.Len() == 0 {
		key, err := e.next()
		if err != nil {
			return 0, err
		}
		e.mu.Lock()
		if e.replace != nil {
			e.keys.WriteByte(keySync)
		}
		e.mu.Unlock()
		e.keys.WriteString(key)
		e.keys.WriteByte(keySync)
	}
	return e.keys.Read(into)
}

func (e *Editor) more() error {
	var buffer [4096]byte
	n, err := e.In.Read(buffer[:])
	e.raw = append(e.raw, buffer[:n]...)
	return err
}

// next takes one key, or some letters, and returns what x/term should get of it.
func (e *Editor) next() (string, error) {
	for !utf8.FullRune(e.raw) || begun.Match(e.raw) {
		if err := e.more(); err != nil {
			return "", err
		}
	}
	letter, size := utf8.DecodeRune(e.raw)
	if end := bytes.IndexFunc(e.raw, func(r rune) bool { return r < ' ' || r == '\x7f' || r == utf8.RuneError }); end > 0 {
		size = end
	} else if end < 0 {
		size = len(e.raw)
	}
	size = max(size, len(sequence.Find(e.raw)))
	if bytes.HasPrefix(e.raw, []byte("\r\n")) {
		size = 2
	}
	key := string(e.raw[:size])
	e.raw = e.raw[size:]
	switch {
	case key == pasteStart:
		return "", e.paste()
	case key == altEnter:
		e.insert = "\n"
	case key == "\x03":
		e.Interrupt(e.Swap("") != "")
	case key == "\x1a":
		e.release(false)
		e.Suspend()
		return "", e.take()
	case key == "\x7f" || key == "\b":
		return strings.Repeat(key, e.beforeCursor()), nil
	case key == "\x0c":
		e.clearScreen()
	case letter == '\x1b':
		return known(key), nil
	case letter != utf8.RuneError:
		return key, nil
	}
	return "", nil
}

// paste reads to the end of a paste, and keeps it for the line unless it is too long.
func (e *Editor) paste() error {
	var text []byte
	for {
		before, after, ended := bytes.Cut(e.raw, []byte(pasteEnd))
		if !ended { // the end's mark may have come in part
			cut := max(len(e.raw)-len(pasteEnd), 0)
			before, after = e.raw[:cut], e.raw[cut:]
		}
		if len(text) <= e.MaxPaste {
			text = append(text, before...)
		}
		e.raw = after
		if ended {
			break
		}
		if err := e.more(); err != nil {
			return err
		}
	}
	if len(text) > e.MaxPaste {
		_, _ = fmt.Fprintf(e, "A paste holds at most %d kB. Put the text in a file, and name that.", e.MaxPaste>>10)
		return nil
	}
	e.insert = e.fold(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(string(text), "\ufffd")))
	return nil
}
