package checkpoint

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// holders finds the files that running programs can write through a memory map. It sees only programs of this user.
type holders map[string]holder

type holder struct {
	// faults names the process and counts its page faults. The first write to a mapped page is one, so while this stays
	// the same, it has written to no file but those that it held.
	faults string
	inodes []uint64
}

// inodes lists the files that are open for writing, or mapped to be shared.
func (h *holders) inodes() (all []uint64, ok bool) {
	pids, err := namesIn("/proc")
	now := make(holders, len(pids))
	for _, pid := range pids {
		if pid[0] < '0' || pid[0] > '9' {
			continue
		}
		// See proc_pid_stat(5): after the name come the state, and at 7, 9, 17, 19 and 20 the minor and major faults,
		// the threads, the start and the size. The size is the main thread's, and zero once that has ended.
		stat := readSmall("/proc/" + pid + "/stat")
		fields := strings.SplitN(stat[strings.LastIndexByte(stat, ')')+1:], " ", 23)
		if len(fields) < 23 || (fields[21] == "0" && fields[18] == "1") { // gone, or a part of the kernel
			continue
		}
		process := (*h)[pid]
		if faults := fields[8] + " " + fields[10] + " " + fields[20]; faults != process.faults {
			process = holder{faults, heldBy(pid)}
			if fields[21] == "0" {
				threads, _ := namesIn("/proc/" + pid + "/task")
				for _, thread := range threads {
					process.inodes = append(process.inodes, heldBy(pid+"/task/"+thread)...)
				}
			}
		}
		now[pid], all = process, append(all, process.inodes...)
	}
	*h = now
	return all, err == nil
}

// heldBy reads the descriptors first, since a file is opened, then mapped, and may then be closed.
func heldBy(pid string) (inodes []uint64) {
	add := func(number string) {
		if inode, _ := strconv.ParseUint(number, 10, 64); inode != 0 {
			inodes = append(inodes, inode)
		}
	}
	descriptors, _ := namesIn("/proc/" + pid + "/fd")
	for _, fd := range descriptors {
		var first [1]byte
		if size, _ := unix.Readlink("/proc/"+pid+"/fd/"+fd, first[:]); size != 1 || first[0] != '/' {
			continue // a socket or the like, as most are
		}
		info := readSmall("/proc/" + pid + "/fdinfo/" + fd)
		if flags, _ := strconv.ParseUint(valueOf(info, "flags"), 8, 64); flags&unix.O_ACCMODE != unix.O_RDONLY {
			add(valueOf(info, "ino"))
		}
	}
	maps, _ := os.ReadFile("/proc/" + pid + "/maps")
	for line := range strings.Lines(string(maps)) {
		if fields := strings.SplitN(line, " ", 6); len(fields) == 6 && strings.HasSuffix(fields[1], "s") {
			add(fields[4])
		}
	}
	return inodes
}

// namesInodes reports whether the kernel says which file a descriptor of ours has, as it does from Linux 5.14 on.
func namesInodes(fd int) bool {
	return valueOf(readSmall("/proc/self/fdinfo/"+strconv.Itoa(fd)), "ino") != ""
}

func valueOf(info, key string) string {
	_, rest, _ := strings.Cut(info, "\n"+key+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func namesIn(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	return folder.Readdirnames(-1)
}

// readSmall returns the start of a file, with half the system calls of os.ReadFile.
func readSmall(path string) string {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = unix.Close(fd) }()
	var buffer [512]byte
	size, _ := unix.Read(fd, buffer[:])
	return string(buffer[:max(size, 0)])
}
