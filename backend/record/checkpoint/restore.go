package checkpoint

import (
	"slices"

	"loopagent/backend/base/change"
)

// Restoration is what taking changes back would do.
type Restoration struct {
	// Changes go from what is there now to what was there before, sorted by path.
	Changes []change.Change
	// Kept names the files that someone else has changed, or may have, and Uncovered those that were never saved.
	Kept, Uncovered []string
	// Missing holds the files whose earlier content cannot be had from the store.
	Missing []Missing
}

// Missing is a file that cannot be put back, and why.
type Missing struct {
	Path  string
	Cause error
}

// Plan works out how to take changes back, and writes nothing. It deletes only what is known to have been absent.
// Unless force is set, it keeps a file that someone else changed in between or since.
func (s *Saver) Plan(changes []change.Change, force bool) Restoration {
	var plan Restoration
	for _, history := range change.Trace(changes) {
		target := history.Before
		if !target.Saved() || (!history.After.Saved() && (target.Kind == change.Absent || history.After.Kind == change.Ignored)) {
			if target != history.After {
				plan.Uncovered = append(plan.Uncovered, history.Path)
			}
			continue
		}
		if target == history.After && !force {
			continue
		}
		now := s.Look(history.Path)
		undo := change.Change{Path: history.Path, Before: now, After: target, Relinked: history.Relinked}
		switch {
		case now == target || (history.Unsure && undo.OfFolder() && !force):
		case !now.Saved():
			plan.Uncovered = append(plan.Uncovered, history.Path)
		case !force && !undo.OfFolder() && (history.Unsure || history.Interleaved || !s.isAmong(now, history)):
			plan.Kept = append(plan.Kept, history.Path)
		default:
			if err := s.Restorable(target); err != nil {
				plan.Missing = append(plan.Missing, Missing{Path: history.Path, Cause: err})
				continue
			}
			plan.Changes = append(plan.Changes, undo)
		}
	}
	plan.Changes = s.withLockedFolders(plan.Changes)
	return plan
}

// isAmong reports whether a version is one that the history made, also where a scan found it too large to save.
func (s *Saver) isAmong(now change.Version, history change.History) bool {
	if history.After.Kind != change.Large {
		return slices.Contains(history.Versions, now)
	}
	stamp, err := lstat(s.Abs(history.Path))
	return err == nil && largeVersion(stamp) == history.After
}

// Restorable reads a saved version's content, and says why it cannot be put back, if it cannot.
func (s *Saver) Restorable(version change.Version) error {
	if version.Kind != change.File && version.Kind != change.Link {
		return nil
	}
	return s.explain(s.verify(version.Hash))
}
