package checkpoint

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A folder does not hear of writes to its files. The kernel folds an event only into a like one just before it, so with
// two listeners a growing log would soon overflow the queue.
const (
	folderEvents = unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
	fileEvents   = folderEvents | unix.IN_MODIFY | unix.IN_CLOSE_WRITE
)

// watcher knows in which folders something may have changed.
//
// It reads inotify itself, at the moment that it is asked: the kernel queues an event before the write returns, so
// nothing is still on its way. It watches each file and not only its folder, which would not hear of a write through
// another name. A write through a memory map raises no event until the file is closed, and holders stands in for that.
type watcher struct {
	events, mounts int
	holders        holders
	buffer         []byte
	// inUse counts the watches of all this program's runs, which take at most three quarters of the person's allowance.
	inUse     *atomic.Int64
	allowance int64

	mu      sync.Mutex
	byWatch map[watchID]*watched
	// byInode has several for a number where the workspace spans disks.
	byInode map[uint64][]*watched
	// spent is set once a watch could not be had.
	spent bool
}

// watched is a file or folder, and the nodes that it matters to.
type watched struct {
	inode uint64
	nodes []*node
}

// newWatcher returns nil if so many files cannot be watched.
func newWatcher(files int64, inUse *atomic.Int64) *watcher {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	limit, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if inUse.Load()+files > limit*3/4 {
		return nil
	}
	w := &watcher{
		inUse: inUse, allowance: limit * 3 / 4, buffer: make([]byte, 64<<10),
		byWatch: map[watchID]*watched{}, byInode: map[uint64][]*watched{},
	}
	var err error
	if w.mounts, err = unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0); err != nil {
		return nil
	}
	if namesInodes(w.mounts) {
		if w.events, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err == nil {
			return w
		}
	}
	_ = unix.Close(w.mounts)
	return nil
}

func (w *watcher) isSpent() bool { return w.spent }

func (w *watcher) close() {
	w.inUse.Add(-int64(len(w.byWatch)))
	_ = unix.Close(w.mounts)
	go func() { _ = unix.Close(w.events) }() // the kernel takes a while to let go of the watches
}

// covers reports whether every change to an open folder's disk passes through this kernel, under the inode numbers that stat gives.
func (*watcher) covers(dir openDir) bool {
	const zfs = 0x2fc12fc1
	var disk unix.Statfs_t
	local := []uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, zfs}
	return unix.Fstatfs(int(dir), &disk) == nil && slices.Contains(local, uint32(disk.Type))
}

// keep has a node hear of changes to what lies at a path, and reports whether it did so already. If not, a change may
// have slipped in since the caller looked.
func (w *watcher) keep(n *node, id *watchID, inode uint64, abs func() string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if known := w.byWatch[*id]; known != nil && known.inode == inode && slices.Contains(known.nodes, n) {
		return true
	}
	if w.spent = w.spent || w.inUse.Load() >= w.allowance; w.spent {
		return false
	}
	events := uint32(fileEvents)
	if id == &n.watch {
		events = folderEvents | unix.IN_ONLYDIR
	}
	added, err := unix.InotifyAddWatch(w.events, abs(), events|unix.IN_DONT_FOLLOW)
	if err != nil {
		w.spent = errors.Is(err, unix.ENOSPC)
		return false
	}
	*id = watchID(added)
	known := w.byWatch[*id]
	if known == nil {
		known = &watched{}
		w.byWatch[*id] = known
		w.inUse.Add(1)
	}
	known.inode = inode
	if !slices.Contains(known.nodes, n) {
		known.nodes = append(known.nodes, n)
	}
	if !slices.Contains(w.byInode[inode], known) {
		w.byInode[inode] = append(w.byInode[inode], known)
	}
	return false
}

// rouse ends the quiet of each node in which something may have changed. It reports false if it has lost track.
func (w *watcher) rouse() bool {
	mounted, err := unix.Poll([]unix.PollFd{{Fd: int32(w.mounts), Events: unix.POLLPRI}}, 0)
	if mounted > 0 || err != nil && !errors.Is(err, unix.EINTR) {
		return false
	}
	// In this order, a file that is closed meanwhile is met in one or the other.
	held, ok := w.holders.inodes()
	if !ok {
		return false
	}
	for _, inode := range held {
		for _, known := range w.byInode[inode] {
			known.rouse()
		}
	}
	for {
		size, err := unix.Read(w.events, w.buffer)
		if err != nil {
			return errors.Is(err, unix.EAGAIN)
		}
		for event := w.buffer[:size]; len(event) > 0; event = event[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(event[12:]):] {
			id, mask := watchID(binary.NativeEndian.Uint32(event)), binary.NativeEndian.Uint32(event[4:])
			if mask&unix.IN_Q_OVERFLOW != 0 {
				return false
			}
			if known := w.byWatch[id]; known != nil {
				known.rouse()
				if mask&unix.IN_IGNORED != 0 {
					w.forget(id, known)
				}
			}
		}
		if size < len(w.buffer)/2 { // that was all; a busy writer must not hold us here
			return true
		}
	}
}

func (w *watcher) forget(id watchID, known *watched) {
	delete(w.byWatch, id)
	w.inUse.Add(-1)
	w.byInode[known.inode] = slices.DeleteFunc(w.byInode[known.inode], func(other *watched) bool { return other == known })
	if len(w.byInode[known.inode]) == 0 {
		delete(w.byInode, known.inode)
	}
}

func (d *watched) rouse() {
	for _, n := range d.nodes {
		for ; n != nil; n = n.parent {
			n.quiet = false
		}
	}
}
