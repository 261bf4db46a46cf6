package journal

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"gorm.io/gorm"

	"loopagent/backend/record/event"
)

// ErrNoRun reports that the run asked for is not in the workspace's history.
var ErrNoRun = errors.New("no such run in this workspace")

// Run is one line of a workspace's history.
type Run struct {
	ID           string       `json:"run"`
	Conversation string       `json:"conversation"`
	Goal         string       `json:"goal"`
	Status       event.Status `json:"status"`
	Reason       string       `json:"reason"`
	Started      int64        `json:"started"`
}

// Runs returns a workspace's runs, newest first. A limit below zero returns all.
func (j *Journal) Runs(workspace string, limit int) ([]Run, error) {
	return j.runs("workspace = ? ORDER BY rowid DESC LIMIT ?", workspace, limit)
}

// Unfinished returns the runs that are going on, or whose program died.
func (j *Journal) Unfinished(workspace string) ([]Run, error) {
	return j.runs("workspace = ? AND status = ?", workspace, event.Running)
}

// FindRun returns a run of the workspace; the newest if id is empty.
func (j *Journal) FindRun(workspace, id string) (Run, error) {
	runs, err := j.runs("workspace = ? AND ? IN (id, '') ORDER BY rowid DESC LIMIT 1", workspace, id)
	if err != nil {
		return Run{}, err
	}
	if len(runs) == 0 {
		return Run{}, ErrNoRun
	}
	return runs[0], nil
}

func (j *Journal) runs(where string, args ...any) ([]Run, error) {
	runs := []Run{}
	if err := j.db.Raw("SELECT id, conversation, goal, status, reason, started FROM runs WHERE "+where, args...).Scan(&runs).Error; err != nil {
		return nil, fmt.Errorf("reading the history: %w", err)
	}
	return runs, nil
}

// Conversation is one line of the list of conversations. Status is that of its last run.
type Conversation struct {
	ID      string       `json:"id"`
	Title   string       `json:"title"`
	Updated int64        `json:"updated"`
	Status  event.Status `json:"status"`
}

// Conversations returns up to 500 of a workspace's conversations, latest first: those that hold every word of query.
func (j *Journal) Conversations(workspace, query string) ([]Conversation, error) {
	find := j.db.Table("conversations").Where("workspace = ?", workspace).Order("updated DESC, rowid DESC").Limit(500).
		Select("id, title, updated, (SELECT status FROM runs WHERE conversation = conversations.id ORDER BY rowid DESC LIMIT 1) AS status")
	for _, word := range strings.Fields(strings.ReplaceAll(query, "\x00", " ")) {
		holds, value := "text MATCH ?", `"`+strings.ReplaceAll(word, `"`, `""`)+`"`
		if utf8.RuneCountInString(word) < 3 { // too short for the trigram index, as most Chinese words are
			holds, value = "instr(lower(text), lower(?))", word
		}
		find = find.Where("(instr(lower(title), lower(?)) OR id IN (SELECT conversation FROM conversation_text WHERE "+holds+"))", word, value)
	}
	list := []Conversation{}
	if err := find.Scan(&list).Error; err != nil {
		return nil, fmt.Errorf("listing conversations: %w", err)
	}
	return list, nil
}

// Rename sets a conversation's title.
func (j *Journal) Rename(workspace, conversation, name string) error {
	if name = title(name); name == "" {
		return errors.New("a conversation needs a title")
	}
	return changedOne(j.db.Exec("UPDATE conversations SET title = ? WHERE id = ? AND workspace = ?", j.mask(name), conversation, workspace), conversation)
}

// Delete removes a conversation with its runs and events. The audit log keeps its entries.
func (j *Journal) Delete(workspace, conversation string) error {
	return j.db.Transaction(func(tx *gorm.DB) error {
		if err := changedOne(tx.Exec("DELETE FROM conversations WHERE id = ? AND workspace = ?", conversation, workspace), conversation); err != nil {
			return err
		}
		return tx.Exec("DELETE FROM conversation_text WHERE conversation = ?", conversation).Error
	})
}

func changedOne(result *gorm.DB, conversation string) error {
	if result.Error == nil && result.RowsAffected == 0 {
		return fmt.Errorf("this workspace has no conversation %q", conversation)
	}
	return result.Error
}
