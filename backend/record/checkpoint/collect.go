package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
)

// collectPatience is how long a collection waits for the operations of other savers. The next Close tries again.
const collectPatience = 500 * time.Millisecond

// unusedAfter is how long a checkout with no run keeps its own part of the store.
const unusedAfter = 30 * 24 * time.Hour

// betweenCollections runs an operation that relies on objects which no ref names yet.
func (s *Store) betweenCollections(operation func() error) error {
	lock := flock.New(s.path("lock"))
	err := lock.RLock()
	if errors.Is(err, fs.ErrNotExist) && s.prepare() == nil { // someone has deleted the store
		err = lock.RLock()
	}
	if err != nil {
		return phrase.Errorf("checkpoint.saving", "saving a checkpoint: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	return operation()
}

// collect drops the checkpoints of old runs if the store is over its cap. It spares every run that is open.
func (s *Store) collect() error {
	if !s.overflows() {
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
	if !s.overflows() { // another collection came first
		return nil
	}
	live, err := s.liveRuns()
	if err != nil {
		return err
	}
	keep, size := s.dropOldRefs(live)
	s.dropUnusedCaches()
	if err := s.sweep(keep); err != nil {
		return err
	}
	return os.WriteFile(s.path("size"), []byte(strconv.FormatInt(size, 10)+"\n"), 0o600)
}

// overflows reports whether the store is over its cap. If the last collection had to leave it so, it must have grown.
func (s *Store) overflows() bool {
	text, _ := os.ReadFile(s.path("size"))
	var size, first int64
	for i, field := range strings.Fields(string(text)) {
		added, _ := strconv.ParseInt(field, 10, 64)
		if size += added; i == 0 {
			first = added
		}
	}
	return size > s.Cap && (first <= s.Cap || size-first > s.Cap/64)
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

// dropOldRefs makes room at the cost of the checkouts that hold the most, oldest run first. Each keeps its live runs
// and the newest of the others, so that no run can cost another checkout its undo. It returns what is still needed.
func (s *Store) dropOldRefs(live map[string]bool) (keep map[string]bool, size int64) {
	groups := s.refsByCheckout()
	var sizes []int64
	for _, refs := range groups {
		sizes = append(sizes, s.mark(refs, nil, map[string]bool{}))
	}
	allowance := fairShare(sizes, s.Cap*3/4)
	keep = map[string]bool{}
	for _, refs := range groups {
		isLive := func(ref string) bool {
			return live[filepath.Base(ref)] || strings.HasPrefix(filepath.Base(ref), pinPrefix)
		}
		ended, own := slices.DeleteFunc(slices.Clone(refs), isLive), map[string]bool{}
		held := s.mark(slices.DeleteFunc(refs, func(ref string) bool { return !isLive(ref) }), nil, own)
		for i, ref := range ended {
			needs := map[string]bool{}
			if held += s.mark([]string{ref}, own, needs); i > 0 && held > allowance {
				s.drop(ended[i:])
				break
			}
			maps.Copy(own, needs)
		}
		maps.Copy(keep, own)
	}
	for hash := range keep {
		size += s.sizeOf(hash)
	}
	return keep, size
}

// fairShare returns the most that each may hold so that all fit in room. The small ones leave more for the others.
func fairShare(sizes []int64, room int64) int64 {
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := room / int64(len(sizes)-i); size > share {
			return share
		}
		room -= size
	}
	return slices.Max(append(sizes, 0))
}

// refsByCheckout lists the refs newest first. Those of checkouts that are gone or long unused count as one checkout's.
func (s *Store) refsByCheckout() map[string][]string {
	groups, inUse := map[string][]string{}, map[string]bool{}
	for _, ref := range s.refsNewestFirst() {
		root, _ := readRefFile(ref)
		if info, err := os.Stat(ref); err == nil && time.Since(info.ModTime()) < unusedAfter && folder.Exists(root) {
			inUse[root] = true
		}
		if !inUse[root] {
			root = ""
		}
		groups[root] = append(groups[root], ref)
	}
	return groups
}

func (s *Store) drop(refs []string) {
	for _, ref := range refs {
		_ = os.Remove(ref)
		_ = appendLine(s.path("collected"), filepath.Base(ref))
	}
}

func (s *Store) sizeOf(hash string) (size int64) {
	for _, path := range []string{s.objectPath(hash), s.objectPath(hash) + plainSuffix} {
		if info, err := os.Stat(path); err == nil {
			return onDisk(info.Size())
		}
	}
	return 0
}

func (s *Store) dropUnusedCaches() {
	caches, _ := os.ReadDir(s.path("stat"))
	for _, cache := range caches {
		if info, err := cache.Info(); err == nil && time.Since(info.ModTime()) > unusedAfter {
			_ = os.Remove(s.path("stat", cache.Name()))
		}
	}
}

// sweep removes the other objects.
func (s *Store) sweep(keep map[string]bool) error {
	return filepath.WalkDir(s.path("objects"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || keep[filepath.Base(filepath.Dir(path))+strings.TrimSuffix(entry.Name(), plainSuffix)] {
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

// mark adds to needs the objects of some runs that are not yet in kept, and returns their size.
func (s *Store) mark(refs []string, kept, needs map[string]bool) (size int64) {
	var mark func(kind change.Kind, hash string)
	mark = func(kind change.Kind, hash string) {
		if len(hash) != 64 || kept[hash] || needs[hash] {
			return
		}
		needs[hash] = true
		size += s.sizeOf(hash)
		if kind == change.Folder {
			tree, _ := s.readTree(hash)
			for _, version := range tree {
				mark(version.Kind, version.Hash)
			}
		}
	}
	for _, ref := range refs {
		text, _ := os.ReadFile(ref)
		for line := range strings.Lines(string(text)) {
			if kind, hash, _ := strings.Cut(strings.TrimSpace(line), " "); kind != refCheckout {
				mark(change.Kind(kind), hash)
			}
		}
	}
	return size
}
