//go:build unix

package supervisor_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/store"
	"loopagent/backend/system/textfile"
)

func (w *world) at(name string) string { return filepath.Join(w.dir, name) }

func (w *world) shell(script string) {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = w.dir
	must(w.t, cmd.Run())
}

func left(result engine.Restored) string { return fmt.Sprint(result.Left) }

func TestWhatMayBeTheOnlyCopyStaysAndTheLossIsNamed(t *testing.T) {
	for name, test := range map[string]struct {
		steps      []string
		lost, heir string
	}{
		"renamed":                {[]string{"mv db copy"}, "db", "copy"},
		"renamed twice":          {[]string{"mv db first", "mv first copy"}, "db", "copy"},
		"by way of another name": {[]string{"mv db data/db", "mv data/db copy"}, "db", "copy"},
		"moved out of a folder":  {[]string{"mv data/deep/rows copy"}, "data/deep/rows", "copy"},
		"copied and emptied":     {[]string{"cp db copy; : > db"}, "db", "copy"},
		"copied, then removed":   {[]string{"cp db copy", "touch between", "rm db"}, "db", "copy"},
		"a copy renamed":         {[]string{"cat *b > first", "mv first copy", "rm db"}, "db", "copy"},
		"a folder backed up":     {[]string{"cp -r ./data/. old", "rm -r data"}, "data", "old/deep/rows"},
		"a folder renamed":       {[]string{"mv data old"}, "data", "old/deep/rows"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{".gitignore": "/db\n/data/\n", "db": "precious", "data/deep/rows": "precious"})
			for _, step := range append(test.steps, "touch unrelated") {
				w.model.Add(scripted.Shell(step))
			}
			wantWords(t, strings.Join(phrase.Texts(w.run().Caveats), " "), "Undo cannot bring back", test.lost)
			wantWords(t, left(w.restore(engine.Restore{Force: true})), "only copy: ["+test.heir, test.lost)
			w.wantFiles(map[string]string{test.heir: "precious", "unrelated": absent, "between": absent})
		})
	}
}

func TestWhatWasMovedInFromAnUnwatchedPlaceStays(t *testing.T) {
	outside := t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "data.csv"), []byte("precious"), 0o600))
	w := newWorld(t, map[string]string{".gitignore": "node_modules\n", "node_modules/p/patched": "precious"},
		scripted.Shell("mv "+outside+"/*.csv ."), scripted.Shell("cd node_modules && mv p/patched .."),
		scripted.Shell("echo own > "+outside+"/scratch"), scripted.Shell("mv "+outside+"/scratch ."))
	wantWords(t, strings.Join(phrase.Texts(w.run().Caveats), " "), "data.csv", "node_modules/p/patched")
	w.restore(engine.Restore{Force: true})
	w.wantFiles(map[string]string{"data.csv": "precious", "patched": "precious", "scratch": absent})
}

func TestAFileThatTheOnlyCopyWasMovedOntoStaysUnlessForced(t *testing.T) {
	w := newWorld(t, map[string]string{".gitignore": "db\n", "db": "precious", "seed": "old", "code": "old"},
		scripted.Shell("mv db seed && printf new > code"))
	w.run()
	wantWords(t, left(w.restore(engine.Restore{})), "only copy: [seed]")
	w.wantFiles(map[string]string{"seed": "precious", "code": "old"})
	w.restore(engine.Restore{Force: true})
	w.wantFiles(map[string]string{"seed": "old"})
}

func TestUndoBringsBackWhatAForcedRedoReplaced(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old", "b": "old"}, scripted.Shell("printf run | tee a b c"))
	w.run()
	w.restore(engine.Restore{})
	w.write(map[string]string{"a": "mine", "c": "mine"})
	w.restore(engine.Restore{Redo: true, Force: true})
	w.wantFiles(map[string]string{"a": "run", "b": "run", "c": "run"})
	w.restore(engine.Restore{})
	w.wantFiles(map[string]string{"a": "mine", "b": "old", "c": "mine"})
}

