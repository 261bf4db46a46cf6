package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"loopagent/backend/base/change"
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
func (e *Engine) Restore(request Restore, publish func(event.Event)) (Restored, error) {
	l, err := e.ledgerOf(request.Run, publish)
	if err != nil {
		return Restored{}, err
	}
	defer l.close()
	state := l.run()
	kind, changes, err := chosenChanges(state, request)
	if err != nil {
		return Restored{}, err
	}
	plan, err := l.saved.Plan(changes, request.Force)
	if err != nil {
		return Restored{}, err
	}
	result := Restored{Run: state.ID, Files: []event.File{}, Kept: append([]string{}, plan.Kept...), Uncovered: append([]string{}, plan.Uncovered...)}
	for _, c := range change.Net(plan.Changes) {
		result.Files = append(result.Files, event.File{Path: c.Path, Verb: c.Verb()})
	}
	if state.Baseline != nil {
		result.Limit = state.Baseline.Limit
	}
	if request.Preview || len(plan.Changes) == 0 {
		return result, nil
	}
	return result, l.restore(event.FilesRestored{Kind: kind, Step: request.Step, Changes: plan.Changes, Kept: plan.Kept})
}

func (e *Engine) ledgerOf(id string, publish func(event.Event)) (*ledger, error) {
	found, err := e.findRun(id)
	if err != nil {
		return nil, err
	}
	return e.openLedger(found.ID, found.Goal, found.Conversation, publish)
}

// restore records first, so that what it replaces can be found again even if the program dies halfway.
func (l *ledger) restore(restored event.FilesRestored) error {
	if err := l.append(restored); err != nil {
		return err
	}
	return l.saved.Apply(restored.Changes)
}

func chosenChanges(state *run.Run, request Restore) (kind string, changes []change.Change, err error) {
	if request.Step < 0 || request.Step > state.Steps {
		return "", nil, fmt.Errorf("run %s has %d steps, so there is no step %d", state.ID, state.Steps, request.Step)
	}
	kind = Undo
	from := slices.IndexFunc(state.Spans, func(span run.Span) bool { return span.Step >= request.Step })
	if request.Redo {
		if kind, from = Redo, state.Redoable(); from < 0 {
			return "", nil, fmt.Errorf("nothing of run %s was undone, so there is nothing to redo", state.ID)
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
func (e *Engine) Compare(id, path string) (Comparison, error) {
	state, err := e.Load(id)
	if err != nil {
		return Comparison{}, err
	}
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
		result.Before = text(e.Checkpoints.Content(changed.Before.Hash))
	}
	abs, err := e.Files.Resolve(path)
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
	return change.Change{}, fmt.Errorf("run %s did not change %s", state.ID, path)
}

// Rewrite gives a file that a run changed new text, such as with one hunk taken back. The file must still have hash.
func (e *Engine) Rewrite(id, path, text, hash string, publish func(event.Event)) error {
	l, err := e.ledgerOf(id, publish)
	if err != nil {
		return err
	}
	defer l.close()
	if _, err := changeOf(l.run(), path); err != nil {
		return err
	}
	now, err := l.saved.Capture(path)
	if err != nil {
		return err
	}
	doc, err := textfile.Read(l.saved.Abs(path))
	if err != nil {
		return err
	}
	if now.Hash != hash || doc.Hash != hash {
		return fmt.Errorf("%s: %w; look at it again", path, textfile.ErrChanged)
	}
	raw, err := doc.Replace(text)
	if err != nil {
		return err
	}
	next, err := l.saved.Keep(raw, now.Mode)
	if err != nil {
		return err
	}
	return l.restore(event.FilesRestored{Kind: Revert, Changes: []change.Change{{Path: path, Before: now, After: next}}})
}
