package checkpoint

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

type openDir string

// openFolder gives a stamp that matches nothing, because not every Windows disk updates a folder's time.
func openFolder(abs string) (openDir, stamp, error) {
	now, err := lstat(abs)
	now.Changed = 1<<63 - 1
	return openDir(abs), now, err
}

func (openDir) close() {}

func (f openDir) stat(name string) (stamp, error) { return lstat(filepath.Join(string(f), name)) }

func lstat(abs string) (stamp, error) {
	info, err := os.Lstat(abs)
	if err != nil {
		return stamp{}, err
	}
	modified := info.ModTime().UnixNano()
	return stamp{Size: info.Size(), Modified: modified, Changed: modified, Mode: info.Mode()}, nil
}

// hasRoom reports whether the disk of a folder has so many bytes free, or will not say.
func hasRoom(dir string, size int64) bool {
	var free uint64
	name, err := windows.UTF16PtrFromString(dir)
	return err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil || free >= uint64(size)
}
