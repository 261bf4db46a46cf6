package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/bytecode"
	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/textfile"
)

var errMeanwhile = phrase.Errorf("checkpoint.meanwhile", "it was changed just now")

// Apply gives each path its After. It touches no file before it holds both that file and what is to take its place.
// It does all that it can, and joins the errors.
func (s *Saver) Apply(changes []change.Change) error {
	changes = s.withLockedFolders(changes)
	var errs []error
	failed := map[string]bool{}
	attempt := func(c change.Change, work func(change.Change) error) {
		if failed[c.Path] {
			return
		}
		if err := work(c); err != nil {
			failed[c.Path] = true
			errs = append(errs, phrase.Errorf("checkpoint.notRestored", "%s could not be put back: %w", c.Path, err))
		}
	}
	for _, c := range changes {
		if c.Before.Kind == change.Folder {
			_ = os.Chmod(s.Abs(c.Path), fs.FileMode(c.Before.Mode)|0o700)
		}
	}
	for _, c := range slices.Backward(changes) {
		if isRemovedFirst(c) {
			attempt(c, s.remove)
			bytecode.Forget(s.Abs(c.Path))
		}
	}
	for _, c := range changes {
		if c.After.Kind != change.Absent {
			attempt(c, s.create)
			bytecode.Forget(s.Abs(c.Path))
		}
	}
	for _, c := range slices.Backward(changes) {
		if c.After.Kind == change.Folder {
			attempt(c, func(c change.Change) error { return os.Chmod(s.Abs(c.Path), fs.FileMode(c.After.Mode)) })
		}
	}
	if shown := 20; len(errs) > shown {
		errs = append(errs[:shown], phrase.Errorf("checkpoint.moreNotRestored", "nor could %d more", len(errs)-shown))
	}
	return errors.Join(errs...)
}

// withLockedFolders adds, as changes that change nothing, the read-only folders that must be opened for a moment.
// The result is sorted by path.
func (s *Saver) withLockedFolders(changes []change.Change) []change.Change {
	all, met := slices.Clone(changes), map[string]bool{}
	for _, c := range changes {
		met[c.Path] = true
	}
	for _, c := range changes {
		if dir := path.Dir(c.Path); !met[dir] && c.Before != c.After && filepath.IsLocal(dir) {
			met[dir] = true
			if now := s.Look(dir); now.Kind == change.Folder && now.Mode&0o200 == 0 {
				all = append(all, change.Change{Path: dir, Before: now, After: now})
			}
		}
	}
	slices.SortFunc(all, func(a, b change.Change) int { return strings.Compare(a.Path, b.Path) })
	return all
}

func isRemovedFirst(c change.Change) bool {
	return c.Before.Kind != change.Absent && (c.Before.Kind != c.After.Kind || c.Before.Kind == change.Link || c.Relinked)
}

func (s *Saver) remove(c change.Change) error {
	if err := s.Restorable(c.After); err != nil {
		return err
	}
	if err := s.shelter(c.Path, c.Before, c.After); err != nil {
		return err
	}
	if !isRealFolder(filepath.Dir(s.Abs(c.Path))) {
		return nil
	}
	// A folder that still holds someone's files stays.
	if err := os.Remove(s.Abs(c.Path)); !errors.Is(err, fs.ErrNotExist) && !c.OfFolder() {
		return err
	}
	return nil
}

// shelter stores what lies at a path, whatever its size, provided that it is one of the versions expected.
func (s *Saver) shelter(path string, expected ...change.Version) error {
	now := s.Look(path)
	switch {
	case now.Kind == change.Absent || (now.Kind == change.Folder && expected[0].Kind == change.Folder):
		return nil
	case !now.Saved():
		return phrase.Errorf("checkpoint.unsheltered", "it cannot be read, so no copy of it can be kept")
	case !slices.Contains(expected, now) && expected[0].Kind != change.Large:
		return errMeanwhile
	case now.Kind == change.Folder:
		return nil
	}
	return s.betweenCollections(func() error {
		if err := s.retain(now.Kind, now.Hash); err != nil || s.verify(now.Hash) == nil {
			return err
		}
		return s.admit(s.Abs(path), now)
	})
}

