// Package journal is the append-only log of events, with the indexes that are kept in step with it.
package journal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"net/url"
	"strings"
	"time"

	"gorm.io/gorm"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/system/lease"
	"loopagent/backend/system/store"
)

// Keys hides the person's keys, and seals text that must keep them.
type Keys interface {
	Mask(text string) string
	Seal(plain []byte) ([]byte, error)
	Unseal(sealed []byte) ([]byte, error)
}

// Journal appends to and reads the log. Any number of programs may use one database.
type Journal struct {
	db     *gorm.DB
	keys   Keys
	leases lease.Dir
}

// New returns a journal. By the leases it tells a run that is going from one whose program died.
func New(db *gorm.DB, keys Keys, leases lease.Dir) *Journal {
	return &Journal{db: db, keys: keys, leases: leases}
}

// NewID makes an identifier for a run or a conversation that is short enough to type.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// LeaseOf names the lease that a run holds for as long as it goes.
func LeaseOf(run string) string { return "run-" + url.PathEscape(run) }

// Alive reports whether a run holds its lease, in any program.
func (j *Journal) Alive(run string) bool { return j.leases.Held(LeaseOf(run)) }

// Appended is an event in its two forms, which differ only where an order holds a key.
type Appended struct {
	// Shown is what Read gives, and Kept what Replay gives.
	Shown, Kept event.Event
}

// Append commits body as the next event of a conversation.
// It fails if header.Seq is taken, which means that another program has written meanwhile.
func (j *Journal) Append(workspace string, header event.Header, body event.Body) (Appended, error) {
	header.Type, header.V, header.At = event.TypeOf(body), event.Version, time.Now().UnixMilli()
	shown, kept, differ := event.Masked(body, j.keys.Mask)
	result := Appended{Shown: event.Event{Header: header, Body: shown}, Kept: event.Event{Header: header, Body: kept}}
	data, err := encode(&result.Shown)
	var sealed []byte
	if !differ {
		result.Kept = result.Shown
	} else if err == nil {
		sealed, err = j.seal(&result.Kept)
	}
	if err == nil {
		err = j.db.Transaction(func(tx *gorm.DB) error { return insert(tx, workspace, result.Shown, data, sealed) })
	}
	return result, writeFailed(err)
}

func writeFailed(err error) error {
	if err == nil {
		return nil
	}
	return phrase.Errorf("journal.write", "writing the journal: %w", store.Explain(err))
}

// encode also reads the event back if encoding altered it: a run must go on with what a replay would give.
func encode(e *event.Event) ([]byte, error) {
	data, err := e.MarshalJSON()
	if err == nil && bytes.Contains(data, []byte(`\ufffd`)) {
		err = e.UnmarshalJSON(data)
	}
	return data, err
}

func (j *Journal) seal(e *event.Event) ([]byte, error) {
	data, err := encode(e)
	if err != nil {
		return nil, err
	}
	return j.keys.Seal(data)
}

func insert(tx *gorm.DB, workspace string, e event.Event, data, sealed []byte) error {
	if err := index(tx, workspace, e); err != nil {
		return err
	}
	if err := audit(tx, workspace, e); err != nil {
		return err
	}
	return tx.Exec("INSERT INTO events (conversation, seq, run, data, sealed) VALUES (?, ?, ?, ?, nullif(?, ''))",
		e.Conversation, e.Seq, e.Run, string(data), string(sealed)).Error
}

// Read returns a conversation's events after a cursor, in order, as they may be shown.
// A warning stands in for one that cannot be read.
func (j *Journal) Read(conversation string, after int64) ([]event.Event, error) {
	events, err := j.events("", "conversation = ? AND seq > ?", conversation, after)
	if events != nil {
		return events, nil
	}
	return nil, err
}

// Replay returns a conversation's events for a run to go on from: that run's orders are whole.
func (j *Journal) Replay(conversation, run string) ([]event.Event, error) {
	return j.events(run, "conversation = ?", conversation)
}

