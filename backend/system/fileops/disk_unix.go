//go:build !windows

package fileops

import "syscall"

const errOtherDisk = syscall.EXDEV
