//go:build !linux

package textfile

import (
	"io/fs"
	"os"
)

// mayWrite leaves the answer to the write itself.
func mayWrite(string) bool { return true }

// mayReplace is false, because macOS and Windows keep access lists and streams that a new file would not get.
func mayReplace(fs.FileInfo) bool { return false }

func standIn(*os.File, string, fs.FileInfo) bool { return false }
