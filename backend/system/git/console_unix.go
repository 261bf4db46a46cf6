//go:build unix

package git

import "syscall"

func windowless() *syscall.SysProcAttr { return nil }
