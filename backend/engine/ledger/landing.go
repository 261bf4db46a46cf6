package ledger

import (
	"bytes"
	"cmp"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/merge"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
)

// Withdraw takes a landing back unless it ends well, also one whose program died. Any other run keeps its changes.
func (l *Ledger) Withdraw(ending *event.RunFinished) error {
	if l.Run().Origin.Role != event.RoleLanding || ending.Status.Succeeded() {
		return nil
	}
	if err := l.settleRestores(); err != nil {
		return err
	}
	// What else changed while the checks ran may be the person's work in another editor, so it stays.
	var made []change.Change
	for _, span := range l.Run().Spans {
		made = append(made, slices.DeleteFunc(slices.Clone(span.Changes), func(c change.Change) bool {
			return span.Check && !slices.Contains(l.Run().Outputs, c.Path)
		})...)
	}
	plan := l.Saved.Plan(made, false)
	stuck, err := l.PlanAroundEdits(&plan, change.Net(made))
	if err == nil && len(plan.Changes) > 0 {
		err = l.Restore(event.FilesRestored{Kind: "undo", Changes: plan.Changes, Kept: stuck})
	}
	outcome := phrase.New("land.withdrawn", "The workspace is as it was, and the worktree stays.")
	if len(stuck) > 0 {
		outcome = phrase.New("land.stuck", "The landing was taken back, but not in these, which were edited meanwhile: %s. "+
			"The worktree stays.", phrase.List(stuck))
	}
	ending.Files, ending.Why = nil, phrase.Join(" ", ending.Why, outcome)
	ending.Reason = ending.Why.Text
	return err
}

// PlanAroundEdits adds to a plan the files that it keeps because the person has edited them: the change goes, and
// their edit stays. It returns those in which the two cannot be told apart.
func (l *Ledger) PlanAroundEdits(plan *checkpoint.Restoration, changes []change.Change) (stuck []string, err error) {
	for _, c := range changes {
		if !slices.Contains(plan.Kept, c.Path) {
			continue
		}
		now, err := l.Saved.Capture(c.Path)
		if err != nil {
			return nil, err
		}
		merged, ok := l.withoutChange(c, now)
		if !ok {
			stuck = append(stuck, c.Path)
			continue
		}
		next, err := l.Saved.Keep(merged, now.Mode)
		if err != nil {
			return nil, err
		}
		if next != now {
			plan.Changes = append(plan.Changes, change.Change{Path: c.Path, Before: now, After: next})
		}
	}
	plan.Kept = stuck
	return stuck, nil
}

func (l *Ledger) withoutChange(c change.Change, now change.Version) ([]byte, bool) {
	if c.Before.Kind != change.File || c.After.Kind != change.File || now.Kind != change.File {
		return nil, false
	}
	before, errBefore := l.Saved.Content(c.Before.Hash)
	after, errAfter := l.Saved.Content(c.After.Hash)
	current, errNow := l.Saved.Content(now.Hash)
	if cmp.Or(errBefore, errAfter, errNow) != nil {
		return nil, false
	}
	return merge.Three(after, before, current)
}

// lines measures what the run has changed. Past mostRead files, each counts as one line, as a binary one does.
func (l *Ledger) lines() (lines event.Lines) {
	const mostRead = 200
	for i, c := range change.Net(l.Run().ChangesFrom(0)) {
		added, removed := 1, 0
		if i < mostRead {
			before, _ := l.Saved.Content(c.Before.Hash)
			after, _ := l.Saved.Content(c.After.Hash)
			if bytes.IndexByte(before, 0) < 0 && bytes.IndexByte(after, 0) < 0 {
				added, removed = merge.Distance(before, after)
			}
		}
		lines.Added, lines.Removed = lines.Added+added, lines.Removed+removed
	}
	return lines
}
