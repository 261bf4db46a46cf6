package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/textfile"
)

// MaxCaptured bounds a file that is saved by name.
const MaxCaptured = 64 << 20

// Abs returns the full path of a change's Path.
func (s *Saver) Abs(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.files.Root(), path)
}

// Capture saves one path as it is now, ignored or not. What lies beyond a link is not at that path.
func (s *Saver) Capture(path string) (change.Version, error) {
	abs := s.Abs(path)
	if !isRealFolder(filepath.Dir(abs)) {
		return change.Version{}, nil
	}
	now, err := lstat(abs)
	if err != nil {
		return unread(err), nil
	}
	if now.Mode.IsDir() {
		return change.Version{Kind: change.Folder, Mode: uint32(now.Mode.Perm())}, nil
	}
	var version change.Version
	err = s.betweenCollections(func() (err error) {
		version, err = s.save(abs, now, MaxCaptured)
		if err != nil || !version.Saved() || version.Kind == change.Absent {
			return err
		}
		return s.retain(version.Kind, version.Hash)
	})
	return version, err
}

func isRealFolder(abs string) bool {
	resolved, err := filepath.EvalSymlinks(abs)
	if err != nil || resolved != abs {
		return false
	}
	info, err := os.Stat(abs)
	return err == nil && info.IsDir()
}

// Keep saves content that is in no file yet.
func (s *Saver) Keep(data []byte, mode uint32) (change.Version, error) {
	version := change.Version{Kind: change.File, Mode: mode}
	err := s.betweenCollections(func() (err error) {
		if version.Hash, err = s.put(data); err != nil {
			return err
		}
		return s.retain(change.File, version.Hash)
	})
	return version, err
}

// Restoration is what taking changes back would do.
type Restoration struct {
	// Changes go from what is there now to what was there before, sorted by path.
	Changes []change.Change
	// Kept names the files that someone else has changed, and Uncovered those that were never saved.
	Kept, Uncovered []string
}

// Plan works out how to take changes back, and saves what that would replace. It deletes only what is known
// to have been absent. Unless force is set, it keeps a file that someone else changed in between or since.
func (s *Saver) Plan(changes []change.Change, force bool) (Restoration, error) {
	var plan Restoration
	for _, history := range change.Trace(changes) {
		target := history.Before
		if !target.Saved() || (!history.After.Saved() && (target.Kind == change.Absent || history.After.Kind == change.Ignored)) {
			if target != history.After {
				plan.Uncovered = append(plan.Uncovered, history.Path)
			}
			continue
		}
		now, err := s.Capture(history.Path)
		if err != nil {
			return plan, err
		}
		undo := change.Change{Path: history.Path, Before: now, After: target}
		switch {
		case now == target || (target == history.After && !force):
		case !now.Saved():
			plan.Uncovered = append(plan.Uncovered, history.Path)
		case !force && !undo.OfFolder() && (history.Interleaved || !s.isAmong(now, history)):
			plan.Kept = append(plan.Kept, history.Path)
		default:
			if _, err := s.contentOf(target); err != nil {
				return plan, phrase.Errorf("checkpoint.cannotRestore", "%s cannot be put back: %w", history.Path, err)
			}
			plan.Changes = append(plan.Changes, undo)
		}
	}
	return plan, nil
}

// isAmong reports whether a version is one that the history made, also where a scan found it too large to save.
func (s *Saver) isAmong(now change.Version, history change.History) bool {
	if history.After.Kind != change.Large {
		return slices.Contains(history.Versions, now)
	}
	stamp, err := lstat(s.Abs(history.Path))
	return err == nil && largeVersion(stamp) == history.After
}

func (s *Saver) contentOf(version change.Version) ([]byte, error) {
	if version.Kind != change.File && version.Kind != change.Link {
		return nil, nil
	}
	return s.Content(version.Hash)
}

// Apply gives each path its After. The changes must be sorted by path. It does all that it can, and joins the errors.
func (s *Saver) Apply(changes []change.Change) error {
	var errs []error
	note := func(c change.Change, err error) {
		if err != nil {
			errs = append(errs, phrase.Errorf("checkpoint.notRestored", "%s could not be put back: %w", c.Path, err))
		}
	}
	for _, c := range changes {
		if c.Before.Kind == change.Folder {
			_ = os.Chmod(s.Abs(c.Path), fs.FileMode(c.Before.Mode)|0o700)
		}
	}
	for _, c := range slices.Backward(changes) {
		if c.Before.Kind != change.Absent && (c.Before.Kind != c.After.Kind || c.Before.Kind == change.Link) {
			err := os.Remove(s.Abs(c.Path))
			// A folder that still holds someone's files stays.
			if !errors.Is(err, fs.ErrNotExist) && !c.OfFolder() {
				note(c, err)
			}
		}
	}
	for _, c := range changes {
		if c.After.Kind != change.Absent {
			note(c, s.create(c))
		}
	}
	for _, c := range slices.Backward(changes) {
		if c.After.Kind == change.Folder {
			note(c, os.Chmod(s.Abs(c.Path), fs.FileMode(c.After.Mode)))
		}
	}
	return errors.Join(errs...)
}

func (s *Saver) create(c change.Change) error {
	abs, mode := s.Abs(c.Path), fs.FileMode(c.After.Mode)
	if resolved, err := s.files.Resolve(filepath.Dir(abs)); err != nil || resolved != filepath.Dir(abs) {
		return phrase.Errorf("checkpoint.linkedFolder", "its folder is now a link")
	}
	data, err := s.contentOf(c.After)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(abs), 0o755)
	}
	switch {
	case err != nil:
		return err
	case c.After.Kind == change.Folder:
		return os.MkdirAll(abs, 0o700)
	case c.After.Kind == change.Link:
		return os.Symlink(string(data), abs)
	case c.Before.Kind == change.File && c.Before.Mode&0o200 != 0: // keeps its owner and its other names
		if err := textfile.Write(abs, data, ""); err != nil {
			return err
		}
		return os.Chmod(abs, mode)
	default:
		return atomicfile.WriteUnsynced(abs, data, mode)
	}
}
