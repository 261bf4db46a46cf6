package supervisor

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/supervisor/notify"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/store"
)

// enter returns a checkout, and keeps it from being landed or removed until leave, which is never nil.
func (s *Supervisor) enter(w *host.Workspace, dir string) (checkout *host.Checkout, leave func(), err error) {
	if dir == "" {
		return w.Main, func() {}, nil
	}
	if leave, err = w.HoldWorktree(dir); err != nil {
		return nil, func() {}, err
	}
	if err = s.conclude(w, dir); err == nil {
		checkout, err = w.Checkout(dir)
	}
	return checkout, leave, err
}

// tidy finishes what a crash left undone about the worktrees that nobody is busy with.
func (s *Supervisor) tidy(w *host.Workspace) {
	trees, err := s.Home.Journal.Worktrees(w.Root)
	for _, tree := range trees {
		if tree.Data.Heir == "" && tree.State != journal.Removing && !s.isStillborn(tree) {
			continue
		}
		if tree.Data.Heir != "" && s.Home.Journal.Alive(tree.Data.Heir) {
			continue
		}
		if leave, held := w.HoldWorktree(tree.Path); held == nil {
			err = errors.Join(err, s.conclude(w, tree.Path))
			leave()
		}
	}
	if err != nil && !errors.Is(err, ledger.ErrBusy) {
		slog.Warn("tidying the worktrees", "error", err)
	}
}

// conclude acts on what has become of the run that was given a worktree's work. The journal says that, so the same
// follows whether or not the program has died in between. The caller holds the worktree.
func (s *Supervisor) conclude(w *host.Workspace, dir string) error {
	tree, found, err := s.Home.Journal.Worktree(dir)
	switch {
	case err != nil || !found:
		return err
	case tree.State == journal.Removing || s.isStillborn(tree):
		return w.RemoveWorktree(tree)
	case tree.Data.Heir == "":
		return nil
	}
	if err := w.Main.Engine.Book.Recover(); err != nil {
		return err
	}
	if _, err := s.Home.Journal.FindRun(w.Root, tree.Data.Heir); errors.Is(err, journal.ErrNoRun) {
		tree.Data.Heir = "" // it never started
		return s.Home.Journal.SaveWorktree(tree)
	}
	heir, state, err := s.load(w, tree.Data.Heir)
	fate := event.FateChanged{By: heir.Run, Why: heir.Why}
	switch {
	case err != nil:
		return err
	case heir.Role != event.RoleLanding:
		if heir.Status == event.Running || slices.ContainsFunc(state.Errands, event.Errand.IsMerge) {
			return nil
		}
		return s.giveUp(w, tree, event.FateChanged{Fate: event.Moved, By: heir.Run})
	case state.Status == event.Running:
		return phrase.Errorf("land.unsettled", "%w, so a landing that was cut short cannot be taken back yet", ledger.ErrBusy)
	case heir.Status.Succeeded():
		fate.Fate = event.Landed
		return s.giveUp(w, tree, fate)
	default:
		fate.Fate, fate.Conflicts = event.LandingRefused, state.Ending.Conflicts
		return s.keep(w, tree, fate)
	}
}

// isStillborn reports whether a worktree's program died before it had started a run there.
func (s *Supervisor) isStillborn(tree journal.Worktree) bool {
	if tree.State != journal.Copying || time.Since(time.UnixMilli(tree.Created)) < time.Hour {
		return false
	}
	runs, err := s.Home.Journal.RunsIn(tree)
	return err == nil && len(runs) == 0
}

// giveUp removes a worktree whose work is safe elsewhere, unless someone has changed a file there since.
func (s *Supervisor) giveUp(w *host.Workspace, tree journal.Worktree, fate event.FateChanged) error {
	w.StopJobs(tree)
	if files, err := folder.Open(tree.Path); err == nil {
		now, err := s.Home.Checkpoints.Pin(context.Background(), files)
		if err != nil {
			return err
		}
		since, err := s.Home.Checkpoints.Diff(tree.Data.Given, now)
		if names := change.Paths(change.Net(since)); err != nil || len(names) > 0 {
			tree.Data.Base, fate.Fate = tree.Data.Given, event.Apart
			fate.Why = phrase.Join(" ", fate.Why,
				phrase.New("land.stays", "The worktree stays, since these changed there meanwhile: %s.", phrase.List(names)))
			return s.keep(w, tree, fate)
		}
	}
	if err := s.announce(w, tree, fate); err != nil {
		return err
	}
	return w.RemoveWorktree(tree)
}

