package git

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// windowless keeps a console from flashing up over the window.
func windowless() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{HideWindow: true, CreationFlags: windows.CREATE_NO_WINDOW}
}
