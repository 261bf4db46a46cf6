package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"loopagent/backend/base/change"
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

// Look returns what lies at a path, whatever its size, and saves nothing. What lies beyond a link is not at that path.
func (s *Saver) Look(path string) change.Version { return look(s.Abs(path), math.MaxInt64) }

func look(abs string, limit int64) change.Version {
	if !isRealFolder(filepath.Dir(abs)) {
		return change.Version{}
	}
	now, err := lstat(abs)
	switch {
	case err != nil:
		return unread(err)
	case now.Mode.IsDir():
		return change.Version{Kind: change.Folder, Mode: uint32(now.Mode.Perm())}
	case now.Mode.IsRegular() && now.Size <= limit:
		hash, err := textfile.HashFile(abs)
		if err != nil {
			return unread(err)
		}
		return change.Version{Kind: change.File, Mode: uint32(now.Mode.Perm()), Hash: hash}
	}
	version, target := read(abs, now, limit)
	if version.Kind == change.Link {
		version.Hash = textfile.Hash(target)
	}
	return version
}

// Capture saves one path as it is now, ignored or not. Past the run's share, it only hashes all but a small file.
func (s *Saver) Capture(path string) (change.Version, error) { return s.capture(path, false) }

// Secure is Capture for a file that is about to be written, which is saved past the run's share too.
func (s *Saver) Secure(path string) (change.Version, error) { return s.capture(path, true) }

func (s *Saver) capture(path string, vital bool) (change.Version, error) {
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
		version, err = s.save(abs, now, MaxCaptured, vital || now.Size <= smallFile)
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

func unread(err error) change.Version {
	if errors.Is(err, fs.ErrNotExist) {
		return change.Version{}
	}
	return change.Version{Kind: change.Unreadable}
}

// save stores a file or link, or only hashes it if the run cannot afford it and it is not vital. The error is the
// store's; a file that cannot be read is only marked so.
func (s *Saver) save(abs string, now stamp, limit int64, vital bool) (change.Version, error) {
	version, data := read(abs, now, limit)
	if version.Kind != change.File && version.Kind != change.Link {
		return version, nil
	}
	if !vital {
		if version.Hash = textfile.Hash(data); !s.Has(version.Hash) && !s.affords(now.Size) {
			return version, nil
		}
	}
	var err error
	version.Hash, err = s.put(data)
	return version, err
}

// read returns the content of a file or the target of a link, and a version that still lacks its hash.
func read(abs string, now stamp, limit int64) (change.Version, []byte) {
	version := change.Version{Kind: change.File, Mode: uint32(now.Mode.Perm())}
	var data []byte
	var err error
	switch {
	case now.Mode&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(abs)
		version, data = change.Version{Kind: change.Link}, []byte(target)
	case !now.Mode.IsRegular():
		return change.Version{Kind: change.Unreadable}, nil
	case now.Size > limit:
		return largeVersion(now), nil
	default:
		data, err = textfile.ReadBytes(abs, limit)
	}
	if err != nil {
		return unread(err), nil
	}
	return version, data
}

// largeVersion stands for a file by its size and time, so that a change to it is at least noticed.
func largeVersion(now stamp) change.Version {
	return change.Version{Kind: change.Large, Hash: fmt.Sprintf("%d@%d", now.Size, now.Modified)}
}
