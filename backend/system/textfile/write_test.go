//go:build !windows

package textfile

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"loopagent/backend/base/filetest"
)

func TestWriteKeepsModesAndLinks(t *testing.T) {
	dir := filetest.New(t, map[string]string{"run.sh": "old", "link": "->run.sh", "one": "a longer text", "dangling": "->new/target"})
	filetest.Must(t, os.Chmod(dir.At("run.sh"), 0o750))
	filetest.Must(t, os.Link(dir.At("one"), dir.At("two")))
	filetest.Must(t, Write(dir.At("link"), []byte("new"), Hash([]byte("old"))))
	filetest.Must(t, Write(dir.At("one"), []byte("both"), ""))
	filetest.Must(t, Write(dir.At("dangling"), []byte("made"), Absent))
	filetest.Holds(t, dir.At("run.sh"), "new")
	filetest.Holds(t, dir.At("two"), "both")
	filetest.Holds(t, dir.At("new/target"), "made")
	if info, _ := os.Stat(dir.At("run.sh")); info.Mode().Perm() != 0o750 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestWriteRefusesAChangedOrReadOnlyFile(t *testing.T) {
	dir := filetest.New(t, map[string]string{"f": "theirs", "locked": "theirs"})
	filetest.Must(t, os.Chmod(dir.At("locked"), 0o444))
	for _, c := range []struct {
		name, expect string
		cause        error
	}{{"f", Hash([]byte("mine")), ErrChanged}, {"f", Absent, ErrChanged}, {"gone", Hash(nil), ErrChanged}, {"locked", "", fs.ErrPermission}, {".", "", ErrNotRegular}} {
		if err := Write(dir.At(c.name), []byte("x"), c.expect); !errors.Is(err, c.cause) {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
	filetest.Holds(t, dir.At("f"), "theirs")
	filetest.Holds(t, dir.At("locked"), "theirs")
	if left, _ := os.ReadDir(dir.At("")); len(left) != 2 {
		t.Errorf("left behind: %v", left)
	}
}

func TestReadsAreBounded(t *testing.T) {
	dir := filetest.New(t, map[string]string{"big": strings.Repeat("a line\r\n", MaxTextSize/7), "wide": "x" + strings.Repeat("订", 100_000) + "\nnext", "small": "a\nb\nc\n"})
	filetest.Must(t, syscall.Mkfifo(dir.At("pipe"), 0o600))
	if _, err := ReadLines(dir.At("pipe"), 1, 1, 0); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a pipe: %v", err)
	}
	if _, err := Read(dir.At("big")); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a large file: %v", err)
	}
	if e, err := ReadLines(dir.At("big"), 100_000, 0, 21); err != nil || !slices.Equal(e.Lines, []string{"a line", "a line", "a line"}) || !e.More || e.Hash != "" {
		t.Errorf("got %+v, %v", e, err)
	}
	if e, _ := ReadLines(dir.At("wide"), 0, 0, 0); len(e.Lines) != 2 || len(e.Lines[0]) > MaxLineLength+50 || !strings.Contains(e.Lines[0], "订… [line cut") {
		t.Errorf("got %d lines", len(e.Lines))
	}
	if e, _ := ReadLines(dir.At("small"), 2, 2, 0); !slices.Equal(e.Lines, []string{"b", "c"}) || e.More || e.Total != 3 || e.Hash == "" {
		t.Errorf("got %+v", e)
	}
}
