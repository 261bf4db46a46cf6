// Package merge joins two sets of edits to one text.
package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// edit replaces the lines of the base from start up to end.
type edit struct {
	start, end int
	text       string
}

// Three merges, by lines, what ours and theirs each did to base. An edit that both made is taken once.
// ok is false for binary data, and where edits overlap or their order would be a guess.
func Three(base, ours, theirs []byte) (merged []byte, ok bool) {
	if slices.ContainsFunc([][]byte{base, ours, theirs}, func(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }) {
		return nil, false
	}
	lines := split(base)
	edits := slices.Concat(diff(lines, split(ours)), diff(lines, split(theirs)))
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	merged = make([]byte, 0, max(len(ours), len(theirs)))
	at := 0
	edits = slices.Compact(edits)
	for i, e := range edits {
		if i > 0 && collide(edits[i-1], e) {
			return nil, false
		}
		merged = append(append(merged, strings.Join(lines[at:e.start], "")...), e.text...)
		at = e.end
	}
	return append(merged, strings.Join(lines[at:], "")...), true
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
