package supervisor

import (
	"errors"
	"fmt"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/search"
	"loopagent/backend/system/textfile"
)

// maxReplaced bounds the files of one replacement, which are held in memory for its undo.
const maxReplaced = 128 << 20

// HitsIn names hits of a search in one file.
type HitsIn struct {
	Path   string         `json:"path"`
	Places []search.Place `json:"places"`
}

// Replacement is what a replacement across files did, and is needed to undo it.
type Replacement struct{ files []rewritten }

type rewritten struct {
	path   string
	before []byte
	after  string // a hash
}

// ReplaceInFiles replaces all of the hits or none. The paths are absolute.
func (s *Supervisor) ReplaceInFiles(q search.Query, hits []HitsIn) (*Replacement, error) {
	replacer, err := search.NewReplacer(q)
	if err != nil {
		return nil, err
	}
	docs, contents, size := make([]*textfile.Document, len(hits)), make([][]byte, len(hits)), 0
	for i, file := range hits {
		if docs[i], err = textfile.Read(file.Path); err != nil {
			return nil, notReplaced(err)
		}
		if size += len(docs[i].Raw); size > maxReplaced {
			return nil, notReplaced(phrase.Errorf("files.tooMuchToReplace",
				"the files hold more than %d MB; narrow the search", maxReplaced>>20))
		}
		text, found := replacer.Apply(docs[i].Text, file.Places)
		if !found {
			return nil, notReplaced(phrase.Errorf("files.hitsMoved", "%s has changed since the search", file.Path))
		}
		if contents[i], err = docs[i].Rewrite(text); err != nil {
			return nil, notReplaced(fmt.Errorf("%s: %w", file.Path, err))
		}
	}
	done := &Replacement{}
	for i, file := range hits {
		if err := s.SaveFile(file.Path, contents[i], docs[i].Hash); err != nil {
			if stuck := s.UndoReplacement(done); stuck != nil {
				return nil, errors.Join(err, stuck)
			}
			return nil, notReplaced(err)
		}
		done.files = append(done.files, rewritten{file.Path, docs[i].Raw, textfile.Hash(contents[i])})
	}
	return done, nil
}

func notReplaced(cause error) error {
	return phrase.Errorf("files.notReplaced", "nothing was replaced: %w", cause)
}

// UndoReplacement puts back each file that has not changed since, and names the others.
func (s *Supervisor) UndoReplacement(r *Replacement) error {
	var stuck []error
	for _, file := range r.files {
		if err := s.SaveFile(file.path, file.before, file.after); err != nil {
			stuck = append(stuck, err)
		}
	}
	if len(stuck) > 0 {
		return phrase.Errorf("files.partlyPutBack",
			"%d of %d files were put back; the rest were left: %w", len(r.files)-len(stuck), len(r.files), errors.Join(stuck...))
	}
	return nil
}
