//go:build unix

package proc

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// mayWrite reports whether the person could write or make a path, with no sandbox.
func mayWrite(path string) bool {
	err := unix.Access(path, unix.W_OK)
	if errors.Is(err, unix.ENOENT) && path != filepath.Dir(path) {
		return mayWrite(filepath.Dir(path))
	}
	return err == nil
}

// diskOf tells apart the file systems on which paths lie, or would.
func diskOf(path string) any {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil && path != filepath.Dir(path) {
		return diskOf(filepath.Dir(path))
	}
	return stat.Dev
}
