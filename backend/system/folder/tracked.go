package folder

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"loopagent/backend/system/git"
	"loopagent/backend/system/realpath"
	"loopagent/backend/system/textfile"
)

// gitPatience bounds the listing of an index, which takes well under a second for a million files.
const gitPatience = 20 * time.Second

// tracked is the files that one state of git's index lists. A nil one holds nothing.
type tracked struct {
	// paths runs git the first time that a rule covers something, and so never where nothing is ignored.
	paths func() []string
	// only ignores everything else.
	only *Ignore
}

// holds reports whether git tracks a file, or any file beneath a folder.
func (t *tracked) holds(rel string, isDir bool) bool {
	if t == nil || rel == ".git" {
		return false
	}
	if isDir {
		rel += "/"
	}
	paths := t.paths()
	at, found := slices.BinarySearch(paths, rel)
	return found || (isDir && at < len(paths) && strings.HasPrefix(paths[at], rel))
}

// rootRules is the last result of Rules, with the files that it was made from.
type rootRules struct {
	ignore         *Ignore
	index, exclude fs.FileInfo
}

// Rules is RootIgnore with an exception for the files that git tracks. It returns the same value until git's index
// or its exclusions change.
func (w *Folder) Rules() *Ignore {
	index, _ := os.Stat(filepath.Join(w.GitDir(), "index"))
	exclude, _ := os.Stat(filepath.Join(w.root, ".git", "info", "exclude"))
	w.mu.Lock()
	defer w.mu.Unlock()
	last := w.rules
	if last.ignore != nil && unchanged(last.index, index) && unchanged(last.exclude, exclude) {
		return last.ignore
	}
	ignore := RootIgnore(w.root)
	ignore.tracked = &tracked{paths: func() []string { return nil }}
	ignore.tracked.only = &Ignore{all: true, tracked: ignore.tracked}
	if index != nil {
		ignore.tracked.paths = sync.OnceValue(w.listTracked)
	}
	w.rules = rootRules{ignore: ignore, index: index, exclude: exclude}
	return ignore
}

func unchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// listTracked returns the sorted paths that git tracks beneath the root, or none if git is missing or refuses.
func (w *Folder) listTracked() []string {
	ctx, cancel := context.WithTimeout(context.Background(), gitPatience)
	defer cancel()
	listing, err := git.Inert(ctx, w.root, "ls-files", "-z", "--cached", "--recurse-submodules")
	if err != nil {
		return nil
	}
	paths := strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
	slices.Sort(paths)
	return paths
}

// GitDir returns git's folder for the checkout that holds the root, or where it would be if there is none.
func (w *Folder) GitDir() string {
	dir := w.root
	for !Exists(filepath.Join(dir, ".git")) {
		if filepath.Dir(dir) == dir {
			return filepath.Join(w.root, ".git")
		}
		dir = filepath.Dir(dir)
	}
	gitDir := filepath.Join(dir, ".git")
	if pointer, err := textfile.Read(gitDir); err == nil { // a worktree or a submodule
		if target, err := realpath.Of(dir, strings.TrimSpace(strings.TrimPrefix(pointer.Text, "gitdir:"))); err == nil {
			return target
		}
	}
	return gitDir
}

// Tracked returns a test for the files that git tracks now. It starts to list them at once, without waiting.
func (w *Folder) Tracked() func(abs string) bool {
	index := w.Rules().tracked
	go index.paths()
	return func(abs string) bool { return w.Contains(abs) && index.holds(w.Rel(abs), false) }
}
