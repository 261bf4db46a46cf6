package engine

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/run"
)

// Work is what was done in a worktree, as it is worked out.
type Work struct {
	// Ledger is that of the worktree's last run, and Runs are all that worked there.
	Ledger *ledger.Ledger
	Runs   []*run.Run
	// Base is the checkpoint of the fresh copy.
	Base string
	// Repoint has a text name the workspace wherever it names the copy.
	Repoint func(string) string
}

// Changes returns all in which a checkpoint differs from the fresh copy, whoever changed it, sorted by path.
// Of ignored files it holds only what a file tool wrote, and it leaves out what the checks made by themselves.
func (w Work) Changes(tree string) ([]change.Change, error) {
	scanned, err := w.Ledger.Saved.Diff(w.Base, tree)
	if err != nil {
		return nil, err
	}
	found := w.sift(scanned)
	var changes []change.Change
	for _, path := range slices.Sorted(maps.Keys(found)) {
		c := found[path]
		if c.After, err = w.secure(c); err != nil {
			return nil, err
		}
		if c.Before != c.After {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

func (w Work) sift(scanned []change.Change) map[string]change.Change {
	var own []change.Change
	byChecks := map[string]bool{}
	for _, state := range w.Runs {
		own = append(own, state.OwnChanges()...)
		for _, c := range state.ChangesFrom(0) {
			byChecks[c.Path] = true
		}
	}
	found := map[string]change.Change{}
	for _, history := range change.Trace(own) {
		delete(byChecks, history.Path)
		if history.Ignored && history.Before.Saved() && history.After.Saved() && isProjectFile(history.Path) {
			found[history.Path] = history.Change
		}
	}
	for _, c := range scanned {
		made := c.Before.Kind == change.Absent
		outOfSight := c.After.Kind == change.Ignored && c.Before.Kind != change.File && c.Before.Kind != change.Link
		if outOfSight || (made && (byChecks[c.Path] || slices.ContainsFunc(strings.Split(c.Path, "/"), change.IsCache))) {
			continue
		}
		if c.Before.Kind == change.Ignored { // what the copy began with is not known, so it must not replace anything
			c.Before = found[c.Path].Before
		}
		found[c.Path] = c
	}
	return found
}

func isProjectFile(path string) bool {
	return filepath.IsLocal(path) && !slices.Contains(strings.Split(path, "/"), ".git")
}

// secure stores a path as it is now. A path of the copy in it would lead nowhere once that is gone.
func (w Work) secure(c change.Change) (change.Version, error) {
	saved := w.Ledger.Saved
	now, err := saved.Secure(c.Path)
	switch {
	case err != nil:
		return now, err
	case now.Kind == change.Large:
		return now, phrase.Errorf("land.large", "%s holds over %d MB, which is too much to land; "+
			"move it out of the worktree yourself, or have git ignore it", saved.Abs(c.Path), checkpoint.MaxCaptured>>20)
	case !now.Saved():
		return c.Before, nil // a socket or a pipe, or what may not be read
	case now.Hash == "" || now.Hash == c.Before.Hash:
		return now, nil
	}
	data, err := saved.Content(now.Hash)
	text := string(data)
	if moved := w.Repoint(text); err == nil && moved != text && !strings.Contains(text, "\x00") {
		kept, err := saved.Keep([]byte(moved), now.Mode)
		now.Hash = kept.Hash
		return now, err
	}
	return now, err
}
