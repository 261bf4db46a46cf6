package lineedit

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// erase returns what clears the prompt and the line, and leaves the cursor where they began. It clears from the
// second column, since tmux adds the screen to its scrollback whenever that is cleared from its corner.
func (e *Editor) erase() string { return "\r" + up(e.row) + " \x1b[J\r" }

func up(rows int) string {
	if rows == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%dA", rows)
}

func (e *Editor) clearScreen() {
	e.mu.Lock()
	defer e.mu.Unlock()
	_, _ = io.WriteString(e.Out, "\x1b[H\x1b[2J")
	e.row = 0
}

// draw prints some whole lines, and the prompt and the line beneath them, in one write.
func (e *Editor) draw(above string) {
	if e.closed {
		_, _ = io.WriteString(e.Out, above)
		return
	}
	columns, _, err := term.GetSize(int(e.Out.Fd()))
	if err != nil || columns < 4 {
		columns = 80
	}
	page := layout{columns: columns}
	page.add(e.prompt + e.Safe(e.line[:e.pos]))
	row, column := page.row, page.column
	page.add(e.Safe(e.line[e.pos:]))
	frame := e.erase() + strings.ReplaceAll(above, "\n", "\r\n") + page.text.String()
	if e.pos < len(e.line) {
		frame += up(page.row-row) + fmt.Sprintf("\x1b[%dG", column+1)
	}
	e.row = row
	_, _ = io.WriteString(e.Out, frame)
}

// layout breaks text into rows itself, short of the last column, at which terminals differ.
type layout struct {
	columns     int
	row, column int
	text        strings.Builder
}

func (l *layout) add(text string) {
	for _, r := range strings.ReplaceAll(text, "\t", "    ") {
		size := columnsOf(r)
		if r == '\n' || l.column+size >= l.columns {
			l.text.WriteString("\r\n")
			l.row, l.column = l.row+1, 0
		}
		if r != '\n' {
			l.text.WriteRune(r)
			l.column += size
		}
	}
}

func columnsOf(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	default:
		return 1
	}
}
