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

const (
	// byPerson picks the runs that a person started.
	byPerson = "parent = '' AND loop = ''"
	// passedOver is the role, in the index alone, of an attempt when another was picked.
	passedOver = "passed over"
)

// Runs returns the runs that a person started in a workspace, newest first.
func (j *Journal) Runs(workspace string) ([]run.Summary, error) {
	return j.summaries("runs.workspace = ? AND "+byPerson+" ORDER BY runs.rowid DESC", workspace)
}

// Notable returns the latest runs of a workspace, newest first, and any older ones that are going or may have one
// of its worktrees. Those that only served another are left out.
func (j *Journal) Notable(workspace string, latest int, trees []Worktree) ([]run.Summary, error) {
	paths := []string{}
	for _, tree := range trees {
		paths = append(paths, tree.Path)
	}
	return j.summaries(`runs.workspace = ? AND parent = '' AND (status = ? OR checkout IN ? OR runs.id IN (
			SELECT id FROM runs WHERE workspace = ? AND parent = '' ORDER BY rowid DESC LIMIT ?))
		ORDER BY runs.rowid DESC`, workspace, event.Running, paths, workspace, latest)
}

// Since returns the other runs, children aside, that began after one or may have gone on since, newest first.
func (j *Journal) Since(workspace, id string, most int) ([]run.Summary, error) {
	return j.summaries(`runs.workspace = ? AND runs.id != ? AND role NOT IN ? AND (runs.rowid > (SELECT rowid FROM runs WHERE id = ?)
		OR updated >= (SELECT started FROM runs WHERE id = ?)) ORDER BY runs.rowid DESC LIMIT ?`,
		workspace, id, []string{event.RoleDelegate, event.RoleReviewer}, id, id, most)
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

// FindRun returns a run of the workspace. If id is empty, that is the newest that a person started: of several
// attempts, the one that was picked.
func (j *Journal) FindRun(workspace, id string) (run.Summary, error) {
	if id == "" {
		return first(j.summaries("runs.workspace = ? AND "+byPerson+" AND role = '' ORDER BY runs.rowid DESC LIMIT 1", workspace))
	}
	return first(j.summaries("runs.workspace = ? AND runs.id = ?", workspace, id))
}

// Knows reports whether a run of any workspace has this ID.
func (j *Journal) Knows(id string) (known bool) {
	return j.db.Raw("SELECT EXISTS (SELECT 1 FROM runs WHERE id = ?)", id).Scan(&known).Error != nil || known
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
func (j *Journal) Load(id string) (*run.Run, error) { return j.load(id, "") }

// Orders is Load with the run's commands whole, to act on.
func (j *Journal) Orders(id string) (*run.Run, error) { return j.load(id, id) }

func (j *Journal) load(id, unsealed string) (*run.Run, error) {
	events, err := j.events(unsealed, "owner = ?", id)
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
	ID, Conversation, Checkout, Goal, Summary, Role string
	Status                                          event.Status
	Started                                         int64
	Followed                                        bool
}

func (j *Journal) summaries(where string, args ...any) ([]run.Summary, error) {
	var rows []runRow
	err := j.db.Raw(`SELECT runs.id, conversation, checkout, goal, status, started, role,
			iif(summary_seq = (SELECT max(seq) FROM events WHERE owner = runs.id), summary, '') AS summary,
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
	if row.Role == passedOver {
		summary.Picked = ""
	}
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
