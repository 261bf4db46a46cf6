//go:build unix

package supervisor_test

import (
	"slices"
	"testing"

	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
)

func (w *world) restore(request engine.Restore) engine.Restored {
	w.t.Helper()
	result, err := w.Restore(w.ws, request)
	must(w.t, err)
	return result
}

func TestUndoGoesBackToAnyStepAndIsRedone(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0", ".gitignore": "*.local\n", "x.local": "0"},
		scripted.Shell("printf 1 > a"), write("new/deep/b", "2"), edit("x.local", "0", "3"), scripted.Shell("rm a"))
	w.run()
	end := map[string]string{"a": absent, "new/deep/b": "2", "x.local": "3"}
	if preview := w.restore(engine.Restore{Preview: true}); len(preview.Files) != 3 {
		t.Errorf("the preview lists %v", preview.Files)
	}
	w.wantFiles(end)
	w.restore(engine.Restore{Step: 3})
	third := map[string]string{"a": "1", "new/deep/b": "2", "x.local": "0"}
	w.wantFiles(third)
	w.restore(engine.Restore{})
	if w.wantFiles(map[string]string{"a": "0", "x.local": "0"}); exists(w.dir + "/new") {
		t.Error("the folder that the run made is still there")
	}
	w.restore(engine.Restore{Redo: true})
	w.wantFiles(third)
	w.restore(engine.Restore{Redo: true})
	w.wantFiles(end)
	if _, err := w.Restore(w.ws, engine.Restore{Redo: true}); err == nil {
		t.Error("there was a third thing to redo")
	}
}

func TestUndoKeepsWhatThePersonDidDuringAndAfterTheRun(t *testing.T) {
	var w *world
	w = newWorld(t, map[string]string{"during": "0", "after": "0", "theirs": "0"},
		scripted.Shell("printf 1 | tee during after"), scripted.Func(func(scripted.Request) scripted.Step {
			w.write(map[string]string{"during": "1 mine", "theirs": "mine"})
			return scripted.Shell("printf 2 >> during")
		}))
	w.run()
	w.write(map[string]string{"after": "mine"})
	if kept := w.restore(engine.Restore{}).Kept; !slices.Equal(kept, []string{"after", "during"}) {
		t.Errorf("it kept %v", kept)
	}
	mine := map[string]string{"during": "1 mine2", "after": "mine", "theirs": "mine"}
	w.wantFiles(mine)
	w.restore(engine.Restore{Force: true})
	w.wantFiles(map[string]string{"during": "0", "after": "0", "theirs": "mine"})
	w.restore(engine.Restore{Redo: true})
	w.wantFiles(mine)
}

func TestUndoDeletesNothingThatWasNeverSavedAndSaysSo(t *testing.T) {
	w := newWorld(t, map[string]string{".gitignore": "data/\n", "data/precious": "x", "nested/.git/HEAD": "0"},
		scripted.Shell("rm .gitignore; head -c 6000000 /dev/zero > big; printf 1 > nested/.git/HEAD"))
	w.run()
	if uncovered := w.restore(engine.Restore{}).Uncovered; !slices.Equal(uncovered, []string{"big", "data"}) {
		t.Errorf("it names %v as not covered", uncovered)
	}
	w.wantFiles(map[string]string{".gitignore": "data/\n", "data/precious": "x", "nested/.git/HEAD": "1"})
}

func TestInAHomeFolderOnlyTheFileToolsAreCovered(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0"}, read("a"), write("a", "1"), scripted.Shell("touch b"))
	t.Setenv("HOME", w.dir)
	wantStatus(t, w.run(), event.Done)
	wantWords(t, bodies[event.Warned](w)[0].Text, "home or root folder")
	wantWords(t, w.restore(engine.Restore{}).Limit, "home or root folder")
	w.wantFiles(map[string]string{"a": "0", "b": ""})
}

func TestTheModelHearsWhatWasUndone(t *testing.T) {
	w := newWorld(t, nil, write("a.txt", "x"))
	w.settings.MaxSteps = 1
	w.run()
	w.restore(engine.Restore{})
	w.resume(supervisor.Resumption{})
	wantWords(t, w.news(1), "undid", "a.txt")
}