// ReplayAlone returns one run's events as they may be shown, and the number of its conversation's last event.
func (j *Journal) ReplayAlone(conversation, run string) (events []event.Event, last int64, err error) {
	err = j.db.Raw("SELECT coalesce(max(seq), 0) FROM events WHERE conversation = ?", conversation).Scan(&last).Error
	if err != nil {
		return nil, 0, readFailed(err)
	}
	events, err = j.events("", "owner = ?", run)
	return events, last, err
}

// events unseals those of one run. If some cannot be read, it gives the first error, and a warning in place of each.
func (j *Journal) events(unsealed, where string, args ...any) ([]event.Event, error) {
	var rows []struct {
		Conversation, Run, Data, Sealed string
		Seq                             int64
	}
	query := "SELECT conversation, seq, owner AS run, data, coalesce(sealed, '') AS sealed FROM events WHERE " +
		where + " ORDER BY seq"
	if err := j.db.Raw(query, args...).Scan(&rows).Error; err != nil {
		return nil, readFailed(err)
	}
	events := make([]event.Event, len(rows))
	var unreadable error
	for i, row := range rows {
		data := []byte(row.Data)
		var err error
		if row.Sealed != "" && row.Run == unsealed {
			data, err = j.keys.Unseal([]byte(row.Sealed))
		}
		if err == nil {
			err = events[i].UnmarshalJSON(data)
		}
		if err != nil {
			err = phrase.Errorf("journal.event", "reading event %d of conversation %s: %w", row.Seq, row.Conversation, err)
			warning := event.Warning(phrase.Of(err))
			header := event.Header{
				Type: event.TypeOf(warning), V: event.Version, Conversation: row.Conversation, Seq: row.Seq,
				Run: row.Run,
			}
			events[i], unreadable = event.Event{Header: header, Body: warning}, cmp.Or(unreadable, err)
		}
	}
	return events, unreadable
}

func readFailed(err error) error {
	return phrase.Errorf("journal.read", "reading the journal: %w", store.Explain(err))
}

// index keeps the lists of conversations and runs, and the text that search looks through.
func index(tx *gorm.DB, workspace string, e event.Event) error {
	setStatus := func(status event.Status, reason string) error {
		if err := tx.Exec("UPDATE conversations SET updated = ? WHERE id = ?", e.At, e.Conversation).Error; err != nil {
			return err
		}
		return tx.Exec("UPDATE runs SET status = ?, reason = ? WHERE id = ?", status, reason, e.Run).Error
	}
	switch body := e.Body.(type) {
	case event.RunStarted:
		return indexRun(tx, workspace, e.Header, body)
	case event.RunResumed:
		return setStatus(event.Running, "")
	case event.RunFinished:
		return setStatus(body.Status, body.Reason)
	case event.Picked:
		return tx.Exec(`UPDATE runs SET role = iif(id = ?, '', ?)
			WHERE contest != '' AND contest = (SELECT contest FROM runs WHERE id = ?)`, e.Run, passedOver, e.Run).Error
	case event.Steered:
		return indexText(tx, e.Conversation, body.Text)
	case event.ModelReplied:
		return indexText(tx, e.Conversation, body.Message.Text)
	}
	return nil
}

func indexRun(tx *gorm.DB, workspace string, e event.Header, started event.RunStarted) error {
	err := tx.Exec(`INSERT INTO conversations (id, workspace, checkout, title, updated) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET updated = excluded.updated, checkout = excluded.checkout`,
		e.Conversation, workspace, started.Checkout, title(started.Goal), e.At).Error
	if err != nil {
		return err
	}
	err = tx.Exec(`INSERT INTO runs (id, conversation, workspace, goal, status, reason, started, parent, role, loop, contest)
		VALUES (?, ?, ?, ?, ?, '', ?, ?, ?, ?, ?)`,
		e.Run, e.Conversation, workspace, started.Goal, event.Running, e.At,
		started.Parent, started.Role, started.Loop, started.Contest).Error
	if err != nil {
		return err
	}
	return indexText(tx, e.Conversation, started.Goal)
}

func indexText(tx *gorm.DB, conversation, text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return tx.Exec("INSERT INTO conversation_text (conversation, text) VALUES (?, ?)", conversation, text).Error
}

func title(goal string) string {
	const longest = 80
	line, _, _ := strings.Cut(strings.TrimSpace(goal), "\n")
	if letters := []rune(line); len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return line
}
