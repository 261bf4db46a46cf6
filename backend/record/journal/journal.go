// Package journal is the append-only log of events, with the indexes that are kept in step with it.
package journal

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

	"loopagent/backend/record/event"
)

// Journal appends to and reads the log. Any number of programs may use one database.
type Journal struct {
	db   *gorm.DB
	mask func(string) string
}

// New returns a journal that passes all text through mask before storing it.
func New(db *gorm.DB, mask func(string) string) *Journal {
	return &Journal{db: db, mask: mask}
}

// NewID makes an identifier for a run or a conversation that is short enough to type.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Append commits body as the next event of a conversation, and returns the event as it was stored.
// It fails if header.Seq is taken, which means that another program has written meanwhile.
func (j *Journal) Append(workspace string, header event.Header, body event.Body) (event.Event, error) {
	header.Type, header.V, header.At = event.TypeOf(body), event.Version, time.Now().UnixMilli()
	e := event.Event{Header: header, Body: body}
	data, err := e.MarshalJSON()
	if err != nil {
		return e, fmt.Errorf("encoding %s: %w", header.Type, err)
	}
	text := string(data)
	// What the run goes on with must be what a replay would give, so anything that encoding or masking altered is read back.
	if masked := j.mask(text); masked != text || strings.Contains(text, `\ufffd`) {
		if text, err = masked, json.Unmarshal([]byte(masked), &e); err != nil {
			return e, fmt.Errorf("masking keys in %s: %w", header.Type, err)
		}
	}
	err = j.db.Transaction(func(tx *gorm.DB) error {
		if err := index(tx, workspace, e); err != nil {
			return err
		}
		if err := audit(tx, workspace, e); err != nil {
			return err
		}
		return tx.Exec("INSERT INTO events (conversation, seq, data) VALUES (?, ?, ?)", e.Conversation, e.Seq, text).Error
	})
	if err != nil {
		return e, fmt.Errorf("writing the journal: %w", err)
	}
	return e, nil
}

// Read returns a conversation's events after a cursor, in order.
func (j *Journal) Read(conversation string, after int64) ([]event.Event, error) {
	var rows []string
	if err := j.db.Raw("SELECT data FROM events WHERE conversation = ? AND seq > ? ORDER BY seq", conversation, after).Scan(&rows).Error; err != nil {
		return nil, fmt.Errorf("reading the journal: %w", err)
	}
	events := make([]event.Event, len(rows))
	for i, row := range rows {
		if err := events[i].UnmarshalJSON([]byte(row)); err != nil {
			return nil, fmt.Errorf("reading event %d of conversation %s: %w", after+int64(i)+1, conversation, err)
		}
	}
	return events, nil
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
		if err := tx.Exec("INSERT INTO conversations (id, workspace, title, updated) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET updated = excluded.updated",
			e.Conversation, workspace, title(body.Goal), e.At).Error; err != nil {
			return err
		}
		if err := tx.Exec("INSERT INTO runs (id, conversation, workspace, goal, status, reason, started) VALUES (?, ?, ?, ?, ?, '', ?)",
			e.Run, e.Conversation, workspace, body.Goal, event.Running, e.At).Error; err != nil {
			return err
		}
		return indexText(tx, e.Conversation, body.Goal)
	case event.RunResumed:
		return setStatus(event.Running, "")
	case event.RunFinished:
		return setStatus(body.Status, body.Reason)
	case event.Steered:
		return indexText(tx, e.Conversation, body.Text)
	case event.ModelReplied:
		return indexText(tx, e.Conversation, body.Message.Text)
	}
	return nil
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
