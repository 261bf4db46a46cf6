package journal_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"gorm.io/gorm"

	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/system/lease"
	"loopagent/backend/system/secret"
	"loopagent/backend/system/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, home string) (*journal.Journal, *gorm.DB) {
	t.Helper()
	db, err := store.Open(home)
	must(t, err)
	t.Cleanup(func() { _ = store.Close(db) })
	return journalOf(db, home), db
}

func journalOf(db *gorm.DB, home string) *journal.Journal {
	return journal.New(db, secret.Open(home), lease.Dir(home))
}

func begin(j *journal.Journal, id, goal string) error {
	_, err := j.Append("/w", event.Header{Conversation: id, Seq: 1, Run: "run-" + id}, event.RunStarted{Goal: goal})
	return err
}

func TestProgramsThatStartTogetherShareOneNewDatabase(t *testing.T) {
	home := filepath.Join(t.TempDir(), "odd ?#% 名")
	if os.PathSeparator != '/' {
		home = filepath.Join(t.TempDir(), "odd #% 名")
	}
	var all sync.WaitGroup
	for _, id := range []string{"a", "b", "c", "d"} {
		all.Go(func() {
			db, err := store.Open(home)
			if err == nil {
				err = begin(journalOf(db, home), id, "goal")
				_ = store.Close(db)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	j, _ := open(t, home)
	if runs, err := j.Runs("/w"); err != nil || len(runs) != 4 {
		t.Errorf("the runs are %v, %v", runs, err)
	}
}

func TestANumberCannotBeTakenTwiceAndAFailedAppendLeavesNothing(t *testing.T) {
	j, _ := open(t, t.TempDir())
	must(t, begin(j, "c", "goal"))
	if _, err := j.Append("/w", event.Header{Conversation: "c", Seq: 1, Run: "run-c"}, event.RunFinished{Status: event.Done}); err == nil {
		t.Fatal("the number was taken twice")
	}
	if runs, err := j.Unfinished("/w"); err != nil || len(runs) != 1 {
		t.Errorf("the unfinished runs are %v, %v", runs, err)
	}
}

func TestWhatAnOpenWindowOfFormatOneGoesOnWritingBelongsToItsRun(t *testing.T) {
	j, db := open(t, t.TempDir())
	must(t, begin(j, "c", "goal"))
	must(t, db.Exec(`INSERT INTO events (conversation, seq, data) VALUES ('c', 2, '{"type": "run_finished", "v": 1, "seq": 2, "run": "run-c", "status": "done"}'), ('c', 3, 'junk')`).Error)
	if events, last, err := j.ReplayAlone("c", "run-c"); err != nil || len(events) != 2 || last != 3 {
		t.Errorf("the run has %v up to %d, %v", events, last, err)
	}
	if state, err := j.Load("run-c"); err != nil || state.Status != event.Done {
		t.Errorf("the run is %+v, %v", state, err)
	}
}

func TestWhatANewerReleaseWroteIsRefusedAndLeftAlone(t *testing.T) {
	home := t.TempDir()
	j, db := open(t, home)
	must(t, begin(j, "c", "goal"))
	must(t, db.Exec(`INSERT INTO events (conversation, seq, data) VALUES ('c', 2, '{"type": "noted", "v": 99}')`).Error)
	if _, err := j.Replay("c", ""); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("reading gave %v", err)
	}
	must(t, db.Exec("PRAGMA user_version = 99").Error)
	must(t, store.Close(db))
	before, _ := os.ReadFile(filepath.Join(home, store.FileName))
	_, err := store.Open(home)
	if after, _ := os.ReadFile(filepath.Join(home, store.FileName)); err == nil || !strings.Contains(err.Error(), "newer") || !bytes.Equal(before, after) {
		t.Errorf("opening gave %v", err)
	}
}

func TestSearchTakesAnyTextAsText(t *testing.T) {
	j, _ := open(t, t.TempDir())
	must(t, begin(j, "a", "First\nfix the \"quoted\" OR-gate at 100% in 订单金额"))
	must(t, begin(j, "b", "another thing"))
	must(t, j.Rename("/w", "b", "Billing"))
	for query, want := range map[string]string{
		"": "ba", `"QUOTED" fix`: "a", "OR-gate": "a", "订单": "a", "单金额": "a", "%": "a", "bill": "b", "fix another": "", "NEAR( * ' ?": "",
	} {
		found, err := j.Conversations("/w", query)
		got := ""
		for _, conversation := range found {
			got += conversation.ID
		}
		if err != nil || got != want {
			t.Errorf("%q finds %q, %v; want %q", query, got, err, want)
		}
	}
	must(t, j.Delete("/w", "a"))
	events, _ := j.Read("a", 0)
	if runs, _ := j.Runs("/w"); len(events) != 0 || len(runs) != 1 || j.Delete("/other", "b") == nil {
		t.Error("deleting must take one conversation's events and runs, in its own workspace only")
	}
}

func TestTheAuditLogIsPrunedByAgeAndExportedAsText(t *testing.T) {
	j, db := open(t, t.TempDir())
	must(t, j.Record("file", "old", "delete"))
	must(t, db.Exec("UPDATE audit SET at = 0").Error)
	must(t, j.Record("command", `=HYPERLINK("x")`, "run"))
	must(t, j.PruneAudit(time.Now().Add(-time.Hour)))
	entries, err := j.Audit(journal.Filter{Workspace: "/w"})
	must(t, err)
	var text strings.Builder
	if must(t, journal.WriteCSV(&text, entries)); len(entries) != 1 || !strings.Contains(text.String(), `"'=HYPERLINK(""x"")"`) {
		t.Errorf("the log is %s", &text)
	}
	if _, err := time.Parse(time.RFC3339, entries[0].At); err != nil {
		t.Error(err)
	}
}
