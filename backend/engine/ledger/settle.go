package ledger

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/system/textfile"
	"loopagent/backend/tool"
)

// Settle gives a result to each action that started and has none. A read gets none, and is made again.
func (l *Ledger) Settle() error {
	r := l.Run()
	if open := r.OpenCheck; open != nil {
		changes, err := l.openChanges(open.Intent)
		if err != nil {
			return err
		}
		cut := event.CheckFinished{
			Command: open.Command, Pass: open.Pass, Unfinished: true, Output: "[Interrupted.]", Changes: changes,
		}
		if err := l.Append(cut.Event()); err != nil {
			return err
		}
	}
	if err := l.swapBack(); err != nil {
		return err
	}
	for _, open := range slices.Backward(slices.Clone(r.Open)) {
		if err := l.settleCall(open); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) settleCall(open event.ToolStarted) error {
	result := event.ToolFinished{Call: open.Call, Parent: open.Parent, Tool: open.Tool}
	changes, err := l.openChanges(open.Intent)
	switch {
	case err != nil:
		return err
	case open.Intent.Unrepeatable:
		result.Changes, result.Unknown, result.ErrorClass = changes, true, string(tool.Other)
		result.Output = "The program was interrupted while this ran. It was ended and not repeated, so its outcome is unknown: " +
			"it may have done all, part or none of its work. Look before you run it again."
		if files := change.Paths(change.Net(changes)); len(files) > 0 {
			result.Output += "\nFiles that changed meanwhile: " + change.Names(files)
		}
	case l.landed(open.Intent.Writes):
		result.Changes, result.OK, result.Output = changes, true, "Wrote "+open.Action.Target+"."
	default:
		l.unmake(open.Intent.Writes)
		return nil
	}
	return l.Append(result)
}

// landed reports whether each file has the content that it was meant to get.
func (l *Ledger) landed(writes []change.Change) bool {
	l.Saved.ClearTemporaries(writes)
	files := 0
	for _, write := range writes {
		if write.After.Hash == "" {
			continue
		}
		if l.Saved.Look(write.Path).Hash != write.After.Hash {
			return false
		}
		files++
	}
	return files > 0
}

// unmake removes the empty file and folders that a write had made when it was cut short.
func (l *Ledger) unmake(writes []change.Change) {
	for _, write := range slices.Backward(writes) {
		now := l.Saved.Look(write.Path)
		if write.Before.Kind == change.Absent && (now.Kind == change.Folder || now.Hash == textfile.Hash(nil)) {
			_ = os.Remove(l.Saved.Abs(write.Path))
		}
	}
}

// openChanges is ChangesSince for an action that has no result. If its program died, the person may have worked since.
func (l *Ledger) openChanges(intent event.Intent) ([]change.Change, error) {
	changes, err := l.ChangesSince(intent)
	if err != nil || !l.dead || intent.Tree == "" {
		return changes, err
	}
	var ended time.Time
	if at, known := l.procs.DiedAt(intent.Host); known && at.UnixNano() > intent.Began-int64(time.Second) {
		ended = at // an older note is of another program with the same ID
	}
	return l.Saved.AfterCrash(changes, ended), nil
}

// ChangesSince compares the files with the checkpoint that an action began with, less what the person did in our editor.
func (l *Ledger) ChangesSince(intent event.Intent) ([]change.Change, error) {
	var changes []change.Change
	for _, write := range intent.Writes {
		var err error
		if write.After, err = l.Saved.Capture(write.Path); err != nil {
			return nil, err
		}
		if write.After != write.Before {
			changes = append(changes, write)
		}
	}
	if intent.Tree != "" {
		scanned, err := l.scanSince(intent.Tree)
		if err != nil {
			return nil, err
		}
		changes = append(changes, scanned...)
	}
	if len(changes) == 0 || intent.Began == 0 {
		return changes, nil
	}
	return l.Saved.EditsSince(intent.Began).Subtract(changes), nil
}

func (l *Ledger) scanSince(tree string) ([]change.Change, error) {
	if !l.dead {
		l.Saved.Pulse()
	}
	var changes []change.Change
	var damage error
	for range 2 { // the second scan stores anew what the store has lost
		// Even a cancelled command's changes must be known, or they could not be undone.
		now, err := l.Saved.Scan(context.Background(), false)
		if errors.Is(err, checkpoint.ErrUnbounded) {
			return nil, l.Warn(phrase.New("warn.unboundedNow", "From here on, %v.", err))
		}
		if err != nil {
			return nil, err
		}
		if changes, damage = l.Saved.Diff(tree, now); damage == nil {
			break
		}
		l.Saved.Distrust()
	}
	for i, c := range changes {
		changes[i].Relinked = l.Saved.Relinked(c.Path)
	}
	if damage != nil {
		return changes, l.Warn(phrase.New("warn.unknownChanges", "Not all that this step changed can be undone: %v.", damage))
	}
	if short := l.Saved.Shortage(); short != nil && !l.toldShort.Swap(true) {
		return changes, l.Warn(phrase.New("warn.short",
			"Not every file is saved from here on, since %v. Undo will name those that it cannot put back.", short))
	}
	return changes, nil
}

// UnsavedSince says what an action did to the things that a survey saw, less what the person did in our editor.
func (l *Ledger) UnsavedSince(survey checkpoint.Survey, intent event.Intent) change.Unsaved {
	found := l.Saved.Since(survey)
	if !found.IsZero() {
		edits := l.Saved.EditsSince(intent.Began)
		found.Removed, found.Altered = slices.DeleteFunc(found.Removed, edits.Touch), slices.DeleteFunc(found.Altered, edits.Touch)
	}
	return found
}
