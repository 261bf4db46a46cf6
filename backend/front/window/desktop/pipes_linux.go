package desktop

import (
	"os"
	"strconv"
	"syscall"
)

// sealPipes keeps children from inheriting any pipe that is open now, other than the standard three.
func sealPipes() {
	open, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		var stat syscall.Stat_t
		fd, err := strconv.Atoi(entry.Name())
		if err == nil && fd > 2 && syscall.Fstat(fd, &stat) == nil && stat.Mode&syscall.S_IFMT == syscall.S_IFIFO {
			syscall.CloseOnExec(fd)
		}
	}
}
