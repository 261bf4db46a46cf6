package checkpoint

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/change"
)

// readRefFile returns the checkout that a ref belongs to, and its other lines.
func readRefFile(ref string) (root, rest string) {
	text, _ := os.ReadFile(ref)
	first, rest, _ := strings.Cut(string(text), "\n")
	root, _ = strconv.Unquote(strings.TrimPrefix(first, refCheckout+" "))
	return root, rest
}

// LastTrees returns the newest checkpoint of each checkout, by its folder.
func (s *Store) LastTrees() map[string]string {
	trees := map[string]string{}
	for _, ref := range s.refsNewestFirst() {
		root, rest := readRefFile(ref)
		if trees[root] != "" {
			continue
		}
		for line := range strings.Lines(rest) {
			if hash, found := strings.CutPrefix(strings.TrimSpace(line), string(change.Folder)+" "); found {
				trees[root] = hash
			}
		}
	}
	return trees
}

// Resembles reports whether a folder holds most of a checkpoint's files unchanged. It goes by those nearest the top.
func (s *Store) Resembles(tree, root string) bool {
	const sample = 40
	type place struct{ tree, dir string }
	seen, same := 0, 0
	for queue := []place{{tree, root}}; len(queue) > 0 && seen < sample; queue = queue[1:] {
		entries, _ := s.readTree(queue[0].tree)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			switch was, path := entries[name], filepath.Join(queue[0].dir, name); {
			case was.Kind == change.Folder:
				queue = append(queue, place{was.Hash, path})
			case was.Kind == change.File && seen < sample:
				seen++
				if look(path, MaxScanned).Hash == was.Hash {
					same++
				}
			}
		}
	}
	return same > 0 && 2*same >= seen
}

// Move counts the checkpoints of a checkout that has moved as those of its new place, so that they keep their share
// of the store.
func (s *Store) Move(old, now string) error {
	s.Forget(old)
	return s.betweenCollections(func() (err error) {
		for _, ref := range s.refsNewestFirst() {
			root, rest := readRefFile(ref)
			if info, gone := os.Stat(ref); gone == nil && root == old {
				text := refCheckout + " " + strconv.Quote(now) + "\n" + rest
				err = errors.Join(err, atomicfile.WriteUnsynced(ref, []byte(text), 0o600),
					os.Chtimes(ref, time.Time{}, info.ModTime()))
			}
		}
		return err
	})
}
