// Package atomicfile replaces a file so that a reader, or a crash, sees the old content or the new and never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// TempPrefix starts the name of the temporary file that Write puts beside its target.
const TempPrefix = ".loopagent-tmp-"

// Write replaces path with data, and reaches the disk before it returns. It does not follow a link at path.
func Write(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, true)
}

// WriteUnsynced is Write without the wait for the disk: atomic if the program dies, but not if the power does.
func WriteUnsynced(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, false)
}

func write(path string, data []byte, mode fs.FileMode, sync bool) error {
	temp, err := os.CreateTemp(filepath.Dir(path), TempPrefix+"*")
	if err != nil {
		return named(err, path)
	}
	_, err = temp.Write(data)
	if err == nil {
		err = temp.Chmod(mode)
	}
	if err == nil && sync {
		err = temp.Sync()
	}
	if closeErr := temp.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return named(err, path)
	}
	return nil
}

// rename tries for two seconds on Windows, where a virus scanner or an indexer holds a new file for a moment.
func rename(from, to string) error {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	for wait := time.Millisecond; ; wait *= 2 {
		err := os.Rename(from, to)
		held := runtime.GOOS == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation))
		if !held || wait > 2*time.Second {
			return err
		}
		time.Sleep(wait)
	}
}

// named puts the target in place of the temporary name, which means nothing to a reader of the error.
func named(err error, path string) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