// admit copies a file into the store. With no room for a copy it moves the file, which is about to go anyway.
func (s *Saver) admit(abs string, version change.Version) error {
	now, err := lstat(abs)
	if err != nil {
		return err
	}
	plain := s.objectPath(version.Hash) + plainSuffix
	if err := os.MkdirAll(filepath.Dir(plain), 0o700); err != nil {
		return err
	}
	_ = os.Remove(plain) // if there is one, it is damaged
	if version.Kind == change.File && !hasRoom(s.dir, now.Size+diskReserve) && os.Rename(abs, plain) == nil {
		s.count(now.Size)
		return os.Chmod(plain, 0o600)
	}
	if now.Size <= MaxScanned {
		_, err = s.save(abs, now, MaxScanned, true)
	} else if err = copyFile(abs, plain, 0o600); err == nil {
		s.count(now.Size)
	}
	if err == nil && s.verify(version.Hash) != nil {
		return errMeanwhile
	}
	return err
}

func (s *Saver) create(c change.Change) error {
	abs, mode := s.Abs(c.Path), fs.FileMode(c.After.Mode)
	if resolved, err := s.files.Resolve(filepath.Dir(abs)); err != nil || resolved != filepath.Dir(abs) {
		return phrase.Errorf("checkpoint.linkedFolder", "its folder is now a link")
	}
	if c.After.Kind == change.Folder {
		if err := os.MkdirAll(filepath.Dir(abs), 0o755); err != nil {
			return err
		}
		return os.MkdirAll(abs, 0o700)
	}
	if err := s.Restorable(c.After); err != nil {
		return err
	}
	// Through another of its names, the file may have its new content already.
	if err := s.shelter(c.Path, c.Before, c.After, change.Version{Kind: c.After.Kind, Mode: c.Before.Mode, Hash: c.After.Hash}); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(abs), 0o755); err != nil {
		return err
	}
	if c.After.Kind == change.File && s.isPlain(c.After.Hash) {
		return copyFile(s.objectPath(c.After.Hash)+plainSuffix, abs, mode)
	}
	data, err := s.Content(c.After.Hash)
	if err != nil {
		return err
	}
	if c.After.Kind == change.Link {
		return os.Symlink(string(data), abs)
	}
	if now, err := lstat(abs); err != nil || !now.Mode.IsRegular() || now.Mode&0o200 == 0 {
		return atomicfile.WriteUnsynced(abs, data, mode)
	}
	if err := textfile.Write(abs, data, ""); err != nil { // keeps its owner and its other names
		return err
	}
	return os.Chmod(abs, mode)
}

// Progress returns as much of some changes as an Apply that was cut short has done, and clears its temporary files away.
func (s *Saver) Progress(changes []change.Change) (done []change.Change) {
	s.ClearTemporaries(changes)
	for _, c := range changes {
		now := s.Look(c.Path)
		halfway := now.Kind == change.Absent || now.Kind == change.Folder || (now.Kind == c.After.Kind && now.Hash == c.After.Hash)
		if halfway && now != c.Before {
			c.After = now
			done = append(done, c)
		}
	}
	return done
}

// ClearTemporaries removes what writes to these paths leave beside them when they are killed.
func (s *Saver) ClearTemporaries(changes []change.Change) {
	cleared := map[string]bool{}
	for _, c := range changes {
		folder := filepath.Dir(s.Abs(c.Path))
		if cleared[folder] {
			continue
		}
		cleared[folder] = true
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), atomicfile.TempPrefix) {
				_ = os.Remove(filepath.Join(folder, entry.Name()))
			}
		}
	}
}
