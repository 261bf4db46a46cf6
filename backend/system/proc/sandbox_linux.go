package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"loopagent/backend/base/phrase"
)

// SandboxName names the system's sandbox, or is empty if it has none.
func SandboxName() string {
	// The first version forbids every move between folders, which breaks package managers.
	if landlockVersion() >= 2 {
		return "Landlock"
	}
	return ""
}

func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// startConfined restricts one thread and forks from it, which costs far less than starting a helper program.
// Landlock libraries restrict every thread, so the three system calls are made here.
func startConfined(cmd *exec.Cmd, w *walls) error {
	rules, err := ruleset(w)
	if err != nil {
		return phrase.Errorf("sandbox.making", "making the sandbox: %w", err)
	}
	defer func() { _ = unix.Close(rules) }()
	return onSpareThread(func() error {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return phrase.Errorf("sandbox.entering", "entering the sandbox: %w", err)
		}
		if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(rules), 0, 0); errno != 0 {
			return phrase.Errorf("sandbox.entering", "entering the sandbox: %w", errno)
		}
		if w.offline {
			if err := cutNetwork(); err != nil {
				return phrase.Errorf("sandbox.offline",
					"this system cannot turn the network off (%w); turn it back on in the settings", err)
			}
		}
		return cmd.Start()
	})
}

// onSpareThread runs work on a thread that ends afterwards. The main thread cannot end, so it is held while another is found.
func onSpareThread(work func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			defer runtime.UnlockOSThread()
			result <- onSpareThread(work)
			return
		}
		result <- work()
	}()
	return <-result
}

func ruleset(w *walls) (int, error) {
	version := landlockVersion()
	var onFiles uint64 = unix.LANDLOCK_ACCESS_FS_WRITE_FILE
	if version >= 3 {
		onFiles |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	onFolders := onFiles | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM
	attr := unix.LandlockRulesetAttr{Handled_access_fs: onFolders | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR}
	if len(w.unreadable) > 0 {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_READ_FILE
	}
	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return 0, errno
	}
	devices := []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm"}
	links := resolver{}
	for _, path := range slices.Concat(w.writable, devices) {
		grant(rules, links.of(path), onFiles, onFolders)
	}
	if len(w.unreadable) > 0 {
		for _, path := range append(allBut("/", w.unreadable), w.readable...) {
			grant(rules, path, unix.LANDLOCK_ACCESS_FS_READ_FILE, unix.LANDLOCK_ACCESS_FS_READ_FILE)
		}
	}
	return int(rules), nil
}

// grant does not follow a link, whose target has the rights of its own place. A rule that fails leaves its path closed.
func grant(rules uintptr, path string, onFile, onFolder uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer func() { _ = unix.Close(fd) }()
	rule := unix.LandlockPathBeneathAttr{Allowed_access: onFile, Parent_fd: int32(fd)}
	if stat := (unix.Stat_t{}); unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		rule.Allowed_access = onFolder
	}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules, unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
}

// allBut covers a tree, less some paths in it, with as few whole trees as can be: Landlock can only grant.
func allBut(root string, closed []string) (trees []string) {
	closed = slices.DeleteFunc(slices.Clone(closed), func(path string) bool { return !within(root, path) })
	if len(closed) == 0 {
		return []string{root}
	}
	if slices.Contains(closed, root) {
		return nil
	}
	entries, err := os.ReadDir(root)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if err != nil { // a folder such as /home may only be passed through
		for _, path := range closed {
			rest, _ := filepath.Rel(root, path)
			names = append(names, strings.Split(rest, "/")[0])
		}
	}
	for _, name := range slices.Compact(names) {
		trees = append(trees, allBut(filepath.Join(root, name), closed)...)
	}
	return trees
}

func environmentOf(pid int) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return data
}
