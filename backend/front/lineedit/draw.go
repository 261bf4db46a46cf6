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
	if e.restore == nil {
		_, _ = io.WriteString(e.Out, above)
		return
	}
	columns, height, err := term.GetSize(int(e.Out.Fd()))
	if err != nil || columns < 4 || height < 1 {
		columns, height = 80, 24
	}
	text, row := frame(e.prompt+e.Safe(e.line[:e.pos]), e.Safe(e.line[e.pos:]), columns, height)
	_, _ = io.WriteString(e.Out, e.erase()+strings.ReplaceAll(above, "\n", "\r\n")+text)
	e.row = row
}

// frame returns what shows the text on both sides of the cursor, and the cursor's row in that. Rows that leave the screen
// cannot be erased, so only those nearest the cursor are shown.
func frame(before, after string, columns, height int) (text string, row int) {
	page := layout{columns: columns, rows: []string{""}}
	page.add(before)
	row = len(page.rows) - 1
	lead := page.rows[row]
	page.add(after)
	first := max(row-height+1, 0)
	shown := page.rows[first:min(first+height, len(page.rows))]
	text, row = strings.Join(shown, "\r\n"), row-first
	if after != "" { // terminals differ on the width of emoji, so the cursor is moved by printing them again
		text += up(len(shown)-1-row) + "\r" + lead
	}
	return text, row
}

// layout breaks text into rows itself, short of the last column, at which terminals differ.
type layout struct {
	columns, column int
	rows            []string
}

func (l *layout) add(text string) {
	for _, r := range strings.ReplaceAll(text, "\t", "    ") {
		size := columnsOf(r)
		if r == '\n' || l.column+size >= l.columns {
			l.rows, l.column = append(l.rows, ""), 0
		}
		if r != '\n' {
			l.rows[len(l.rows)-1] += string(r)
			l.column += size
		}
	}
}

// columnsOf is the most that a terminal gives a letter.
func columnsOf(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case r == '\ufe0f': // it makes the sign before it a wide emoji
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	default:
		return 1
	}
}
