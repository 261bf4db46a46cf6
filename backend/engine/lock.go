package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"loopagent/backend/system/textfile"
)

// ErrBusy reports that another run, in this program or another, holds the workspace.
var ErrBusy = errors.New("this workspace is busy")

func (e *Engine) lockPath() string {
	return filepath.Join(e.Data, "locks", textfile.Hash([]byte(e.Files.Root()))[:32])
}

// lock takes the workspace for a run. The system frees it if the program dies.
func (e *Engine) lock(run, goal string) (*flock.Flock, error) {
	path := e.lockPath()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("locking the workspace: %w", err)
	}
	// Holder takes the lock for an instant, so one refusal proves nothing.
	ctx, cancel := context.WithTimeout(context.Background(), 250*time.Millisecond)
	defer cancel()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		other, otherGoal := e.lockOwner()
		return nil, fmt.Errorf("%w with run %s (%.80q); wait for it to end, or stop it", ErrBusy, other, otherGoal)
	} else if err != nil {
		return nil, fmt.Errorf("locking the workspace: %w", err)
	}
	if err := os.WriteFile(path+".owner", []byte(fmt.Sprintf("%s\n%.200s", run, goal)), 0o600); err != nil {
		return nil, errors.Join(fmt.Errorf("locking the workspace: %w", err), lock.Unlock())
	}
	return lock, nil
}

func (e *Engine) lockOwner() (run, goal string) {
	text, _ := os.ReadFile(e.lockPath() + ".owner")
	run, goal, _ = strings.Cut(string(text), "\n")
	return run, goal
}

// Holder returns the run that holds the workspace now, or "".
func (e *Engine) Holder() string {
	lock := flock.New(e.lockPath())
	if free, err := lock.TryLock(); free || err != nil {
		_ = lock.Unlock()
		return ""
	}
	run, _ := e.lockOwner()
	return run
}
