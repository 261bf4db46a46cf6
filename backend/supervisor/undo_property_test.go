//go:build unix

package supervisor_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"loopagent/backend/engine"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
)

// killer ends a restore as a kill would: its start is on record, only some of its paths are done, and no end follows.
type killer struct {
	ledger.Journal
	begun func(event.FilesRestored)
}

func (k killer) Append(workspace string, header event.Header, body event.Body) (journal.Appended, error) {
	appended, err := k.Journal.Append(workspace, header, body)
	if restored, ok := body.(event.FilesRestored); ok && err == nil {
		k.begun(restored)
		return appended, os.ErrClosed
	}
	return appended, err
}

// interrupt begins a restore and kills it after some moves, of which the removals come first, as in Apply.
func (w *world) interrupt(request engine.Restore, moves int) {
	book := w.ws.Main.Engine.Book
	sound := book.Journal
	defer func() { book.Journal = sound }()
	book.Journal = killer{sound, func(restored event.FilesRestored) {
		saver, err := w.Home.Checkpoints.Open(book.Files, w.summary("").Run, "")
		must(w.t, err)
		for _, c := range slices.Backward(restored.Changes) {
			if moves > 0 && c.Before.Kind != "" && c.Before.Kind != c.After.Kind {
				c.After.Kind, c.After.Hash, moves = "", "", moves-1
				_ = saver.Apply(append(restored.Changes[:0:0], c))
			}
		}
		_ = saver.Apply(restored.Changes[:min(moves, len(restored.Changes))])
		must(w.t, saver.Close())
	}}
	_, _ = w.Restore(w.ws, request)
}

// waitForNewFileTime returns once a file that is written gets a later time than the clock's at the call.
func (w *world) waitForNewFileTime() {
	now, probe := time.Now(), filepath.Join(w.t.TempDir(), "probe")
	until(w.t, func() bool {
		must(w.t, os.WriteFile(probe, []byte("x"), 0o644))
		info, err := os.Stat(probe)
		return err == nil && info.ModTime().After(now)
	})
}

// snapshot gives each path's mode and content.
func (w *world) snapshot() map[string]string {
	found := map[string]string{}
	must(w.t, filepath.WalkDir(w.dir, func(path string, _ fs.DirEntry, err error) error {
		info, _ := os.Lstat(path)
		content, isLink := os.Readlink(path)
		if isLink != nil {
			content = w.read(strings.TrimPrefix(path, w.dir))
		}
		found[strings.TrimPrefix(path, w.dir)] = fmt.Sprint(info.Mode(), " ", content)
		return err
	}))
	return found
}

// mutation is one random command. Each text that it writes is unique.
func mutation(random *rand.Rand, names []string) string {
	a, b := names[random.IntN(len(names))], names[random.IntN(len(names))]
	text := fmt.Sprintf("text%d", random.Int())
	return []string{
		"rm -rf " + a + "; printf " + text + " > " + a,
		"[ -L " + a + " ] || printf " + text + " >> " + a,
		"rm -rf " + a,
		"mv " + a + " " + b,
		"mv " + a + " " + b,
		"rm -rf " + a + "; ln -s " + text + " " + a,
		"[ -L " + a + " ] || ln -f " + a + " " + b,
		"rm -rf " + a + "; mkdir " + a,
		"[ -L " + a + " ] || chmod 700 " + a,
	}[random.IntN(9)]
}

func TestUndoDestroysNothingWhateverHappensAroundIt(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			files := map[string]string{".gitignore": "*.db\n", "a": "a0", "b": "b0", "d/a": "da0", "x.db": "x0", "d/y.db": "y0"}
			names := []string{"a", "b", "c", "d", "d/a", "e", "x.db", "d/y.db"}
			plain := seed%2 == 0 // with nothing ignored and nobody else at work, undo must also restore everything
			if plain {
				files[".gitignore"] = ""
			}
			w := newWorld(t, files)
			w.settings.Sandbox = false
			person := func() {
				if !plain && random.IntN(3) == 0 {
					w.shell("(" + mutation(random, names) + ") || true")
				}
			}
			for range 1 + random.IntN(3) {
				w.model.Add(scripted.Func(func(scripted.Request) scripted.Step {
					person()
					command := mutation(random, names) + "; " + mutation(random, names) + "; true"
					t.Log(command)
					return scripted.Shell(command)
				}))
			}
			start := w.snapshot()
			ending := w.run()
			for _, file := range ending.Files {
				if !plain && random.IntN(2) == 0 {
					w.shell("(" + mutation(random, []string{file.Path}) + ") || true")
				}
			}
			end := w.snapshot()

			undo := engine.Restore{Force: !plain && random.IntN(2) == 0}
			w.interrupt(undo, random.IntN(4))
			_, err := w.Restore(w.ws, undo) // it may fail, where someone's files are in the way
			if now := w.snapshot(); plain && !maps.Equal(now, start) {
				t.Fatalf("undo left %v (%v)\nwant %v", now, err, start)
			}
			w.interrupt(engine.Restore{Redo: true}, random.IntN(4))
			for range 2 {
				_, err = w.Restore(w.ws, engine.Restore{Redo: true})
			}
			if now := w.snapshot(); !maps.Equal(now, end) {
				t.Fatalf("redo left %v (%v)\nwant %v", now, err, end)
			}
		})
	}
}
