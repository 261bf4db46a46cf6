package checkpoint

import (
	"os"
	"path/filepath"
)

type folder string

// openFolder gives a stamp that matches nothing, because not every Windows disk updates a folder's time.
func openFolder(abs string) (folder, stamp, error) {
	now, err := lstat(abs)
	now.Changed = 1<<63 - 1
	return folder(abs), now, err
}

func (folder) close() {}

func (f folder) stat(name string) (stamp, error) { return lstat(filepath.Join(string(f), name)) }

func lstat(abs string) (stamp, error) {
	info, err := os.Lstat(abs)
	if err != nil {
		return stamp{}, err
	}
	modified := info.ModTime().UnixNano()
	return stamp{Size: info.Size(), Modified: modified, Changed: modified, Mode: info.Mode()}, nil
}
