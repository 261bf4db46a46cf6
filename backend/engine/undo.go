package engine

import (
	"errors"
	"maps"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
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
	// Keeping holds, for those of Paths in which the person keeps some hunks, the text before the run with those hunks.
	Keeping map[string]string `json:"keeping,omitempty"`
	// Force also replaces files that someone else has changed. Redo brings those back.
	Force bool `json:"force"`
	// Preview changes nothing.
	Preview bool `json:"preview"`
}

// Restored is what a restore did, or would do. Each file's verb says what happens to it now.
type Restored struct {
	Run   string       `json:"run"`
	Files []event.File `json:"files"`
	// Kept names the files that someone else has changed, or may have. Force replaces them.
	Kept []string `json:"kept"`
	// Uncovered names what no checkpoint holds, and Missing what the store has lost.
	Uncovered []string `json:"uncovered"`
	Missing   []string `json:"missing,omitempty"`
	// Left says, for a person, all that is not taken back.
	Left []Left `json:"left"`
	// Limit is set if the run's commands were not checkpointed.
	Limit string `json:"limit,omitempty"`
}

// Lines words the result for a person.
func (r Restored) Lines(preview bool) (lines []string) {
	verbs := map[string]string{"added": "restored", "modified": "restored", "deleted": "removed"}
	if preview {
		verbs = map[string]string{"added": "would restore", "modified": "would restore", "deleted": "would remove"}
	}
	for _, file := range r.Files {
		lines = append(lines, verbs[file.Verb]+" "+file.Path)
	}
	if len(r.Files)+len(r.Left) == 0 {
		lines = append(lines, "No file of run "+r.Run+" is left to put back.")
	}
	for _, left := range r.Left {
		lines = append(lines, left.Why.Text+" "+change.Names(left.Names))
	}
	if r.Limit != "" {
		lines = append(lines, "Commands were not checkpointed: "+r.Limit+".")
	}
	return lines
}

// Left is some things that are not taken back, under a heading that says why.
type Left struct {
	Why   phrase.Phrase `json:"why"`
	Names []string      `json:"names"`
}

// Blame gives, for those of some files that a later run changed, a heading that names that run.
type Blame func(paths []string) map[string]phrase.Phrase

// Restore takes back a run's changes, or an earlier taking back. What it replaces is saved first.
// It does all that it can, so a result that names its run may come with an error.
func (e *Engine) Restore(found run.Summary, request Restore, blame Blame) (Restored, error) {
	l, err := e.ledgerOf(found)
	if err != nil {
		return Restored{}, err
	}
	defer l.Close()
	u := undoing{Restore: request, ledger: l}
	if err := u.plan(); err != nil {
		return Restored{}, err
	}
	result := u.describe(blame)
	if request.Preview {
		return result, nil
	}
	if len(u.Changes) > 0 {
		err = l.Restore(event.FilesRestored{Kind: u.kind, Step: request.Step, Changes: u.Changes, Kept: u.Kept})
	}
	if err != nil {
		result.Files = filesOf(l.Saved.Progress(u.Changes))
	}
	return result, errors.Join(err, missingError(u.Missing))
}

func (e *Engine) ledgerOf(found run.Summary) (*ledger.Ledger, error) {
	return e.Book.Open(ledger.Claim{Run: found.Run, Conversation: found.Conversation, Writes: true, Alone: true})
}

// undoing is one restore, as it is worked out.
type undoing struct {
	Restore
	checkpoint.Restoration
	ledger *ledger.Ledger
	kind   string
	losses run.Losses
	// heirs names the files that stay because they may be the only copy of something.
	heirs  []string
	unsure map[string]bool
}

