package textfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"loopagent/backend/base/phrase"
)

// Charset is a way to store text as bytes.
type Charset int

// The character sets. Sniff tells apart those up to Windows1252; the rest are only chosen.
const (
	UTF8 Charset = iota
	UTF16LE
	UTF16BE
	GBK
	ShiftJIS
	Windows1252
	Windows1250
	Windows1251
	Big5
	EUCKR
)

// Format is how one file stores its text.
type Format struct {
	Charset Charset
	// BOM is the length of the byte order mark that starts the file.
	BOM int
}

// String names the format for a person.
func (f Format) String() string {
	name := [...]string{
		"UTF-8", "UTF-16 LE", "UTF-16 BE", "GBK", "Shift-JIS", "Windows-1252", "Windows-1250", "Windows-1251", "Big5", "EUC-KR",
	}[f.Charset]
	switch {
	case f.Charset == UTF8 && f.BOM > 0:
		return name + " with BOM"
	case f.Charset.wide() && f.BOM == 0:
		return name + " without BOM"
	default:
		return name
	}
}

// Formats lists the formats that a person can choose.
func Formats() []Format {
	return []Format{
		{UTF8, 0}, {UTF8, 3}, {UTF16LE, 2}, {UTF16BE, 2}, {UTF16LE, 0}, {UTF16BE, 0},
		{GBK, 0}, {Big5, 0}, {ShiftJIS, 0}, {EUCKR, 0}, {Windows1250, 0}, {Windows1251, 0}, {Windows1252, 0},
	}
}

// FormatNamed is the reverse of String.
func FormatNamed(name string) (Format, error) {
	for _, format := range Formats() {
		if format.String() == name {
			return format, nil
		}
	}
	return Format{}, phrase.Errorf("text.unknownEncoding", "no encoding is named %q", name)
}

// Encode returns the bytes of a file that holds text.
func (f Format) Encode(text string) ([]byte, error) {
	if f.BOM > 0 {
		text = "\ufeff" + text
	}
	return f.encode(text)
}

func (c Charset) wide() bool { return c == UTF16LE || c == UTF16BE }

// Reader decodes body, the bytes after the byte order mark, to UTF-8. UTF-8 itself passes through unchecked.
func (f Format) Reader(body io.Reader) io.Reader {
	if f.Charset == UTF8 {
		return body
	}
	return transform.NewReader(body, f.Charset.encoding().NewDecoder())
}

func (c Charset) encoding() encoding.Encoding {
	switch c {
	case UTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case UTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case GBK:
		return simplifiedchinese.GBK
	case ShiftJIS:
		return japanese.ShiftJIS
	case Windows1252:
		return charmap.Windows1252
	case Windows1250:
		return charmap.Windows1250
	case Windows1251:
		return charmap.Windows1251
	case Big5:
		return traditionalchinese.Big5
	case EUCKR:
		return korean.EUCKR
	default:
		return unicode.UTF8
	}
}

// charReader returns a function that decodes the first character of raw, and says how many bytes it took.
// Bytes that mean nothing come out as utf8.RuneError.
func (c Charset) charReader() func(raw []byte) (rune, int) {
	switch c {
	case UTF16LE:
		return func(raw []byte) (rune, int) { return utf16Char(raw, binary.LittleEndian) }
	case UTF16BE:
		return func(raw []byte) (rune, int) { return utf16Char(raw, binary.BigEndian) }
	case UTF8:
		return utf8.DecodeRune
	default:
		decoder, out := c.encoding().NewDecoder(), make([]byte, 2*utf8.UTFMax)
		return func(raw []byte) (rune, int) {
			if raw[0] < utf8.RuneSelf {
				return rune(raw[0]), 1
			}
			for size := 1; size <= min(2, len(raw)); size++ {
				n, _, _ := decoder.Transform(out, raw[:size], true)
				if r, width := utf8.DecodeRune(out[:n]); r != utf8.RuneError && width == n {
					return r, size
				}
			}
			return utf8.RuneError, 1
		}
	}
}

func utf16Char(raw []byte, order binary.ByteOrder) (rune, int) {
	if len(raw) < 2 {
		return utf8.RuneError, len(raw)
	}
	first := rune(order.Uint16(raw))
	if !utf16.IsSurrogate(first) {
		return first, 2
	}
	if len(raw) >= 4 {
		if r := utf16.DecodeRune(first, rune(order.Uint16(raw[2:]))); r != utf8.RuneError {
			return r, 4
		}
	}
	return utf8.RuneError, 2
}

func (f Format) encode(text string) ([]byte, error) {
	if f.Charset == UTF8 {
		return []byte(text), nil
	}
	encoder := f.Charset.encoding().NewEncoder()
	raw, err := encoder.Bytes([]byte(text))
	if err == nil {
		return raw, nil
	}
	for _, r := range text {
		if _, err := encoder.String(string(r)); err != nil {
			return nil, phrase.Errorf("text.missingCharacter",
				"%w: the file is in %s, which has no %q (%U). Use another character or an escape sequence, or convert the file to UTF-8 first",
				ErrUnencodable, f, r, r)
		}
	}
	return nil, fmt.Errorf("%w: %w", ErrUnencodable, err)
}
