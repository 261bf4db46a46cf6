//go:build unix

package checkpoint_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"loopagent/backend/base/change"
	"loopagent/backend/base/filetest"
	"loopagent/backend/record/checkpoint"
)

func TestAnOverlayIsWhatApplyingAndScanningWouldGive(t *testing.T) {
	check(t, flag.Set("rapid.seed", "1"))
	defer syscall.Umask(syscall.Umask(0o022))
	store, base := checkpoint.New(t.TempDir()), t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		root := must(os.MkdirTemp(base, ""))(t)
		saver := open(t, store, root, "run")
		defer func() { check(t, saver.Close()) }()
		var trees [2]string
		for i := range trees {
			for range rapid.IntRange(1, 8).Draw(t, "changes") {
				mutate(t, root)
			}
			trees[i] = scan(t, saver, i == 0)
		}
		back := must(saver.Diff(trees[1], trees[0]))(t)
		if got := must(saver.Overlay(trees[1], back))(t); got != trees[0] {
			t.Fatalf("all of %+v differs by %+v", back, must(saver.Diff(trees[0], got))(t))
		}
		some := slices.DeleteFunc(back, func(change.Change) bool { return rapid.Bool().Draw(t, "left out") })
		files := contents(t, root)
		got := must(saver.Overlay(trees[1], some))(t)
		if !maps.Equal(files, contents(t, root)) {
			t.Fatal("a file was touched")
		}
		if saver.Apply(some) != nil {
			t.Skip("these changes cannot be applied without the others")
		}
		if want := scan(t, saver, false); got != want {
			t.Fatalf("%+v differs by %+v", some, must(saver.Diff(want, got))(t))
		}
	})
}

func TestAnOverlayPassesOverWhatNoScanSaves(t *testing.T) {
	root := filetest.New(t, map[string]string{".gitignore": "out/\n*.log", "out/a": "", "a.log": ""})
	saver := open(t, checkpoint.New(t.TempDir()), string(root), "run")
	tree, file := scan(t, saver, true), must(saver.Keep([]byte("new"), 0o644))(t)
	for _, c := range []change.Change{
		{Path: "b.log", Ignored: true}, {Path: "a.log"}, {Path: "out/b"}, {Path: ".git/config"},
		{Path: "../beside"}, {Path: t.TempDir() + "/a"},
	} {
		c.After = file
		if got := must(saver.Overlay(tree, []change.Change{c}))(t); got != tree {
			t.Errorf("%s counts", c.Path)
		}
	}
}
