package journal

import (
	"encoding/json"
	"errors"
	"log/slog"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// ErrNoRun reports that the run asked for is not in the workspace's history.
var ErrNoRun = errors.New("no such run in this workspace")

// Runs returns a workspace's runs, newest first.
func (j *Journal) Runs(workspace string) ([]run.Summary, error) {
	return j.summaries("runs.workspace = ? ORDER BY runs.rowid DESC", workspace)
}

// RunsOf returns a conversation's runs, in order.
func (j *Journal) RunsOf(workspace, conversation string) ([]run.Summary, error) {
	return j.summaries("runs.workspace = ? AND conversation = ? ORDER BY runs.rowid", workspace, conversation)
}

// Unfinished returns the runs that have no ending on record. Each is Running, or Interrupted if its program died.
func (j *Journal) Unfinished(workspace string) ([]run.Summary, error) {
	return j.summaries("runs.workspace = ? AND status = ? ORDER BY runs.rowid", workspace, event.Running)
}

// OtherReviews returns the latest runs that wait with changed tests in the other conversations of one's checkout.
// It looks back as far as the checkout's last verified run, and passes over a run that cannot be read.
func (j *Journal) OtherReviews(workspace, conversation string) (waiting []*run.Run, err error) {
	const here = "runs.workspace = ? AND checkout = (SELECT checkout FROM conversations WHERE id = ?) AND status = ?"
	found, err := j.summaries(here+` AND conversation != ? AND runs.rowid > coalesce(
			(SELECT max(runs.rowid) FROM runs JOIN conversations ON conversations.id = conversation WHERE `+here+`), 0)
		ORDER BY runs.rowid DESC LIMIT 5`, workspace, conversation, event.Review, conversation, workspace, conversation, event.Verified)
	for _, summary := range found {
		if state, err := j.Load(summary.Run); err == nil && state.Ending.Review != nil {
			waiting = append(waiting, state)
		}
	}
	return waiting, err
}

// FindRun returns a run of the workspace; the newest if id is empty.
func (j *Journal) FindRun(workspace, id string) (run.Summary, error) {
	return first(j.summaries("runs.workspace = ? AND ? IN (runs.id, '') ORDER BY runs.rowid DESC LIMIT 1", workspace, id))
}

// LastRun returns the last run of a conversation.
func (j *Journal) LastRun(workspace, conversation string) (run.Summary, error) {
	return first(j.summaries("runs.workspace = ? AND conversation = ? ORDER BY runs.rowid DESC LIMIT 1", workspace, conversation))
}

func first(runs []run.Summary, err error) (run.Summary, error) {
	if err != nil {
		return run.Summary{}, err
	}
	if len(runs) == 0 {
		return run.Summary{}, ErrNoRun
	}
	return runs[0], nil
}

// Load folds one run's events, as they may be shown.
func (j *Journal) Load(id string) (*run.Run, error) {
	events, err := j.events("", "run = ?", id)
	if err != nil {
		return nil, err
	}
	state := run.Fold("", events).Find(id)
	if state == nil {
		return nil, phrase.Errorf("journal.noStart", "the start of run %s is missing from the journal", id)
	}
	return state, nil
}

// Abandon closes a dead run to which no event can be added, because those that it has cannot be read.
func (j *Journal) Abandon(id string, cause error) error {
	return j.db.Exec("UPDATE runs SET status = ?, reason = ? WHERE id = ?", event.Interrupted, cause.Error(), id).Error
}

// runRow is a run in the index. Summary is empty unless it is up to date.
type runRow struct {
	ID, Conversation, Checkout, Goal, Summary string
	Status                                    event.Status
	Started                                   int64
	Followed                                  bool
}

func (j *Journal) summaries(where string, args ...any) ([]run.Summary, error) {
	var rows []runRow
	err := j.db.Raw(`SELECT runs.id, conversation, checkout, goal, status, started,
			iif(summary_seq = (SELECT max(seq) FROM events WHERE run = runs.id), summary, '') AS summary,
			EXISTS (SELECT 1 FROM runs later WHERE later.conversation = runs.conversation AND later.rowid > runs.rowid) AS followed
		FROM runs JOIN conversations ON conversations.id = conversation WHERE `+where, args...).Scan(&rows).Error
	if err != nil {
		return nil, readFailed(err)
	}
	summaries := make([]run.Summary, len(rows))
	for i, row := range rows {
		summaries[i] = j.summarise(row)
	}
	return summaries, nil
}

// summarise holds the one rule by which a run is dead: it is unfinished, and its lease is free.
func (j *Journal) summarise(row runRow) run.Summary {
	// The lease comes first: a run that frees it just now has its ending on record by then.
	alive := row.Status == event.Running && j.Alive(row.ID)
	summary := j.recall(row)
	if summary.Status == event.Running && !alive {
		summary.End(run.Died().RunFinished)
	}
	summary.Resumable = summary.Resumable && !row.Followed
	return summary
}

// recall returns the stored summary, or computes it. A run whose events cannot be read says so, and costs no other.
func (j *Journal) recall(row runRow) (summary run.Summary) {
	if json.Unmarshal([]byte(row.Summary), &summary) == nil {
		return summary
	}
	state, err := j.Load(row.ID)
	if err != nil {
		summary = run.Summary{Run: row.ID, Conversation: row.Conversation, Checkout: row.Checkout, Goal: row.Goal}
		summary.Started, summary.Writes = row.Started, true
		summary.End(run.End(row.Status, phrase.Of(err)).RunFinished)
		return summary
	}
	summary = state.Summary()
	j.Keep(summary)
	return summary
}

// Keep stores the summary of a run that has ended. It can always be computed again, so a failure is only logged.
func (j *Journal) Keep(summary run.Summary) {
	if summary.Status == event.Running {
		return
	}
	data, err := json.Marshal(summary)
	if err == nil {
		err = j.db.Exec("UPDATE runs SET summary = ?, summary_seq = ? WHERE id = ?", string(data), summary.Seq, summary.Run).Error
	}
	if err != nil {
		slog.Warn("storing a summary", "run", summary.Run, "error", err)
	}
}
