package search

import (
	"bytes"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"loopagent/backend/base/phrase"
)

// MaxPatternLength bounds a pattern, in bytes.
const MaxPatternLength = 4096

// matcher finds a pattern in two stages: a fast scan for text that every match must hold, then the regular expression
// on just those lines.
type matcher struct {
	pattern *regexp.Regexp
	// needles is empty if the pattern holds no such text. Otherwise every match holds one of them.
	needles []needle
	// ascii is set if the needles have the same bytes in GBK, Shift-JIS and Windows-1252 as in UTF-8.
	ascii bool
	// perLine is how many hits of a line are wanted; -1 is all.
	perLine int
	// template is the replacement, as regexp.Expand takes it.
	template []byte
}

func compile(q Query) (*matcher, error) {
	source := q.Pattern
	switch {
	case source == "":
		return nil, phrase.Errorf("search.empty", "the search pattern is empty")
	case len(source) > MaxPatternLength:
		return nil, phrase.Errorf("search.tooLong", "the search pattern is longer than %d bytes", MaxPatternLength)
	case !q.Regexp:
		source = regexp.QuoteMeta(source)
	}
	flags, prefix := syntax.Perl, ""
	if !q.CaseSensitive {
		flags, prefix = flags|syntax.FoldCase, "(?i)"
	}
	tree, err := syntax.Parse(source, flags)
	if err != nil {
		return nil, phrase.Errorf("search.badPattern",
			"the pattern is not a valid regular expression (RE2 syntax, with no look-around; escape a literal bracket with \\): %w",
			err)
	}
	m := &matcher{ascii: true, perLine: 1}
	if m.pattern, err = regexp.Compile(prefix + source); err != nil {
		return nil, err
	}
	if q.EveryHit {
		m.perLine = -1
	}
	if q.Replacement != nil {
		m.template = templateOf(*q.Replacement, q.Regexp, m.pattern)
	}
	m.needles = required(tree)
	for _, n := range m.needles {
		m.ascii = m.ascii && !slices.ContainsFunc(n.text, func(b byte) bool { return b >= utf8.RuneSelf })
	}
	return m, nil
}

// hits yields the places of the hits in a line, with their groups if there is a replacement, and each one's column.
func (m *matcher) hits(line []byte) iter.Seq2[[]int, int] {
	find := m.pattern.FindAllIndex
	if len(m.template) > 0 {
		find = m.pattern.FindAllSubmatchIndex
	}
	return func(yield func([]int, int) bool) {
		column, counted := 1, 0
		for _, hit := range find(line, m.perLine) {
			for _, r := range string(line[counted:hit[0]]) {
				column += utf16.RuneLen(r)
			}
			counted = hit[0]
			if !yield(hit, column) {
				return
			}
		}
	}
}

// required returns needles of which every match of tree holds at least one.
func required(tree *syntax.Regexp) []needle {
	const maxNeedles = 16
	switch tree.Op {
	case syntax.OpLiteral:
		return literalNeedle(tree)
	case syntax.OpCapture, syntax.OpPlus:
		return required(tree.Sub[0])
	case syntax.OpRepeat:
		if tree.Min > 0 {
			return required(tree.Sub[0])
		}
	case syntax.OpConcat:
		var best []needle
		for _, sub := range tree.Sub {
			if found := required(sub); shortest(found) > shortest(best) {
				best = found
			}
		}
		return best
	case syntax.OpAlternate:
		var all []needle
		for _, sub := range tree.Sub {
			found := required(sub)
			if all = append(all, found...); len(found) == 0 || len(all) > maxNeedles {
				return nil
			}
		}
		return all
	default:
	}
	return nil
}

func shortest(needles []needle) int {
	if len(needles) == 0 {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b needle) int { return len(a.text) - len(b.text) }).text)
}

// literalNeedle takes the longest part of a literal whose case can be folded byte by byte.
func literalNeedle(tree *syntax.Regexp) []needle {
	fold := tree.Flags&syntax.FoldCase != 0
	var text string
	for part := range strings.FieldsFuncSeq(string(tree.Rune), func(r rune) bool {
		return r == utf8.RuneError || fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
	}) {
		if len(part) > len(text) {
			text = part
		}
	}
	if text == "" {
		return nil
	}
	if fold {
		text = strings.ToLower(text)
	}
	n := needle{text: []byte(text), fold: fold}
	for i, b := range n.text {
		if commonness(b) < commonness(n.text[n.rare]) {
			n.rare = i
		}
	}
	return []needle{n}
}

// commonness ranks a byte by how often source code holds it; 0 is rarest.
func commonness(b byte) int {
	const rarestFirst = "QZJjzqYKWHUGk#@X%VBwF!&<>+DMPNLOIC*E-TRSA[]yvb8976543{}:_gh2\"=1mxpfdu/cl().0,osainr\tte "
	if b >= utf8.RuneSelf {
		return int(b >> 6 & 1) // the first byte of a character repeats more than the others
	}
	return strings.IndexByte(rarestFirst, b) + 1
}

// needle is literal text, found by its rarest byte, for which the processor has a fast scan.
type needle struct {
	text []byte
	fold bool
	rare int
}

// index returns the first place of the needle in data, or len(data).
func (n needle) index(data []byte) int {
	b := n.text[n.rare]
	if !n.fold || b < 'a' || b > 'z' {
		return n.indexBy(data, b)
	}
	// Windows keep the scan for one case from running far past a hit in the other.
	const window = 4096
	for from := 0; from < len(data); from += window {
		part := data[from:min(len(data), from+window+len(n.text))]
		if i := min(n.indexBy(part, b), n.indexBy(part, b-'a'+'A')); i < len(part) {
			return from + i
		}
	}
	return len(data)
}

func (n needle) indexBy(data []byte, rare byte) int {
	last := len(data) - len(n.text)
	for start := 0; start <= last; start++ {
		i := bytes.IndexByte(data[start+n.rare:last+n.rare+1], rare)
		if i < 0 {
			break
		}
		start += i
		if found := data[start : start+len(n.text)]; n.fold && equalFold(found, n.text) || bytes.Equal(found, n.text) {
			return start
		}
	}
	return len(data)
}

func equalFold(data, lower []byte) bool {
	for i, b := range data {
		if b >= 'A' && b <= 'Z' {
			b += 'a' - 'A'
		}
		if b != lower[i] {
			return false
		}
	}
	return true
}
