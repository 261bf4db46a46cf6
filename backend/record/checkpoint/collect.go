package checkpoint

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"loopagent/backend/base/change"
)

// collect drops the checkpoints of the oldest runs if the store is over its cap. It does so only when no session
// is open anywhere, because a session trusts that the objects in its stat cache exist.
func (s *Store) collect() error {
	text, _ := os.ReadFile(s.path("size"))
	var size int64
	for field := range strings.FieldsSeq(string(text)) {
		added, _ := strconv.ParseInt(field, 10, 64)
		size += added
	}
	if size <= s.Cap {
		return nil
	}
	lock := flock.New(s.path("lock"))
	if free, err := lock.TryLock(); !free {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if err := os.RemoveAll(s.path("stat")); err != nil {
		return err
	}

	keep := map[string]bool{}
	size = 0
	full := false
	for i, ref := range s.refsNewestFirst() {
		needs := map[string]bool{}
		more := int64(0)
		if !full {
			more = s.markRef(ref, keep, needs)
		}
		if full = full || (i > 0 && size+more > s.Cap*3/4); full {
			_ = os.Remove(ref)
			continue
		}
		size += more
		for hash := range needs {
			keep[hash] = true
		}
	}
	err := filepath.WalkDir(s.path("objects"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || keep[filepath.Base(filepath.Dir(path))+entry.Name()] {
			return err
		}
		return os.Remove(path)
	})
	if err != nil {
		return err
	}
	return os.WriteFile(s.path("size"), []byte(strconv.FormatInt(size, 10)+"\n"), 0o600)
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
