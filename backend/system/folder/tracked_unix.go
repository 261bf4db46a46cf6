//go:build unix

package folder

import "syscall"

func windowless() *syscall.SysProcAttr { return nil }
