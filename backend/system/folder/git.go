package folder

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopagent/backend/system/git"
	"loopagent/backend/system/realpath"
	"loopagent/backend/system/textfile"
)

const (
	// gitPatience bounds the listing of an index, which takes well under a second for a million files.
	gitPatience = 20 * time.Second
	// quickIndex is the size of an index of about 3,000 files, through which git looks in a few milliseconds.
	quickIndex    = 300 << 10
	quickPatience = time.Second
)

// git runs git in the root, and returns the fields that it ends with NUL.
func (w *Folder) git(patience time.Duration, args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	output, err := git.Inert(ctx, w.root, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

// Ceiling, in a folder, says that what lies beneath it belongs to no repository above it.
const Ceiling = ".loopagent-ceiling"

// Top returns the top folder of the repository that holds the root. If there is none, it returns the root and false.
func (w *Folder) Top() (top string, found bool) {
	for dir := w.root; ; dir = filepath.Dir(dir) {
		if Exists(filepath.Join(dir, ".git")) {
			return dir, true
		}
		if filepath.Dir(dir) == dir || Exists(filepath.Join(dir, Ceiling)) {
			return w.root, false
		}
	}
}

// GitDir returns git's folder for the checkout that holds the root, or where it would be if there is none.
func (w *Folder) GitDir() string {
	top, _ := w.Top()
	return follow(top, ".git", filepath.Join(top, ".git")) // in a worktree or a submodule it is a file
}

// follow returns the folder that one of git's files in dir points to, or otherwise.
func follow(dir, name, otherwise string) string {
	if pointer, err := textfile.Read(filepath.Join(dir, name)); err == nil {
		if target, err := realpath.Of(dir, strings.TrimSpace(strings.TrimPrefix(pointer.Text, "gitdir:"))); err == nil {
			return target
		}
	}
	return otherwise
}

// large reports whether asking git about every file would be felt.
func (w *Folder) large() bool {
	index, err := os.Stat(filepath.Join(w.GitDir(), "index"))
	return err == nil && index.Size() > quickIndex
}

// Uncommitted returns the paths under the root that differ from the last commit, if git can tell at once.
func (w *Folder) Uncommitted() (paths []string, known bool) {
	top, found := w.Top()
	if !found || w.large() {
		return nil, false
	}
	// To compare a file git would run its filter, which the repository's settings may name.
	keys, err := w.git(quickPatience, "config", "-z", "--name-only", "--list")
	filters := slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "filter.") })
	if err != nil || strings.Contains(strings.Join(filters, ""), "=") { // -c cannot name such a key
		return nil, false
	}
	var args []string
	for _, key := range filters {
		args = append(args, "-c", key+"=")
	}
	entries, err := w.git(quickPatience, append(args,
		"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "--untracked-files=normal", "--", ".")...)
	for _, entry := range entries {
		paths = append(paths, w.Rel(filepath.Join(top, entry[min(len("XY "), len(entry)):])))
	}
	return paths, err == nil
}
