package textfile

import (
	"io/fs"
	"maps"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func mayWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }

// mayReplace is false for a file with other names.
func mayReplace(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink == 1
}

// standIn gives a new file all that is kept about the old one, and reports whether the two are then alike.
// Access lists are among the extended attributes.
func standIn(file *os.File, path string, old fs.FileInfo) bool {
	stat, ok := old.Sys().(*syscall.Stat_t)
	if !ok || file.Chown(int(stat.Uid), int(stat.Gid)) != nil || file.Chmod(old.Mode()) != nil {
		return false
	}
	wanted, ok := attributes(path)
	for name, value := range wanted {
		_ = unix.Setxattr(file.Name(), name, []byte(value), 0) // the comparison decides
	}
	got, _ := attributes(file.Name())
	return ok && maps.Equal(wanted, got) && flags(path) == flags(file.Name())
}

func attributes(path string) (all map[string]string, ok bool) {
	const most = 64 << 10 // the kernel's limit, for the list and for each value
	buffer := make([]byte, most)
	size, err := unix.Listxattr(path, buffer)
	if err != nil {
		return nil, err == unix.ENOTSUP
	}
	all = map[string]string{}
	for name := range strings.FieldsFuncSeq(string(buffer[:size]), func(r rune) bool { return r == 0 }) {
		if size, err = unix.Getxattr(path, name, buffer); err != nil {
			return nil, false
		}
		all[name] = string(buffer[:size])
	}
	return all, true
}

// flags returns what chattr sets.
func flags(path string) uint32 {
	file, _, err := OpenRegular(path)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	set, _ := unix.IoctlGetUint32(int(file.Fd()), unix.FS_IOC_GETFLAGS)
	return set
}
