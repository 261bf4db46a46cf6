// Package lease gives out named locks that hold across programs. The system frees them when their holder dies.
package lease

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"loopagent/backend/base/phrase"
)

// ErrHeld reports that someone else, in this program or another, holds the lease.
var ErrHeld = errors.New("the lease is held")

const retryEvery, slowestRetry = 10 * time.Millisecond, 200 * time.Millisecond

// Dir is the folder of the leases' files.
type Dir string

// Lease is one that is held.
type Lease struct{ lock *flock.Flock }

// Take waits up to patience for a lease. Held takes a lease for an instant, so give it some.
func (d Dir) Take(name string, patience time.Duration) (*Lease, error) {
	ctx, cancel := context.WithTimeoutCause(context.Background(), patience, ErrHeld)
	defer cancel()
	return d.Wait(ctx, name)
}

// Wait takes the first of some leases to be free, however long that takes. Each is tried at least once.
func (d Dir) Wait(ctx context.Context, names ...string) (*Lease, error) {
	for pause := retryEvery; ; pause = min(pause+pause/8, slowestRetry) {
		for _, name := range names {
			lease, err := d.try(name)
			if err != nil {
				return nil, phrase.Errorf("lease.failed", "taking a lock in %s: %w", d, err)
			}
			if lease != nil {
				return lease, nil
			}
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

func (d Dir) try(name string) (*Lease, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(string(d), name))
	if taken, err := lock.TryLock(); !taken {
		return nil, err
	}
	// The last holder may have removed the file after it was opened here. A lock on that one keeps nobody out.
	locked, _ := lock.Stat()
	named, _ := os.Stat(lock.Path())
	if !os.SameFile(locked, named) {
		return nil, lock.Unlock()
	}
	return &Lease{lock}, nil
}

// Held reports whether anyone holds a lease just now.
func (d Dir) Held(name string) bool {
	lock := flock.New(filepath.Join(string(d), name), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return !free && err == nil
}

// Release frees the lease and removes its file. It does nothing to a nil or released one.
func (l *Lease) Release() {
	if l == nil || !l.lock.Locked() {
		return
	}
	err := os.Remove(l.lock.Path())
	_ = l.lock.Unlock()
	if err != nil { // Windows removes only a file that nobody has open
		_ = os.Remove(l.lock.Path())
	}
}
