// Package folder knows a tree of files by its names: it resolves paths, applies ignore rules, lists and walks.
// It decides nothing about what is allowed.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/realpath"
)

// Folder is an opened folder. It is safe for concurrent use.
type Folder struct {
	root string

	mu    sync.Mutex
	rules rootRules
}

// Open returns the folder at dir.
func Open(dir string) (*Folder, error) {
	abs, err := expandHome(dir)
	if err == nil {
		abs, err = filepath.Abs(abs)
	}
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, phrase.Errorf("folder.missing", "the folder %s does not exist (%w)", dir, fs.ErrNotExist)
	}
	if err != nil {
		return nil, phrase.Errorf("folder.opening", "opening the folder %s: %w", dir, err)
	}
	info, err := os.Stat(abs)
	if err != nil {
		return nil, phrase.Errorf("folder.opening", "opening the folder %s: %w", dir, err)
	}
	if !info.IsDir() {
		return nil, phrase.Errorf("folder.isFile", "%s is a file, not a folder; open the folder that holds it", dir)
	}
	return &Folder{root: abs}, nil
}

// Root returns the folder's path, with links resolved.
func (w *Folder) Root() string { return w.root }

// Resolve returns the absolute path that the system would reach through path. A relative path starts at the root and
// ~ is the home folder. Every link is resolved, even one that dangles, so the result is the path to judge.
func (w *Folder) Resolve(path string) (string, error) {
	if strings.ContainsRune(path, 0) {
		return "", phrase.Errorf("folder.nulInPath", "the path %q holds a NUL character", path)
	}
	path, err := expandHome(path)
	if err != nil {
		return "", err
	}
	return realpath.Of(w.root, path)
}

// ResolveEntry is Resolve for an operation on a name itself, such as rename or delete: a link in last place stays.
func (w *Folder) ResolveEntry(path string) (string, error) {
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if name == "" || name == "." || name == ".." || path == "~" {
		return w.Resolve(path)
	}
	parent, err := w.Resolve(dir)
	return filepath.Join(parent, name), err
}

// Rel returns abs relative to the root and slash-separated ("." for the root), or abs itself if it lies outside.
func (w *Folder) Rel(abs string) string {
	rel, ok := within(w.root, abs)
	if !ok {
		return abs
	}
	return filepath.ToSlash(rel)
}

// Contains reports whether abs is the root or lies under it. It looks at the name only: resolve it first.
func (w *Folder) Contains(abs string) bool {
	_, ok := within(w.root, abs)
	return ok
}

func within(dir, abs string) (string, bool) {
	rel, err := filepath.Rel(dir, abs)
	return rel, err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", phrase.Errorf("folder.expanding", "expanding %s: %w", path, err)
	}
	return home + path[1:], nil
}
