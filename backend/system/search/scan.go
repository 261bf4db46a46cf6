package search

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

const (
	chunkSize = 256 << 10
	// maxLine is the longest line searched as one. A longer one is searched in pieces of this size.
	maxLine = 16 << 20
	// A long line is shown from lead bytes before the hit, for excerptSize bytes.
	lead, excerptSize = 60, 240
)

// scanner searches one file after another with the same buffer.
type scanner struct {
	*matcher
	left   *Omissions
	buffer []byte
	next   []int // where each needle occurs next in the chunk at hand
}

func newScanner(m *matcher, left *Omissions) *scanner {
	return &scanner{matcher: m, left: left, buffer: make([]byte, chunkSize), next: make([]int, len(m.needles))}
}

func (s *scanner) file(ctx context.Context, entry folder.Entry, emit func(Match) bool) {
	if ctx.Err() != nil {
		return
	}
	file, err := open(entry.Path)
	if err != nil {
		s.left.add(&s.left.Unreadable, entry.Rel)
		return
	}
	defer func() { _ = file.Close() }()
	var source io.Reader = file
	filled, err := io.ReadFull(source, s.buffer[:chunkSize])
	head, whole := s.buffer[:filled], err != nil
	if whole && s.cannotMatch(head) {
		return
	}
	sample := head
	if !whole {
		sample = textfile.WholeLines(head)
	}
	format, isText := textfile.Sniff(sample)
	if !isText {
		s.left.add(&s.left.Binary, entry.Rel)
		return
	}
	if format != (textfile.Format{}) {
		source = format.Reader(io.MultiReader(bytes.NewReader(bytes.Clone(head[format.BOM:])), file))
		filled, err = io.ReadFull(source, s.buffer)
	}
	for line := 1; ctx.Err() == nil; {
		end := filled
		if err == nil {
			end = bytes.LastIndexByte(s.buffer[:filled], '\n') + 1
		}
		if end == 0 && err == nil {
			if filled >= maxLine {
				end = filled
			} else if filled == len(s.buffer) {
				s.buffer = append(s.buffer, make([]byte, filled)...)
			}
		}
		if all := s.buffer[:end]; line == 1 && err != nil && bytes.IndexByte(all, '\n') < 0 {
			copy(all, bytes.ReplaceAll(all, []byte("\r"), []byte("\n"))) // as textfile reads a file with only CRs
		}
		if !s.lines(s.buffer[:end], entry.Rel, line, emit) || err != nil {
			return
		}
		line += bytes.Count(s.buffer[:end], []byte("\n"))
		kept := copy(s.buffer, s.buffer[end:filled])
		filled, err = io.ReadFull(source, s.buffer[kept:])
		filled += kept
	}
}

// cannotMatch rules out most files before their encoding is worked out. UTF-16 shows by its mark or its zeros.
func (s *scanner) cannotMatch(raw []byte) bool {
	if len(s.needles) == 0 || !s.ascii || len(raw) > 0 && raw[0] >= 0xfe || bytes.IndexByte(raw[:min(len(raw), 1024)], 0) >= 0 {
		return false
	}
	return !slices.ContainsFunc(s.needles, func(n needle) bool { return n.index(raw) < len(raw) })
}

// lines searches whole lines, the first of which has the number line. It reports whether to go on.
func (s *scanner) lines(data []byte, path string, line int, emit func(Match) bool) bool {
	for i := range s.next {
		s.next[i] = -1
	}
	for from, counted := 0, 0; from < len(data); {
		at := s.candidate(data, from)
		if at == len(data) {
			break
		}
		start, end := from+bytes.LastIndexByte(data[from:at], '\n')+1, len(data)
		if i := bytes.IndexByte(data[at:], '\n'); i >= 0 {
			end = at + i
		}
		from = end + 1
		text := bytes.TrimSuffix(data[start:end], []byte("\r"))
		for hit, column := range s.hits(text) {
			line += bytes.Count(data[counted:start], []byte("\n"))
			counted = start
			m := describe(Match{Path: path, Line: line, Column: column}, text, hit[0], hit[1])
			m.Replaced = string(s.pattern.Expand(nil, s.template, text, hit))
			if !emit(m) {
				return false
			}
		}
	}
	return true
}

// candidate returns a place at or after from whose line may match, or len(data).
func (s *scanner) candidate(data []byte, from int) int {
	if len(s.needles) == 0 {
		return from
	}
	for i, n := range s.needles {
		if s.next[i] < from {
			s.next[i] = from + n.index(data[from:])
		}
	}
	return slices.Min(s.next)
}

func describe(m Match, text []byte, start, end int) Match {
	from, to := 0, len(text)
	if len(text) > excerptSize {
		from = charStart(text, max(start-lead, 0))
		to = charStart(text, min(from+excerptSize, len(text)))
	}
	start = min(start, to)
	end = min(end, to)
	clean := func(part []byte) string { return strings.ToValidUTF8(string(part), "\ufffd") }
	before, hit, after := clean(text[from:start]), clean(text[start:end]), clean(text[end:to])
	if from > 0 {
		before = "…" + before
	}
	if to < len(text) {
		after += "…"
	}
	m.Text, m.Start, m.End = before+hit+after, len(before), len(before)+len(hit)
	return m
}

func charStart(text []byte, at int) int {
	for steps := 1; steps < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); steps++ {
		at--
	}
	return at
}
