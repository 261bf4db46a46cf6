package ledger

import (
	"errors"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
)

// Restore takes changes back as any action is done: its start is on record first, and then how far it got.
func (l *Ledger) Restore(restored event.FilesRestored) error {
	restored.Open = true
	if err := l.Append(restored); err != nil {
		return err
	}
	var end event.RestoreFinished
	failure := l.Saved.Apply(restored.Changes)
	if failure != nil {
		end = event.RestoreFinished{Partial: true, Changes: l.Saved.Progress(restored.Changes)}
	}
	if err := errors.Join(failure, l.Append(end)); err != nil {
		return phrase.Errorf("undo.unfinished", "%w. Nothing is lost: once that is mended, ask again to finish", err)
	}
	return nil
}

// settleRestores records how far each restore got whose program died, so that the next can finish it or take it back.
func (l *Ledger) settleRestores() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.state.Runs {
		if r.Restoring == nil {
			continue
		}
		shown, err := l.commitFor(r.ID, event.RestoreFinished{Partial: true, Changes: l.Saved.Progress(r.Restoring.Changes)})
		if err != nil {
			return err
		}
		l.observer.Event(shown, event.Hidden(r.Summary(), l.mask))
	}
	return nil
}

// withLosses adds to an ending what undo cannot bring back.
func (l *Ledger) withLosses(ending event.RunFinished) event.RunFinished {
	losses := l.Run().Losses(0, func(version change.Version) bool { return l.Saved.Has(version.Hash) })
	if len(losses.Paths) == 0 {
		return ending
	}
	caveat := phrase.New("caveat.lost", "Undo cannot bring back what the run removed or changed here: %s.",
		phrase.List(losses.Paths))
	ending.Caveats = append(slices.Clone(ending.Caveats), caveat)
	ending.Why = phrase.Join(" ", ending.Why.Or(ending.Reason), caveat)
	ending.Reason = ending.Why.Text
	return ending
}
