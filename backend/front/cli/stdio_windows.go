package cli

import (
	"io"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Windows has no SIGPIPE and no job control.

// settleIn has a console obey the codes for colours and the cursor, which the older one does only when asked.
func settleIn() {
	for _, stream := range []windows.Handle{windows.Stdout, windows.Stderr} {
		var mode uint32
		if windows.GetConsoleMode(stream, &mode) == nil {
			_ = windows.SetConsoleMode(stream, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
		}
	}
}

func inBackground(any) bool { return false }

func suspend() {}

func awaitLine(*os.File) {}

// holdsInput reports whether a pipe or a file has bytes to be read. It takes none, and never waits.
func holdsInput(file *os.File) bool {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		at, err := file.Seek(0, io.SeekCurrent)
		return err == nil && at < info.Size()
	}
	var count uint32
	peek := windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe")
	ok, _, _ := peek.Call(file.Fd(), 0, 0, 0, uintptr(unsafe.Pointer(&count)), 0)
	return ok != 0 && count > 0
}
