//go:build unix

package supervisor_test

import (
	"errors"
	"strings"
	"testing"

	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/store"
)

// die leaves the latest run as if its program had been killed just before the ending.
func (w *world) die() {
	w.t.Helper()
	w.sql("DELETE FROM events WHERE rowid = (SELECT max(rowid) FROM events); UPDATE runs SET status = 'running', summary = NULL")
}

func (w *world) sql(statement string) {
	w.t.Helper()
	db, err := store.Open(w.Home.Dir)
	must(w.t, err)
	must(w.t, errors.Join(db.Exec(statement).Error, store.Close(db)))
}

func TestARunThatDiedGoesOnByItselfButOnlyOnceWithoutProgress(t *testing.T) {
	w := newWorld(t, nil)
	w.model.Then(scripted.Refuse(400, "no"))
	w.run()
	w.die()
	_, wait := w.follow(func() (run.Summary, error) {
		resumed, err := w.Recover(w.ws)
		if resumed.Run == "" {
			t.Fatalf("nothing went on: %v", err)
		}
		return resumed, err
	})
	wantStatus(t, wait(), event.Failed)
	w.die()
	if again, err := w.Recover(w.ws); again.Run != "" || err != nil {
		t.Errorf("the second crash gave %v, %v", again, err)
	}
	if left := w.summary(""); left.Status != event.Interrupted || !left.Resumable {
		t.Errorf("it is left as %+v", left)
	}
}

func TestADeadRunWithAnUnreadableEventCostsOnlyItself(t *testing.T) {
	w := newWorld(t, nil, scripted.Shell("true"))
	w.run()
	damaged := w.summary("").Run
	w.die()
	w.sql("UPDATE events SET data = replace(data, 'process_started', 'from_the_future')")
	wantStatus(t, w.run(), event.Done)
	if got := w.summary(damaged); got.Status != event.Interrupted || !strings.Contains(got.Reason, "from_the_future") {
		t.Errorf("the damaged run is %+v", got)
	}
}

func TestAnUnexpectedErrorIsNamedAndNotBlamedOnTheDisk(t *testing.T) {
	w := newWorld(t, nil)
	book := w.ws.Main.Engine.Book
	book.Journal = &faulty{Journal: book.Journal, hook: func(moment int) error {
		if moment == 4 {
			return errors.New("cosmic ray")
		}
		return nil
	}}
	if got := w.run(); !strings.Contains(got.Reason, "cosmic ray") || strings.Contains(got.Reason, "disk") {
		t.Errorf("the reason is %q", got.Reason)
	}
}

// interfere does something to a run while its first command is going.
func (w *world) interfere(do func(id string)) event.RunFinished {
	w.model.Then(scripted.Shell("touch started; until [ -e go ]; do sleep 0.01; done"))
	id, wait := w.attend()
	until(w.t, func() bool { return len(bodies[event.ProcessStarted](w)) > 0 })
	do(id)
	w.write(map[string]string{"go": ""})
	return wait()
}

func TestAPauseOutlastsACrashDuringItsCommand(t *testing.T) {
	w := newWorld(t, nil)
	w.interfere(func(id string) { must(t, w.Pause(id)) })
	w.die()
	if resumed, err := w.Recover(w.ws); resumed.Run != "" || err != nil || w.summary("").Status != event.Paused {
		t.Errorf("got %v, %v, and the run is %v", resumed.Run, err, w.summary("").Status)
	}
}

func TestAMessageThatWasNotReadGoesWithTheRunThatIsStopped(t *testing.T) {
	w := newWorld(t, nil)
	w.interfere(func(id string) {
		must(t, w.Steer(id, engine.Message{Text: "and delete the docs"}))
		must(t, w.Cancel(id))
	})
	w.followUp()
	if strings.Contains(w.news(1), "delete the docs") {
		t.Errorf("the next goal came with it: %s", w.news(1))
	}
}
