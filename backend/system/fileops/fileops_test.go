//go:build !windows

package fileops

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

func TestCopyAndMoveNeverReplace(t *testing.T) {
	dir := filetest.New(t, map[string]string{"d/f.txt": "data", "d/link": "->f.txt", "taken": "mine"})
	for _, operation := range []func(context.Context, string, string) error{Copy, Move} {
		if err := operation(t.Context(), dir.At("d/f.txt"), dir.At("taken")); !errors.Is(err, fs.ErrExist) {
			t.Errorf("onto a file: %v", err)
		}
		if err := operation(t.Context(), dir.At("d"), dir.At("d/inner")); err == nil {
			t.Error("a folder went into itself")
		}
	}
	filetest.Holds(t, dir.At("taken"), "mine")
	filetest.Must(t, Copy(t.Context(), dir.At("d"), FreeName(dir.At("d"))))
	filetest.Must(t, Move(t.Context(), dir.At("d copy"), dir.At("e/f")))
	if target, _ := os.Readlink(dir.At("e/f/link")); target != "f.txt" {
		t.Errorf("the link leads to %q", target)
	}
	if usage, err := folder.Size(t.Context(), dir.At("e")); err != nil || usage != (folder.Usage{Bytes: 9, Files: 2, Folders: 1}) {
		t.Errorf("got %+v, %v", usage, err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := folder.Size(cancelled, dir.At("")); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled size: %v", err)
	}
}

func TestTheTrashRestoresBesideANewFileOfTheSameName(t *testing.T) {
	dir, trash := filetest.New(t, map[string]string{"a.txt": "first", "old": ""}), Trash{Dir: t.TempDir()}
	deleted, err := trash.Put(t.Context(), dir.At("a.txt"))
	filetest.Must(t, err)
	filetest.Must(t, textfile.Write(dir.At("a.txt"), []byte("second"), textfile.Absent))
	trash.Prune(time.Now().Add(-time.Hour))
	_, err = trash.Restore(t.Context(), deleted.ID)
	filetest.Must(t, err)
	filetest.Holds(t, dir.At("a copy.txt"), "first")
	filetest.Holds(t, dir.At("a.txt"), "second")
	_, err = trash.Put(t.Context(), dir.At("old"))
	filetest.Must(t, err)
	if trash.Prune(time.Now().Add(time.Hour)); len(trash.List()) != 0 {
		t.Error("pruning left something")
	}
}
