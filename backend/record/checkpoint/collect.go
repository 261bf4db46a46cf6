package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
)

// collectPatience is how long a collection waits for the operations of other savers. The next Close tries again.
const collectPatience = 500 * time.Millisecond

// betweenCollections runs an operation that relies on objects which no ref names yet.
func (s *Store) betweenCollections(operation func() error) error {
	lock := flock.New(s.path("lock"))
	if err := lock.RLock(); err != nil {
		return phrase.Errorf("checkpoint.saving", "saving a checkpoint: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	return operation()
}

// collect drops the checkpoints of the oldest runs if the store is over its cap. It spares every run that is open.
func (s *Store) collect() error {
	if s.size() <= s.Cap {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), collectPatience)
	defer cancel()
	lock := flock.New(s.path("lock"))
	if free, err := lock.TryLockContext(ctx, 5*time.Millisecond); !free {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if s.size() <= s.Cap { // another collection came first
		return nil
	}
	live, err := s.liveRuns()
	if err != nil {
		return err
	}
	keep, size := s.dropOldRefs(live)
	if err := s.sweep(keep); err != nil {
		return err
	}
	return os.WriteFile(s.path("size"), []byte(strconv.FormatInt(size, 10)+"\n"), 0o600)
}

func (s *Store) size() (size int64) {
	text, _ := os.ReadFile(s.path("size"))
	for field := range strings.FieldsSeq(string(text)) {
		added, _ := strconv.ParseInt(field, 10, 64)
		size += added
	}
	return size
}

// liveRuns returns the runs that have a saver open, and clears the marks of savers that died.
func (s *Store) liveRuns() (map[string]bool, error) {
	marks, err := os.ReadDir(s.path("live"))
	live := map[string]bool{}
	for _, mark := range marks {
		lock := flock.New(s.path("live", mark.Name()))
		if free, _ := lock.TryLock(); free {
			_ = lock.Unlock()
			_ = os.Remove(lock.Path())
		} else {
			live[strings.TrimSuffix(mark.Name(), filepath.Ext(mark.Name()))] = true
		}
	}
	return live, err
}

// dropOldRefs keeps the live runs, the newest of the others, and as many more as fit. It returns what they need.
func (s *Store) dropOldRefs(live map[string]bool) (keep map[string]bool, size int64) {
	keep = map[string]bool{}
	for run := range live {
		size += s.markRef(s.path("refs", run), nil, keep)
	}
	ended := slices.DeleteFunc(s.refsNewestFirst(), func(ref string) bool { return live[filepath.Base(ref)] })
	for i, ref := range ended {
		needs := map[string]bool{}
		more := s.markRef(ref, keep, needs)
		if i > 0 && size+more > s.Cap*3/4 {
			for _, old := range ended[i:] {
				_ = os.Remove(old)
			}
			break
		}
		size += more
		maps.Copy(keep, needs)
	}
	return keep, size
}

// sweep removes the other objects. The stat caches go before the first does, so that a crash leaves none that lies.
func (s *Store) sweep(keep map[string]bool) error {
	dropCaches := sync.OnceValue(func() error {
		return errors.Join(os.WriteFile(s.path("era"), []byte(rand.Text()), 0o600), os.RemoveAll(s.path("stat")))
	})
	return filepath.WalkDir(s.path("objects"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || keep[filepath.Base(filepath.Dir(path))+entry.Name()] {
			return err
		}
		if err := dropCaches(); err != nil {
			return err
		}
		return os.Remove(path)
	})
}

func (s *Store) refsNewestFirst() []string {
	entries, _ := os.ReadDir(s.path("refs"))
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	paths := make([]string, len(infos))
	for i, info := range infos {
		paths[i] = s.path("refs", info.Name())
	}
	return paths
}

// markRef adds to needs the objects of one run that are not yet in kept, and returns their size.
func (s *Store) markRef(ref string, kept, needs map[string]bool) (size int64) {
	var mark func(kind change.Kind, hash string)
	mark = func(kind change.Kind, hash string) {
		if len(hash) != 64 || kept[hash] || needs[hash] {
			return
		}
		needs[hash] = true
		if info, err := os.Stat(s.objectPath(hash)); err == nil {
			size += onDisk(info.Size())
		}
		if kind == change.Folder {
			tree, _ := s.readTree(hash)
			for _, version := range tree {
				mark(version.Kind, version.Hash)
			}
		}
	}
	text, _ := os.ReadFile(ref)
	for line := range strings.Lines(string(text)) {
		kind, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		mark(change.Kind(kind), hash)
	}
	return size
}
