//go:build unix

package checkpoint

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// openDir is an open directory. Asking it for a name spares the kernel the walk from the root, which is most of a scan.
type openDir int

func openFolder(abs string) (openDir, stamp, error) {
	fd, err := unix.Open(abs, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, stamp{}, err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		_ = unix.Close(fd)
		return 0, stamp{}, err
	}
	return openDir(fd), stampOf(&stat), nil
}

func (f openDir) close() { _ = unix.Close(int(f)) }

func (f openDir) stat(name string) (stamp, error) {
	var stat unix.Stat_t
	err := unix.Fstatat(int(f), name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	return stampOf(&stat), err
}

func lstat(abs string) (stamp, error) { return openDir(unix.AT_FDCWD).stat(abs) }

func stampOf(stat *unix.Stat_t) stamp {
	mode := fs.FileMode(stat.Mode & 0o777)
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return stamp{
		Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino, Mode: mode,
		Links: uint64(stat.Nlink), //nolint:unconvert // its width differs between systems
	}
}

// hasRoom reports whether the disk of a folder has so many bytes free, or will not say.
func hasRoom(dir string, size int64) bool {
	var disk unix.Statfs_t
	return unix.Statfs(dir, &disk) != nil || disk.Blocks == 0 || disk.Bavail*uint64(disk.Bsize) >= uint64(size)
}
