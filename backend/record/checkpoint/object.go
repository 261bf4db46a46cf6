package checkpoint

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/snappy"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

// ErrExpired reports content that was collected, and ErrLost content that is gone for another reason.
var (
	ErrExpired = phrase.Errorf("checkpoint.expired",
		"the checkpoint is gone: the store is capped, and the oldest are collected")
	ErrLost = phrase.Errorf("checkpoint.lost", "the checkpoint was deleted from the data folder")
)

// plainSuffix marks an object that is not compressed: a file that was too large to read whole, or was moved in.
const plainSuffix = ".plain"

func (s *Store) objectPath(hash string) string { return s.path("objects", hash[:2], hash[2:]) }

// put stores data, and returns its hash and the disk space that this took. It mends a damaged copy.
func (s *Store) put(data []byte) (hash string, added int64, err error) {
	hash = textfile.Hash(data)
	path, packed := s.objectPath(hash), snappy.Encode(nil, data)
	if stored, err := os.ReadFile(path); err == nil && bytes.Equal(stored, packed) {
		return hash, 0, nil
	}
	if err = atomicfile.WriteUnsynced(path, packed, 0o600); errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = atomicfile.WriteUnsynced(path, packed, 0o600)
		}
	}
	if err != nil {
		return "", 0, phrase.Errorf("checkpoint.saving", "saving a checkpoint: %w", err)
	}
	return hash, onDisk(int64(len(packed))), nil
}

func onDisk(size int64) int64 { return (size + 4095) &^ 4095 }

// seal changes whenever an object's file does, and is 0 if there is none.
func (s *Store) seal(hash string) int64 {
	now, err := lstat(s.objectPath(hash))
	if err != nil {
		return 0
	}
	return now.Modified + now.Size
}

// Has reports whether content is in the store, without reading it.
func (s *Store) Has(hash string) bool {
	return len(hash) == 64 && (folder.Exists(s.objectPath(hash)) || s.isPlain(hash))
}

func (s *Store) isPlain(hash string) bool {
	return len(hash) == 64 && folder.Exists(s.objectPath(hash)+plainSuffix)
}

// Content returns the data with this hash.
func (s *Store) Content(hash string) ([]byte, error) {
	if len(hash) != 64 {
		return nil, ErrExpired
	}
	path := s.objectPath(hash)
	data, err := os.ReadFile(path)
	if s.isPlain(hash) {
		path += plainSuffix
		data, err = textfile.ReadBytes(path, MaxCaptured)
	} else if err == nil {
		data, _ = snappy.Decode(nil, data)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && folder.Exists(s.path("collected")):
		return nil, ErrExpired
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrLost
	case err != nil:
		return nil, phrase.Errorf("checkpoint.reading", "reading a checkpoint: %w", err)
	case textfile.Hash(data) != hash:
		return nil, damaged(path)
	}
	return data, nil
}

// damaged breaks an object's seal, so that the next run stores it anew even if it rotted in silence.
func damaged(path string) error {
	_ = os.Chtimes(path, time.Time{}, time.Now())
	return phrase.Errorf("checkpoint.damaged", "the checkpoint object %s is damaged", path)
}

// verify reads an object of any size, and says why it cannot be used.
func (s *Store) verify(hash string) error {
	if !s.isPlain(hash) {
		_, err := s.Content(hash)
		return err
	}
	path := s.objectPath(hash) + plainSuffix
	if found, err := textfile.HashFile(path); err != nil || found != hash {
		return damaged(path)
	}
	return nil
}

// copyFile replaces to with a copy of from, which may be too large for memory.
func copyFile(from, to string, mode fs.FileMode) error {
	source, _, err := textfile.OpenRegular(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	temp, err := os.CreateTemp(filepath.Dir(to), atomicfile.TempPrefix+"*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = io.Copy(temp, source)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), to)
}
