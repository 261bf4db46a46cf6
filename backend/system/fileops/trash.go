package fileops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/textfile"
)

const trashVersion = 1

// Trash is a folder that keeps deleted files. Each lies in a folder of its own, beside a note of where it was.
type Trash struct {
	Dir string
}

// Deleted is one thing in the trash.
type Deleted struct {
	ID    string `json:"id"`
	Path  string `json:"path"`
	IsDir bool   `json:"isDir"`
	At    int64  `json:"at"` // Unix milliseconds
}

type trashNote struct {
	Version int `json:"version"`
	Deleted
}

// Put moves abs into the trash.
func (t Trash) Put(ctx context.Context, abs string) (Deleted, error) {
	info, err := os.Lstat(abs)
	if err != nil {
		return Deleted{}, err
	}
	if err := os.MkdirAll(t.Dir, 0o700); err != nil {
		return Deleted{}, err
	}
	slot, err := os.MkdirTemp(t.Dir, "")
	if err != nil {
		return Deleted{}, err
	}
	deleted := Deleted{ID: filepath.Base(slot), Path: abs, IsDir: info.IsDir(), At: time.Now().UnixMilli()}
	note, err := json.Marshal(trashNote{trashVersion, deleted})
	if err == nil {
		err = atomicfile.Write(filepath.Join(slot, "note.json"), note, 0o600)
	}
	if err == nil {
		err = Move(ctx, abs, filepath.Join(slot, "content"))
	}
	if err != nil && !errors.Is(err, errCopied) { // after errCopied, the trash holds the only whole copy
		_ = os.RemoveAll(slot)
	}
	return deleted, err
}

// List returns what the trash holds, newest first. It leaves out what a newer release put there.
func (t Trash) List() []Deleted {
	slots, _ := os.ReadDir(t.Dir)
	list := []Deleted{}
	for _, slot := range slots {
		var note trashNote
		data, err := textfile.ReadBytes(filepath.Join(t.Dir, slot.Name(), "note.json"), 1<<20)
		if err == nil && json.Unmarshal(data, &note) == nil && note.Version == trashVersion && note.ID == slot.Name() {
			list = append(list, note.Deleted)
		}
	}
	slices.SortFunc(list, func(a, b Deleted) int { return cmp.Compare(b.At, a.At) })
	return list
}

// Restore puts a deleted thing back, under another name if its own is taken, and returns where it now is.
func (t Trash) Restore(ctx context.Context, id string) (string, error) {
	list := t.List()
	i := slices.IndexFunc(list, func(d Deleted) bool { return d.ID == id })
	if i < 0 {
		return "", phrase.Errorf("files.notInTrash", "that file is no longer in the trash")
	}
	target := FreeName(list[i].Path)
	if err := Move(ctx, filepath.Join(t.Dir, id, "content"), target); err != nil {
		return "", phrase.Errorf("files.restoring", "restoring %s: %w", list[i].Path, err)
	}
	return target, os.RemoveAll(filepath.Join(t.Dir, id))
}

// Prune removes for good what was deleted before the given time.
func (t Trash) Prune(before time.Time) {
	for _, deleted := range t.List() {
		if deleted.At < before.UnixMilli() {
			_ = os.RemoveAll(filepath.Join(t.Dir, deleted.ID))
		}
	}
}
