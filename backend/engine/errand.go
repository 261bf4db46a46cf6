package engine

import (
	"errors"
	"io/fs"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// errand does the first thing that the run was given to do before it asks a model.
func (r *Runner) errand() error {
	errand := r.ledger.Run().Errands[0]
	if errand.IsMerge() {
		return r.merge(errand)
	}
	result, err := r.gate.Errand(errand)
	if err != nil || result.OK() {
		return err
	}
	if err := r.ledger.Warn(phrase.New("warn.errand", "Setting up failed: %s", errand.Command)); err != nil {
		return err
	}
	return r.ledger.Append(event.Noted{Kind: event.NoteErrand, Text: prompt.ErrandFailed(errand.Command, result.Text)})
}

// merge brings in another checkout's work. A conflict ends a landing before it has touched a file. In any other run
// it is marked, and left to the model.
func (r *Runner) merge(errand event.Errand) error {
	if err := r.gate.AwaitPrelude(); err != nil {
		return err
	}
	incoming, err := r.followRenames(errand)
	if err != nil {
		return err
	}
	state := r.ledger.Run()
	lands := state.Origin.Role == event.RoleLanding
	begun := change.Paths(change.Net(state.OwnChanges())) // before a crash
	plan, err := r.ledger.Saved.PlanMerge(slices.DeleteFunc(slices.Clone(incoming), func(c change.Change) bool {
		return slices.Contains(begun, c.Path)
	}), !lands)
	if err != nil {
		return err
	}
	if lands && len(plan.Conflicts) > 0 {
		ending := run.End(event.Failed, phrase.New("land.conflict",
			"These conflict with the workspace as it is now: %s.", phrase.List(plan.Conflicts)))
		ending.Conflicts = plan.Conflicts
		return ending
	}
	if err := r.gate.Terms.Hold(); err != nil {
		return err
	}
	if !lands {
		if err := r.ledger.Append(event.Noted{Kind: event.NoteErrand, Text: prompt.Merged(plan.Conflicts)}); err != nil {
			return err
		}
	}
	err = r.ledger.Restore(event.FilesRestored{Kind: event.Merge, Changes: plan.Changes})
	if cause, ofFile := errors.AsType[*fs.PathError](err); ofFile && lands {
		return run.End(event.Failed, phrase.New("land.unwritten", "The work cannot be written (%v). Mend that, then land again.", cause))
	}
	return err
}

// followRenames goes by the run's starting files, so that it gives the same changes after a crash in mid-merge.
// With no checkpoint to compare, a moved file is a conflict.
func (r *Runner) followRenames(errand event.Errand) ([]change.Change, error) {
	if start := r.ledger.Run().Baseline; start != nil && start.Tree != "" && errand.Base != "" {
		if here, err := r.ledger.Saved.Diff(errand.Base, start.Tree); err == nil {
			return r.ledger.Saved.FollowRenames(errand.Changes, change.Net(here))
		}
	}
	return errand.Changes, nil
}
