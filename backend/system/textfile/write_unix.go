//go:build !windows

package textfile

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func mayWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }

func hasOtherNames(_ string, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

func copyOwner(file *os.File, from fs.FileInfo) bool {
	stat, ok := from.Sys().(*syscall.Stat_t)
	return !ok || file.Chown(int(stat.Uid), int(stat.Gid)) == nil
}
