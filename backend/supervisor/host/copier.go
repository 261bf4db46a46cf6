package host

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"loopagent/backend/base/fault"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/gate"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/system/proc"
	"loopagent/backend/system/store"
	"loopagent/backend/system/worktree"
	"loopagent/backend/tool"
)

// maxCopied bounds a worktree, with its packages.
const maxCopied = 20 << 30

// copier fills a worktree for its first run, and is what the gate knows of it.
type copier struct {
	checkout *Checkout
	tree     worktree.Tree
	number   int
	// last is the latest copying. Runs in one worktree follow each other, so no two go on at once.
	last atomic.Pointer[copying]
}

// copying is one attempt. Its error may be read once it is over.
type copying struct {
	readable, over chan struct{}
	err            error
}

func (c *copier) record() (journal.Worktree, error) {
	record, found, err := c.checkout.Workspace.Home.Journal.Worktree(c.checkout.Files.Root())
	if err == nil && (!found || record.State == journal.Removing) {
		err = ErrNoWorktree
	}
	return record, err
}

// Begin implements gate.Worktree.
func (c *copier) Begin() (end func()) {
	work := &copying{readable: make(chan struct{}), over: make(chan struct{})}
	defer c.last.Store(work)
	record, err := c.record()
	if err != nil || record.State == journal.Ready {
		work.err = err
		close(work.over)
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer close(work.over)
		if err := fault.Contain(func() error { return c.fill(ctx, record, work) }); err != nil {
			work.err = c.abandon(ctx, record, err)
		}
	}()
	return sync.OnceFunc(func() {
		cancel()
		<-work.over
	})
}

func (c *copier) fill(ctx context.Context, record journal.Worktree, work *copying) error {
	w := c.checkout.Workspace
	if err := c.tree.Remove(ctx); err != nil { // a crash may have left half a copy
		return err
	}
	if err := os.MkdirAll(c.tree.To, 0o700); err != nil {
		return err
	}
	release, err := w.Main.Engine.Book.HoldStill(ctx)
	if err != nil {
		return err
	}
	copied, err := c.tree.CopySources(ctx, worktree.Limits{Files: int(w.Home.Checkpoints.MaxFiles), Bytes: maxCopied}, w.Home.Dir)
	release()
	if err != nil {
		return err
	}
	record.Data.ImportPaths = copied.ImportPaths
	close(work.readable)
	if len(w.Setup()) == 0 {
		if err := copied.CopyPackages(); err != nil {
			return err
		}
	}
	if record.Data.Base, err = w.Home.Checkpoints.Pin(ctx, c.checkout.Files); err != nil {
		return err
	}
	record.State = journal.Ready
	return w.Home.Journal.SaveWorktree(record)
}

// abandon leaves no file behind. A copy that was only cut short keeps its record, so that its run can be resumed.
func (c *copier) abandon(ctx context.Context, record journal.Worktree, cause error) error {
	if ctx.Err() != nil {
		return cmp.Or(c.tree.Remove(context.WithoutCancel(ctx)), ctx.Err())
	}
	cause = errors.Join(copyFailed(cause), c.checkout.Workspace.RemoveWorktree(record))
	ending := run.End(event.Failed, phrase.Of(cause))
	ending.Fate = event.Discarded
	return ending
}

func copyFailed(cause error) error {
	switch {
	case store.IsFull(cause):
		cause = phrase.Errorf("worktree.diskFull", "the disk is full (%w)", cause)
	case errors.Is(cause, checkpoint.ErrUnbounded):
		cause = phrase.Errorf("worktree.unbounded", "the folder is too large for its changes to be followed")
	}
	return phrase.Errorf("worktree.failed", "No worktree could be made, and nothing is left of it: %w.", cause)
}

// AwaitSources implements gate.Worktree.
func (c *copier) AwaitSources(ctx context.Context) error {
	work := c.last.Load()
	select {
	case <-work.readable:
		return nil
	case <-work.over:
		return work.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Await implements gate.Worktree.
func (c *copier) Await(ctx context.Context) error {
	work := c.last.Load()
	select {
	case <-work.over:
		return work.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// source is the checkout whose files stand for this one's just now: until the copy is whole, the workspace's own.
func (c *Checkout) source() *Checkout {
	if c.copier == nil {
		return c
	}
	if record, _ := c.copier.record(); record.State == journal.Ready {
		return c
	}
	return c.Workspace.Main
}

// Original implements gate.Worktree.
func (c *copier) Original() (gate.Source, bool) {
	source := c.checkout.source()
	if source == c.checkout {
		return gate.Source{}, false
	}
	return gate.Source{Files: source.Files, Policy: source.policy(), Repoint: c.tree.Repoint}, true
}

// Confine implements gate.Worktree.
func (c *copier) Confine(spec *proc.Spec) {
	spec.Env = slices.Concat(c.checkout.Environment(), spec.Env, c.tree.Environment(spec.Env))
	if spec.Sandbox != nil {
		sandbox := *spec.Sandbox
		sandbox.Original, sandbox.Copy = c.tree.From, c.tree.To
		spec.Sandbox = &sandbox
	}
}

// Environment returns what a process in this checkout has beside the person's own variables.
func (c *Checkout) Environment() []string {
	if c.copier == nil {
		return nil
	}
	tree, own := c.copier.tree, c.Workspace.Home.Procs.Environ()
	env := append(tree.Environment(own), "LOOPAGENT_WORKTREE="+strconv.Itoa(c.copier.number))
	if !tree.Git { // the data folder may lie in a repository
		env = append(env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(tree.To))
	}
	if record, _ := c.copier.record(); len(record.Data.ImportPaths) > 0 {
		paths := slices.Concat(record.Data.ImportPaths, filepath.SplitList(tree.Repoint(proc.Lookup(own, "PYTHONPATH"))))
		env = append(env, "PYTHONPATH="+strings.Join(paths, string(filepath.ListSeparator)))
	}
	return env
}

// servers offers a checkout's MCP tools. A server starts among the files, so with any the first request waits for those.
type servers struct{ *Checkout }

func (s servers) Open(ctx context.Context, goal string) tool.Offer {
	if s.copier != nil && len(s.MCP.Statuses()) > 0 && s.copier.Await(ctx) != nil {
		return tool.Offer{}
	}
	return s.MCP.Open(ctx, goal)
}
