package checkpoint

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"loopagent/backend/base/phrase"
)

const (
	// smallFile is the size up to which a file, most likely source, is the last to be left out.
	smallFile = 64 << 10
	// diskReserve is left free for the journal.
	diskReserve = 1 << 20
)

// A ref's lines name objects by kind and hash, or else begin with one of these.
const (
	refCheckout = "checkout"
	refAdded    = "added"
	refShort    = "short"
)

// The reasons for which a run's files are known by their hash alone.
const (
	shortOfShare = "share"
	shortOfDisk  = "disk"
)

// Share is what one run may take of the store.
func (s *Store) Share() int64 { return s.Cap / 2 }

// readRef picks up the run's account where its last saver left it.
func (s *Saver) readRef() {
	text, _ := os.ReadFile(s.path("refs", s.run))
	for line := range strings.Lines(string(text)) {
		switch word, value, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case refAdded:
			added, _ := strconv.ParseInt(value, 10, 64)
			s.taken.Add(added)
		case refShort:
			s.short.Store(&value)
		}
	}
}

// affords reports whether the run may store so many more bytes, and notes why not.
func (s *Saver) affords(size int64) bool {
	share, reserve := s.Share(), int64(diskReserve)
	if size > smallFile {
		share, reserve = share*7/8, 4*reserve
	}
	why := shortOfShare
	if s.taken.Load()+size <= share {
		why = shortOfDisk
		if hasRoom(s.dir, size+reserve) {
			return true
		}
	}
	if s.short.CompareAndSwap(nil, &why) {
		_ = s.note(refShort, why) // without it, only the wording of a later error is poorer
	}
	return false
}

// Shortage says why some of the run's files were not stored, or is nil.
func (s *Saver) Shortage() error {
	switch why := s.short.Load(); {
	case why == nil:
		return nil
	case *why == shortOfDisk:
		return phrase.Errorf("checkpoint.shortOfDisk", "the disk was too full for a checkpoint")
	default:
		return phrase.Errorf("checkpoint.shortOfShare", "the run has taken its %d MB of the checkpoint store", s.Share()>>20)
	}
}

// explain names the reason for which this run misses an object.
func (s *Saver) explain(err error) error {
	if !errors.Is(err, ErrExpired) && !errors.Is(err, ErrLost) {
		return err
	}
	collected, _ := os.ReadFile(s.path("collected"))
	switch {
	case slices.Contains(strings.Fields(string(collected)), s.run):
		return ErrExpired
	case s.Shortage() != nil:
		return s.Shortage()
	default:
		return ErrLost
	}
}
