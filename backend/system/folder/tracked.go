package folder

import (
	"slices"
	"strings"
)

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

// listTracked returns the sorted paths that git tracks beneath the root, or none if git is missing or refuses.
func (w *Folder) listTracked() []string {
	paths, err := w.git(gitPatience, "ls-files", "-z", "--cached", "--recurse-submodules")
	if err != nil {
		return nil
	}
	slices.Sort(paths)
	return paths
}

// Tracked returns a test for the files that git tracks now. It starts to list them at once, without waiting.
func (w *Folder) Tracked() func(abs string) bool {
	index := w.Rules().tracked
	go index.paths()
	return func(abs string) bool { return w.Contains(abs) && index.holds(w.Rel(abs), false) }
}
