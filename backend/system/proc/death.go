package proc

import (
	"os"
	"path/filepath"
	"strconv"
	"time"
)

func deathNote(notes string, pid int) string { return filepath.Join(notes, "died-"+strconv.Itoa(pid)) }

// DiedAt returns when the children of the killed program pid were ended, if that is known, and forgets it.
// What changed after that moment was not their doing.
func (r *Registry) DiedAt(pid int) (time.Time, bool) {
	note := deathNote(r.reaper.notes, pid)
	info, err := os.Stat(note)
	if err != nil {
		return time.Time{}, false
	}
	_ = os.Remove(note)
	return info.ModTime(), true
}