func (s *Supervisor) keep(w *host.Workspace, tree journal.Worktree, fate event.FateChanged) error {
	if err := s.announce(w, tree, fate); err != nil {
		return err
	}
	tree.Data.Heir, tree.Data.Given = "", ""
	return s.Home.Journal.SaveWorktree(tree)
}

// announce gives each run of a worktree its fate.
func (s *Supervisor) announce(w *host.Workspace, tree journal.Worktree, fate event.FateChanged) error {
	runs, err := s.Home.Journal.RunsIn(tree)
	for _, one := range runs {
		if err == nil && (one.Fate.Fate != fate.Fate || one.Fate.By != fate.By) {
			err = s.annotate(w, one, fate)
		}
	}
	if err != nil || len(runs) == 0 {
		return err
	}
	if notification, ok := notify.ForFate(fate, runs[len(runs)-1]); ok {
		s.Notify(notification)
	}
	return nil
}

// annotate adds an event to a run that has ended.
func (s *Supervisor) annotate(w *host.Workspace, ended run.Summary, body event.Body) error {
	l, err := w.Main.Engine.Book.Open(ledger.Claim{Run: ended.Run, Conversation: ended.Conversation, Alone: true})
	if err != nil {
		return err
	}
	defer l.Close()
	return l.Append(body)
}

// Discard removes a run's worktree, with all its work. What its runs changed can still be read.
func (s *Supervisor) Discard(w *host.Workspace, id string) (run.Summary, error) {
	found, err := s.Find(w, id)
	if err != nil {
		return found, err
	}
	checkout, leave, err := s.enter(w, found.Checkout)
	defer leave()
	if checkout != nil && checkout != w.Main {
		err = checkout.Engine.Book.Recover()
	}
	if errors.Is(err, ledger.ErrBusy) {
		return found, err
	}
	tree, err := s.worktreeOf(w, found)
	if err == nil {
		err = s.recordDiscard(w, tree)
	}
	if err == nil {
		err = w.RemoveWorktree(tree)
	}
	return found, s.did(err, deed{Runs, event.KindFile, "discard worktree", found.Checkout})
}

// recordDiscard removes the files first if the disk is too full for the record, since they may be what fills it.
func (s *Supervisor) recordDiscard(w *host.Workspace, tree journal.Worktree) error {
	fate := event.FateChanged{Fate: event.Discarded}
	failure := s.announce(w, tree, fate)
	if !store.IsFull(failure) {
		return failure
	}
	runs, err := s.Home.Journal.RunsIn(tree)
	if err != nil || slices.ContainsFunc(runs, func(one run.Summary) bool { return one.Status == event.Running }) {
		return failure
	}
	w.StopJobs(tree)
	if err := tree.Data.Remove(context.Background()); err != nil {
		return err
	}
	return s.announce(w, tree, fate)
}

// worktreeOf says why a run has none, if so.
func (s *Supervisor) worktreeOf(w *host.Workspace, found run.Summary) (journal.Worktree, error) {
	tree, there, err := s.Home.Journal.Worktree(found.Checkout)
	if err != nil || there {
		return tree, err
	}
	if now, err := s.Find(w, found.Run); err == nil {
		found = now
	}
	return tree, whyNoWorktree(found)
}

func whyNoWorktree(found run.Summary) error {
	switch found.Fate.Fate {
	case "":
		return phrase.Errorf("worktree.none", "run %s has no worktree: it worked in the workspace itself", found.Run)
	case event.Landed:
		return phrase.Errorf("worktree.landed", "run %s has landed, and its worktree is gone", found.Run)
	case event.Unlanded:
		return phrase.Errorf("worktree.unlanded", "run %s has landed and was undone; redo it to bring its changes back", found.Run)
	case event.Cleared:
		return phrase.Errorf("worktree.cleared", "run %s changed nothing, so its worktree was removed", found.Run)
	case event.Moved:
		return phrase.Errorf("worktree.moved", "run %s has taken over the work of run %s", found.Fate.By, found.Run)
	default:
		return phrase.Errorf("worktree.discarded", "the worktree of run %s was discarded; its changes can still be read as a diff", found.Run)
	}
}

// WorktreeSizes returns the bytes that each of the workspace's worktrees holds, by its path. It reads them all.
func (s *Supervisor) WorktreeSizes(ctx context.Context, w *host.Workspace) (map[string]int64, error) {
	trees, err := s.Home.Journal.Worktrees(w.Root)
	sizes := map[string]int64{}
	for _, tree := range trees {
		sizes[tree.Path] = tree.Data.Size(ctx)
	}
	return sizes, err
}
