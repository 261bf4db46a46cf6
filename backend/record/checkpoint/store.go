// Package checkpoint saves a workspace's files in a content-addressed store, and puts them back.
// It needs no git and never enters a .git folder.
package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
)

// Version is the store's format.
const Version = 1

// Store is a folder of objects, shared by all workspaces:
//
//	version    the format
//	objects/   files and trees, compressed, under their SHA-256
//	refs/RUN   the objects that a run needs, its checkout, and what it has added
//	refs/pin-* the same for the files that a worktree began with
//	live/      one file per open saver, which holds its lock
//	stat/      one stat cache per workspace
//	lock       shared from storing an object to retaining it, and exclusive for a collection
//	edits/     what the person did in the editor lately
//	pulse/     one file per checkout, whose time is its writer's last sign of life
//	collected  the runs whose checkpoints were dropped
//	size       the bytes added, one number a line
type Store struct {
	dir string
	// Cap bounds the store, in bytes. MaxFiles bounds a workspace that is saved whole.
	Cap      int64
	MaxFiles int64
	// WatchFrom is the number of files from which watching them is quicker than looking at each.
	WatchFrom int64

	watches atomic.Int64
}

// New returns the store in dir. It touches nothing until it is used.
func New(dir string) *Store {
	return &Store{dir: dir, Cap: 2 << 30, MaxFiles: 200_000, WatchFrom: 8000}
}

func (s *Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

// prepare makes the store, or refuses one of a newer format.
func (s *Store) prepare() error {
	text, err := os.ReadFile(s.path("version"))
	if err == nil {
		if version, _ := strconv.Atoi(strings.TrimSpace(string(text))); version > Version {
			return phrase.Errorf("checkpoint.newerFormat",
				"a newer Loop Agent wrote the checkpoints in %s (format %d); upgrade the program", s.dir, version)
		}
	}
	for _, folder := range []string{"refs", "live", "stat", "pulse"} {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return err
		}
	}
	if err == nil {
		return nil
	}
	return atomicfile.WriteUnsynced(s.path("version"), []byte(strconv.Itoa(Version)+"\n"), 0o600)
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}