func TestCachesAndWhatTheRunMadeItselfAreNoLoss(t *testing.T) {
	w := newWorld(t, map[string]string{".gitignore": "__pycache__\nout\n", "__pycache__/a": "0"},
		scripted.Shell("mkdir out; echo 1 > out/a"), scripted.Shell("rm -r out __pycache__; touch new"))
	if caveats := w.run().Caveats; len(caveats) > 0 {
		t.Errorf("the verdict says %v", caveats)
	}
	w.restore(engine.Restore{})
	w.wantFiles(map[string]string{"new": absent})
}

func TestALargeFileThatUndoOverwritesIsKeptForRedo(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "small"}, scripted.Shell("head -c 6000000 /dev/urandom > a"))
	w.run()
	large := textfile.Hash([]byte(w.read("a")))
	for range 2 {
		w.restore(engine.Restore{})
		w.wantFiles(map[string]string{"a": "small"})
		if w.restore(engine.Restore{Redo: true}); textfile.Hash([]byte(w.read("a"))) != large {
			t.Fatal("redo did not bring the large file back")
		}
	}
}

func TestUndoWritesThroughOldHardLinksButNotThroughNewOnes(t *testing.T) {
	w := newWorld(t, map[string]string{"prod": "prod", "app": "app", "one": "0"}, scripted.Shell("ln -f prod app; printf 1 >> one"))
	other := filepath.Join(t.TempDir(), "other")
	must(t, os.Link(w.at("one"), other))
	w.run()
	w.restore(engine.Restore{})
	w.wantFiles(map[string]string{"prod": "prod", "app": "app", "one": "0"})
	if data, _ := os.ReadFile(other); string(data) != "0" {
		t.Errorf("the file's other name holds %q", data)
	}
}

func TestUndoNamesTheRunsCommitAndTheLaterRunThatIsInTheWay(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0"},
		scripted.Shell("printf 1 > a; git add a; git -c user.name=t -c user.email=t@example.com commit -qm 'Make it one'"),
		scripted.Say("Done."), scripted.Shell("printf 2 > a"))
	w.shell("git init -q")
	w.run()
	first := w.summary("").Run
	w.run()
	wantWords(t, left(w.restore(engine.Restore{Run: first})), "later run "+w.summary("").Run, "Make it one")
}

func TestARevertKeepsTheKeptHunksAndThePersonsOwnLines(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "one\nb\nc\nd\ntwo\n"}, scripted.Shell(`printf 'ONE\nb\nc\nd\nTWO\n' > a`))
	w.run()
	request := engine.Restore{Paths: []string{"a"}, Keeping: map[string]string{"a": "ONE\nb\nc\nd\ntwo\n"}}
	w.write(map[string]string{"a": "ONE\nb\nc\nd\nTWO and mine\n"})
	if kept := w.restore(request).Kept; !slices.Equal(kept, []string{"a"}) {
		t.Errorf("where the edits overlap, it kept %v", kept)
	}
	w.write(map[string]string{"a": "ONE\nb\nmine\nc\nd\nTWO\n"})
	w.restore(request)
	w.wantFiles(map[string]string{"a": "ONE\nb\nmine\nc\nd\ntwo\n"})
}

