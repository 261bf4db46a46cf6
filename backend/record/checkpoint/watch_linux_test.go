package checkpoint

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/folder"
)

// twins is two savers of one workspace, of which only the first watches it.
type twins struct {
	root, outside     filetest.Dir
	watching, looking *Saver
}

func newTwins(t *testing.T, files map[string]string) twins {
	t.Helper()
	w := twins{root: filetest.New(t, files), outside: filetest.New(t, nil)}
	open := func(watchFrom int64) *Saver {
		files, err := folder.Open(string(w.root))
		filetest.Must(t, err)
		store := New(t.TempDir())
		store.WatchFrom = watchFrom
		saver, err := store.Open(files, "run", "")
		filetest.Must(t, err)
		_, err = saver.Scan(t.Context(), true)
		filetest.Must(t, err)
		return saver
	}
	w.watching, w.looking = open(0), open(1<<40)
	for range scansBeforeWatching {
		w.agree(t, t)
	}
	dir, _, err := openFolder(string(w.root))
	filetest.Must(t, err)
	defer dir.close()
	if w.watching.watcher == nil || !w.watching.watcher.covers(dir) {
		t.Skip("this kernel or disk cannot be watched")
	}
	return w
}

func (w twins) close(t *testing.T) {
	filetest.Must(t, errors.Join(w.watching.Close(), w.looking.Close()))
}

func (w twins) agree(t *testing.T, judge interface{ Fatalf(string, ...any) }) {
	watched, err := w.watching.Scan(t.Context(), false)
	filetest.Must(t, err)
	full, err := w.looking.Scan(t.Context(), false)
	filetest.Must(t, err)
	if watched != full {
		missed, _ := w.looking.Diff(watched, full)
		judge.Fatalf("the scans differ: %v", missed)
	}
	if watched, full := w.watching.Survey(nil), w.looking.Survey(nil); !maps.Equal(watched.stamps, full.stamps) {
		judge.Fatalf("the surveys differ: %v, %v", watched, full)
	}
}

// settle scans until the watching saver passes over everything, so that only its watcher can tell of the next change.
func (w twins) settle(t *testing.T, judge interface{ Fatalf(string, ...any) }) {
	for tries := 0; !w.watching.root.quiet; tries++ {
		if w.agree(t, judge); tries > 1000 {
			judge.Fatalf("the workspace never became quiet")
		}
	}
}

// writeMapped changes a file's first byte through a map, and returns what lets go of the file.
func writeMapped(path string, keep string) (release func()) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return func() {}
	}
	var first [1]byte // not read through the map: on tmpfs, a write that follows such a read leaves the file's times alone
	if _, err := file.Read(first[:]); err != nil {
		return func() { _ = file.Close() }
	}
	data, _ := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	data[0] = first[0] + 1
	unmap, shut := func() { _ = unix.Munmap(data) }, func() { _ = file.Close() }
	switch keep {
	case "the map":
		shut()
		return unmap
	case "the descriptor":
		unmap()
		return shut
	default:
		unmap()
		shut()
		return func() {}
	}
}

func TestAWatchedScanAlwaysAgreesWithAFullOne(t *testing.T) {
	paths := []string{"f", "a/f", "a/b/f", "a/b/g", "c/b/f", "c/x.log", "a", "a/b", "c", "c/b"}
	newTwins(t, nil).close(t) // skips, if need be, before the property starts
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		filetest.Must(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, func(r *rapid.T) {
		w := newTwins(t, map[string]string{"f": "1", "a/f": "2", "a/b/f": "3", "a/b/g": "4", "c/b/f": "5"})
		defer w.close(t)
		pick := func() string { return w.root.At(rapid.SampledFrom(paths).Draw(r, "path")) }
		write := func(path, text string) {
			_ = os.MkdirAll(filepath.Dir(path), 0o755)
			_ = os.WriteFile(path, []byte(text), 0o644)
		}
		for round := range 2 {
			w.settle(t, r)
			var held []func()
			for step := range rapid.IntRange(1, 3).Draw(r, "steps") {
				text, elsewhere := fmt.Sprint(round, step), w.outside.At(fmt.Sprint(round, step))
				actions := map[string]func(){
					"write":    func() { write(pick(), text) },
					"remove":   func() { _ = os.RemoveAll(pick()) },
					"rename":   func() { _ = os.Rename(pick(), pick()) },
					"swap":     func() { _ = unix.Renameat2(unix.AT_FDCWD, pick(), unix.AT_FDCWD, pick(), unix.RENAME_EXCHANGE) },
					"chmod":    func() { _ = os.Chmod(pick(), 0o700) },
					"link":     func() { _ = os.Link(pick(), pick()) },
					"ignore":   func() { write(filepath.Join(filepath.Dir(pick()), ".gitignore"), []string{"*.log", "b", "*"}[step]) },
					"symlink":  func() { _ = os.Symlink("f", pick()) },
					"truncate": func() { _ = os.Truncate(pick(), 0) },
					"replace with a folder": func() {
						path := pick()
						_ = os.RemoveAll(path)
						write(filepath.Join(path, "b", "f"), text)
					},
					"change while it is outside": func() {
						if path := pick(); os.Rename(path, elsewhere) == nil {
							write(elsewhere, text)
							write(filepath.Join(elsewhere, "b", "f"), text)
							_ = os.Rename(elsewhere, path)
						}
					},
					"close for a while": func() {
						if file, err := os.Open(pick()); err == nil {
							_ = file.Chmod(rapid.SampledFrom([]os.FileMode{0, 0o400, 0o100}).Draw(r, "mode"))
							held = append(held, func() { _, _ = file.Chmod(0o755), file.Close() })
						}
					},
					"nest a repository": func() { write(filepath.Join(pick(), ".git", "HEAD"), text) },
					"scan":              func() { w.agree(t, r) },
					"lose track":        w.watching.stopWatching,
					"cancel a scan": func() {
						ctx, cancel := context.WithCancel(t.Context())
						cancel()
						_, _ = w.watching.Scan(ctx, false)
						_, _ = w.looking.Scan(ctx, false)
					},
					"write through a link that is gone again": func() {
						_ = os.Link(pick(), elsewhere)
						write(elsewhere, text)
						_ = os.Remove(elsewhere)
					},
					"write through a map": func() {
						held = append(held, writeMapped(pick(), rapid.SampledFrom([]string{"the map", "the descriptor", ""}).Draw(r, "keep")))
					},
				}
				actions[rapid.SampledFrom(slices.Sorted(maps.Keys(actions))).Draw(r, "action")]()
			}
			w.agree(t, r)
			for _, release := range held {
				release()
			}
			w.agree(t, r)
		}
	})
}

