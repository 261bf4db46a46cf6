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
	// Cut is the number of the first line whose end is not shown, or 0. The rest of it starts at the byte Rest, from 0.
	Cut, Rest int

	// Of each line, width bytes are taken after the first skip.
	skip, width int
}

// ReadLines returns up to limit lines and about maxBytes bytes, from line offset (1 is the first). Zero is no bound.
// It holds little in memory however large the file or its lines.
func ReadLines(abs string, offset, limit, maxBytes int) (Excerpt, error) {
	return Excerpt{First: max(offset, 1), width: MaxLineLength}.read(abs, limit, maxBytes)
}

// ReadLine returns about width bytes of one line, after its first skip.
func ReadLine(abs string, number, skip, width int) (Excerpt, error) {
	return Excerpt{First: max(number, 1), skip: max(skip, 0), width: width}.read(abs, 1, 0)
}

func (e Excerpt) read(abs string, limit, maxBytes int) (Excerpt, error) {
	excerpt := e
	excerpt.Lines = []string{}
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
		if _, err := lines.Peek(1); errors.Is(err, io.EOF) {
			e.Total = number - 1
			return nil
		}
		line, length, err := e.take(lines, number >= e.First)
		endless := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !endless && !errors.Is(err, io.EOF) {
			return err
		}
		if number >= e.First {
			rest := e.skip + wholeCharacters(line, e.width)
			line = strings.ToValidUTF8(cutLine(line, e.width, length-e.skip), "\ufffd")
			if maxBytes -= len(line) + 1; len(e.Lines) == limit || maxBytes < 0 && len(e.Lines) > 0 {
				e.More = true
				return nil
			}
			e.Lines = append(e.Lines, line)
			if rest < length && e.Cut == 0 {
				e.Cut, e.Rest = number, rest
			}
		}
		if endless {
			e.More = true
			return nil
		}
	}
}

// take reads a line. It returns the line's length and, if it is wanted, the part to show with a character to spare.
func (e *Excerpt) take(lines *bufio.Reader, wanted bool) (part string, length int, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull) && length < maxLineScan; {
		var piece []byte
		if piece, err = lines.ReadSlice('\n'); !errors.Is(err, bufio.ErrBufferFull) {
			piece = bytes.TrimSuffix(bytes.TrimSuffix(piece, []byte("\n")), []byte("\r"))
		}
		if from := max(e.skip-length, 0); wanted && from < len(piece) {
			part += string(piece[from:min(len(piece), from+e.width+utf8.UTFMax-len(part))])
		}
		length += len(piece)
	}
	return part, length, err
}

// cutLine shortens the start of a line of length bytes to limit, and says so.
func cutLine(line string, limit, length int) string {
	if len(line) <= limit {
		return line
	}
	limit = wholeCharacters(line, limit)
	return fmt.Sprintf("%s… [line cut: %d more bytes]", line[:limit], length-limit)
}

// wholeCharacters returns how many bytes of text fit in limit, with no character split.
func wholeCharacters(text string, limit int) int {
	if len(text) <= limit {
		return len(text)
	}
	for steps := 1; steps < utf8.UTFMax && limit > 0 && !utf8.RuneStart(text[limit]); steps++ {
		limit--
	}
	return limit
}
