package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"loopagent/backend/base/change"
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

func (r *Runner) startBaseline() {
	if r.baseline != nil || r.run().Baseline != nil || r.run().Settings.Plan {
		return
	}
	b, checks := &baseline{done: make(chan struct{})}, r.run().Settings.Checks
	r.baseline = b
	go func() {
		defer close(b.done)
		if b.taken.Tree, b.err = r.saved.Scan(r.alive, true); errors.Is(b.err, checkpoint.ErrUnbounded) {
			b.taken.Limit, b.err = b.err.Error(), nil
		}
		for _, path := range check.Scripts(r.Files, checks) {
			version, err := r.saved.Capture(path)
			b.taken.Scripts, b.err = append(b.taken.Scripts, change.Change{Path: path, Before: version}), errors.Join(b.err, err)
		}
	}()
}

// abandon waits for a scan that the end of the run has cancelled.
func (b *baseline) abandon() {
	if b != nil {
		<-b.done
	}
}

// awaitBaseline returns once the workspace as it was is on record.
func (r *Runner) awaitBaseline() error {
	if r.startBaseline(); r.run().Baseline != nil || r.baseline == nil {
		return nil
	}
	<-r.baseline.done
	if err := context.Cause(r.alive); err != nil {
		return err
	}
	if r.baseline.err != nil {
		return r.baseline.err
	}
	if limit := r.baseline.taken.Limit; limit != "" {
		if err := r.append(event.Warned{Text: "Commands are not checkpointed: " + limit + "."}); err != nil {
			return err
		}
	}
	return r.append(r.baseline.taken)
}

// checkpoint saves what an action could change: its own paths for a file tool, the whole workspace for a command or a server.
func (r *Runner) checkpoint(action *tool.Action) (event.Intent, error) {
	effects := action.Effects
	unbounded := effects.Command != "" || effects.Server != ""
	intent := event.Intent{Unrepeatable: unbounded}
	if !unbounded && len(effects.Writes) == 0 {
		return intent, nil
	}
	if err := r.awaitBaseline(); err != nil {
		return intent, err
	}
	for _, path := range effects.Writes {
		writes, err := r.captureWrite(path.Resolved, action.Writes[path.Resolved])
		if err != nil {
			return intent, err
		}
		intent.Writes = append(intent.Writes, writes...)
	}
	if baseline := r.run().Baseline; !unbounded || baseline == nil || baseline.Tree == "" {
		return intent, nil
	}
	tree, err := r.saved.Scan(r.alive, false)
	if errors.Is(err, checkpoint.ErrUnbounded) {
		return intent, nil // the scan that first found this has said so
	}
	intent.Tree, intent.Host = tree, os.Getpid()
	return intent, err
}

// captureWrite saves a file, and notes the folders that writing it will make.
func (r *Runner) captureWrite(abs, hash string) ([]change.Change, error) {
	path, ignored := r.Files.Rel(abs), r.Files.Contains(abs) && r.Files.Ignored(abs, false)
	before, err := r.saved.Capture(path)
	writes := []change.Change{{Path: path, Before: before, After: change.Version{Hash: hash}, Ignored: ignored}}
	for folder := filepath.Dir(abs); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, os.ErrNotExist) {
			break
		}
		writes = append(writes, change.Change{Path: r.Files.Rel(folder), Ignored: ignored})
	}
	slices.Reverse(writes)
	return writes, err
}
