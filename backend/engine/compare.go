package engine

import (
	"errors"
	"io/fs"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/merge"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/textfile"
)

// Comparison is one file before a run and now.
type Comparison struct {
	Before string `json:"before"`
	Now    string `json:"now"`
	// Hash is that of the file now.
	Hash string `json:"hash"`
	// Opaque is set if either side is binary, too large, or no longer saved, so that there is no text to compare.
	Opaque bool `json:"opaque"`
}

// Compare returns the text of a file that a run changed, as it was and as it is.
func (e *Engine) Compare(state *run.Run, path string) (Comparison, error) {
	changed, err := changeOf(state, path)
	if err != nil {
		return Comparison{}, err
	}
	var result Comparison
	result.Before = e.savedText(changed.Before, &result)
	abs, err := e.Book.Files.Resolve(path)
	if err != nil {
		return result, err
	}
	if data, err := textfile.ReadBytes(abs, checkpoint.MaxScanned); changed.After.Kind == change.Link {
		result.Opaque = true
	} else if !errors.Is(err, fs.ErrNotExist) {
		result.Now, result.Hash = result.text(data, err), textfile.Hash(data)
	}
	return result, nil
}

// CompareSaved is Compare with the file as the run left it, for a checkout that is gone.
func (e *Engine) CompareSaved(state *run.Run, path string) (Comparison, error) {
	changed, err := changeOf(state, path)
	return e.CompareVersions(changed), err
}

// CompareVersions returns both sides of a change from the checkpoints.
func (e *Engine) CompareVersions(changed change.Change) (result Comparison) {
	result.Before, result.Now = e.savedText(changed.Before, &result), e.savedText(changed.After, &result)
	return result
}

func (e *Engine) savedText(version change.Version, into *Comparison) string {
	if version.Kind == change.Absent {
		return ""
	}
	return into.text(e.Book.Checkpoints.Content(version.Hash))
}

// text decodes one side, or marks the comparison opaque.
func (c *Comparison) text(data []byte, err error) string {
	var doc *textfile.Document
	if err == nil {
		doc, err = textfile.Decode(data)
	}
	if err != nil {
		c.Opaque = true
		return ""
	}
	return doc.Text
}

func changeOf(state *run.Run, path string) (change.Change, error) {
	for _, history := range change.Trace(state.ChangesFrom(0)) {
		if history.Path == path {
			return history.Change, nil
		}
	}
	return change.Change{}, phrase.Errorf("undo.unchanged", "run %s did not change %s", state.ID, path)
}

// Rewrite gives a file that a run changed new text, such as with one hunk taken back. The file must still have hash.
func (e *Engine) Rewrite(found run.Summary, path, text, hash string) error {
	l, err := e.ledgerOf(found)
	if err != nil {
		return err
	}
	defer l.Close()
	if _, err := changeOf(l.Run(), path); err != nil {
		return err
	}
	now, err := l.Saved.Capture(path)
	if err != nil {
		return err
	}
	doc, err := textfile.Read(l.Saved.Abs(path))
	if err != nil {
		return err
	}
	if now.Hash != hash || doc.Hash != hash {
		return phrase.Errorf("undo.stale", "%s: %w; look at it again", path, textfile.ErrChanged)
	}
	raw, err := doc.Replace(text)
	if err != nil {
		return err
	}
	next, err := l.Saved.Keep(raw, now.Mode)
	if err != nil {
		return err
	}
	return l.Restore(event.FilesRestored{Kind: Revert, Changes: []change.Change{{Path: path, Before: now, After: next}}})
}

// planRest adds to a plan the revert of a file in which the person keeps some hunks: text is the file before the run,
// with those. What anyone has written since is merged in. Where that would be a guess the file stays, unless forced.
func planRest(l *ledger.Ledger, plan *checkpoint.Restoration, path, text string, force bool) error {
	var own []change.Change
	for _, span := range l.Run().Spans {
		if at := slices.IndexFunc(span.Changes, func(c change.Change) bool { return c.Path == path }); at >= 0 && span.Restored == "" {
			own = append(own, span.Changes[at])
		}
	}
	now := l.Saved.Look(path)
	doc, err := textfile.Read(l.Saved.Abs(path))
	if err != nil || len(own) == 0 || doc.Hash != now.Hash {
		plan.Kept = append(plan.Kept, path)
		return nil
	}
	merged, ok := mergeRest(l, change.Trace(own)[0], doc.Text, text)
	if !ok && !force {
		plan.Kept = append(plan.Kept, path)
		return nil
	}
	if ok {
		text = merged
	}
	raw, err := doc.Replace(text)
	if err != nil {
		return err
	}
	next, err := l.Saved.Keep(raw, now.Mode)
	if err == nil && next != now {
		plan.Changes = append(plan.Changes, change.Change{Path: path, Before: now, After: next})
	}
	return err
}

func mergeRest(l *ledger.Ledger, byRun change.History, now, wanted string) (string, bool) {
	data, err := l.Saved.Content(byRun.After.Hash)
	if err != nil || byRun.Interleaved || byRun.Unsure {
		return "", false
	}
	left, err := textfile.Decode(data)
	if err != nil {
		return "", false
	}
	merged, ok := merge.Three([]byte(left.Text), []byte(now), []byte(wanted))
	return string(merged), ok
}
