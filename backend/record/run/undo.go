package run

import (
	"maps"
	"path"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/record/event"
)

const redo = "redo"

func (r *Run) restored(end event.RestoreFinished) {
	begun := r.Restoring
	if r.Restoring = nil; begun == nil {
		return
	}
	span := Span{Step: r.Steps, Changes: begun.Changes, Restored: begun.Kind}
	span.Partial = end.Partial || (begun.Kind == redo && len(begun.Kept) > 0)
	if end.Partial {
		span.Changes = end.Changes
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

type unsavedBy struct {
	change.Unsaved
	step int
}

// Losses is what no undo can bring back.
type Losses struct {
	// Paths names what was removed or written to, and is not in the store.
	Paths []string
	// Heirs holds what a step created while it removed one of those, or another heir. It may be the only copy.
	Heirs   map[string]bool
	Commits []string
}

// Losses looks at the steps from one on. stored reports whether a saved version's content can still be had.
func (r *Run) Losses(from int, stored func(change.Version) bool) Losses {
	changes, unsaved := map[int][]change.Change{}, map[int][]change.Unsaved{}
	for _, span := range r.Spans {
		if span.Restored == "" {
			changes[span.Step] = append(changes[span.Step], span.Changes...)
		}
	}
	for _, by := range r.unsaved {
		unsaved[by.step] = append(unsaved[by.step], by.Unsaved)
	}
	t := lossTally{stored: stored, first: map[string]change.Version{}, lost: map[string]bool{}}
	t.Heirs = map[string]bool{}
	for step := from; step <= r.Steps; step++ {
		t.step(changes[step], unsaved[step])
	}
	t.Paths = slices.DeleteFunc(slices.Sorted(maps.Keys(t.lost)), func(name string) bool { return t.lost[path.Dir(name)] })
	return t.Losses
}

type lossTally struct {
	Losses
	stored func(change.Version) bool
	// first holds each path's version before its first change.
	first map[string]change.Version
	lost  map[string]bool
}

func (t *lossTally) step(changes []change.Change, unsaved []change.Unsaved) {
	removes := false
	for _, c := range changes {
		if _, met := t.first[c.Path]; !met {
			t.first[c.Path] = c.Before
		}
		switch {
		case c.Before.Kind == change.Absent || c.Before.Kind == change.Folder:
		case !c.Before.Saved() && c.Before.Kind != change.Large && (c.After.Kind != change.Absent || change.IsCache(c.Path)):
			// Only the ignore rules or the rights have changed, or it can be made again.
		default:
			removes = (t.lose(c.Path) && c.After.Kind != c.Before.Kind) || removes
		}
	}
	for _, did := range unsaved {
		for _, name := range did.Removed {
			removes = t.lose(name) || removes
		}
		for _, name := range did.Altered {
			t.lose(name)
		}
		t.Commits = append(t.Commits, did.Commits...)
	}
	for _, c := range changes {
		if removes && c.Before.Kind == change.Absent {
			t.Heirs[c.Path] = true
		}
	}
}

// lose notes that a path was removed or written to, and reports whether that may have been someone's only copy.
func (t *lossTally) lose(name string) bool {
	for at := name; at != path.Dir(at); at = path.Dir(at) {
		first, met := t.first[at]
		switch {
		case t.Heirs[at]:
			return true
		case met && first.Kind == change.Absent: // the run's own
			return false
		case met && at == name && first.Saved() && first.Kind != change.Folder && t.stored(first):
			return false
		}
	}
	t.lost[name] = true
	return true
}
