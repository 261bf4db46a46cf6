// Package workspace is the one file service of the agent's tools and of the window: paths, ignore rules, text in any
// encoding, safe writes, file operations and watching. It decides nothing about what is allowed.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// maxLinks bounds the links followed for one path, which ends a cycle.
const maxLinks = 40

// Workspace is an opened folder. It is safe for concurrent use.
type Workspace struct {
	root string
}

// Open returns the workspace rooted at dir.
func Open(dir string) (*Workspace, error) {
	abs, err := expandHome(dir)
	if err == nil {
		abs, err = filepath.Abs(abs)
	}
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder %s does not exist (%w)", dir, fs.ErrNotExist)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the folder %s: %w", dir, err)
	}
	info, err := os.Stat(abs)
	if err != nil {
		return nil, fmt.Errorf("opening the folder %s: %w", dir, err)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, not a folder; open the folder that holds it", dir)
	}
	return &Workspace{root: abs}, nil
}

// Root returns the workspace's folder, with links resolved.
func (w *Workspace) Root() string { return w.root }

// Resolve returns the absolute path that the system would reach through path. A relative path starts at the root and
// ~ is the home folder. Every link is resolved, even one that dangles, so the result is the path to judge.
func (w *Workspace) Resolve(path string) (string, error) {
	if strings.ContainsRune(path, 0) {
		return "", fmt.Errorf("the path %q holds a NUL character", path)
	}
	path, err := expandHome(path)
	if err != nil {
		return "", err
	}
	return resolve(w.root, path)
}

// ResolveEntry is Resolve for an operation on a name itself, such as rename or delete: a link in last place stays.
func (w *Workspace) ResolveEntry(path string) (string, error) {
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if name == "" || name == "." || name == ".." || path == "~" {
		return w.Resolve(path)
	}
	parent, err := w.Resolve(dir)
	return filepath.Join(parent, name), err
}

// Rel returns abs relative to the root and slash-separated ("." for the root), or abs itself if it lies outside.
func (w *Workspace) Rel(abs string) string {
	rel, ok := within(w.root, abs)
	if !ok {
		return abs
	}
	return filepath.ToSlash(rel)
}

// Contains reports whether abs is the root or lies under it. It looks at the name only: resolve it first.
func (w *Workspace) Contains(abs string) bool {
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
		return "", fmt.Errorf("expanding %s: %w", path, err)
	}
	return home + path[1:], nil
}

// resolve takes one name at a time, as the kernel does: cleaning first would get "link/.." wrong.
func resolve(base, path string) (string, error) {
	current, pending := split(base, path)
	for links := 0; len(pending) > 0; {
		next := filepath.Join(current, pending[0])
		pending = pending[1:]
		target, isLink := readLink(next)
		if !isLink {
			current = next
			continue
		}
		if links++; links > maxLinks {
			return "", fmt.Errorf("%s leads through a cycle of symbolic links", path)
		}
		var names []string
		current, names = split(current, target)
		pending = append(names, pending...)
	}
	if runtime.GOOS == "windows" {
		return longName(current), nil
	}
	return current, nil
}

// split returns the folder where path starts, and its names.
func split(base, path string) (string, []string) {
	path = filepath.FromSlash(path)
	volume := filepath.VolumeName(path)
	path = path[len(volume):]
	if volume != "" {
		base = volume + string(filepath.Separator)
	} else if strings.HasPrefix(path, string(filepath.Separator)) {
		base = filepath.VolumeName(base) + string(filepath.Separator)
	}
	return base, strings.FieldsFunc(path, func(r rune) bool { return r == filepath.Separator })
}

func readLink(path string) (string, bool) {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 { // a Windows junction is irregular
		return "", false
	}
	target, err := os.Readlink(path)
	return target, err == nil
}

// longName undoes Windows' short names (PROGRA~1) and letter case in the part of path that exists.
func longName(path string) string {
	if long, err := filepath.EvalSymlinks(path); err == nil {
		return long
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(longName(parent), filepath.Base(path))
}
