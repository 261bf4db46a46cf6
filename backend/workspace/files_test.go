//go:build !windows

package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

func TestWriteKeepsModesAndLinks(t *testing.T) {
	ws := tree(t, map[string]string{"run.sh": "old", "link": "->run.sh", "one": "a longer text", "dangling": "->new/target"})
	must(t, os.Chmod(ws.at("run.sh"), 0o750))
	must(t, os.Link(ws.at("one"), ws.at("two")))
	must(t, Write(ws.at("link"), []byte("new"), Hash([]byte("old"))))
	must(t, Write(ws.at("one"), []byte("both"), ""))
	must(t, Write(ws.at("dangling"), []byte("made"), Absent))
	holdsText(t, ws.at("run.sh"), "new")
	holdsText(t, ws.at("two"), "both")
	holdsText(t, ws.at("new/target"), "made")
	if info, _ := os.Stat(ws.at("run.sh")); info.Mode().Perm() != 0o750 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestWriteRefusesAChangedOrReadOnlyFile(t *testing.T) {
	ws := tree(t, map[string]string{"f": "theirs", "locked": "theirs"})
	must(t, os.Chmod(ws.at("locked"), 0o444))
	for _, c := range []struct {
		name, expect string
		cause        error
	}{{"f", Hash([]byte("mine")), ErrChanged}, {"f", Absent, ErrChanged}, {"gone", Hash(nil), ErrChanged}, {"locked", "", fs.ErrPermission}, {".", "", ErrNotRegular}} {
		if err := Write(ws.at(c.name), []byte("x"), c.expect); !errors.Is(err, c.cause) {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
	holdsText(t, ws.at("f"), "theirs")
	holdsText(t, ws.at("locked"), "theirs")
	if left, _ := os.ReadDir(ws.Root()); len(left) != 2 {
		t.Errorf("left behind: %v", left)
	}
}

func TestReadsAreBounded(t *testing.T) {
	ws := tree(t, map[string]string{"big": strings.Repeat("a line\r\n", MaxTextSize/7), "wide": "x" + strings.Repeat("订", 100_000) + "\nnext", "small": "a\nb\nc\n"})
	must(t, syscall.Mkfifo(ws.at("pipe"), 0o600))
	if _, err := ReadLines(ws.at("pipe"), 1, 1, 0); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a pipe: %v", err)
	}
	if _, err := Read(ws.at("big")); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a large file: %v", err)
	}
	if e, err := ReadLines(ws.at("big"), 100_000, 0, 21); err != nil || !slices.Equal(e.Lines, []string{"a line", "a line", "a line"}) || !e.More || e.Hash != "" {
		t.Errorf("got %+v, %v", e, err)
	}
	if e, _ := ReadLines(ws.at("wide"), 0, 0, 0); len(e.Lines) != 2 || len(e.Lines[0]) > MaxLineLength+50 || !strings.Contains(e.Lines[0], "订… [line cut") {
		t.Errorf("got %d lines", len(e.Lines))
	}
	if e, _ := ReadLines(ws.at("small"), 2, 2, 0); !slices.Equal(e.Lines, []string{"b", "c"}) || e.More || e.Total != 3 || e.Hash == "" {
		t.Errorf("got %+v", e)
	}
}

func TestCopyAndMoveNeverReplace(t *testing.T) {
	ws := tree(t, map[string]string{"d/f.txt": "data", "d/link": "->f.txt", "taken": "mine"})
	for _, operation := range []func(context.Context, string, string) error{Copy, Move} {
		if err := operation(t.Context(), ws.at("d/f.txt"), ws.at("taken")); !errors.Is(err, fs.ErrExist) {
			t.Errorf("onto a file: %v", err)
		}
		if err := operation(t.Context(), ws.at("d"), ws.at("d/inner")); err == nil {
			t.Error("a folder went into itself")
		}
	}
	holdsText(t, ws.at("taken"), "mine")
	must(t, Copy(t.Context(), ws.at("d"), FreeName(ws.at("d"))))
	must(t, Move(t.Context(), ws.at("d copy"), ws.at("e/f")))
	if target, _ := os.Readlink(ws.at("e/f/link")); target != "f.txt" {
		t.Errorf("the link leads to %q", target)
	}
	if usage, err := Size(t.Context(), ws.at("e")); err != nil || usage != (Usage{Bytes: 9, Files: 2, Folders: 1}) {
		t.Errorf("got %+v, %v", usage, err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Size(cancelled, ws.Root()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled size: %v", err)
	}
}

func TestTheTrashRestoresBesideANewFileOfTheSameName(t *testing.T) {
	ws, trash := tree(t, map[string]string{"a.txt": "first", "old": ""}), Trash{Dir: t.TempDir()}
	deleted, err := trash.Put(t.Context(), ws.at("a.txt"))
	must(t, err)
	must(t, Write(ws.at("a.txt"), []byte("second"), Absent))
	trash.Prune(time.Now().Add(-time.Hour))
	_, err = trash.Restore(t.Context(), deleted.ID)
	must(t, err)
	holdsText(t, ws.at("a copy.txt"), "first")
	holdsText(t, ws.at("a.txt"), "second")
	_, err = trash.Put(t.Context(), ws.at("old"))
	must(t, err)
	if trash.Prune(time.Now().Add(time.Hour)); len(trash.List()) != 0 {
		t.Error("pruning left something")
	}
}

func TestTheWatcherReportsChangesWithOrWithoutTheSystem(t *testing.T) {
	system, err := fsnotify.NewWatcher()
	must(t, err)
	for name, source := range map[string]*fsnotify.Watcher{"notified": system, "polled": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ws := tree(t, map[string]string{"dir/a": "", "other/open": "", "link": "->other/open"})
			changes := make(chan []string, 100)
			watcher := newWatcher(source, func(paths []string) { changes <- paths })
			defer watcher.Close()
			watcher.Set([]string{ws.at("dir"), ws.at("link"), ws.at("later")})
			expect := func(name string) {
				t.Helper()
				for timeout := time.After(time.Minute); ; {
					select {
					case paths := <-changes:
						if slices.Contains(paths, ws.at(name)) {
							return
						}
					case <-timeout:
						t.Fatalf("no change of %s was reported", name)
					}
				}
			}
			must(t, Write(ws.at("other/open"), []byte("replaced"), ""))
			expect("link")
			must(t, os.Mkdir(ws.at("later"), 0o755))
			expect("later")
			must(t, os.Remove(ws.at("dir/a")))
			expect("dir")
		})
	}
}
