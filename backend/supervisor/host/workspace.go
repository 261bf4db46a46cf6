package host

import (
	"sync"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/journal"
	"loopagent/backend/system/config"
	"loopagent/backend/system/folder"
)

// Workspace is a project: what its history, trust and approvals are kept under. Its files lie in checkouts.
type Workspace struct {
	Home *Home
	// Root is the project's own folder, and Main the checkout that is that folder.
	Root string
	Main *Checkout

	observer  ledger.Observer
	mu        sync.Mutex
	checkouts map[string]*Checkout
}

// OpenWorkspace opens a folder, and creates nothing in it. The observer hears every run that is made through it.
func (h *Home) OpenWorkspace(dir string, observer func(root string) ledger.Observer) (*Workspace, error) {
	files, err := folder.Open(dir)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Home: h, Root: files.Root(), observer: observer(files.Root())}
	w.Main = w.newCheckout(files)
	w.checkouts = map[string]*Checkout{w.Root: w.Main}
	return w, nil
}

// ErrNoWorktree reports a checkout that was landed or discarded.
var ErrNoWorktree = phrase.Errorf("worktree.gone", "the run's worktree is gone, since it was landed or discarded")

// Checkout returns the worktree that lies in dir; the workspace's own folder if that is empty.
func (w *Workspace) Checkout(dir string) (*Checkout, error) {
	if dir == "" {
		return w.Main, nil
	}
	record, found, err := w.Home.Journal.Worktree(dir)
	if err != nil {
		return nil, err
	}
	if !found || record.State == journal.Removing || record.Workspace != w.Root {
		return nil, ErrNoWorktree
	}
	if record.State == journal.Ready && !folder.IsFolder(dir) {
		return nil, phrase.Errorf("worktree.missing", "the worktree %s was deleted by someone else; discard its run", dir)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.checkouts[dir] == nil {
		checkout, err := w.openWorktree(record)
		if err != nil {
			return nil, err
		}
		w.checkouts[dir] = checkout
	}
	return w.checkouts[dir], nil
}

// Remembered returns what the person decided about this workspace.
func (w *Workspace) Remembered() config.Remembered { return w.Home.Config.Get().Workspaces[w.Root] }

// Remember changes that.
func (w *Workspace) Remember(change func(*config.Remembered)) error {
	return w.Home.Config.Update(func(c *config.Config) error {
		if c.Workspaces == nil {
			c.Workspaces = map[string]config.Remembered{}
		}
		remembered := c.Workspaces[w.Root]
		change(&remembered)
		c.Workspaces[w.Root] = remembered
		return nil
	})
}

// PruneServers ends, in every checkout, the servers that the settings no longer allow.
func (w *Workspace) PruneServers() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, checkout := range w.checkouts {
		checkout.MCP.Prune()
		checkout.Languages.Follow()
	}
}

// Close ends the servers of every checkout.
func (w *Workspace) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, checkout := range w.checkouts {
		checkout.close()
		checkout.Project.Release()
	}
}
