package verifier

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/check"
	"loopagent/backend/engine/verdict"
	"loopagent/backend/record/checkpoint"
)

// The second pass of the checks runs in the workspace itself, because a copy would miss what absolute paths,
// editable installs and ignored folders lead to. The run's versions are in the store and named in the journal
// before any is replaced, so whoever takes the workspace after a crash puts them back.

// originals returns the changes that would put the guarded files back as they were, sorted by path, and those that
// would take away the tests that the run added.
func (v *Verifier) originals(found *verdict.Guarded) (swaps, added []change.Change, err error) {
	start, err := v.versionsAtStart()
	if errors.Is(err, checkpoint.ErrUnbounded) || errors.Is(err, checkpoint.ErrExpired) {
		found.Trouble = phrase.New("end.incomparable", "The checks pass, but the tests cannot be compared with what they were: %v.", err)
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	// Checks that a resume added, and scripts that did not exist at the start, are found by looking again.
	scripts := append(change.Paths(v.Ledger.Run().Baseline.Scripts), check.Scripts(v.Files, v.Ledger.Run().Settings.Checks)...)
	guard := check.Guard{Scripts: scripts, Keep: v.Ledger.Saved.Keep, Content: func(version change.Version) []byte {
		data, _ := v.Ledger.Saved.Content(version.Hash)
		return data
	}, Exists: func(rel string) bool {
		_, err := os.Lstat(v.Ledger.Saved.Abs(rel))
		return err == nil
	}}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(start))) {
		holdsSwap := start[path].Kind == change.Folder &&
			slices.ContainsFunc(swaps, func(swap change.Change) bool { return strings.HasPrefix(swap.Path, path+"/") })
		if !holdsSwap && !guard.Watches(path) {
			continue
		}
		now, err := v.Ledger.Saved.Capture(path)
		if err != nil {
			return nil, nil, err
		}
		made := change.Change{Path: path, Before: start[path], After: now}
		original, guarded, err := guard.Original(made)
		switch {
		case err != nil:
			return nil, nil, err
		case holdsSwap && now.Kind != change.Folder:
			swaps = append(swaps, change.Change{Path: path, Before: now, After: start[path]})
		case guarded && (!now.Saved() || !original.Saved()):
			found.Trouble = phrase.New("end.tooLarge", "The checks pass, but %s changed and is too large to compare with what it was.", path)
			return nil, nil, nil
		case guarded:
			swaps = append(swaps, change.Change{Path: path, Before: now, After: original})
		case guard.Added(made):
			added = append(added, change.Change{Path: path, Before: now})
		}
	}
	slices.Reverse(swaps)
	found.Changed = change.Paths(slices.DeleteFunc(slices.Clone(swaps), change.Change.OfFolder))
	found.Added = len(added) > 0
	return swaps, added, nil
}

// versionsAtStart returns what lay, when the run began, at each path that may have changed since, whoever changed it.
func (v *Verifier) versionsAtStart() (map[string]change.Version, error) {
	state := v.Ledger.Run()
	start := map[string]change.Version{}
	note := func(changes []change.Change) {
		for _, c := range changes {
			if known, ok := start[c.Path]; c.Before.Kind != change.Ignored && (!ok || !known.Saved()) {
				start[c.Path] = c.Before
			}
		}
	}
	note(state.Baseline.Scripts)
	if state.Baseline.Tree != "" {
		now, err := v.Ledger.Saved.Scan(v.Control.Alive, false)
		var changes []change.Change
		if err == nil {
			changes, err = v.Ledger.Saved.Diff(state.Baseline.Tree, now)
		}
		if err != nil {
			return nil, err
		}
		note(changes)
	}
	note(state.ChangesFrom(0))
	return start, nil
}
