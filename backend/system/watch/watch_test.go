//go:build !windows

package watch

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/textfile"
)

func TestTheWatcherReportsChangesWithOrWithoutTheSystem(t *testing.T) {
	system, err := fsnotify.NewWatcher()
	filetest.Must(t, err)
	for name, source := range map[string]*fsnotify.Watcher{"notified": system, "polled": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filetest.New(t, map[string]string{"dir/a": "", "other/open": "", "link": "->other/open"})
			changes := make(chan []string, 100)
			watcher := newWatcher(source, func(paths []string) { changes <- paths })
			defer watcher.Close()
			watcher.Set([]string{dir.At("dir"), dir.At("link"), dir.At("later")})
			expect := func(name string) {
				t.Helper()
				for timeout := time.After(time.Minute); ; {
					select {
					case paths := <-changes:
						if slices.Contains(paths, dir.At(name)) {
							return
						}
					case <-timeout:
						t.Fatalf("no change of %s was reported", name)
					}
				}
			}
			filetest.Must(t, textfile.Write(dir.At("other/open"), []byte("replaced"), ""))
			expect("link")
			filetest.Must(t, os.Mkdir(dir.At("later"), 0o755))
			expect("later")
			filetest.Must(t, os.Remove(dir.At("dir/a")))
			expect("dir")
		})
	}
}

func TestAFileIsReportedWhenAFolderFarAboveItMoves(t *testing.T) {
	dir := filetest.New(t, map[string]string{"app/a/b/file": ""})
	changes := make(chan []string, 100)
	watcher := New(func(paths []string) { changes <- paths })
	defer watcher.Close()
	expect := func(name string) {
		t.Helper()
		select {
		case paths := <-changes:
			if !slices.Equal(paths, []string{dir.At(name)}) {
				t.Fatalf("got %q", paths)
			}
		case <-time.After(time.Minute):
			t.Fatalf("no change of %s was reported", name)
		}
	}
	watcher.Set([]string{dir.At("app/a/b/file")})
	filetest.Must(t, os.Rename(dir.At("app"), dir.At("old")))
	expect("app/a/b/file")
	watcher.Set([]string{dir.At("old/a/b/file")})
	dir.Write(t, map[string]string{"old/a/b/file": "edited"})
	expect("old/a/b/file")
}
