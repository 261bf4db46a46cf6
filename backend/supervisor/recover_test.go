//go:build unix

package supervisor_test

import (
	"errors"
	"strings"
	"testing"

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
