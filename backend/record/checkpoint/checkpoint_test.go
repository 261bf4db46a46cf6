//go:build unix

package checkpoint_test

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"loopagent/backend/base/change"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

type failer interface {
	Helper()
	Fatal(...any)
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t failer, err error) {
	t.Helper()
	must(0, err)(t)
}

func open(t failer, store *checkpoint.Store, dir, run string) *checkpoint.Saver {
	return must(store.Open(must(folder.Open(dir))(t), run, ""))(t)
}

func scan(t failer, saver *checkpoint.Saver, fresh bool) string {
	t.Helper()
	return must(saver.Scan(context.Background(), fresh))(t)
}

// contents describes a folder with no help from the package under test.
func contents(t failer, root string) map[string]string {
	found := map[string]string{}
	check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		info := must(entry.Info())(t)
		data, _ := os.ReadFile(path)
		if target, err := os.Readlink(path); err == nil {
			data = []byte(target)
		}
		found[path] = fmt.Sprintf("%v %q", info.Mode(), data)
		return err
	}))
	return found
}

// mutate does one random thing to the files, if it can be done.
func mutate(t *rapid.T, root string) {
	name := rapid.SampledFrom([]string{"a", "b", "with space", "中"})
	pick := func() string {
		path := root
		for _, part := range rapid.SliceOfN(name, 1, 3).Draw(t, "path") {
			if info, err := os.Lstat(path); err == nil && !info.IsDir() {
				break
			}
			path = filepath.Join(path, part)
		}
		return path
	}
	path := pick()
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	switch rapid.IntRange(0, 6).Draw(t, "what") {
	case 0, 1:
		_ = os.Remove(path)
		_ = os.WriteFile(path, rapid.SliceOfN(rapid.Byte(), 0, 3).Draw(t, "content"), 0o644)
	case 2:
		_ = os.RemoveAll(path)
	case 3:
		_ = os.RemoveAll(path)
		_ = os.Symlink(name.Draw(t, "target"), path)
	case 4:
		_ = os.RemoveAll(path)
		_ = os.Mkdir(path, 0o755)
	case 5:
		_ = os.Chmod(path, rapid.SampledFrom([]fs.FileMode{0o700, 0o755}).Draw(t, "mode"))
	case 6:
		_ = os.Rename(path, pick())
	}
}

func TestUndoAndRedoAreARoundTripForAnyChanges(t *testing.T) {
	check(t, flag.Set("rapid.seed", "1"))
	store, base := checkpoint.New(t.TempDir()), t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		root := must(os.MkdirTemp(base, ""))(t)
		for range rapid.IntRange(0, 10).Draw(t, "files") {
			mutate(t, root)
		}
		saver := open(t, store, root, "run")
		defer func() { check(t, saver.Close()) }()
		start, tree := contents(t, root), scan(t, saver, true)
		var changes []change.Change
		for range rapid.IntRange(1, 4).Draw(t, "steps") {
			for range rapid.IntRange(1, 4).Draw(t, "changes") {
				mutate(t, root)
			}
			next := scan(t, saver, false)
			changes, tree = append(changes, must(saver.Diff(tree, next))(t)...), next
		}
		for _, want := range []map[string]string{start, contents(t, root)} {
			plan := saver.Plan(changes, false)
			check(t, saver.Apply(plan.Changes))
			if got := contents(t, root); !maps.Equal(got, want) {
				t.Fatalf("got %v\nwant %v\nplan %+v", got, want, plan)
			}
			changes = plan.Changes
		}
	})
}

func TestAChangeThatKeepsSizeAndTimeIsSeenThroughTheSavedCache(t *testing.T) {
	store, root := checkpoint.New(t.TempDir()), t.TempDir()
	path, then := filepath.Join(root, "a"), time.Now().Add(-time.Hour)
	var trees []string
	for _, content := range []string{"one", "two"} {
		check(t, errors.Join(os.WriteFile(path, []byte(content), 0o644), os.Chtimes(path, then, then)))
		saver := open(t, store, root, content)
		trees = append(trees, scan(t, saver, true))
		check(t, saver.Close())
	}
	if changes := must(store.Diff(trees[0], trees[1]))(t); len(changes) != 1 {
		t.Errorf("the changes are %v", changes)
	}
}

