//go:build unix

package checkpoint_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"loopagent/backend/base/change"
	"loopagent/backend/base/filetest"
	"loopagent/backend/record/checkpoint"
)

func noise() string {
	data := make([]byte, 100<<10)
	_, _ = rand.Read(data)
	return string(data)
}

// overflow ends enough runs in a workspace to fill the store, and checks that the first of them was collected.
func overflow(t *testing.T, store *checkpoint.Store, dir string) {
	t.Helper()
	var kept []change.Version
	for range 12 {
		saver := open(t, store, dir, rand.Text())
		kept = append(kept, must(saver.Keep([]byte(noise()), 0o644))(t))
		check(t, saver.Close())
	}
	if _, err := store.Content(kept[0].Hash); !errors.Is(err, checkpoint.ErrExpired) {
		t.Fatalf("the oldest file gives %v", err)
	}
}

// whole returns an error unless every object of a tree is in the store.
func whole(store *checkpoint.Store, tree string) error {
	changes, err := store.Diff("", tree)
	for _, c := range changes {
		if c.After.Kind == change.File {
			_, missing := store.Content(c.After.Hash)
			err = errors.Join(err, missing)
		}
	}
	return err
}

func smallStore(dir string) *checkpoint.Store {
	store := checkpoint.New(dir)
	store.Cap = 600 << 10
	return store
}

func TestCollectionRunsBesideOpenSessionsAndSparesWhatTheyHold(t *testing.T) {
	dir := t.TempDir()
	store := smallStore(dir)
	var savers []*checkpoint.Saver
	var trees []string
	root := filetest.New(t, nil)
	for _, run := range []string{"one", "two"} {
		root.Write(t, map[string]string{"deep/a": noise()})
		saver := open(t, store, string(root), run)
		savers, trees = append(savers, saver), append(trees, scan(t, saver, true))
	}
	check(t, os.WriteFile(filepath.Join(dir, "live", "crashed.MARK"), nil, 0o600))
	overflow(t, store, string(root))
	check(t, errors.Join(whole(store, trees[0]), whole(store, trees[1]), savers[0].Close()))
	overflow(t, store, string(root))
	if err := whole(store, trees[0]); !errors.Is(err, checkpoint.ErrExpired) {
		t.Errorf("the run that ended gives %v", err)
	}
	check(t, errors.Join(whole(store, trees[1]), savers[1].Close()))
	if marks := must(os.ReadDir(filepath.Join(dir, "live")))(t); len(marks) != 0 {
		t.Errorf("the marks %v are left", marks)
	}
}

func TestNoStatCacheNamesAnObjectThatWasCollected(t *testing.T) {
	for _, when := range []string{"stays open", "ends before the collection", "ends after it"} {
		t.Run(when, func(t *testing.T) {
			store := smallStore(t.TempDir())
			root := filetest.New(t, map[string]string{"a": "saved, and never retained", "b/c": "", "b/d": ""})
			saver := open(t, store, string(root), "first")
			overflow(t, store, string(root)) // meanwhile the files grow old enough to be cached
			store.MaxFiles = 2
			if _, err := saver.Scan(t.Context(), true); !errors.Is(err, checkpoint.ErrUnbounded) {
				t.Fatalf("the scan gave %v", err)
			}
			store.MaxFiles = 100
			if when == "ends before the collection" {
				check(t, saver.Close())
			}
			overflow(t, store, string(root))
			if when == "ends after it" {
				check(t, saver.Close())
			}
			if when != "stays open" {
				saver = open(t, store, string(root), "second")
			}
			check(t, errors.Join(whole(store, scan(t, saver, true)), saver.Close()))
		})
	}
}

func TestSessionsThatScanAndCollectAtOnceLoseNothing(t *testing.T) {
	store := smallStore(t.TempDir())
	var runs sync.WaitGroup
	for range 3 {
		root := filetest.New(t, map[string]string{"same": "in every workspace", "deep/own": rand.Text()})
		runs.Go(func() {
			for i := range 10 {
				saver := open(errorer{t}, store, string(root), fmt.Sprint(rand.Text(), i))
				check(errorer{t}, os.WriteFile(root.At("deep/new"), []byte(noise()), 0o644))
				check(errorer{t}, errors.Join(whole(store, scan(errorer{t}, saver, true)), saver.Close()))
			}
		})
	}
	runs.Wait()
}

// errorer fails a test from another goroutine than its own.
type errorer struct{ *testing.T }

func (e errorer) Fatal(args ...any) { e.Error(args...) }

func TestRunsThatFillTheStoreCostNoOtherWorkspaceItsCheckpoints(t *testing.T) {
	store, root := smallStore(t.TempDir()), filetest.New(t, nil)
	var trees []string
	for run := range 3 {
		root.Write(t, map[string]string{"a": fmt.Sprint(run)})
		saver := open(t, store, string(root), fmt.Sprint("modest", run))
		trees = append(trees, scan(t, saver, true))
		check(t, saver.Close())
	}
	overflow(t, store, t.TempDir())
	for _, tree := range trees {
		check(t, whole(store, tree))
	}
}
