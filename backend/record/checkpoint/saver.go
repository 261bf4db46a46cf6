package checkpoint

import (
	"bytes"
	"crypto/rand"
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

// Saver saves and restores one workspace on behalf of one run.
type Saver struct {
	*Store
	files *folder.Folder
	run   string
	// skip is a folder that is never saved: the program's own data, should it lie in the workspace.
	skip string
	// live is held until Close, and keeps the run's refs from being dropped.
	live  *flock.Flock
	added atomic.Int64

	scanning sync.Mutex
	root     *node
	lastTree string
	// loose is set while root may name objects that the run has not retained, which existed in this era.
	loose bool
	era   string
	// stale is set while the stat cache on disk is behind root.
	stale atomic.Bool
}

// Open starts a saver. Until it is closed, nothing that the run has saved is collected.
func (s *Store) Open(files *folder.Folder, run, skip string) (*Saver, error) {
	if err := s.prepare(); err != nil {
		return nil, fmt.Errorf("opening the checkpoints: %w", err)
	}
	saver := &Saver{Store: s, files: files, run: run, skip: skip}
	saver.live = flock.New(s.path("live", run+"."+rand.Text()))
	if err := s.betweenCollections(saver.live.Lock); err != nil {
		return nil, fmt.Errorf("locking the checkpoints: %w", err)
	}
	return saver, nil
}

// Close saves the stat cache, and keeps the store under its cap.
func (s *Saver) Close() error {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	err := s.betweenCollections(func() error { return errors.Join(s.saveCache(), s.account()) })
	err = errors.Join(err, s.live.Unlock())
	_ = os.Remove(s.live.Path()) // or else a collection does
	return errors.Join(err, s.collect())
}

func (s *Saver) account() error {
	if added := s.added.Swap(0); added > 0 {
		return appendLine(s.path("size"), strconv.FormatInt(added, 10))
	}
	return nil
}

func (s *Saver) put(data []byte) (string, error) {
	hash, added, err := s.Store.put(data)
	s.added.Add(added)
	return hash, err
}

// retain keeps an object, and all under it, for as long as the run's checkpoints are kept.
func (s *Saver) retain(kind change.Kind, hash string) error {
	if err := appendLine(s.path("refs", s.run), string(kind)+" "+hash); err != nil {
		return fmt.Errorf("saving a checkpoint: %w", err)
	}
	return nil
}

func (s *Saver) cachePath() string {
	return s.path("stat", textfile.Hash([]byte(s.files.Root())))
}

// loadCache starts from nothing if the cache is missing or damaged: it only saves time.
func (s *Saver) loadCache() *node {
	root := &node{}
	if data, err := os.ReadFile(s.cachePath()); err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(root) != nil {
		return &node{}
	}
	return root
}

// forgetCollected makes the stat cache true again after a collection. Only a scan that failed leaves it anything to do.
func (s *Saver) forgetCollected() {
	era, _ := os.ReadFile(s.path("era"))
	if s.loose && s.root != nil && s.era != string(era) {
		s.forgetMissing(s.root)
	}
	s.era = string(era)
}

// forgetMissing keeps each entry's kind, so that what was saved stays saved whatever the ignore rules now say.
func (s *Saver) forgetMissing(n *node) {
	missing := func(hash string) bool { return len(hash) == 64 && !folder.Exists(s.objectPath(hash)) }
	if missing(n.Tree) {
		n.Tree = ""
	}
	for i := range n.Entries {
		e := &n.Entries[i]
		if e.Child != nil {
			s.forgetMissing(e.Child)
		}
		if missing(e.Version.Hash) {
			e.Stamp, e.Version.Hash, n.Tree = stamp{}, "", ""
		}
	}
}

func (s *Saver) saveCache() error {
	if !s.stale.Swap(false) || s.root == nil {
		return nil
	}
	s.forgetCollected()
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(s.root); err != nil {
		return err
	}
	if err := os.MkdirAll(s.path("stat"), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteUnsynced(s.cachePath(), data.Bytes(), 0o600)
}
