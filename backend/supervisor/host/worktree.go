package host

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/journal"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/lease"
	"loopagent/backend/system/textfile"
	"loopagent/backend/system/worktree"
)

// WorktreesFolder is where they lie in the data folder.
const WorktreesFolder = "worktrees"

// NewWorktree records a worktree, and returns its checkout at once. The first run there copies the files.
func (w *Workspace) NewWorktree(ctx context.Context) (record journal.Worktree, checkout *Checkout, err error) {
	tree, err := worktree.Plan(ctx, w.Root, filepath.Join(w.Home.Dir, WorktreesFolder, journal.NewID()[:6]))
	if err != nil {
		return record, nil, err
	}
	record = journal.Worktree{Path: tree.Place(w.Root), Workspace: w.Root, Data: journal.WorktreeData{Tree: tree}}
	if err := w.Home.Journal.AddWorktree(&record); err != nil {
		return record, nil, copyFailed(err)
	}
	if checkout, err = w.Checkout(record.Path); err != nil {
		err = errors.Join(err, w.RemoveWorktree(record))
	}
	return record, checkout, err
}

func (w *Workspace) openWorktree(record journal.Worktree) (*Checkout, error) {
	if record.State == journal.Copying {
		ceiling := filepath.Join(w.Home.Dir, WorktreesFolder, folder.Ceiling)
		if err := cmp.Or(os.MkdirAll(record.Path, 0o700), os.MkdirAll(ceiling, 0o700)); err != nil {
			return nil, copyFailed(err)
		}
	}
	files, err := folder.Open(record.Path)
	if err != nil {
		return nil, err
	}
	c := w.newCheckout(files)
	c.copier = &copier{checkout: c, tree: record.Data.Tree, number: record.Number}
	c.Engine.Seats = w.Home.seats
	c.MCP.Inherit(w.Main.MCP)
	return c, nil
}

// RemoveWorktree ends what runs in a worktree, and deletes it. The caller has seen to its work.
func (w *Workspace) RemoveWorktree(record journal.Worktree) error {
	record.State = journal.Removing
	_ = w.Home.Journal.SaveWorktree(record) // on a full disk, removing the files is what makes room
	w.mu.Lock()
	checkout := w.checkouts[record.Path]
	delete(w.checkouts, record.Path)
	w.mu.Unlock()
	if checkout != nil {
		checkout.close()
	}
	w.StopJobs(record)
	if err := record.Data.Remove(context.Background()); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(record.Data.To)) // someone may have put a file of their own beside it
	w.Home.Checkpoints.Forget(record.Path)
	return w.Home.Journal.DropWorktree(record.Path)
}

// StopJobs ends what a worktree's runs have left running in this program.
func (w *Workspace) StopJobs(record journal.Worktree) {
	runs, _ := w.Home.Journal.RunsIn(record)
	for _, ended := range runs {
		w.Home.Procs.StopOwned(ended.Run)
	}
}

// HoldWorktree keeps every other program and goroutine from starting anything in a worktree, or removing it.
func (w *Workspace) HoldWorktree(path string) (release func(), err error) {
	const patience = time.Second
	held, err := w.Home.leases.Take("worktree-"+textfile.Hash([]byte(path))[:32], patience)
	if errors.Is(err, lease.ErrHeld) {
		err = phrase.Errorf("worktree.held", "%w: that worktree is being landed or removed; try again in a moment", ledger.ErrBusy)
	}
	return held.Release, err
}

// Repoint has a text name this checkout wherever it names the workspace's own folder.
func (c *Checkout) Repoint(text string) string {
	if c.copier == nil {
		return text
	}
	return c.copier.tree.Repoint(text)
}

// Setup returns the commands by which a trusted project installs a new worktree's packages.
func (w *Workspace) Setup() []string { return w.Main.project().Setup }