func (u *undoing) plan() error {
	state, saved := u.ledger.Run(), u.ledger.Saved
	kind, changes, err := chosenChanges(state, u.Restore)
	if err != nil {
		return err
	}
	u.kind = kind
	if !u.Redo {
		u.losses = state.Losses(u.Step, func(version change.Version) bool { return saved.Restorable(version) == nil })
	}
	u.unsure = map[string]bool{}
	spared := map[string]bool{}
	for _, history := range change.Trace(changes) {
		u.unsure[history.Path] = history.Unsure
		_, spared[history.Path] = u.Keeping[history.Path]
		created := u.losses.Heirs[history.Path] && history.Before.Kind == change.Absent
		overwritten := u.losses.Overwritten[history.Path] && history.Before != history.After && !u.Force
		if (!created && !overwritten) || history.After.Kind == change.Absent {
			continue
		}
		if spared[history.Path] = true; !history.OfFolder() {
			u.heirs = append(u.heirs, history.Path)
		}
	}
	u.Restoration = saved.Plan(slices.DeleteFunc(changes, func(c change.Change) bool { return spared[c.Path] }), u.Force)
	for _, path := range slices.Sorted(maps.Keys(u.Keeping)) {
		if err := planRest(u.ledger, &u.Restoration, path, u.Keeping[path], u.Force); err != nil {
			return err
		}
	}
	return nil
}

func (u *undoing) describe(blame Blame) Restored {
	state := u.ledger.Run()
	result := Restored{Run: state.ID, Files: filesOf(u.Changes), Kept: append([]string{}, u.Kept...), Left: []Left{}}
	if state.Baseline != nil {
		result.Limit = state.Baseline.Limit
	}
	later := blame(u.Kept)
	for _, path := range u.Kept {
		why := phrase.New("left.changed", "These stay as they are, because you changed them too:")
		if u.unsure[path] {
			why = phrase.New("left.unsure", "These stay as they are, because the run's change cannot be told apart from yours:")
		}
		if byRun, ok := later[path]; ok {
			why = byRun
		}
		result.leave(why, path)
	}
	result.leave(phrase.New("left.heirs",
		"These stay, because the run removed something that cannot be restored, and they may be its only copy:"), u.heirs...)
	for _, missing := range u.Missing {
		result.Missing = append(result.Missing, missing.Path)
		result.leave(phrase.New("left.missing", "These cannot be put back, because %v:", missing.Cause), missing.Path)
	}
	result.Uncovered = u.uncovered()
	result.leave(phrase.New("left.uncovered", "Not covered (ignored, over 5 MB or unreadable):"), result.Uncovered...)
	result.leave(phrase.New("left.commits",
		"Git's history stays as the run left it, so what is undone will show as uncommitted changes against:"), u.losses.Commits...)
	return result
}

// uncovered names what was never saved: of a revert, only the files that it is about.
func (u *undoing) uncovered() []string {
	names := append([]string{}, u.Uncovered...)
	for _, path := range u.losses.Paths {
		isMissing := slices.ContainsFunc(u.Missing, func(missing checkpoint.Missing) bool { return missing.Path == path })
		if !isMissing && (len(u.Paths) == 0 || len(u.heirs) > 0) {
			names = append(names, path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *Restored) leave(why phrase.Phrase, names ...string) {
	if at := slices.IndexFunc(r.Left, func(left Left) bool { return left.Why.Text == why.Text }); at >= 0 {
		r.Left[at].Names = append(r.Left[at].Names, names...)
	} else if len(names) > 0 {
		r.Left = append(r.Left, Left{Why: why, Names: names})
	}
}

func filesOf(changes []change.Change) []event.File {
	files := []event.File{}
	for _, c := range change.Net(changes) {
		files = append(files, event.File{Path: c.Path, Verb: c.Verb()})
	}
	return files
}

// missingError names the files that cannot be put back, with the first one's cause.
func missingError(missing []checkpoint.Missing) error {
	if len(missing) == 0 {
		return nil
	}
	var paths []string
	for _, one := range missing {
		paths = append(paths, one.Path)
	}
	return phrase.Errorf("checkpoint.cannotRestore", "%s cannot be put back: %w", phrase.List(paths), missing[0].Cause)
}

func chosenChanges(state *run.Run, request Restore) (kind string, changes []change.Change, err error) {
	if request.Step < 0 || request.Step > state.Steps {
		return "", nil, phrase.Errorf("undo.noStep", "run %s has %d steps, so there is no step %d", state.ID,
			state.Steps, request.Step)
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
	if request.Redo {
		changes = state.ChangesFrom(from)
	} else {
		changes = state.Undoable(from)
	}
	if len(request.Paths) > 0 {
		kind, changes = Revert, slices.DeleteFunc(changes, func(c change.Change) bool {
			return !slices.Contains(request.Paths, c.Path)
		})
	}
	return kind, changes, nil
}
