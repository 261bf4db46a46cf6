package models

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
)

// Learnt is how one model is asked differently because of its refusals.
type Learnt struct {
	// Name is that of the saved model, or else the server's name for it.
	Name   string `json:"name"`
	Server string `json:"server"`
	// Until is when it lapses, in Unix milliseconds.
	Until    int64           `json:"until"`
	Changes  []phrase.Phrase `json:"changes"`
	Refusals []phrase.Phrase `json:"refusals"`

	identity string
}

// Learnt lists what is in force, newest first.
func (s *Service) Learnt() ([]Learnt, error) {
	var rows []struct {
		Identity, Data string
		At             int64
	}
	err := s.db.Raw("SELECT identity, at, data FROM model_traits WHERE at > ? ORDER BY at DESC",
		time.Now().Add(-traitLife).UnixMilli()).Scan(&rows).Error
	all, saved := []Learnt{}, s.Saved().Saved
	for _, row := range rows {
		var stored storedTraits
		parts := strings.SplitN(row.Identity, " ", 3)
		if json.Unmarshal([]byte(row.Data), &stored) != nil || len(parts) < 3 || len(stored.changes()) == 0 {
			continue
		}
		learnt := Learnt{
			Name: parts[2], Server: hostOf(parts[1]), Until: row.At + traitLife.Milliseconds(), identity: row.Identity,
			Changes: stored.changes(), Refusals: append([]phrase.Phrase{}, stored.Refusals...),
		}
		if at := slices.IndexFunc(saved, func(m config.Model) bool { return identity(m) == row.Identity }); at >= 0 {
			learnt.Name = saved[at].Name
		}
		all = append(all, learnt)
	}
	return all, err
}

// Forget clears what was learnt of the model with this name, or of every model for "". It counts from the next run.
func (s *Service) Forget(name string) error {
	all, err := s.Learnt()
	if err != nil {
		return err
	}
	var identities []string
	for _, learnt := range all {
		if name == "" || learnt.Name == name {
			identities = append(identities, learnt.identity)
		}
	}
	if saved := s.Saved(); position(saved, name) >= 0 {
		identities = append(identities, identity(saved.Saved[position(saved, name)]))
	}
	if name != "" && len(identities) == 0 {
		return phrase.Errorf("learnt.nothing", "nothing was learnt of a model named %q", name)
	}
	return s.db.Exec("DELETE FROM model_traits WHERE identity IN ?", identities).Error
}

// changes puts into words how the traits differ from what was expected.
func (t storedTraits) changes() (changes []phrase.Phrase) {
	add := func(learnt bool, said phrase.Phrase) {
		if learnt {
			changes = append(changes, said)
		}
	}
	q, e := t.Quirks, t.Expected
	add(t.Window > 0, phrase.New("learnt.window", "The context window is %d tokens", t.Window))
	add(q.OutputLimit > 0, phrase.New("learnt.limit", "A reply is limited to %d tokens", q.OutputLimit))
	add(q.NoTools, phrase.New("learnt.noTools", "Tool calls are asked for as text"))
	add(q.NoImages != e.NoImages, phrase.New("learnt.noImages", "No images are sent"))
	add(q.NoTemperature, phrase.New("learnt.noTemperature", "No temperature is sent"))
	add(q.NoEffort, phrase.New("learnt.noEffort", "No reasoning effort is sent"))
	add(q.NoTopEffort, phrase.New("learnt.noTopEffort", "The effort is at most high"))
	add(q.ToolsForbidEffort, phrase.New("learnt.toolsForbidEffort", "Reasoning is off while tools are offered"))
	add(q.AdaptiveThinking != e.AdaptiveThinking,
		phrase.New("learnt.thinking", "Thinking is asked for in the terms of another generation"))
	add(q.AlwaysThinks || q.ThinksBetweenTools, phrase.New("learnt.alwaysThinks", "Thinking is turned down, not off"))
	add(q.RefusesReasoning || q.NoSealedReasoning != e.NoSealedReasoning,
		phrase.New("learnt.noReasoning", "Earlier reasoning is not sent back"))
	add(q.DemandsReasoning && !e.DemandsReasoning,
		phrase.New("learnt.demandsReasoning", "Earlier reasoning is always sent back"))
	add(q.DemandsSignature != e.DemandsSignature,
		phrase.New("learnt.signature", "Every call is sent back with a signature"))
	add(q.NoReasoningSummary != e.NoReasoningSummary,
		phrase.New("learnt.noSummary", "No summary of the reasoning is asked for"))
	add(q.NoStreamOptions, phrase.New("learnt.noUsage", "Token counts are not asked for"))
	add(q.NoCacheHints, phrase.New("learnt.noCache", "No caching is asked for"))
	add(q.NoStreamedCalls, phrase.New("learnt.noStreamedCalls", "Calls are not streamed"))
	add(q.NoSystemRole, phrase.New("learnt.noSystem", "The system prompt goes in the first message"))
	add(q.NoFinishReason, phrase.New("learnt.noFinishReason", "A reply needs no finish reason"))
	add(q.Alternate, phrase.New("learnt.alternate", "Messages take strict turns"))
	add(q.ShortIDs, phrase.New("learnt.shortIds", "Calls have short IDs"))
	add(q.PlainSchemas != e.PlainSchemas, phrase.New("learnt.plainSchemas", "Tools have simplified schemas"))
	add(q.MaxCompletionTokens, phrase.New("learnt.limitName", "The output limit is sent under its newer name"))
	add(q.OutputLimit < 0, phrase.New("learnt.noLimit", "No output limit is sent"))
	return changes
}
