package run

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"loopagent/backend/base/change"
)

type unsavedBy struct {
	change.Unsaved
	step int
}

type commandOf struct {
	line string
	step int
}

// Losses is what no undo can bring back.
type Losses struct {
	// Paths names what was removed or written to, and is not in the store.
	Paths []string
	// Heirs holds what a step created while it removed or named one of those, or another heir. It may be the only copy.
	Heirs map[string]bool
	// Overwritten holds the files that were there before, and that one of those may have been moved or copied onto.
	Overwritten map[string]bool
	Commits     []string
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
	t.Heirs, t.Overwritten, t.gone = map[string]bool{}, map[string]bool{}, map[string]bool{}
	for step := from; step <= r.Steps; step++ {
		t.step(changes[step], unsaved[step])
	}
	for _, command := range r.commands {
		if command.step >= from && len(t.gone) > 0 {
			t.copies(command.line, changes[command.step])
		}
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
	// gone holds each part of the paths whose only copy was removed, and of their copies: what a command would call them.
	gone map[string]bool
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
			if t.lose(c.Path) && c.After.Kind != c.Before.Kind {
				removes = true
				t.follow(c.Path)
			}
		}
	}
	for _, did := range unsaved {
		for _, name := range did.Removed {
			if t.lose(name) {
				removes = true
				t.follow(name)
			}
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

func (t *lossTally) follow(name string) {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' || partsWords(r) }) {
		t.gone[part] = true
	}
}

// copies finds what a command made of something that is gone in the end, as a backup before a removal does.
func (t *lossTally) copies(line string, changes []change.Change) {
	var named []string
	for _, command := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
		words := strings.FieldsFunc(command, partsWords)
		if slices.ContainsFunc(words, t.namesGone) {
			named = append(named, words...)
		}
	}
	if len(named) == 0 {
		return
	}
	for _, c := range changes {
		switch {
		case c.Before.Kind == change.Absent:
			t.Heirs[c.Path] = true
			t.follow(path.Base(c.Path))
		case c.After.Kind == change.File && c.After.Hash != c.Before.Hash && slices.Contains(named, c.Path):
			t.Overwritten[c.Path] = true
		}
	}
}

func partsWords(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'<>(),=`, r) }

func (t *lossTally) namesGone(word string) bool {
	name := path.Base(path.Clean(strings.ReplaceAll(word, `\`, "/")))
	if !strings.Contains(name, "*") {
		return t.gone[name]
	}
	for part := range t.gone {
		if matches, _ := path.Match(name, part); matches {
			return true
		}
	}
	return false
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
