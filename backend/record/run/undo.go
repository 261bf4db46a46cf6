package run

import (
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/record/event"
)

const redo = "redo"

func (r *Run) restored(end event.RestoreFinished) {
	begun := r.Restoring
	r.Restoring = nil
	if begun == nil {
		return
	}
	span := Span{Step: r.Steps, Changes: begun.Changes, Restored: begun.Kind}
	span.Partial = end.Partial || (begun.Kind == redo && len(begun.Kept) > 0)
	if end.Partial {
		span.Changes = end.Changes
	}
	if begun.Kind == event.Merge {
		span.Restored = ""
		if !end.Partial && len(r.Errands) > 0 {
			r.Errands = r.Errands[1:]
		}
	}
	if len(span.Changes) > 0 {
		r.Spans = append(r.Spans, span)
	}
}

// Redoable returns the index of the latest undo or revert that is still in effect, or -1. An undo that finishes a
// partial one is one with it, and a partial redo leaves its undo to be redone.
func (r *Run) Redoable() int {
	var undone []int
	for i, span := range r.Spans {
		switch {
		case span.Restored == "":
			undone = nil
		case span.Restored == redo && !span.Partial && len(undone) > 0:
			undone = undone[:len(undone)-1]
		case span.Restored == redo:
		case i == 0 || !r.Spans[i-1].Partial || r.Spans[i-1].Restored != span.Restored:
			undone = append(undone, i)
		}
	}
	if len(undone) == 0 {
		return -1
	}
	return undone[len(undone)-1]
}

// Undoable returns the changes that an undo from a span takes back. Where the latest redo replaced someone's own
// version of a file, that file's changes begin there, so that the undo brings that version back.
func (r *Run) Undoable(from int) []change.Change {
	last := len(r.Spans) - 1
	for last > from && r.Spans[last].Partial && r.Spans[last].Restored != redo {
		last--
	}
	if last <= from || r.Spans[last].Restored != redo {
		return r.ChangesFrom(from)
	}
	for last-1 > from && r.Spans[last-1].Partial && r.Spans[last-1].Restored == redo {
		last--
	}
	changes, since := r.ChangesFrom(from), r.ChangesFrom(last)
	earlier := changes[:len(changes)-len(since)]
	known := map[string][]change.Version{}
	for _, c := range earlier {
		known[c.Path] = append(known[c.Path], c.Before, c.After)
	}
	replaced := map[string]bool{}
	for _, history := range change.Trace(since) {
		replaced[history.Path] = history.Before.Kind == change.File && !slices.Contains(known[history.Path], history.Before)
	}
	return append(slices.DeleteFunc(earlier, func(c change.Change) bool { return replaced[c.Path] }), since...)
}
