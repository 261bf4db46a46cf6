package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// change replaces Text[start:end] of a document.
type change struct {
	start, end int
	text       string
}

// Replace returns the bytes of the file with text as its whole content. It keeps the encoding, the byte order mark and
// the line ends, and what did not change keeps its very bytes.
func (d *Document) Replace(text string) ([]byte, error) {
	if d.format.BOM > 0 {
		text = strings.TrimPrefix(text, "\ufeff")
	}
	if d.newline != "" {
		text = d.normalize(text)
	}
	return d.Rewrite(text)
}

// Rewrite is Replace for an edited copy of Text, in which a carriage return is a character.
func (d *Document) Rewrite(text string) ([]byte, error) {
	return d.splice([]change{{0, len(d.Text), text}})
}

// splice applies sorted changes to the raw bytes.
func (d *Document) splice(changes []change) ([]byte, error) {
	rawAt := d.offsets()
	out := make([]byte, 0, len(d.Raw))
	copied := 0
	for _, whole := range changes {
		for _, c := range d.narrow(whole, rawAt) {
			encoded, err := d.encodeAt(c.text, c.start, rawAt)
			if err != nil {
				return nil, err
			}
			out = append(append(out, d.Raw[copied:rawAt(c.start)]...), encoded...)
			copied = rawAt(c.end)
		}
	}
	return append(out, d.Raw[copied:]...), nil
}

// narrow cuts a change down to what differs, wherever writing the rest anew would not give the same bytes back.
func (d *Document) narrow(whole change, rawAt func(int) int) []change {
	c := d.trim(whole)
	old := d.Text[c.start:c.end]
	if again, err := d.encodeAt(old, c.start, rawAt); err == nil && bytes.Equal(again, d.Raw[rawAt(c.start):rawAt(c.end)]) {
		return []change{c}
	}
	c = d.toWholeLines(c, whole)
	var parts []change
	for _, lines := range d.changedLines(c) {
		part := d.trim(lines)
		if !strings.ContainsRune(part.text, utf8.RuneError) || !utf8.ValidString(part.text) {
			parts = append(parts, part)
			continue
		}
		for _, edit := range udiff.Strings(d.Text[part.start:part.end], part.text) {
			parts = append(parts, change{part.start + edit.Start, part.start + edit.End, edit.New})
		}
	}
	return parts
}

// changedLines lists the runs of lines that differ. A run that is as long as before comes line by line, so that each
// keeps its own end.
func (d *Document) changedLines(c change) (runs []change) {
	for _, hunk := range udiff.Lines(d.Text[c.start:c.end], c.text) {
		start, end := c.start+hunk.Start, c.start+hunk.End
		old, edited := strings.SplitAfter(d.Text[start:end], "\n"), strings.SplitAfter(hunk.New, "\n")
		if len(old) != len(edited) {
			runs = append(runs, change{start, end, hunk.New})
			continue
		}
		for i, line := range old {
			runs = append(runs, change{start, start + len(line), edited[i]})
			start += len(line)
		}
	}
	return runs
}

// toWholeLines gives a trimmed change back the rest of its first and last lines, as far as they lie within whole.
// A line that is cut short would not be recognised as unchanged.
func (d *Document) toWholeLines(c, whole change) change {
	start, end := whole.start+strings.LastIndexByte(d.Text[whole.start:c.start], '\n')+1, whole.end
	if i := strings.IndexByte(d.Text[c.end:whole.end], '\n'); i >= 0 {
		end = c.end + i + 1
	}
	return change{start, end, d.Text[start:c.start] + c.text + d.Text[c.end:end]}
}

// trim drops the characters that a change leaves as they are at either end.
func (d *Document) trim(c change) change {
	for c.start < c.end {
		_, size := utf8.DecodeRuneInString(d.Text[c.start:c.end])
		rest, same := strings.CutPrefix(c.text, d.Text[c.start:c.start+size])
		if !same {
			break
		}
		c.start, c.text = c.start+size, rest
	}
	for c.start < c.end {
		_, size := utf8.DecodeLastRuneInString(d.Text[c.start:c.end])
		rest, same := strings.CutSuffix(c.text, d.Text[c.end-size:c.end])
		if !same {
			break
		}
		c.end, c.text = c.end-size, rest
	}
	return c
}

// encodeAt encodes text for the place at, with the line end of the line there.
func (d *Document) encodeAt(text string, at int, rawAt func(int) int) ([]byte, error) {
	if d.newline == "" || !strings.Contains(text, "\n") {
		return d.format.encode(text)
	}
	newline := d.newline
	if i := strings.IndexByte(d.Text[at:], '\n'); i >= 0 {
		newline = d.format.decode(d.Raw[rawAt(at+i):rawAt(at+i+1)])
	}
	return d.format.encode(strings.ReplaceAll(text, "\n", newline))
}

// offsets returns the map from a character's place in Text to its place in Raw.
func (d *Document) offsets() func(int) int {
	if d.format.Charset == UTF8 && string(d.Raw[d.format.BOM:]) == d.Text {
		return func(i int) int { return i + d.format.BOM }
	}
	table := make([]int32, len(d.Text)+1)
	next, at := d.format.Charset.charReader(), d.format.BOM
	for i, shown := range d.Text {
		table[i] = int32(at)
		r, size := next(d.Raw[at:])
		at += size
		if r == '\r' && shown == '\n' && d.newline != "\r" {
			_, size = next(d.Raw[at:])
			at += size
		}
	}
	table[len(d.Text)] = int32(at)
	return func(i int) int { return int(table[i]) }
}
