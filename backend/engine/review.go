package engine

import (
	"cmp"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/record/event"
)

// settleReview records the person's word on a run that waits with changed tests. Allowing test edits then accepts
// the changes under review and no later ones, so the setting stays as it was.
func settleReview(l *ledger.Ledger, settings *event.Settings, reject bool) error {
	state := l.Run()
	review := state.Ending.Review
	switch {
	case reject && state.Ending.Awaits != event.AwaitsTests:
		return phrase.Errorf("resume.noReview",
			"run %s is not waiting for a review of tests, so there is nothing to reject", state.ID)
	case reject:
		return rejectTests(l, *cmp.Or(review, &event.TestReview{}))
	case review != nil && settings.AllowTestEdits:
		settings.AllowTestEdits = false
		return l.Append(event.TestsAccepted(*review))
	default:
		return nil
	}
}

// rejectTests puts the tests back, as a revert that can be redone, and sends the model back to the code.
func rejectTests(l *ledger.Ledger, review event.TestReview) error {
	altered := slices.DeleteFunc(slices.Clone(review.Changes), func(c change.Change) bool { return c.Before.Kind == change.Absent })
	deletes := slices.ContainsFunc(altered, func(c change.Change) bool { return c.After.Kind == change.Absent })
	// Added tests stay, unless they are all that there is to blame, or may be where a deleted one was moved to.
	if len(altered) > 0 && !deletes {
		review.Changes = altered
	}
	plan := l.Saved.Plan(review.Changes, false)
	stuck, err := l.PlanAroundEdits(&plan, review.Changes)
	if len(stuck) > 0 {
		err = phrase.Errorf("resume.rejectOverlaps",
			"%s was edited after the review, where the run changed it too; put it back yourself, then resume", stuck[0])
	}
	err = cmp.Or(missingError(plan.Missing), err)
	if err == nil && len(plan.Changes) > 0 {
		err = l.Restore(event.FilesRestored{Kind: Revert, Changes: plan.Changes, Kept: plan.Kept})
	}
	if err != nil {
		return err
	}
	review.Changes = plan.Changes
	return l.Append(event.Noted{Kind: event.NoteTestsRejected, Text: prompt.Rejected(review)})
}
