package worktree

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// clone copies inside the kernel, which shares blocks where the file system can. It takes a third fewer system calls
// than package os, and those are most of the time that a small file takes.
func clone(from, to string, info fs.FileInfo) bool {
	source, err := unix.Open(from, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(source) }()
	target, err := unix.Open(to, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(info.Mode().Perm()))
	if err != nil {
		return false
	}
	// Asking for a byte more than it had shows in one call that the file is whole, and has not grown.
	copied, err := unix.CopyFileRange(source, nil, target, nil, int(info.Size())+1, 0)
	modified := unix.NsecToTimespec(info.ModTime().UnixNano())
	if closed := unix.Close(target); err != nil || closed != nil || int64(copied) != info.Size() ||
		unix.UtimesNano(to, []unix.Timespec{modified, modified}) != nil {
		_ = unix.Unlink(to)
		return false
	}
	return true
}
