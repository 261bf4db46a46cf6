package search

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"loopagent/backend/system/folder"
)

// MaxNames is how many paths an index holds. Paths past it are not found by name.
const MaxNames = 200_000

// Name is a file or folder of the workspace.
type Name struct {
	Path  string `json:"path"`
	IsDir bool   `json:"isDir"`
}

// Index is the paths of a workspace at one moment, to be searched at every key press.
type Index struct {
	names []Name
	lower []string
}

// NewIndex lists what is neither ignored nor generated.
func NewIndex(ctx context.Context, ws *folder.Folder) (*Index, error) {
	index := &Index{}
	err := ws.Walk(ctx, ws.Root(), folder.WalkOptions{SkipGenerated: true}, func(entry folder.Entry) error {
		if len(index.names) == MaxNames {
			return fs.SkipAll
		}
		index.names = append(index.names, Name{entry.Rel, entry.IsDir})
		index.lower = append(index.lower, strings.ToLower(entry.Rel))
		return nil
	})
	return index, err
}

// Find returns up to limit paths that hold the letters of each word of query in order, best first.
func (x *Index) Find(query string, folders bool, limit int) []Name {
	type scored struct{ index, score int }
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(query, `\`, "/")))
	var found []scored
paths:
	for i, name := range x.names {
		if name.IsDir && !folders {
			continue
		}
		total := -len(name.Path) - 8*strings.Count(name.Path, "/")
		for _, word := range words {
			score, ok := scoreWord(name.Path, x.lower[i], word)
			if !ok {
				continue paths
			}
			total += 16 * score
		}
		found = append(found, scored{i, total})
	}
	slices.SortFunc(found, func(a, b scored) int { return cmp.Or(b.score-a.score, a.index-b.index) })
	best := make([]Name, min(len(found), max(limit, 0)))
	for i := range best {
		best[i] = x.names[found[i].index]
	}
	return best
}

// scoreWord prefers the file's own name to its folders, and letters that stand together or start words.
func scoreWord(path, lower, word string) (int, bool) {
	if len(path) != len(lower) {
		path = lower
	}
	base := strings.LastIndexByte(lower, '/') + 1
	if stem, _, _ := strings.Cut(lower[base:], "."); lower[base:] == word || stem == word {
		return 1000, true
	}
	if score, ok := scoreLetters(path[base:], lower[base:], word); ok {
		return score + 3*len(word), true
	}
	return scoreLetters(path, lower, word)
}

func scoreLetters(path, lower, word string) (int, bool) {
	score, at := 0, max(strings.Index(lower, word), 0)
	for n, letter := range word {
		i := strings.IndexRune(lower[at:], letter)
		if i < 0 {
			return 0, false
		}
		at += i
		switch {
		case i == 0 && n > 0:
			score += 6
		case at == 0 || strings.IndexByte("/_-. ", path[at-1]) >= 0 ||
			unicode.IsUpper(rune(path[at])) && unicode.IsLower(rune(path[at-1])):
			score += 5
		}
		at += len(string(letter))
	}
	return score, true
}
