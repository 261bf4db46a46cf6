// Package realpath follows the links in a path, also where its end does not exist.
package realpath

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"loopagent/backend/base/phrase"
)

// maxLinks bounds the links followed for one path, which ends a cycle.
const maxLinks = 40

// Of resolves a path that starts at base.
// It takes one name at a time, as the kernel does: cleaning first would get "link/.." wrong.
func Of(base, path string) (string, error) {
	current, pending := split(base, path)
	for links := 0; len(pending) > 0; {
		next := filepath.Join(current, pending[0])
		pending = pending[1:]
		target, isLink := ReadLink(next)
		if !isLink {
			current = next
			continue
		}
		if links++; links > maxLinks {
			return "", phrase.Errorf("files.linkCycle", "%s leads through a cycle of symbolic links", path)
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

// ReadLink returns the target of a link, and reports whether path is one.
func ReadLink(path string) (string, bool) {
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
