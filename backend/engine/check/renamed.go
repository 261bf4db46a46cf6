package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"loopagent/backend/base/lazy"
)

// Declared is a test in one version of its file. Line counts from 1, and is 0 if the runner gave none.
type Declared struct {
	Source []byte
	Title  string
	Line   int
}

// Renamed reports whether two tests have much the same body, so that one is the other under a new name. The new one
// must keep nearly all of the old, with every call and as many assertions, and the old must be half of it at least.
func Renamed(old, new Declared) bool {
	was, now := old.body(), new.body()
	if len(was) == 0 || len(now) == 0 {
		return false
	}
	kept := len(was)
	for _, diff := range lcs.DiffLines(was, now) {
		kept -= diff.End - diff.Start
	}
	dropsCall := slices.ContainsFunc(was, func(word string) bool {
		return strings.HasSuffix(word, "(") && !slices.Contains(now, word)
	})
	return kept*100 >= len(was)*85 && kept*2 >= len(now) && !dropsCall && assertions(now) >= assertions(was)
}

// assertion stands for each way to assert that something is true or equal, so that a test may change its framework.
const assertion = "assert"

var (
	asserts = lazy.Compile(`^(assert(_?[eE]q(uals?)?|True)?|expect)$`)
	// filler is what the frame of a test is made of.
	filler = lazy.Compile(`^([(){}\[\].,;:=>]|self|async|function|testing|T|None|toBe|toEqual)$`)
)

func assertions(words []string) (count int) {
	for _, word := range words {
		if word == assertion {
			count++
		}
	}
	return count
}

// body returns the words that follow a test's title, up to the next line that is indented no deeper.
func (d Declared) body() (words []string) {
	source := string(d.Source)
	start, end, found := d.title(source)
	if !found {
		return nil
	}
	before, _ := margin(source, start)
	indent, language := len(before)-len(strings.TrimLeft(before, " \t")), curly
	if fields := strings.Fields(before); slices.Contains(fields, "def") {
		language = python
	} else if slices.Contains(fields, "fn") {
		language = rust
	}
	source = source[end:]
	tokens := withoutComments(tokenize(source, language))
	for i, t := range tokens {
		lead, blank := margin(source, t.start)
		first := blank && len(lead) < t.start
		if first && (len(lead) < indent || (len(lead) == indent && t.nesting() >= 0 && t.text != "{")) {
			break
		}
		switch {
		case language == python && first && t.kind == stringToken && len(words) == 0: // a docstring
		case t.kind == stringToken:
			words = append(words, `"`+strings.Trim(t.text, "\"'`")+`"`)
		case asserts.MatchString(t.text):
			words = append(words, assertion)
		case filler.MatchString(t.text):
		case t.kind == wordToken && i+1 < len(tokens) && tokens[i+1].text == "(":
			words = append(words, t.text+"(")
		default:
			words = append(words, t.text)
		}
	}
	return words
}

// title finds where the source declares the test: the first declaration from its line on, or else the last before.
// For a title that the source computes, the line's first string stands in.
func (d Declared) title(source string) (start, end int, found bool) {
	from := 0
	for range min(d.Line, strings.Count(source, "\n")+1) - 1 {
		from += strings.IndexByte(source[from:], '\n') + 1
	}
	// Go reports the spaces in a subtest's name as underscores.
	title := strings.ReplaceAll(regexp.QuoteMeta(d.Title), "_", "[_ ]")
	declaration, err := regexp.Compile(`\b(?:def|fn|func|fun|function|void|Task)[ \t]+(?:\(.*\) )?(` + title + `)\b|(["'\x60]` + title + `["'\x60])`)
	if err != nil || d.Title == "" {
		return 0, 0, false
	}
	for _, match := range declaration.FindAllStringSubmatchIndex(source, -1) {
		start, end, found = max(match[2], match[4]), match[1], true
		if start >= from {
			break
		}
	}
	line, _, _ := strings.Cut(source[from:], "\n")
	if !found && d.Line > 0 {
		for _, t := range tokenize(line, curly) {
			if t.kind == stringToken {
				return from + t.start, from + t.end(), true
			}
		}
	}
	return start, end, found
}
