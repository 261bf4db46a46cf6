package textfile

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// Plain replaces each typographic quote, dash and space with the one on a keyboard, character for character.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < utf8.RuneSelf:
			return r
		case strings.ContainsRune("‘’‚‛′ʼ", r):
			return '\''
		case strings.ContainsRune("“”„‟″", r):
			return '"'
		case strings.ContainsRune("‐‑‒–—―−", r):
			return '-'
		case unicode.Is(unicode.Zs, r):
			return ' '
		default:
			return r
		}
	}, text)
}

// lookalikeMatches finds oldText where it differs only in the characters that Plain replaces.
func (d *Document) lookalikeMatches(oldText, newText string, all bool) []change {
	plain := &Document{Text: Plain(d.Text)}
	found := plain.matches(Plain(oldText), newText, all)
	starts, ends := aligned{plain: plain.Text, real: d.Text}, aligned{plain: plain.Text, real: d.Text}
	for i, c := range found {
		start, end := starts.at(c.start), ends.at(c.end)
		found[i] = change{start, end, respell(d.Text[start:end], c.text)}
	}
	return found
}

// respell returns after, with the characters of before wherever the two only look alike.
func respell(before, after string) string {
	old, fresh := aligned{plain: Plain(before), real: before}, aligned{plain: Plain(after), real: after}
	var out strings.Builder
	copied, shift := 0, 0
	for _, edit := range udiff.Strings(old.plain, fresh.plain) {
		out.WriteString(before[copied:old.at(edit.Start)])
		from := fresh.at(edit.Start + shift)
		out.WriteString(after[from:fresh.at(edit.Start+shift+len(edit.New))])
		copied, shift = old.at(edit.End), shift+len(edit.New)-(edit.End-edit.Start)
	}
	return out.String() + before[copied:]
}

// aligned turns rising offsets in the plain form of a text into offsets in the text.
type aligned struct {
	plain, real     string
	inPlain, inReal int
}

func (a *aligned) at(offset int) int {
	for a.inPlain < offset {
		_, plainSize := utf8.DecodeRuneInString(a.plain[a.inPlain:])
		_, realSize := utf8.DecodeRuneInString(a.real[a.inReal:])
		a.inPlain, a.inReal = a.inPlain+plainSize, a.inReal+realSize
	}
	return a.inReal
}