func TestWhatThePersonDoesInOurEditorDuringACommandOrACheckIsTheirs(t *testing.T) {
	for _, during := range []string{"command", "check"} {
		t.Run(during, func(t *testing.T) {
			signals := t.TempDir()
			wait := fmt.Sprintf("[ -e %[1]s/go ] || printf run > both; touch %[1]s/began; until [ -e %[1]s/go ]; do sleep 0.01; done", signals)
			w := newWorld(t, map[string]string{"saved": "0", "both": "0", "gone": "0", "dir/a": "0", ".gitignore": "env\n", "env": "old"},
				scripted.Shell("touch made"))
			spec := w.spec(wait)
			if during == "command" {
				w.model.Add(scripted.Shell(wait))
				spec = w.spec()
			}
			_, ended := w.begin(spec)
			until(t, func() bool { return exists(signals + "/began") })
			editor := w.twin()
			for _, name := range []string{"saved", "both", "env"} {
				must(t, editor.SaveFile(w.at(name), []byte("mine"), ""))
			}
			must(t, editor.CreateFile(w.at("new"), false))
			must(t, editor.MoveFile(t.Context(), w.at("dir"), w.at("moved")))
			_, err := editor.TrashFile(t.Context(), w.at("gone"))
			must(t, err)
			must(t, os.WriteFile(signals+"/go", nil, 0o644))
			if ending := ended(); len(ending.Files) != 2 || strings.Contains(ending.Reason, "Undo cannot") {
				t.Errorf("the run is said to have changed %v: %s", ending.Files, ending.Reason)
			}
			wantWords(t, left(w.restore(engine.Restore{})), "told apart from yours: [both]")
			w.wantFiles(map[string]string{
				"saved": "mine", "both": "mine", "new": "", "gone": absent, "dir/a": absent, "moved/a": "0", "made": absent,
			})
		})
	}
}

func TestAfterACrashThatNobodySawUndoAsksAboutWhatMayBeThePersons(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0", "b": "0", "c": "0"}, scripted.Shell("printf 1 > a"))
	sound := w.ws.Main.Engine.Book.Journal
	w.ws.Main.Engine.Book.Journal = &faulty{Journal: sound, hook: func(int) error {
		if w.read("a") == "1" {
			return syscall.ENOSPC
		}
		return nil
	}}
	w.run()
	w.ws.Main.Engine.Book.Journal = sound
	w.waitForNewFileTime()
	w.shell("printf mine > b; mv c d")
	wantWords(t, left(w.restore(engine.Restore{})), "told apart from yours: [b c d]")
	w.wantFiles(map[string]string{"a": "0", "b": "mine", "c": absent, "d": "0"})
	w.restore(engine.Restore{Force: true})
	w.wantFiles(map[string]string{"b": "0", "c": "0", "d": absent})
}

func TestAnUndoOrRedoThatWasCutShortIsFinishedAndTakenBackWhole(t *testing.T) {
	before, after := map[string]string{"a": "0", "b": "0", "c": absent}, map[string]string{"a": "1", "b": "1", "c": "1"}
	w := newWorld(t, map[string]string{"a": "0", "b": "0"}, scripted.Shell("printf 1 | tee a b c"))
	w.run()
	for _, redo := range []bool{false, true} {
		w.interrupt(engine.Restore{Redo: redo}, 1)
		if standing := w.summary("").Standing; standing != run.PartlyUndone {
			t.Errorf("halfway, the run stands as %s", standing)
		}
		w.restore(engine.Restore{Redo: redo})
		w.wantFiles(map[bool]map[string]string{false: before, true: after}[redo])
	}
	if w.summary("").Redoable {
		t.Error("there is more to redo")
	}
}

func (w *world) objects() []string {
	paths, err := filepath.Glob(filepath.Join(w.Home.Dir, "checkpoints/objects/*/*"))
	must(w.t, err)
	return paths
}

func (w *world) overwrite(paths []string, holding string) {
	for _, path := range paths {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(holding)) {
			must(w.t, os.WriteFile(path, bytes.Repeat([]byte("x"), len(data)), 0o600))
		}
	}
}

