//go:build unix

package supervisor_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/secret"
)

// wantNoTrace demands that a key is in no event, request or stored file, but for the checkpoints of the person's own.
func (w *world) wantNoTrace(key string) {
	w.t.Helper()
	events, err := json.Marshal(w.events)
	must(w.t, err)
	places := map[string]string{"the events": string(events)}
	for i, request := range w.model.Requests() {
		places[fmt.Sprint("request ", i)] = request.Text()
	}
	must(w.t, filepath.WalkDir(w.Home.Dir, func(path string, entry os.DirEntry, err error) error {
		if entry.Name() == "checkpoints" {
			return filepath.SkipDir
		}
		data, _ := os.ReadFile(path)
		places[path] = string(data)
		return err
	}))
	for place, text := range places {
		if strings.Contains(text, key) {
			w.t.Errorf("the key is in %s", place)
		}
	}
}

func TestTheEngineActsOnWhatWasSaidAlsoAfterARestart(t *testing.T) {
	const key, code = "lm-studio", `OpenAI(api_key="lm-studio")`
	t.Setenv("LOOPAGENT_API_KEY", key)
	w := newWorld(t, nil, write("first.py", code), write("second.py", code))
	w.settings.MaxSteps = 1
	wantStatus(t, w.run("grep -q lm-studio second.py"), event.Stopped)
	wantStatus(t, w.resume(supervisor.Resumption{Options: supervisor.Options{Approve: new("ask")}}), event.Review)

	w.open(w.Home.Dir)
	wantStatus(t, w.resume(supervisor.Resumption{Options: supervisor.Options{Approve: new("all")}}), event.Verified)
	w.wantFiles(map[string]string{"first.py": code, "second.py": code})
	w.wantNoTrace(key)
}

func TestAKeyNeverChangesAPathOrANumber(t *testing.T) {
	for _, key := range []string{"lm-studio", fmt.Sprint(time.Now().UnixMilli())[:8], `"verified"`} {
		t.Setenv("LOOPAGENT_API_KEY", key)
		w := newWorld(t, map[string]string{key + ".md": "old"}, scripted.Shell("printf new > "+strconv.Quote(key+".md")))
		wantStatus(t, w.run("true"), event.Verified)
		w.restore(engine.Restore{})
		w.wantFiles(map[string]string{key + ".md": "old"})
	}
}

func TestAKeyThatStreamsInPiecesIsNeverShown(t *testing.T) {
	const key = "sk-test-0123456789abcdef"
	t.Setenv("LOOPAGENT_API_KEY", key)
	w := newWorld(t, nil, scripted.Say("It is "+key+" or sk-"))
	updates := w.Subscribe()
	defer updates.Close()
	w.run()
	var streamed event.Delta
	_, err := updates.Follow(t.Context(), w.summary("").Run, func(update supervisor.Update) {
		if update.Delta != nil && !streamed.Extend(*update.Delta) {
			streamed = *update.Delta
		}
	})
	if must(t, err); streamed.Text != "It is "+secret.Masked+" or sk-" {
		t.Errorf("it streamed %+v", streamed)
	}
}

func TestAKeyIsNeitherShownAtACutNorLostToItsMaskInSilence(t *testing.T) {
	const key = "sk-test-0123456789abcdef"
	t.Setenv("LOOPAGENT_API_KEY", key)
	w := newWorld(t, map[string]string{"wide": strings.Repeat("x", 1980) + key + "\n", "old": "k=" + key},
		read("wide"), edit("old", "k="+secret.Masked, "key="+secret.Masked), write("new", "k="+secret.Masked))
	w.run()
	w.wantNoTrace(key[:20])
	wantWords(t, w.news(2), "stands for a key")
	wantWords(t, w.news(3), "Warning", "not as the key")
}
