package journal

import (
	"errors"
	"strings"
	"unicode/utf8"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/run"

	"gorm.io/gorm"
)

// maxListed bounds the list of conversations.
const maxListed = 500

// Heading is one line of the list of conversations.
type Heading struct {
	ID      string      `json:"id"`
	Title   string      `json:"title"`
	Updated int64       `json:"updated"`
	Last    run.Summary `json:"last" gorm:"-"`
}

// Conversations returns a workspace's latest conversations: those that hold every word of query.
func (j *Journal) Conversations(workspace, query string) ([]Heading, error) {
	find := j.db.Table("conversations").Select("id, title, updated").Where("workspace = ?", workspace).
		Where("EXISTS (SELECT 1 FROM runs WHERE conversation = conversations.id AND " + byPerson + ")")
	for word := range strings.FieldsSeq(strings.ReplaceAll(query, "\x00", " ")) {
		holds, value := "text MATCH ?", `"`+strings.ReplaceAll(word, `"`, `""`)+`"`
		if utf8.RuneCountInString(word) < 3 { // too short for the trigram index, as most Chinese words are
			holds, value = "instr(lower(text), lower(?))", word
		}
		inText := "id IN (SELECT conversation FROM conversation_text WHERE " + holds + ")"
		find = find.Where("(instr(lower(title), lower(?)) OR "+inText+")", word, value)
	}
	list := []Heading{}
	if err := find.Order("updated DESC, rowid DESC").Limit(maxListed).Scan(&list).Error; err != nil {
		return nil, readFailed(err)
	}
	for i, heading := range list {
		last, err := j.LastRun(workspace, heading.ID)
		if err != nil && !errors.Is(err, ErrNoRun) { // it may have been deleted just now
			return nil, err
		}
		list[i].Last = last
	}
	return list, nil
}

// Rename sets a conversation's title.
func (j *Journal) Rename(workspace, conversation, name string) error {
	name = title(j.keys.Mask(name))
	if name == "" {
		return phrase.Errorf("journal.noTitle", "a conversation needs a title")
	}
	renamed := j.db.Exec("UPDATE conversations SET title = ? WHERE id = ? AND workspace = ?", name, conversation, workspace)
	return changedOne(renamed, conversation)
}

// Delete removes a conversation with its runs and events, and the runs that served those. The audit log keeps its entries.
func (j *Journal) Delete(workspace, conversation string) error {
	return j.db.Transaction(func(tx *gorm.DB) error {
		var all []string
		err := tx.Raw(`SELECT conversation FROM runs WHERE parent IN (SELECT id FROM runs WHERE conversation = ?)`, conversation).Scan(&all).Error
		if err != nil {
			return err
		}
		all = append(all, conversation)
		deleted := tx.Exec("DELETE FROM conversations WHERE id IN ? AND workspace = ?", all, workspace)
		if err := changedOne(deleted, conversation); err != nil {
			return err
		}
		return tx.Exec("DELETE FROM conversation_text WHERE conversation IN ?", all).Error
	})
}

func changedOne(result *gorm.DB, conversation string) error {
	if result.Error == nil && result.RowsAffected == 0 {
		return phrase.Errorf("journal.noConversation", "this workspace has no conversation %q", conversation)
	}
	return result.Error
}

// Latest returns the value at a JSON path in the conversation's last event of a type that has something at the path
// having. It is empty if there is none, or if it cannot be read.
func (j *Journal) Latest(conversation, eventType, having, path string) (value string) {
	j.db.Raw(`SELECT json_extract(data, ?) FROM events WHERE conversation = ? AND json_extract(data, '$.type') = ?
		AND json_extract(data, ?) IS NOT NULL ORDER BY seq DESC LIMIT 1`, path, conversation, eventType, having).Scan(&value)
	return value
}
