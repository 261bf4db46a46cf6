//go:build !windows

package search

import (
	"errors"
	"io"
	"syscall"
)

// descriptor is a bare open file. os.Open spends five more system calls on each, which a search of small files feels.
type descriptor int

func open(path string) (io.ReadCloser, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
		if !errors.Is(err, syscall.EINTR) {
			return descriptor(fd), err
		}
	}
}

func (d descriptor) Read(into []byte) (int, error) {
	for {
		n, err := syscall.Read(int(d), into)
		if n == 0 && err == nil {
			return 0, io.EOF
		}
		if !errors.Is(err, syscall.EINTR) {
			return max(n, 0), err
		}
	}
}

func (d descriptor) Close() error { return syscall.Close(int(d)) }
