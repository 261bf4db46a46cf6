package engine

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/engine/check"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// The second pass of the checks runs in the workspace itself, because a copy would miss what absolute paths,
// editable installs and ignored folders lead to. The run's versions are in the store and named in the journal
// before any is replaced, so whoever takes the workspace after a crash puts them back.

// originals returns the changes that would put the guarded files back as they were, sorted by path, and those that
// would take away the tests that the run added.
func (r *Runner) originals() (swaps, added []change.Change, err error) {
	start, err := r.versionsAtStart()
	if err != nil {
		return nil, nil, err
	}
	// Checks that a resume added, and scripts that did not exist at the start, are found by looking again.
	scripts := append(change.Paths(r.run().Baseline.Scripts), check.Scripts(r.Files, r.run().Settings.Checks)...)
	guard := check.Guard{Scripts: scripts, Keep: r.saved.Keep, Content: func(version change.Version) []byte {
		data, _ := r.saved.Content(version.Hash)
		return data
	}, Exists: func(rel string) bool {
		_, err := os.Lstat(r.saved.Abs(rel))
		return err == nil
	}}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(start))) {
		holdsSwap := start[path].Kind == change.Folder &&
			slices.ContainsFunc(swaps, func(swap change.Change) bool { return strings.HasPrefix(swap.Path, path+"/") })
		if !holdsSwap && !guard.Watches(path) {
			continue
		}
		now, err := r.saved.Capture(path)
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
			return nil, nil, awaiting(event.AwaitsTests, "The checks pass, but %s changed and is too large to compare with what it was.", path)
		case guarded:
			swaps = append(swaps, change.Change{Path: path, Before: now, After: original})
		case guard.Added(made):
			added = append(added, change.Change{Path: path, Before: now})
		}
	}
	slices.Reverse(swaps)
	return swaps, added, nil
}

// versionsAtStart returns what lay, when the run began, at each path that may have changed since, whoever changed it.
func (r *Runner) versionsAtStart() (map[string]change.Version, error) {
	state := r.run()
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
		now, err := r.saved.Scan(r.alive, false)
		var changes []change.Change
		if err == nil {
			changes, err = r.saved.Diff(state.Baseline.Tree, now)
		}
		if errors.Is(err, checkpoint.ErrUnbounded) || errors.Is(err, checkpoint.ErrExpired) {
			return nil, awaiting(event.AwaitsTests, "The checks pass, but the tests cannot be compared with what they were: %v.", err)
		}
		if err != nil {
			return nil, err
		}
		note(changes)
	}
	note(state.ChangesFrom(0))
	return start, nil
}

// removeOriginals puts the run's versions back. If someone has changed one of those files meanwhile, both versions are kept.
func (l *ledger) removeOriginals() error {
	state := l.run()
	if state.Swapped == nil {
		return nil
	}
	var back []change.Change
	var warnings []string
	for _, swap := range state.Swapped {
		now, err := l.saved.Capture(swap.Path)
		switch {
		case err != nil:
			return err
		case now == swap.Before:
		case now == swap.After || now.Kind == change.Absent || swap.OfFolder() || writtenByChecks(state, swap):
			back = append(back, change.Change{Path: swap.Path, Before: now, After: swap.Before})
		case swap.Before.Kind != change.Absent:
			beside := fmt.Sprintf("%s.run-%s", swap.Path, l.id)
			back = append(back, change.Change{Path: beside, After: swap.Before})
			warnings = append(warnings, fmt.Sprintf("%s was edited while its original was being checked. That edit is kept, and the run's version is in %s.", swap.Path, beside))
		}
	}
	if err := l.saved.Apply(back); err != nil {
		return err
	}
	for _, warning := range warnings {
		if err := l.append(event.Warned{Text: warning}); err != nil {
			return err
		}
	}
	return l.append(event.OriginalsRemoved{})
}

// writtenByChecks reports whether the version that was swapped out is itself a check's output, such as a log among the tests.
func writtenByChecks(state *run.Run, swap change.Change) bool {
	return slices.ContainsFunc(state.Spans, func(span run.Span) bool {
		return span.Check && slices.ContainsFunc(span.Changes, func(c change.Change) bool { return c.Path == swap.Path && c.After == swap.Before })
	})
}
