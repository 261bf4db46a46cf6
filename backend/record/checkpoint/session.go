package checkpoint

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/change"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

// Session saves and restores one workspace on behalf of one run.
type Session struct {
	*Store
	files *folder.Folder
	run   string
	// skip is a folder that is never saved: the program's own data, should it lie in the workspace.
	skip  string
	lock  *flock.Flock
	added atomic.Int64

	scanning sync.Mutex
	root     *node
	ignore   *folder.Ignore
	lastTree string
	// stale is set while the stat cache on disk is behind root.
	stale atomic.Bool
}

// Open starts a session. Until it is closed, nothing is collected.
func (s *Store) Open(files *folder.Folder, run, skip string) (*Session, error) {
	if err := s.prepare(); err != nil {
		return nil, fmt.Errorf("opening the checkpoints: %w", err)
	}
	session := &Session{Store: s, files: files, run: run, skip: skip, lock: flock.New(s.path("lock"))}
	if err := session.lock.RLock(); err != nil {
		return nil, fmt.Errorf("locking the checkpoints: %w", err)
	}
	return session, nil
}

// Close saves the stat cache, and keeps the store under its cap.
func (s *Session) Close() error {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	err := errors.Join(s.saveCache(), s.account(), s.lock.Unlock())
	return errors.Join(err, s.collect())
}

func (s *Session) account() error {
	if added := s.added.Swap(0); added > 0 {
		return appendLine(s.path("size"), strconv.FormatInt(added, 10))
	}
	return nil
}

func (s *Session) put(data []byte) (string, error) {
	hash, added, err := s.Store.put(data)
	s.added.Add(added)
	return hash, err
}

// retain keeps an object, and all under it, for as long as the run's checkpoints are kept.
func (s *Session) retain(kind change.Kind, hash string) error {
	if err := appendLine(s.path("refs", s.run), string(kind)+" "+hash); err != nil {
		return fmt.Errorf("saving a checkpoint: %w", err)
	}
	return nil
}

func (s *Session) cachePath() string {
	return s.path("stat", textfile.Hash([]byte(s.files.Root())))
}

// loadCache starts from nothing if the cache is missing or damaged: it only saves time.
func (s *Session) loadCache() *node {
	root := &node{}
	if data, err := os.ReadFile(s.cachePath()); err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(root) != nil {
		return &node{}
	}
	return root
}

func (s *Session) saveCache() error {
	if !s.stale.Swap(false) || s.root == nil {
		return nil
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(s.root); err != nil {
		return err
	}
	if err := os.MkdirAll(s.path("stat"), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteUnsynced(s.cachePath(), data.Bytes(), 0o600)
}
