package checkpoint

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/change"
)

// editsKept outlasts any action of a run.
const editsKept = 24 * time.Hour

// edit is something that the person did to some absolute paths. It is a file, since the run may be in another program.
type edit struct {
	Changes []change.Change `json:"changes"`
	// Ended is Unix nanoseconds, and 0 while the edit is under way.
	Ended int64 `json:"ended"`
}

// ByPerson does work, and has every run know that what it does to some absolute paths is the person's doing.
// The note comes first, so that no scan sees the change without it. A note that cannot be written stops nothing.
func (s *Store) ByPerson(work func() error, paths ...string) error {
	var made edit
	for _, abs := range paths {
		made.Changes = append(made.Changes, change.Change{Path: abs, Before: look(abs, MaxScanned)})
	}
	name := s.path("edits", fmt.Sprintf("%020d-%s", time.Now().UnixNano(), rand.Text()[:6]))
	write := func() {
		data, _ := json.Marshal(made)
		_ = os.MkdirAll(s.path("edits"), 0o700)
		_ = atomicfile.WriteUnsynced(name, data, 0o600)
	}
	write()
	err := work()
	for i, c := range made.Changes {
		made.Changes[i].After = look(c.Path, MaxScanned)
	}
	made.Ended = time.Now().UnixNano()
	write()
	s.forgetEdits(time.Now().Add(-editsKept))
	return err
}

func (s *Store) forgetEdits(before time.Time) {
	notes, _ := os.ReadDir(s.path("edits"))
	for _, note := range notes {
		began, _, _ := strings.Cut(note.Name(), "-")
		if at, err := strconv.ParseInt(began, 10, 64); err == nil && at < before.UnixNano() {
			_ = os.Remove(s.path("edits", note.Name()))
		}
	}
}

// Edits is what the person did in the editor and the explorer during an action, in order.
type Edits struct {
	saver *Saver
	made  []edit
}

// EditsSince returns the edits that were not over at a time, in Unix nanoseconds.
func (s *Saver) EditsSince(at int64) Edits {
	edits := Edits{saver: s}
	notes, _ := os.ReadDir(s.path("edits"))
	for _, note := range notes {
		var made edit
		const slack = time.Minute // files' times are coarser than the clock
		if info, err := note.Info(); err == nil && info.ModTime().Add(slack).UnixNano() < at {
			continue
		}
		data, _ := os.ReadFile(s.path("edits", note.Name()))
		if json.Unmarshal(data, &made) == nil && (made.Ended == 0 || made.Ended >= at) {
			edits.made = append(edits.made, made)
		}
	}
	return edits
}

// Touch reports whether the person edited a path, or a folder above it.
func (e Edits) Touch(path string) bool {
	abs := e.saver.Abs(path)
	return slices.ContainsFunc(e.made, func(made edit) bool {
		return slices.ContainsFunc(made.Changes, func(c change.Change) bool { return c.Path == abs || isBeneath(abs, c.Path) })
	})
}

func isBeneath(abs, folder string) bool {
	return strings.HasPrefix(abs, folder+string(filepath.Separator))
}

// Subtract drops the changes that the edits explain in full, and marks those in which both had a hand.
func (e Edits) Subtract(changes []change.Change) []change.Change {
	if len(e.made) == 0 {
		return changes
	}
	var rest []change.Change
	for _, c := range changes {
		theirs, shared := e.explain(c)
		c.Unsure = c.Unsure || shared
		if !theirs {
			rest = append(rest, c)
		}
	}
	return rest
}

// explain follows a path through the edits, from the version that the action began with.
func (e Edits) explain(c change.Change) (theirs, shared bool) {
	abs, at, touched := e.saver.Abs(c.Path), c.Before, false
	for _, made := range e.made {
		for _, done := range made.Changes {
			switch {
			case done.Path != abs && !isBeneath(abs, done.Path):
			case made.Ended == 0:
				return false, true
			case done.Before == done.After: // it failed, or changed nothing
			case done.Path != abs:
				// A folder was moved, copied or deleted, which writes to nothing in it afterwards.
				touched = true
				if c.After.Kind == change.Absent || e.saver.lastChanged(c.Path) <= made.Ended {
					at = c.After
				}
			case !touched && sameContent(done.After, at): // the action's checkpoint has it already
			default:
				shared = shared || !sameContent(done.Before, at)
				at, touched = done.After, true
			}
		}
	}
	shared = touched && (shared || !sameContent(at, c.After))
	return touched && !shared, shared
}

// sameContent takes an ignored version for anything that exists, since nothing more is known of it.
func sameContent(a, b change.Version) bool {
	if a.Kind == change.Ignored || b.Kind == change.Ignored {
		return a.Kind != change.Absent && b.Kind != change.Absent
	}
	return a.Kind == b.Kind && a.Hash == b.Hash
}

// lastChanged returns the latest moment at which a path can have become what it is. For one that is absent, that is
// when the nearest folder above it last changed.
func (s *Saver) lastChanged(path string) int64 {
	for abs := s.Abs(path); ; abs = filepath.Dir(abs) {
		if now, err := lstat(abs); err == nil || abs == filepath.Dir(abs) {
			return now.Changed
		}
	}
}

func (s *Saver) pulsePath() string { return s.path("pulse", checkoutName(s.files.Root())) }

// Pulse notes that the checkout's writer is alive. Once its file exists that takes no room, so it works on a full disk.
func (s *Saver) Pulse() {
	if os.Chtimes(s.pulsePath(), time.Time{}, time.Now()) != nil {
		_ = os.WriteFile(s.pulsePath(), nil, 0o600)
	}
}

// AfterCrash sorts the changes of an action whose program died. What was written after its processes were ended is
// the person's; ended is zero if nobody saw that. Anything else since the last sign of life may be anyone's.
func (s *Saver) AfterCrash(changes []change.Change, ended time.Time) []change.Change {
	pulse, _ := lstat(s.pulsePath())
	alive := pulse.Modified
	if !ended.IsZero() {
		const lastWrites = 10 * time.Millisecond
		alive = ended.Add(lastWrites).UnixNano()
		changes = slices.DeleteFunc(changes, func(c change.Change) bool {
			now, err := lstat(s.Abs(c.Path))
			return err == nil && !now.Mode.IsDir() && now.Modified > alive && now.Changed > alive
		})
	}
	for i, c := range changes {
		changes[i].Unsure = c.Unsure || s.lastChanged(c.Path) > alive
	}
	return changes
}
