package journal

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"
	"time"

	"gorm.io/gorm"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/system/policy"
)

// ByUser is the decision of an entry for something that the person did.
const ByUser policy.Decision = "user"

// Entry is one line of the audit log.
type Entry struct {
	// At is in RFC 3339.
	At        string          `json:"at"`
	Kind      string          `json:"kind"`
	Action    string          `json:"action"`
	Target    string          `json:"target"`
	Decision  policy.Decision `json:"decision"`
	Rule      string          `json:"rule"`
	Why       phrase.Phrase   `json:"why,omitzero" gorm:"serializer:json"`
	Run       string          `json:"run"`
	Workspace string          `json:"workspace"`
}

// Filter picks audit entries. An empty field picks all.
type Filter struct {
	// Workspace also lets through what belongs to none, such as a change of settings.
	Workspace string `json:"workspace"`
	Kind      string `json:"kind"`
	Decision  string `json:"decision"`
	Text      string `json:"text"`
	Limit     int    `json:"limit"`
}

// audit copies the gate's records into a table of their own, so that they outlive a deleted conversation.
func audit(tx *gorm.DB, workspace string, e event.Event) error {
	record := func(name string, action event.Action) error {
		if action.Kind == event.KindAgent {
			return nil
		}
		return insertEntry(tx, Entry{
			Kind: action.Kind, Action: name, Target: action.Target,
			Decision: action.Decision, Rule: action.Rule, Why: action.Why, Run: e.Run, Workspace: workspace,
		})
	}
	model := func(name, model string, why phrase.Phrase) error {
		return record(name, event.Action{Kind: event.KindModel, Target: model, Decision: policy.Allow, Rule: why.Text, Why: why})
	}
	switch body := event.AsCheck(e.Body).(type) {
	case event.ApprovalRequested:
		return record(body.Tool, body.Action)
	case event.ToolStarted:
		return record(body.Tool, body.Action)
	case event.ToolFinished:
		if body.Blocked != nil {
			return record(body.Tool, *body.Blocked)
		}
	case event.CheckStarted:
		return record("check", body.Action)
	case event.ModelReplied:
		return model("step", body.Spent.Model, phrase.Phrase{})
	case event.ModelConsulted:
		return model("request", body.Spent.Model, phrase.Phrase{})
	case event.ModelFailed:
		return model("failed request", body.Model, body.Why)
	case event.TestsAccepted:
		accepted := strings.Join(append(change.Paths(body.Changes), body.Missing...), ", ")
		return record("accept changed tests", event.Action{Kind: event.KindFile, Target: accepted, Decision: ByUser})
	case event.FindingsAccepted:
		return record("accept the reviewer's findings", event.Action{Kind: event.KindModel, Target: e.Run, Decision: ByUser})
	case event.FilesRestored:
		for _, c := range body.Changes {
			if err := record(body.Kind, event.Action{Kind: event.KindFile, Target: c.Path, Decision: ByUser}); err != nil {
				return err
			}
		}
	}
	return nil
}

func insertEntry(db *gorm.DB, entry Entry) error {
	why, err := json.Marshal(entry.Why)
	if err != nil {
		return err
	}
	return db.Exec(`INSERT INTO audit (at, workspace, run, kind, action, target, decision, rule, why)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		time.Now().UnixMilli(), entry.Workspace, entry.Run,
		entry.Kind, entry.Action, entry.Target, entry.Decision, entry.Rule, string(why)).Error
}

// Record adds something that the person did to the audit log.
func (j *Journal) Record(kind, target, verb string) error {
	return insertEntry(j.db, Entry{Kind: kind, Action: j.keys.Mask(verb), Target: j.keys.Mask(target), Decision: ByUser})
}

// Audit returns the entries that pass a filter, newest first.
func (j *Journal) Audit(filter Filter) ([]Entry, error) {
	find := j.db.Table("audit").Order("id DESC").
		Select("strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000.0, 'unixepoch') AS at, " +
			"kind, action, target, decision, rule, why, run, workspace")
	for condition, value := range map[string]string{
		"workspace IN (?, '')": filter.Workspace,
		"kind = ?":             filter.Kind,
		"decision = ?":         filter.Decision,
		"instr(lower(target || ' ' || action || ' ' || rule || ' ' || run), lower(?))": filter.Text,
	} {
		if value != "" {
			find = find.Where(condition, value)
		}
	}
	if filter.Limit > 0 {
		find = find.Limit(filter.Limit)
	}
	entries := []Entry{}
	if err := find.Scan(&entries).Error; err != nil {
		return nil, phrase.Errorf("journal.audit", "reading the audit log: %w", err)
	}
	return entries, nil
}

// PruneAudit deletes the entries from before a time. IDs grow with time, so it reads only those and one more.
func (j *Journal) PruneAudit(before time.Time) error {
	return j.db.Exec("DELETE FROM audit WHERE id < coalesce((SELECT id FROM audit WHERE at >= ? ORDER BY id LIMIT 1), 1 << 62)", before.UnixMilli()).Error
}

// WriteCSV writes entries so that a spreadsheet shows each cell as text, never as a formula.
func WriteCSV(out io.Writer, entries []Entry) error {
	rows := [][]string{{"at", "kind", "action", "target", "decision", "rule", "run", "workspace"}}
	for _, e := range entries {
		row := []string{e.At, e.Kind, e.Action, e.Target, string(e.Decision), e.Rule, e.Run, e.Workspace}
		for i, cell := range row {
			if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r\n") == 0 {
				row[i] = "'" + cell
			}
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(out).WriteAll(rows)
}
