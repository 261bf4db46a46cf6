// Package merge joins two sets of edits to one text.
package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// The lines that Marked puts round a conflict.
const (
	opening = "<<<<<<< workspace"
	divider = "======="
	closing = ">>>>>>> run"
)

// edit replaces the lines of the base from start up to end.
type edit struct {
	start, end int
	text       string
}

// Three merges, by lines, what ours and theirs each did to base. An edit that both made is taken once.
// ok is false for binary data, and where edits overlap or their order would be a guess.
func Three(base, ours, theirs []byte) (merged []byte, ok bool) {
	merged, conflicts := Marked(base, ours, theirs)
	if merged == nil || conflicts {
		return nil, false
	}
	return merged, true
}

// Marked is Three with both sides of each conflict between marks, as git shows them. It gives nil for binary data.
func Marked(base, ours, theirs []byte) (merged []byte, conflicts bool) {
	if slices.ContainsFunc([][]byte{base, ours, theirs}, func(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }) {
		return nil, true
	}
	lines := split(base)
	ourEdits, theirEdits := diff(lines, split(ours)), diff(lines, split(theirs))
	edits := slices.Concat(ourEdits, theirEdits)
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	merged = make([]byte, 0, max(len(ours), len(theirs)))
	at := 0
	for edits = slices.Compact(edits); len(edits) > 0; {
		span, count := edits[0], 1
		for ; count < len(edits) && collide(span, edits[count]); count++ {
			span.end = max(span.end, edits[count].end)
		}
		if count > 1 {
			conflicts = true
			span.text = marked(side(lines, span, edits[:count], ourEdits), side(lines, span, edits[:count], theirEdits), ours)
		}
		merged = append(append(merged, strings.Join(lines[at:span.start], "")...), span.text...)
		at, edits = span.end, edits[count:]
	}
	return append(merged, strings.Join(lines[at:], "")...), conflicts
}

// HasMarks reports whether a text still holds a conflict as Marked left it.
func HasMarks(text []byte) bool {
	return slices.ContainsFunc(split(text), func(line string) bool {
		line = strings.TrimRight(line, "\r\n")
		return line == opening || line == closing
	})
}

// side returns the lines of a span as one side's edits, of those that collide there, leave them.
func side(lines []string, span edit, colliding, own []edit) string {
	var text strings.Builder
	at := span.start
	for _, e := range colliding {
		if slices.Contains(own, e) {
			text.WriteString(strings.Join(lines[at:e.start], "") + e.text)
			at = e.end
		}
	}
	return text.String() + strings.Join(lines[at:span.end], "")
}

func marked(ours, theirs string, file []byte) string {
	end := "\n"
	if bytes.Contains(file, []byte("\r\n")) {
		end = "\r\n"
	}
	whole := func(text string) string {
		if text != "" && !strings.HasSuffix(text, "\n") {
			return text + end
		}
		return text
	}
	return opening + end + whole(ours) + divider + end + whole(theirs) + closing + end
}

// collide takes two edits in order. Changes to neighbouring lines do not collide, but an insertion at the edge of
// another edit does: the other may hold the same lines, or belong on either side of it.
func collide(first, next edit) bool {
	return next.start < first.end || (next.start == first.end && (first.start == first.end || next.start == next.end))
}

func split(data []byte) []string { return slices.Collect(strings.Lines(string(data))) }

// diff returns edits with at least one unchanged line between them.
func diff(base, version []string) (edits []edit) {
	for _, d := range lcs.DiffLines(base, version) {
		text := strings.Join(version[d.ReplStart:d.ReplEnd], "")
		if last := len(edits) - 1; last >= 0 && edits[last].end == d.Start {
			edits[last].end, edits[last].text = d.End, edits[last].text+text
		} else {
			edits = append(edits, edit{d.Start, d.End, text})
		}
	}
	return edits
}

// Distance counts the lines that a version adds to a text, and those that it removes.
func Distance(base, version []byte) (added, removed int) {
	for _, d := range lcs.DiffLines(split(base), split(version)) {
		added, removed = added+d.ReplEnd-d.ReplStart, removed+d.End-d.Start
	}
	return added, removed
}

// Hunk says that a version has, after so many of its lines, some in the place of others.
type Hunk struct {
	After   int `json:"after"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Hunks returns where a version differs from a text.
func Hunks(base, version []byte) []Hunk {
	hunks, shift := []Hunk{}, 0
	for _, e := range diff(split(base), split(version)) {
		hunk := Hunk{After: e.start + shift, Added: len(split([]byte(e.text))), Removed: e.end - e.start}
		hunks, shift = append(hunks, hunk), shift+hunk.Added-hunk.Removed
	}
	return hunks
}
