package desktop

import (
	"os"

	"golang.org/x/sys/windows"
)

// AttachConsole lets a windowed program print in the console that started it. What was redirected stays so.
func AttachConsole() {
	const parentProcess = uintptr(^uint32(0))
	if ok, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("AttachConsole").Call(parentProcess); ok == 0 {
		return
	}
	for _, stream := range []**os.File{&os.Stdout, &os.Stderr} {
		if _, err := (*stream).Stat(); err == nil {
			continue
		}
		if console, err := os.OpenFile("CONOUT$", os.O_RDWR, 0); err == nil {
			*stream = console
		}
	}
}

// DetachConsole keeps the window from ending with that console.
func DetachConsole() {
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("FreeConsole").Call()
}
