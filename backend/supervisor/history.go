package supervisor

import (
	"cmp"
	"errors"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/lease"
)

// List returns the runs that a person started in the workspace, newest first, whichever program made them.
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

// locate finds a run, and enters its checkout.
func (s *Supervisor) locate(w *host.Workspace, id string) (found run.Summary, checkout *host.Checkout, leave func(), err error) {
	if found, err = s.Find(w, id); err != nil {
		return found, nil, func() {}, err
	}
	checkout, leave, err = s.enter(w, found.Checkout)
	if found.Checkout != "" { // entering may have settled its fate
		found, _ = s.Find(w, found.Run)
	}
	if errors.Is(err, host.ErrNoWorktree) {
		err = whyNoWorktree(found)
	}
	return found, checkout, leave, err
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
	Summary run.Summary
	Checks  []event.CheckFinished
	Files   []event.File
	Tests   *event.Tests
	// Markdown is the whole report, and Verdict its end: the outcome with the evidence.
	Markdown, Verdict string
}

// Report returns the evidence of a run; of the latest if id is empty.
func (s *Supervisor) Report(w *host.Workspace, id string) (Report, error) {
	found, state, err := s.load(w, id)
	if err != nil {
		return Report{}, err
	}
	return Report{
		Summary: found, Checks: state.Checks, Files: state.Files(), Tests: state.Ending.Tests,
		Markdown: state.Report(found), Verdict: state.Verdict(found),
	}, nil
}

// Compare returns a file as it was before a run, and as it is. Where its worktree is gone, that is as the run left it.
func (s *Supervisor) Compare(w *host.Workspace, id, path string) (engine.Comparison, error) {
	found, state, err := s.load(w, id)
	if err != nil {
		return engine.Comparison{}, err
	}
	checkout, err := w.Checkout(found.Checkout)
	if err != nil {
		return w.Main.Engine.CompareSaved(state, path)
	}
	return checkout.Engine.Compare(state, path)
}

// Texts returns the two sides of a change that an event names, with keys masked.
func (s *Supervisor) Texts(w *host.Workspace, changed change.Change) engine.Comparison {
	sides := w.Main.Engine.CompareVersions(changed)
	sides.Before, sides.Now = s.Home.Secrets.Mask(sides.Before), s.Home.Secrets.Mask(sides.Now)
	return sides
}

// Restore undoes, redoes or reverts, or previews that. Of a run that has landed, it is about the landing.
func (s *Supervisor) Restore(w *host.Workspace, request engine.Restore) (engine.Restored, error) {
	asked, checkout, leave, err := s.locate(w, request.Run)
	defer leave()
	found := asked
	if fate := asked.Fate.Fate; fate == event.Landed || fate == event.Unlanded {
		checkout = w.Main
		found, err = s.landingOf(w, asked, request)
	}
	if err != nil {
		return engine.Restored{}, err
	}
	restored, err := checkout.Engine.Restore(found, request, func(paths []string) map[string]phrase.Phrase {
		return s.laterRuns(w, found, paths)
	})
	if restored.Run == "" {
		return restored, err
	}
	restored.Run = asked.Run
	return restored, errors.Join(err, s.restoreLanding(w, found.Run))
}

func (s *Supervisor) landingOf(w *host.Workspace, landed run.Summary, request engine.Restore) (run.Summary, error) {
	landing, err := s.Find(w, landed.Fate.By)
	if err == nil && (request.Step > 0 || (landing.Parent != landed.Run && landed.Writes)) {
		err = phrase.Errorf("undo.landedAsOne",
			"the work of that worktree landed as one change, which cannot be taken back in steps; undo run %s whole", landing.Parent)
	}
	return landing, err
}

// laterRuns names, for each of some files that one changed, the latest run after a given one.
func (s *Supervisor) laterRuns(w *host.Workspace, after run.Summary, paths []string) map[string]phrase.Phrase {
	const mostRead = 50
	blamed := map[string]phrase.Phrase{}
	if len(paths) == 0 {
		return blamed
	}
	runs, _ := s.Home.Journal.Since(w.Root, after.Run, mostRead) // without them, the files are still named
	runs = slices.DeleteFunc(runs, func(other run.Summary) bool {
		earlier := other.Run == after.Run || (other.Started <= after.Started && other.Ended <= after.Ended)
		return earlier || other.Changed == 0 || other.Checkout != after.Checkout
	})
	for _, later := range slices.Backward(runs) {
		state, err := s.Home.Journal.Load(later.Run)
		if err != nil {
			continue
		}
		why := phrase.New("left.later",
			"These stay as they are, because the later run %s (%.60q) changed them too. Undo that one first:",
			cmp.Or(later.Parent, later.Run), later.Goal)
		for _, file := range state.Files() {
			blamed[file.Path] = why
		}
	}
	return blamed
}

// Rewrite gives a file that a run changed new text, if it still has hash. That can be redone like an undo.
func (s *Supervisor) Rewrite(w *host.Workspace, id, path, text, hash string) error {
	found, checkout, leave, err := s.locate(w, id)
	defer leave()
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
		return errGoing
	}
	if err != nil {
		return err
	}
	defer held.Release()
	runs, err := s.Home.Journal.RunsOf(w.Root, conversation)
	if err != nil {
		return err
	}
	for _, one := range runs {
		if _, there, _ := s.Home.Journal.Worktree(one.Checkout); there {
			return phrase.Errorf("conversation.apart", "this conversation has a worktree; land it or discard it first")
		}
	}
	err = s.Home.Journal.Delete(w.Root, conversation)
	return s.did(err, deed{Conversations, event.KindAgent, "delete conversation", conversation})
}
