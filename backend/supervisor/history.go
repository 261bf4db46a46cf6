package supervisor

import (
	"errors"
	"slices"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/lease"
)

// List returns the workspace's runs, newest first, whichever program made them.
func (s *Supervisor) List(w *host.Workspace) ([]run.Summary, error) {
	return s.Home.Journal.Runs(w.Root)
}

// Find returns one of them; the latest if id is empty.
func (s *Supervisor) Find(w *host.Workspace, id string) (run.Summary, error) {
	found, err := s.Home.Journal.FindRun(w.Root, id)
	switch {
	case errors.Is(err, journal.ErrNoRun) && id == "":
		return found, phrase.Errorf("history.empty", "%s has no runs yet", w.Root)
	case errors.Is(err, journal.ErrNoRun):
		return found, phrase.Errorf("history.noRun", "%s has no run %q; `loopagent history` lists those it has", w.Root, id)
	default:
		return found, err
	}
}

func (s *Supervisor) locate(w *host.Workspace, id string) (run.Summary, *host.Checkout, error) {
	found, err := s.Find(w, id)
	if err != nil {
		return found, nil, err
	}
	checkout, err := w.Checkout(found.Checkout)
	return found, checkout, err
}

func (s *Supervisor) load(w *host.Workspace, id string) (run.Summary, *run.Run, error) {
	found, err := s.Find(w, id)
	if err != nil {
		return found, nil, err
	}
	state, err := s.Home.Journal.Load(found.Run)
	return found, state, err
}

// Report is a run's summary with all its evidence.
type Report struct {
	Summary  run.Summary
	Checks   []event.CheckFinished
	Files    []event.File
	Tests    *event.Tests
	Markdown string
}

// Report returns the evidence of a run; of the latest if id is empty.
func (s *Supervisor) Report(w *host.Workspace, id string) (Report, error) {
	found, state, err := s.load(w, id)
	if err != nil {
		return Report{}, err
	}
	return Report{
		Summary: found, Checks: state.Checks, Files: state.Files(), Tests: state.Ending.Tests, Markdown: state.Report(found),
	}, nil
}

// Compare returns a file as it was before a run, and as it is.
func (s *Supervisor) Compare(w *host.Workspace, id, path string) (engine.Comparison, error) {
	found, checkout, err := s.locate(w, id)
	if err != nil {
		return engine.Comparison{}, err
	}
	state, err := s.Home.Journal.Load(found.Run)
	if err != nil {
		return engine.Comparison{}, err
	}
	return checkout.Engine.Compare(state, path)
}

// Restore undoes, redoes or reverts, or previews that.
func (s *Supervisor) Restore(w *host.Workspace, request engine.Restore) (engine.Restored, error) {
	found, checkout, err := s.locate(w, request.Run)
	if err != nil {
		return engine.Restored{}, err
	}
	return checkout.Engine.Restore(found, request, func(paths []string) map[string]phrase.Phrase {
		return s.laterRuns(w, found, paths)
	})
}

// laterRuns names, for each of some files that one changed, the latest run after a given one.
func (s *Supervisor) laterRuns(w *host.Workspace, after run.Summary, paths []string) map[string]phrase.Phrase {
	const mostRead = 50
	blamed := map[string]phrase.Phrase{}
	if len(paths) == 0 {
		return blamed
	}
	runs, _ := s.List(w) // without them, the files are still named
	runs = slices.DeleteFunc(runs, func(other run.Summary) bool {
		earlier := other.Run == after.Run || (other.Started <= after.Started && other.Ended <= after.Ended)
		return earlier || other.Changed == 0 || other.Checkout != after.Checkout
	})
	for _, later := range slices.Backward(runs[:min(len(runs), mostRead)]) {
		state, err := s.Home.Journal.Load(later.Run)
		if err != nil {
			continue
		}
		why := phrase.New("left.later",
			"These stay as they are, because the later run %s (%.60q) changed them too. Undo that one first:",
			later.Run, later.Goal)
		for _, file := range state.Files() {
			blamed[file.Path] = why
		}
	}
	return blamed
}

// Rewrite gives a file that a run changed new text, if it still has hash. That can be redone like an undo.
func (s *Supervisor) Rewrite(w *host.Workspace, id, path, text, hash string) error {
	found, checkout, err := s.locate(w, id)
	if err != nil {
		return err
	}
	return checkout.Engine.Rewrite(found, path, text, hash)
}

// Rename sets a conversation's title.
func (s *Supervisor) Rename(w *host.Workspace, conversation, title string) error {
	err := s.Home.Journal.Rename(w.Root, conversation, title)
	return s.did(err, deed{Conversations, event.KindAgent, "rename conversation", conversation})
}

// Delete removes a conversation that has no run going. What a crash left of its runs is settled first.
func (s *Supervisor) Delete(w *host.Workspace, conversation string) error {
	if _, err := s.settle(w); err != nil {
		return err
	}
	held, err := w.Main.Engine.Book.Hold(conversation)
	if errors.Is(err, lease.ErrHeld) {
		return phrase.Errorf("conversation.going", "a run is going in this conversation; stop it first")
	}
	if err != nil {
		return err
	}
	defer held.Release()
	err = s.Home.Journal.Delete(w.Root, conversation)
	return s.did(err, deed{Conversations, event.KindAgent, "delete conversation", conversation})
}
