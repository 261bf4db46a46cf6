package check

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"loopagent/backend/base/lazy"
)

// Telling tests from code takes only words, strings, comments and brackets, so this needs no grammar and no cgo.

type dialect int

const (
	// curly stands for JavaScript, Go, Java and the like.
	curly dialect = iota
	python
	rust
)

type tokenKind int

const (
	wordToken tokenKind = iota // a name, keyword or number
	stringToken
	commentToken
	markToken // one byte of punctuation
)

type token struct {
	kind  tokenKind
	text  string
	start int
}

func (t token) end() int { return t.start + len(t.text) }

// nesting is 1 for an opening bracket, and -1 for a closing one.
func (t token) nesting() int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

const byteOrderMark = "\uFEFF"

// tokenize takes any text: what is never closed runs to the end of its line or of the text.
func tokenize(source string, d dialect) (tokens []token) {
	for at := len(source) - len(strings.TrimPrefix(source, byteOrderMark)); at < len(source); {
		if source[at] <= ' ' {
			at++
			continue
		}
		kind, size := nextToken(source[at:], d)
		tokens = append(tokens, token{kind: kind, text: source[at : at+size], start: at})
		at += size
	}
	return tokens
}

var (
	rustRawString = lazy.Compile(`^[bc]?r(#*)"`)
	rustCharacter = lazy.Compile(`^'(\\.[^'\n]*|[^'\\])'`)
	pythonPrefix  = lazy.Compile(`^(?i)[rbuft]{1,2}["']`)
)

func nextToken(text string, d dialect) (tokenKind, int) {
	switch first := text[0]; {
	case d == python && first == '#', d != python && strings.HasPrefix(text, "//"):
		line, _, _ := strings.Cut(text, "\n")
		return commentToken, len(strings.TrimSuffix(line, "\r"))
	case d != python && strings.HasPrefix(text, "/*"):
		return commentToken, blockCommentSize(text, d == rust)
	case d == rust && first == '\'':
		if character := rustCharacter.FindString(text); character != "" {
			return stringToken, len(character)
		}
		return markToken, 1 // a lifetime
	case first == '"', first == '\'', d == curly && first == '`':
		return stringToken, stringSize(text, d)
	case !isWordByte(first):
		return markToken, 1
	}
	size := 1
	for size < len(text) && isWordByte(text[size]) {
		size++
	}
	if size <= 2 && d == python && pythonPrefix.MatchString(text) {
		return stringToken, size + stringSize(text[size:], d)
	}
	if size <= 2 && d == rust {
		if raw := rustRawString.FindStringSubmatch(text); raw != nil {
			_, rest, _ := strings.Cut(text[len(raw[0]):], `"`+raw[1])
			return stringToken, len(text) - len(rest)
		}
	}
	return wordToken, size
}

func isWordByte(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || ('0' <= b && b <= '9') || ('a' <= b|0x20 && b|0x20 <= 'z')
}

func stringSize(text string, d dialect) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); d == python && strings.HasPrefix(text, triple) {
		quote = triple
	}
	oneLine := d != rust && len(quote) == 1 && quote != "`"
	for at := len(quote); at < len(text); at++ {
		switch {
		case strings.HasPrefix(text[at:], "\\\r\n"):
			at += 2
		case text[at] == '\\':
			at++
		case strings.HasPrefix(text[at:], quote):
			return at + len(quote)
		case text[at] == '\n' && oneLine:
			return at
		}
	}
	return len(text)
}

func blockCommentSize(text string, nests bool) int {
	depth := 1
	for at := 2; at+1 < len(text); at++ {
		switch pair := text[at : at+2]; {
		case pair == "/*" && nests:
			depth++
			at++
		case pair == "*/":
			if depth--; depth == 0 {
				return at + 2
			}
			at++
		}
	}
	return len(text)
}

func withoutComments(tokens []token) []token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.kind == commentToken })
}

// spelled joins tokens in a way that layout and comments do not change.
func spelled(tokens []token) string {
	var texts []string
	for _, t := range withoutComments(tokens) {
		texts = append(texts, t.text)
	}
	return strings.Join(texts, " ")
}

// closing returns the index of the bracket that closes the one at open, or the last index if none does.
func closing(tokens []token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		if depth += tokens[i].nesting(); depth == 0 {
			return i
		}
	}
	return len(tokens) - 1
}

// margin returns what stands before an offset on its line, and whether that is blank.
func margin(source string, at int) (text string, blank bool) {
	text = strings.TrimPrefix(source[strings.LastIndexByte(source[:at], '\n')+1:at], byteOrderMark)
	return text, strings.TrimSpace(text) == ""
}

// edit replaces a range of a text.
type edit struct {
	start, end int
	text       string
}

// edited applies edits. Insertions at one place keep their order, and an edit inside another is passed over.
func edited(source string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var result strings.Builder
	at := 0
	for _, e := range edits {
		if e.start >= at {
			result.WriteString(source[at:e.start] + e.text)
			at = e.end
		}
	}
	return result.String() + source[at:]
}
