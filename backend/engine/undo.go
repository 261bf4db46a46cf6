package engine

import (
	"errors"
	"io/fs"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/textfile"
)

// The kinds of restore.
const (
	Undo   = "undo"
	Redo   = "redo"
	Revert = "revert"
)

// Restore asks to take changes back.
type Restore struct {
	// Run is empty for the workspace's latest.
	Run string `json:"run"`
	// Redo takes back the last undo or revert. Otherwise the files return to how they were before Step; 0 is the start.
	Redo bool `json:"redo"`
	Step int  `json:"step"`
	// Paths, if not empty, limits it to these files.
	Paths []string `json:"paths"`
	// Force also replaces files that someone else has changed. Redo brings those back.
	Force bool `json:"force"`
	// Preview changes nothing.
	Preview bool `json:"preview"`
}

// Restored is what a restore did, or would do. Each file's verb says what happens to it now.
type Restored struct {
	Run   string       `json:"run"`
	Files []event.File `json:"files"`
	// Kept names the files that someone else has changed, and Uncovered those that no checkpoint holds.
	Kept      []string `json:"kept"`
	Uncovered []string `json:"uncovered"`
	// Limit is set if the run's commands were not checkpointed.
	Limit string `json:"limit,omitempty"`
}

// Restore takes back a run's changes, or an earlier taking back. What it replaces is saved first.
func (e *Engine) Restore(found run.Summary, request Restore) (Restored, error) {
	l, err := e.ledgerOf(found)
	if err != nil {
		return Restored{}, err
	}
	defer l.Close()
	state := l.Run()
	kind, changes, err := chosenChanges(state, request)
	if err != nil {
		return Restored{}, err
	}
	plan, err := l.Saved.Plan(changes, request.Force)
	if err != nil {
		return Restored{}, err
	}
	result := Restored{
		Run: state.ID, Files: []event.File{},
		Kept: append([]string{}, plan.Kept...), Uncovered: append([]string{}, plan.Uncovered...),
	}
	for _, c := range change.Net(plan.Changes) {
		result.Files = append(result.Files, event.File{Path: c.Path, Verb: c.Verb()})
	}
	if state.Baseline != nil {
		result.Limit = state.Baseline.Limit
	}
	if request.Preview || len(plan.Changes) == 0 {
		return result, nil
	}
	return result, restore(l, event.FilesRestored{Kind: kind, Step: request.Step, Changes: plan.Changes, Kept: plan.Kept})
}

func (e *Engine) ledgerOf(found run.Summary) (*ledger.Ledger, error) {
	return e.Book.Open(ledger.Claim{Run: found.Run, Conversation: found.Conversation, Writes: true})
}

// restore records first, so that what it replaces can be found again even if the program dies halfway.
func restore(l *ledger.Ledger, restored event.FilesRestored) error {
	if err := l.Append(restored); err != nil {
		return err
	}
	return l.Saved.Apply(restored.Changes)
}

func chosenChanges(state *run.Run, request Restore) (kind string, changes []change.Change, err error) {
	if request.Step < 0 || request.Step > state.Steps {
		return "", nil, phrase.Errorf("undo.noStep", "run %s has %d steps, so there is no step %d", state.ID, state.Steps, request.Step)
	}
	kind = Undo
	from := slices.IndexFunc(state.Spans, func(span run.Span) bool { return span.Step >= request.Step })
	if request.Redo {
		kind, from = Redo, state.Redoable()
		if from < 0 {
			return "", nil, phrase.Errorf("undo.noRedo", "nothing of run %s was undone, so there is nothing to redo", state.ID)
		}
	}
	if from < 0 {
		return kind, nil, nil
	}
	changes = state.ChangesFrom(from)
	if len(request.Paths) > 0 {
		kind, changes = Revert, slices.DeleteFunc(changes, func(c change.Change) bool { return !slices.Contains(request.Paths, c.Path) })
	}
	return kind, changes, nil
}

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
	text := func(data []byte, err error) string {
		var doc *textfile.Document
		if err == nil {
			doc, err = textfile.Decode(data)
		}
		if err != nil {
			result.Opaque = true
			return ""
		}
		return doc.Text
	}
	if changed.Before.Kind != change.Absent {
		result.Before = text(e.Book.Checkpoints.Content(changed.Before.Hash))
	}
	abs, err := e.Book.Files.Resolve(path)
	if err != nil {
		return result, err
	}
	if data, err := textfile.ReadBytes(abs, checkpoint.MaxScanned); changed.After.Kind == change.Link {
		result.Opaque = true
	} else if !errors.Is(err, fs.ErrNotExist) {
		result.Now, result.Hash = text(data, err), textfile.Hash(data)
	}
	return result, nil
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
	return restore(l, event.FilesRestored{Kind: Revert, Changes: []change.Change{{Path: path, Before: now, After: next}}})
}
