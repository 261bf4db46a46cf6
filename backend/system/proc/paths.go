package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// within reports whether path is folder or lies under it.
func within(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}

func withinAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(folder, path) })
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// resolver is resolved for many paths at one moment. It looks at each folder that they share only once.
type resolver map[string]string

func (r resolver) of(path string) string {
	parent := filepath.Dir(path)
	if !filepath.IsAbs(path) || parent == path || filepath.Clean(path) != path {
		return resolved(path)
	}
	if r[path] == "" {
		r[path] = filepath.Join(r.of(parent), filepath.Base(path))
		if info, err := os.Lstat(r[path]); err == nil && info.Mode()&(os.ModeSymlink|os.ModeIrregular) != 0 {
			r[path] = resolved(r[path])
		}
	}
	return r[path]
}

// pathFrom resolves a path as it is written in a file or a message.
func pathFrom(dir, written string) string {
	if written = strings.TrimSpace(written); !filepath.IsAbs(written) {
		written = filepath.Join(dir, written)
	}
	return resolved(filepath.Clean(written))
}

// smallFile returns a settings file's text, or "" for anything else, such as a pipe that would never end.
func smallFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}