func TestTheOldestRunsAreCollectedPastTheCap(t *testing.T) {
	dir, root := t.TempDir(), t.TempDir()
	store := checkpoint.New(dir)
	store.Cap = 400 << 10
	var hashes []string
	for run := range 8 {
		data := make([]byte, 100<<10)
		must(rand.Read(data))(t)
		check(t, os.WriteFile(filepath.Join(root, "a"), data, 0o644))
		saver := open(t, store, root, fmt.Sprint(run))
		scan(t, saver, true)
		at := time.Now().Add(time.Duration(run-10) * time.Minute)
		check(t, errors.Join(os.Chtimes(filepath.Join(dir, "refs", fmt.Sprint(run)), at, at), saver.Close()))
		hashes = append(hashes, textfile.Hash(data))
	}
	if _, err := store.Content(hashes[0]); !errors.Is(err, checkpoint.ErrExpired) {
		t.Errorf("the oldest file gives %v", err)
	}
	must(store.Content(hashes[7]))(t)
}

func TestTooManyFilesAndANewerStoreAreRefused(t *testing.T) {
	dir, root := t.TempDir(), t.TempDir()
	store := checkpoint.New(dir)
	store.MaxFiles = 1
	check(t, errors.Join(os.WriteFile(root+"/a", nil, 0o644), os.WriteFile(root+"/b", nil, 0o644)))
	saver := open(t, store, root, "run")
	if _, err := saver.Scan(context.Background(), true); !errors.Is(err, checkpoint.ErrUnbounded) {
		t.Errorf("the scan gave %v", err)
	}
	check(t, errors.Join(saver.Close(), os.WriteFile(dir+"/version", []byte("99\n"), 0o644)))
	before := contents(t, dir)
	if _, err := store.Open(must(folder.Open(root))(t), "run", ""); err == nil || !strings.Contains(err.Error(), "newer") || !maps.Equal(before, contents(t, dir)) {
		t.Errorf("opening a newer store gave %v", err)
	}
}

// BenchmarkWarmScan alternates a scan of Go's source tree, some 11,000 files, with git status on the same copy.
func BenchmarkWarmScan(b *testing.B) {
	root := filepath.Join(b.TempDir(), "src")
	goRoot := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())(b)))
	check(b, os.CopyFS(root, os.DirFS(filepath.Join(goRoot, "src"))))
	git := func(args ...string) time.Duration {
		began := time.Now()
		check(b, exec.Command("git", append([]string{"-C", root, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args...)...).Run())
		return time.Since(began)
	}
	for _, args := range []string{"init", "add -A", "commit -m start", "status"} {
		git(strings.Fields(args)...)
	}
	saver := open(b, checkpoint.New(b.TempDir()), root, "run")
	scan(b, saver, true)
	var ours, theirs []time.Duration
	for b.Loop() {
		began := time.Now()
		scan(b, saver, false)
		ours = append(ours, time.Since(began))
		theirs = append(theirs, git("status", "--porcelain"))
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	b.ReportMetric(ours[len(ours)/2].Seconds()*1000, "ms/scan")
	b.ReportMetric(float64(ours[len(ours)/2])/float64(theirs[len(theirs)/2]), "x-git-status")
}

func TestApplyLeavesAFileThatWasSavedAfterThePlanWasMade(t *testing.T) {
	root := t.TempDir()
	saver := open(t, checkpoint.New(t.TempDir()), root, "run")
	defer func() { check(t, saver.Close()) }()
	before := scan(t, saver, true)
	check(t, os.WriteFile(root+"/a", []byte("the run's"), 0o644))
	plan := saver.Plan(must(saver.Diff(before, scan(t, saver, false)))(t), false)
	check(t, os.WriteFile(root+"/a", []byte("mine"), 0o644))
	if err := saver.Apply(plan.Changes); err == nil || !folder.Exists(root+"/a") {
		t.Errorf("the file is gone, or nothing was said: %v", err)
	}
}
