package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"
)

const (
	// MaxLineLength is where ReadLines cuts a line, in bytes.
	MaxLineLength = 2000
	// maxLineScan is how far into one line ReadLines goes to find the next.
	maxLineScan = 256 << 20
)

// Excerpt is a run of lines from a text file.
type Excerpt struct {
	Lines []string
	First int  // the number of Lines[0], from 1
	More  bool // lines follow
	Total int  // lines in the file; 0 if unknown
	// Hash is empty for a file over MaxTextSize.
	Hash     string
	Encoding string
}

// ReadLines returns up to limit lines and about maxBytes bytes, from line offset (1 is the first). Zero is no bound.
// It holds little in memory however large the file or its lines.
func ReadLines(abs string, offset, limit, maxBytes int) (Excerpt, error) {
	excerpt := Excerpt{Lines: []string{}, First: max(offset, 1)}
	if limit <= 0 {
		limit = math.MaxInt
	}
	if maxBytes <= 0 {
		maxBytes = MaxTextSize
	}
	doc, err := Read(abs)
	if errors.Is(err, ErrTooLarge) {
		err = excerpt.stream(abs, limit, maxBytes)
		return excerpt, err
	}
	if err != nil {
		return excerpt, err
	}
	excerpt.Hash, excerpt.Encoding = doc.Hash, doc.Encoding
	excerpt.Total = strings.Count(doc.Text, "\n")
	if doc.Text != "" && !strings.HasSuffix(doc.Text, "\n") {
		excerpt.Total++
	}
	err = excerpt.fill(strings.NewReader(doc.Text), limit, maxBytes)
	return excerpt, err
}

func (e *Excerpt) stream(abs string, limit, maxBytes int) error {
	file, _, err := OpenRegular(abs)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	source := bufio.NewReaderSize(file, 1<<20)
	head, _ := source.Peek(source.Size())
	format, isText := Sniff(WholeLines(head))
	if !isText {
		return fmt.Errorf("%s: %w", abs, ErrBinary)
	}
	e.Encoding = format.String()
	_, _ = source.Discard(format.BOM)
	return e.fill(format.Reader(source), limit, maxBytes)
}

// WholeLines drops an unfinished last line from the start of a file, so that Sniff meets no half character.
func WholeLines(head []byte) []byte {
	if end := bytes.LastIndexByte(head, '\n'); end > len(head)/2 {
		return head[:end+1]
	}
	return head
}

func (e *Excerpt) fill(text io.Reader, limit, maxBytes int) error {
	lines := bufio.NewReaderSize(text, 64<<10)
	for number := 1; ; number++ {
		piece, err := lines.ReadSlice('\n')
		if len(piece) == 0 && errors.Is(err, io.EOF) {
			e.Total = number - 1
			return nil
		}
		line, length := "", len(piece)
		if number >= e.First {
			piece = bytes.TrimSuffix(bytes.TrimSuffix(piece, []byte("\n")), []byte("\r"))
			line, length = string(piece[:min(len(piece), MaxLineLength+utf8.UTFMax)]), len(piece)
		}
		for errors.Is(err, bufio.ErrBufferFull) && length < maxLineScan {
			piece, err = lines.ReadSlice('\n')
			length += len(piece)
		}
		endless := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !endless && !errors.Is(err, io.EOF) {
			return err
		}
		if number >= e.First {
			line = strings.ToValidUTF8(cutLine(line, MaxLineLength, length), "\ufffd")
			if maxBytes -= len(line) + 1; len(e.Lines) == limit || maxBytes < 0 && len(e.Lines) > 0 {
				e.More = true
				return nil
			}
			e.Lines = append(e.Lines, line)
		}
		if endless {
			e.More = true
			return nil
		}
	}
}

// cutLine shortens the start of a line of length bytes to limit, and says so.
func cutLine(line string, limit, length int) string {
	if len(line) <= limit {
		return line
	}
	for limit > 0 && !utf8.RuneStart(line[limit]) {
		limit--
	}
	return fmt.Sprintf("%s… [line cut: %d more bytes]", line[:limit], length-limit)
}
