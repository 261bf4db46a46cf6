package gate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/fault"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/check"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/tool"
)

// baseline is the run's first scan, made while the model thinks.
type baseline struct {
	done  chan struct{}
	taken event.BaselineTaken
	err   error
}

// StartBaseline begins the scan, unless the run has one or can change nothing.
func (g *Gate) StartBaseline() {
	state := g.Ledger.Run()
	if g.baseline != nil || state.Baseline != nil || !state.Settings.Writes() {
		return
	}
	b, checks := &baseline{done: make(chan struct{})}, state.Settings.Checks
	g.baseline = b
	go func() {
		defer close(b.done)
		b.err = fault.Contain(func() error { return g.takeBaseline(&b.taken, checks) })
	}()
}

func (g *Gate) takeBaseline(taken *event.BaselineTaken, checks []string) (err error) {
	taken.Tree, err = g.Ledger.Saved.Scan(g.Control.Alive, true)
	if errors.Is(err, checkpoint.ErrUnbounded) {
		taken.Limit, taken.Why = err.Error(), phrase.Of(err)
	} else if err != nil {
		return err
	}
	for _, path := range check.Scripts(g.Files, checks) {
		version, err := g.Ledger.Saved.Capture(path)
		if err != nil {
			return err
		}
		taken.Scripts = append(taken.Scripts, change.Change{Path: path, Before: version})
	}
	return nil
}

// Close waits for a scan that the end of the run has cancelled.
func (g *Gate) Close() {
	if g.baseline != nil {
		<-g.baseline.done
	}
}

// awaitBaseline returns once the checkout as it was is on record.
func (g *Gate) awaitBaseline() error {
	g.StartBaseline()
	if g.Ledger.Run().Baseline != nil || g.baseline == nil {
		return nil
	}
	<-g.baseline.done
	if err := cmp.Or(context.Cause(g.Control.Alive), g.baseline.err); err != nil {
		return err
	}
	taken := g.baseline.taken
	if taken.Limit != "" {
		if err := g.Ledger.Warn(phrase.New("warn.unbounded", "Commands are not checkpointed: %s.", taken.Why)); err != nil {
			return err
		}
	}
	return g.Ledger.Append(taken)
}

// checkpoint saves what an action could change: its own paths for a file tool, the whole workspace for a command or a server.
func (g *Gate) checkpoint(action *tool.Action) (event.Intent, error) {
	effects := action.Effects
	unbounded := effects.Command != "" || effects.Server != ""
	intent := event.Intent{Unrepeatable: unbounded}
	if !unbounded && len(effects.Writes) == 0 {
		return intent, nil
	}
	if err := g.awaitBaseline(); err != nil {
		return intent, err
	}
	for _, path := range effects.Writes {
		writes, err := g.captureWrite(path.Resolved, action.Writes[path.Resolved])
		if err != nil {
			return intent, err
		}
		intent.Writes = append(intent.Writes, writes...)
	}
	if baseline := g.Ledger.Run().Baseline; !unbounded || baseline == nil || baseline.Tree == "" {
		return intent, nil
	}
	tree, err := g.Ledger.Saved.Scan(g.Control.Alive, false)
	if errors.Is(err, checkpoint.ErrUnbounded) {
		return intent, nil // the scan that first found this has said so
	}
	intent.Tree, intent.Host = tree, os.Getpid()
	return intent, err
}

// captureWrite saves a file, and notes the folders that writing it will make.
func (g *Gate) captureWrite(abs, hash string) ([]change.Change, error) {
	path, ignored := g.Files.Rel(abs), g.Files.Contains(abs) && g.Files.Ignored(abs, false)
	before, err := g.Ledger.Saved.Capture(path)
	writes := []change.Change{{Path: path, Before: before, After: change.Version{Hash: hash}, Ignored: ignored}}
	for folder := filepath.Dir(abs); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, os.ErrNotExist) {
			break
		}
		writes = append(writes, change.Change{Path: g.Files.Rel(folder), Ignored: ignored})
	}
	slices.Reverse(writes)
	return writes, err
}