func TestFoldersThatChangePlacesTakeAllBeneathThemAlong(t *testing.T) {
	w := newTwins(t, map[string]string{"a/b/c/f": "1", "z/b/c/f": "2"})
	defer w.close(t)
	w.settle(t, t)
	filetest.Must(t, unix.Renameat2(unix.AT_FDCWD, w.root.At("a"), unix.AT_FDCWD, w.root.At("z"), unix.RENAME_EXCHANGE))
	w.agree(t, t)
}

func TestAMapThatAnotherProgramKeepsIsSeen(t *testing.T) {
	const script = `
import ctypes, mmap, os, sys, threading
def hold(state):
    while state not in open('/proc/self/stat').read(): pass
    f = open('a/b/data', 'r+b')
    m = mmap.mmap(f.fileno(), 1)
    m[0] = 49
    print(flush=True)
    sys.stdin.read()
    os._exit(0)
`
	for name, start := range map[string]string{
		"on its main thread":              "hold('')",
		"after its main thread has ended": "threading.Thread(target=hold, args=[') Z ']).start()\nctypes.CDLL(None).pthread_exit(0)",
	} {
		t.Run(name, func(t *testing.T) {
			w := newTwins(t, map[string]string{"a/b/data": "0"})
			defer w.close(t)
			w.settle(t, t)
			holder := exec.CommandContext(t.Context(), "python3", "-c", script+start)
			holder.Dir = string(w.root)
			input, _ := holder.StdinPipe()
			output, _ := holder.StdoutPipe()
			filetest.Must(t, holder.Start())
			_, err := output.Read(make([]byte, 1))
			filetest.Must(t, err)
			w.agree(t, t)
			filetest.Must(t, errors.Join(input.Close(), holder.Wait()))
		})
	}
}

func queueLength(t *testing.T) int {
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	filetest.Must(t, err)
	length, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return length
}

func TestAfterAnOverflowTheScanIsAFullOneAndWatchingResumes(t *testing.T) {
	w := newTwins(t, map[string]string{"a/1": "", "a/2": "", "b/late": ""})
	defer w.close(t)
	w.settle(t, t)
	for i := range queueLength(t) + 1 {
		filetest.Must(t, os.Chmod(w.root.At("a/"+strconv.Itoa(1+i%2)), 0o600))
	}
	w.root.Write(t, map[string]string{"b/late": "unheard"})
	w.agree(t, t)
	w.settle(t, t)
}

func TestALogThatGrowsLineByLineCausesNoOverflow(t *testing.T) {
	w := newTwins(t, map[string]string{"a/log": ""})
	defer w.close(t)
	w.settle(t, t)
	log, err := os.OpenFile(w.root.At("a/log"), os.O_WRONLY, 0)
	filetest.Must(t, err)
	for range queueLength(t) {
		_, err = log.WriteString("line\n")
		filetest.Must(t, err)
	}
	filetest.Must(t, log.Close())
	if w.agree(t, t); w.watching.watcher == nil {
		t.Fatal("watching has ended")
	}
}

func TestWhatAClosedFolderHidFromANewWatcherIsLookedAtAgain(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("no folder is closed to root")
	}
	w := newTwins(t, map[string]string{"a/b/f": "1"})
	defer w.close(t)
	w.settle(t, t)
	filetest.Must(t, os.Chmod(w.root.At("a"), 0))
	w.watching.stopWatching()
	for w.watching.watcher == nil {
		w.agree(t, t)
	}
	filetest.Must(t, os.Chmod(w.root.At("a"), 0o755))
	w.root.Write(t, map[string]string{"a/b/f": "22"})
	w.agree(t, t)
}

func TestWatchesAreGivenBackAsSoonAsTheyRunOutAndTakenAgainOnceThereAreEnough(t *testing.T) {
	w := newTwins(t, map[string]string{"a/f": "1"})
	defer w.close(t)
	w.settle(t, t)
	others := w.watching.watcher.allowance
	w.watching.watches.Add(others)
	w.root.Write(t, map[string]string{"a/new": "2"})
	for range 10 {
		if w.agree(t, t); w.watching.watches.Load() != others {
			t.Fatal("watches are held that cannot be used")
		}
	}
	w.watching.watches.Add(-others)
	w.settle(t, t)
}

func TestAWatcherThatIsLostTimeAfterTimeIsStartedEverMoreRarely(t *testing.T) {
	w := newTwins(t, map[string]string{"a/f": "1"})
	defer w.close(t)
	starts := 0
	for range 100 {
		if w.agree(t, t); w.watching.watcher != nil {
			starts++
			w.watching.stopWatching()
		}
	}
	if starts < 2 || starts > 7 {
		t.Fatalf("it was started %d times in 100 scans", starts)
	}
}
