package fileops

import "syscall"

const errOtherDisk = syscall.Errno(17) // ERROR_NOT_SAME_DEVICE
