//go:build unix

package supervisor_test

import (
	"testing"

	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/run"
)

func TestASnapshotGivesWhatAWholeReplayGives(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0"}, read("a"), scripted.Say("Done."), scripted.Shell("printf 1 > a"))
	w.run("true")
	first := w.summary("")
	w.settings.MaxSteps = 1
	w.followUp("true")
	second := w.summary("")
	wantSame := func() {
		t.Helper()
		w.followUp()
		events, err := w.Home.Journal.Replay(first.Conversation, "")
		must(t, err)
		recent := w.Home.Journal.Recent(first.Conversation, "")
		if recent == nil || len(recent.Runs) != 1 {
			t.Fatal("the earlier runs were replayed")
		}
		if got, want := string(recent.Snapshot()), string(run.Fold(first.Conversation, events).Snapshot()); got != want {
			t.Errorf("the snapshot gives\n%s\nand a replay\n%s", got, want)
		}
	}
	wantSame()
	w.restore(engine.Restore{Run: second.Run})
	wantSame()
	wantWords(t, w.news(len(w.model.Requests())-1), "undid")
}
