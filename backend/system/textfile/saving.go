package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"loopagent/backend/base/phrase"
)

// Style is how a text is stored, in the words that Document uses.
type Style struct {
	Encoding   string `json:"encoding"`
	LineEnding string `json:"lineEnding"`
}

// Reopen makes a document of the new bytes of a file that was last shown in the style was, if in any. What the bytes
// do not show stays as it was, and so does an encoding that the person chose.
func Reopen(raw []byte, was Style, chosen bool) (*Document, Style, error) {
	doc, err := Decode(raw)
	if format, unknown := FormatNamed(was.Encoding); unknown == nil {
		plain := err == nil && doc.format == Format{} && !bytes.ContainsFunc(raw, func(r rune) bool { return r >= utf8.RuneSelf })
		if chosen || plain && !format.Charset.wide() {
			doc, err = DecodeAs(raw, format.Charset), nil
		}
	}
	if err != nil {
		return nil, Style{}, err
	}
	if doc.newline == "" && was.LineEnding != "" {
		return doc, Style{doc.Encoding, was.LineEnding}, nil
	}
	return doc, Style{doc.Encoding, doc.LineEnding()}, nil
}

// Render returns the bytes that store text in the style to. The text is an edited copy of a document in the style from,
// whose bytes are old, or nil if it is gone. Whatever neither the edit nor the style changes keeps its bytes.
func Render(text string, old []byte, from, to Style) ([]byte, error) {
	source, err := FormatNamed(from.Encoding)
	if err != nil {
		return nil, err
	}
	target, err := FormatNamed(to.Encoding)
	if err != nil {
		return nil, err
	}
	doc := DecodeAs(old, source.Charset)
	sameBytes := doc.format == target
	sameLines := doc.newline != "" && from.LineEnding == to.LineEnding
	if sameBytes && sameLines {
		return doc.Rewrite(text)
	}
	if sameBytes && doc.newline == "" {
		return doc.Rewrite(withLineEnding(text, to.LineEnding))
	}
	if at := strings.IndexRune(text, utf8.RuneError); at >= 0 && doc.hasUndecodable() {
		return nil, phrase.Errorf("text.undecodable",
			"line %d holds bytes that mean nothing in %s, and converting would lose them. Reopen the file in its right encoding, or delete them",
			strings.Count(text[:at], "\n")+1, source)
	}
	if !sameLines {
		return target.Encode(withLineEnding(text, to.LineEnding))
	}
	asUTF8, err := newDocument([]byte(doc.format.decode(old[doc.format.BOM:])), Format{}).Rewrite(text)
	if err != nil {
		return nil, err
	}
	return target.Encode(string(asUTF8))
}

func withLineEnding(text, name string) string {
	switch name {
	case "CRLF":
		return strings.ReplaceAll(text, "\n", "\r\n")
	case "CR":
		return strings.ReplaceAll(text, "\n", "\r")
	default:
		return text
	}
}

// hasUndecodable tells bytes that show as U+FFFD from that character itself.
func (d *Document) hasUndecodable() bool {
	written, _ := d.format.encode(string(utf8.RuneError))
	for body, next := d.Raw[d.format.BOM:], d.format.Charset.charReader(); len(body) > 0; {
		r, size := next(body)
		if r == utf8.RuneError && !bytes.Equal(body[:size], written) {
			return true
		}
		body = body[size:]
	}
	return false
}
