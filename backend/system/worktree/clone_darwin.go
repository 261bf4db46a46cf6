package worktree

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

func clone(from, to string, _ fs.FileInfo) bool {
	return unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil
}
