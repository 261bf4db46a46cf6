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
	"time"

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
	// opened is when the run started or was last resumed.
	opened time.Time
	// skip is a folder that is never saved: the program's own data, should it lie in the workspace.
	skip string
	// live is held until Close, and keeps the run's refs from being dropped.
	live *flock.Flock
	// taken is all that the run has added to the store, and added the part that is not yet in the store's size.
	taken, added atomic.Int64
	// short is set once a file was left out for want of room.
	short atomic.Pointer[string]

	scanning sync.Mutex
	root     *node
	lastTree string
	// trusted is set while the objects that root names are known to be in the store.
	trusted bool
	// watcher, if set, spares a scan the folders in which nothing has happened.
	watcher *watcher
	// scans counts since a watcher last started or stopped, and setbacks the watchers in a row that were soon lost.
	scans, setbacks int
	// relinked holds the paths that a scan found to have become another name of some file.
	relinked sync.Map
	// stale is set while the stat cache on disk is behind root.
	stale atomic.Bool
}

// Open starts a saver. Until it is closed, nothing that the run has saved is collected.
func (s *Store) Open(files *folder.Folder, run, skip string) (*Saver, error) {
	if err := s.prepare(); err != nil {
		return nil, fmt.Errorf("opening the checkpoints: %w", err)
	}
	saver := &Saver{Store: s, files: files, run: run, skip: skip, opened: time.Now()}
	saver.live = flock.New(s.path("live", run+"."+rand.Text()))
	if err := s.betweenCollections(saver.live.Lock); err != nil {
		return nil, fmt.Errorf("locking the checkpoints: %w", err)
	}
	saver.readRef()
	return saver, nil
}

// Close saves the stat cache, and keeps the store under its cap.
func (s *Saver) Close() error {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	s.stopWatching()
	err := s.betweenCollections(func() error { return errors.Join(s.saveCache(), s.account()) })
	err = errors.Join(err, s.live.Unlock())
	_ = os.Remove(s.live.Path()) // or else a collection does
	return errors.Join(err, s.collect())
}

func (s *Saver) account() error {
	if added := s.added.Swap(0); added > 0 {
		text := strconv.FormatInt(added, 10)
		return errors.Join(appendLine(s.path("size"), text), s.note(refAdded, text))
	}
	return nil
}

func (s *Saver) put(data []byte) (string, error) {
	hash, added, err := s.Store.put(data)
	s.count(added)
	return hash, err
}

func (s *Saver) count(added int64) {
	s.added.Add(added)
	s.taken.Add(added)
}

// note adds a line to the run's ref.
func (s *Saver) note(word, value string) error {
	ref, line := s.path("refs", s.run), word+" "+value
	if !folder.Exists(ref) {
		line = refCheckout + " " + strconv.Quote(s.files.Root()) + "\n" + line
		if err := s.prepare(); err != nil {
			return err
		}
	}
	return appendLine(ref, line)
}

// retain keeps an object, and all under it, for as long as the run's checkpoints are kept.
func (s *Saver) retain(kind change.Kind, hash string) error {
	if err := s.note(string(kind), hash); err != nil {
		return fmt.Errorf("saving a checkpoint: %w", err)
	}
	return nil
}

func (s *Saver) cachePath() string {
	return s.path("stat", checkoutName(s.files.Root()))
}

// loadCache starts from nothing if the cache is missing or damaged: it only saves time.
func (s *Saver) loadCache() *node {
	root := &node{}
	file, _ := os.ReadFile(s.cachePath())
	sum, data, _ := bytes.Cut(file, []byte("\n"))
	if string(sum) != textfile.Hash(data) || gob.NewDecoder(bytes.NewReader(data)).Decode(root) != nil {
		return &node{}
	}
	return root
}

// Distrust has the next scan check the stat cache against the store, and store anew what is lost or damaged.
func (s *Saver) Distrust() {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	s.trusted = false
}

// Relinked reports whether a path has become another name of some file, which a write in place would change too.
func (s *Saver) Relinked(path string) bool {
	_, relinked := s.relinked.Load(path)
	return relinked
}

func (s *Saver) saveCache() error {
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
	return atomicfile.WriteUnsynced(s.cachePath(), append([]byte(textfile.Hash(data.Bytes())+"\n"), data.Bytes()...), 0o600)
}
