package ledger

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/tool"
)

// Settle gives a result to each action that started and has none. A read gets none, and is made again.
func (l *Ledger) Settle() error {
	r := l.Run()
	if open := r.OpenCheck; open != nil {
		changes, err := l.changesAfterCrash(open.Intent)
		if err != nil {
			return err
		}
		cut := event.CheckFinished{Command: open.Command, Pass: open.Pass, Unfinished: true, Output: "[Interrupted.]", Changes: changes}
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
	changes, err := l.changesAfterCrash(open.Intent)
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
		return nil
	}
	return l.Append(result)
}

// landed reports whether each file has the content that it was meant to get, and clears away a write that was cut short.
func (l *Ledger) landed(writes []change.Change) bool {
	files := 0
	for _, write := range writes {
		if write.After.Hash == "" {
			continue
		}
		folder := filepath.Dir(l.Saved.Abs(write.Path))
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), atomicfile.TempPrefix) {
				_ = os.Remove(filepath.Join(folder, entry.Name()))
			}
		}
		if now, err := l.Saved.Capture(write.Path); err != nil || now.Hash != write.After.Hash {
			return false
		}
		files++
	}
	return files > 0
}

// changesAfterCrash leaves out what was written after the dead program's children were ended: that is the person's work.
func (l *Ledger) changesAfterCrash(intent event.Intent) ([]change.Change, error) {
	changes, err := l.ChangesSince(intent)
	if errors.Is(err, checkpoint.ErrExpired) {
		return nil, nil
	}
	if died, known := l.procs.DiedAt(intent.Host); known {
		changes = slices.DeleteFunc(changes, func(c change.Change) bool {
			info, err := os.Lstat(l.Saved.Abs(c.Path))
			return err == nil && !info.IsDir() && info.ModTime().After(died.Add(10*time.Millisecond))
		})
	}
	return changes, err
}

// ChangesSince compares the files with the checkpoint that an action began with.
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
	if intent.Tree == "" {
		return changes, nil
	}
	// Even a cancelled command's changes must be known, or they could not be undone.
	now, err := l.Saved.Scan(context.Background(), false)
	if errors.Is(err, checkpoint.ErrUnbounded) {
		return changes, l.Warn(phrase.New("warn.unboundedNow", "From here on, %v.", err))
	}
	if err != nil {
		return nil, err
	}
	scanned, err := l.Saved.Diff(intent.Tree, now)
	return append(changes, scanned...), err
}
