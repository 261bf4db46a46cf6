// Package textfile reads text in any encoding, edits it without touching the other bytes, and writes it safely.
package textfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"loopagent/backend/base/phrase"
)

// MaxTextSize is the largest file that is read whole, edited or opened in the editor.
const MaxTextSize = 10 << 20

// The reasons for which a file is not handled as text.
var (
	ErrTooLarge    = phrase.Errorf("text.tooLarge", "the file is too large")
	ErrBinary      = phrase.Errorf("text.binary", "the file is binary, not text")
	ErrNotRegular  = phrase.Errorf("text.notRegular", "not a regular file")
	ErrUnencodable = phrase.Errorf("text.unencodable", "the text cannot be saved in the file's encoding")
)

// Document is a text file: its bytes, and a view of them to read and match on.
type Document struct {
	Raw []byte
	// Text is UTF-8 with LF line ends and no byte order mark. An undecodable byte shows as U+FFFD.
	Text     string
	Encoding string
	Hash     string

	format  Format
	newline string // the commonest line end; empty if there is none
}

// Hash identifies a file's content.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Read loads the text file at abs.
func Read(abs string) (*Document, error) {
	raw, err := ReadBytes(abs, MaxTextSize)
	if err != nil {
		return nil, err
	}
	doc, err := Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", abs, err)
	}
	return doc, nil
}

// ReadBytes loads a regular file of at most limit bytes, text or not.
func ReadBytes(abs string, limit int64) ([]byte, error) {
	file, info, err := OpenRegular(abs)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	size := info.Size()
	var content bytes.Buffer
	if size <= limit {
		content.Grow(int(size) + bytes.MinRead)
		if size, err = content.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
			return nil, err
		}
	}
	if size > limit {
		return nil, phrase.Errorf("text.overLimit",
			"%s: %w (%.1f MB; the limit is %d MB)", abs, ErrTooLarge, float64(size)/(1<<20), limit>>20)
	}
	return content.Bytes(), nil
}

// OpenRegular looks before it opens, as opening a device can act on it, and again after, as the path can change.
func OpenRegular(abs string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(abs)
	if err == nil {
		err = requireRegular(abs, info)
	}
	if err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(abs, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	if info, err = file.Stat(); err == nil {
		err = requireRegular(abs, info)
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

func requireRegular(abs string, info fs.FileInfo) error {
	switch {
	case info.Mode().IsRegular():
		return nil
	case info.IsDir():
		return phrase.Errorf("text.isFolder", "%s is a folder, %w", abs, ErrNotRegular)
	default:
		return phrase.Errorf("text.isDevice", "%s is a pipe, socket or device, %w", abs, ErrNotRegular)
	}
}

// Decode makes a document of a file's bytes.
func Decode(raw []byte) (*Document, error) {
	format, isText := Sniff(raw)
	if !isText {
		return nil, ErrBinary
	}
	return newDocument(raw, format), nil
}

// DecodeAs makes a document of bytes that are known to be in a character set. They show whether there is a byte order mark.
func DecodeAs(raw []byte, set Charset) *Document {
	format := Format{Charset: set}
	if mark, err := format.encode("\ufeff"); err == nil && bytes.HasPrefix(raw, mark) {
		format.BOM = len(mark)
	}
	return newDocument(raw, format)
}

func newDocument(raw []byte, format Format) *Document {
	text := format.decode(raw[format.BOM:])
	doc := &Document{Raw: raw, Encoding: format.String(), Hash: Hash(raw), format: format, newline: commonNewline(text)}
	doc.Text = doc.normalize(text)
	return doc
}

// LineEnding names the file's commonest line end: "LF", "CRLF" or "CR".
func (d *Document) LineEnding() string {
	switch d.newline {
	case "\r\n":
		return "CRLF"
	case "\r":
		return "CR"
	default:
		return "LF"
	}
}

func (f Format) decode(body []byte) string {
	if f.Charset == UTF8 && utf8.Valid(body) {
		return string(body)
	}
	var text strings.Builder
	text.Grow(len(body))
	for next := f.Charset.charReader(); len(body) > 0; {
		r, size := next(body)
		text.WriteRune(r)
		body = body[size:]
	}
	return text.String()
}

// commonNewline counts a lone CR as a line end only in a file with no LF; elsewhere it is a character.
func commonNewline(text string) string {
	all := strings.Count(text, "\n")
	switch {
	case all == 0 && strings.Contains(text, "\r"):
		return "\r"
	case all == 0:
		return ""
	case strings.Count(text, "\r\n")*2 > all:
		return "\r\n"
	default:
		return "\n"
	}
}

func (d *Document) normalize(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if d.newline == "\r" {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return text
}