func TestDamageToTheStoreCostsTheNextRunNothing(t *testing.T) {
	for name, damage := range map[string]func(*world){
		"files":     func(w *world) { w.overwrite(w.objects(), "old") },
		"trees":     func(w *world) { w.overwrite(w.objects(), "tree") },
		"the store": func(w *world) { must(w.t, os.RemoveAll(filepath.Join(w.Home.Dir, "checkpoints"))) },
		"the stat cache": func(w *world) {
			caches, _ := filepath.Glob(filepath.Join(w.Home.Dir, "checkpoints/stat/*"))
			data, _ := os.ReadFile(caches[0])
			must(w.t, os.WriteFile(caches[0], bytes.ReplaceAll(data, []byte("notes"), []byte("nodes")), 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{"src/notes": "old"},
				scripted.Shell("sleep 0.05"), scripted.Say("Done."), scripted.Shell("printf new > src/notes"))
			w.run()
			until(t, func() bool { // a run saves its stat cache after its ending
				open, _ := os.ReadDir(filepath.Join(w.Home.Dir, "checkpoints/live"))
				return len(open) == 0
			})
			damage(w)
			wantStatus(t, w.run(), event.Done)
			w.restore(engine.Restore{})
			w.wantFiles(map[string]string{"src/notes": "old"})
		})
	}
}

func TestALostObjectCostsItsOwnFileAndItsCauseIsNamed(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "rots", "b": "is deleted", "c": "stays"}, scripted.Shell("rm a b c"))
	w.run()
	w.overwrite(w.objects(), "rots")
	hash := textfile.Hash([]byte("is deleted"))
	must(t, os.Remove(filepath.Join(w.Home.Dir, "checkpoints/objects", hash[:2], hash[2:])))
	result, err := w.Restore(w.ws, engine.Restore{})
	wantWords(t, fmt.Sprint(left(result), err), "is damaged: [a]", "deleted from the data folder: [b]", "a, b cannot be put back")
	w.wantFiles(map[string]string{"c": "stays"})
}

func TestARunGoesOnWhenTheStoreIsDeletedUnderIt(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0", "b": "0"})
	w.model.Add(scripted.Shell("printf 1 > a; until [ -e go ]; do sleep 0.01; done"), scripted.Shell("printf 1 > b"))
	_, ended := w.begin(w.spec())
	until(t, func() bool { return w.read("a") == "1" })
	must(t, os.RemoveAll(filepath.Join(w.Home.Dir, "checkpoints")))
	w.write(map[string]string{"go": ""})
	wantStatus(t, ended(), event.Done)
	wantWords(t, nth[event.Warned](w, 1).Text, "deleted from the data folder")
	w.restore(engine.Restore{})
	w.wantFiles(map[string]string{"b": "0"})
}

func TestAnUnreadableEventCostsOnlyItsOwnRun(t *testing.T) {
	w := newWorld(t, nil, scripted.Say("Nothing."), scripted.Shell("touch made"))
	w.run()
	w.followUp()
	db, err := sql.Open("sqlite", filepath.Join(w.Home.Dir, store.FileName))
	must(t, err)
	_, err = db.Exec("UPDATE events SET data = 'junk' WHERE seq = 2; UPDATE conversations SET snapshot = 'junk'")
	must(t, err)
	must(t, db.Close())
	w.restore(engine.Restore{})
	w.wantFiles(map[string]string{"made": absent})
	events, err := w.Home.Journal.Read(w.summary("").Conversation, 0)
	must(t, err)
	wantWords(t, fmt.Sprint(events[1].Body), "reading event 2")
}

func TestPastItsShareOfTheStoreARunIsToldSoAndCanStillBeUndone(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0"},
		scripted.Shell("printf 1 > a; for n in $(seq 30); do head -c 100000 /dev/urandom > junk$n; done"))
	w.Home.Checkpoints.Cap = 1 << 20
	w.run()
	wantWords(t, nth[event.Warned](w, 1).Text, "of the checkpoint store")
	if stored := len(w.objects()); stored > 12 {
		t.Errorf("the store holds %d objects", stored)
	}
	last := w.read("junk9")
	w.restore(engine.Restore{})
	w.wantFiles(map[string]string{"a": "0", "junk9": absent})
	if w.restore(engine.Restore{Redo: true}); w.read("junk9") != last {
		t.Error("redo did not bring back a file that was past the share")
	}
}
