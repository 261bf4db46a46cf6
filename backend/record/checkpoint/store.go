// Package checkpoint saves a workspace's files in a content-addressed store, and puts them back.
// It needs no git and never enters a .git folder.
package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/snappy"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/textfile"
)

// Version is the store's format.
const Version = 1

// ErrExpired reports content that is no longer in the store.
var ErrExpired = phrase.Errorf("checkpoint.expired",
	"the checkpoint is gone: the store is capped, and the oldest are collected")

// Store is a folder of objects, shared by all workspaces:
//
//	version    the format
//	objects/   files and trees, compressed, under their SHA-256
//	refs/RUN   the objects that a run needs
//	live/      one file per open saver, which holds its lock
//	stat/      one stat cache per workspace
//	lock       shared from storing an object to retaining it, and exclusive for a collection
//	era        changes with each collection
//	size       the bytes added, one number a line
type Store struct {
	dir string
	// Cap bounds the store, in bytes. MaxFiles bounds a workspace that is saved whole.
	Cap      int64
	MaxFiles int64
}

// New returns the store in dir. It touches nothing until it is used.
func New(dir string) *Store { return &Store{dir: dir, Cap: 2 << 30, MaxFiles: 200_000} }

func (s *Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

func (s *Store) objectPath(hash string) string { return s.path("objects", hash[:2], hash[2:]) }

// prepare makes the store, or refuses one of a newer format.
func (s *Store) prepare() error {
	text, err := os.ReadFile(s.path("version"))
	if err == nil {
		if version, _ := strconv.Atoi(strings.TrimSpace(string(text))); version > Version {
			return phrase.Errorf("checkpoint.newerFormat",
				"a newer Loop Agent wrote the checkpoints in %s (format %d); upgrade the program", s.dir, version)
		}
	}
	for _, folder := range []string{"refs", "live", "stat"} {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return err
		}
	}
	if err == nil {
		return nil
	}
	return atomicfile.WriteUnsynced(s.path("version"), []byte(strconv.Itoa(Version)+"\n"), 0o600)
}

// put stores data, and returns its hash and the disk space that this took.
func (s *Store) put(data []byte) (hash string, added int64, err error) {
	hash = textfile.Hash(data)
	path := s.objectPath(hash)
	if info, err := os.Stat(path); err == nil && info.Size() > 0 { // a power cut can leave an empty one
		return hash, 0, nil
	}
	packed := snappy.Encode(nil, data)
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

// Content returns the data with this hash.
func (s *Store) Content(hash string) ([]byte, error) {
	if len(hash) != 64 {
		return nil, ErrExpired
	}
	packed, err := os.ReadFile(s.objectPath(hash))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrExpired
	}
	if err != nil {
		return nil, phrase.Errorf("checkpoint.reading", "reading a checkpoint: %w", err)
	}
	data, err := snappy.Decode(nil, packed)
	if err != nil || textfile.Hash(data) != hash {
		return nil, phrase.Errorf("checkpoint.damaged", "the checkpoint object %s is damaged", s.objectPath(hash))
	}
	return data, nil
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}
