package models

import (
	"encoding/json"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

// traitLife is how long a lesson holds. Servers get upgraded, and learning again costs one refused request.
const traitLife = 24 * time.Hour

// traits are what a model's refusals have taught us.
type traits struct {
	Quirks llm.Quirks `json:"quirks"`
	Window int        `json:"window,omitempty"`
}

// maxQuoted bounds the refusals that are kept of one model.
const maxQuoted = 8

// storedTraits are traits with what a person needs to make sense of them.
type storedTraits struct {
	traits
	// Expected are the quirks that no refusal taught.
	Expected llm.Quirks      `json:"expected"`
	Refusals []phrase.Phrase `json:"refusals,omitempty"`
}

func (s *Service) recall(model config.Model, expected llm.Quirks) storedTraits {
	var data string
	var learnt storedTraits
	row := s.db.Raw("SELECT data FROM model_traits WHERE identity = ? AND at > ?", identity(model),
		time.Now().Add(-traitLife).UnixMilli()).Row()
	if row.Scan(&data) != nil || json.Unmarshal([]byte(data), &learnt) != nil {
		return storedTraits{traits: traits{Quirks: expected}}
	}
	return learnt
}

func (s *Service) forget(model config.Model) {
	s.db.Exec("DELETE FROM model_traits WHERE identity = ?", identity(model))
}

// lesson is what one request teaches. A change of quirks is a guess until a request succeeds with it.
type lesson struct {
	route  *route
	before traits
}

func (r *route) newLesson() lesson {
	r.mu.Lock()
	defer r.mu.Unlock()
	return lesson{r, r.learnt}
}

func (l lesson) keep(refusals ...phrase.Phrase) {
	r := l.route
	r.mu.Lock()
	learnt := r.learnt
	r.answered = true
	r.mu.Unlock()
	if learnt == l.before {
		return
	}
	if r.nearby {
		learnt.Window = 0 // the person may restart their own server with a larger one at any moment
	}
	stored := storedTraits{traits: learnt, Expected: r.expectedQuirks()}
	refusals = append(r.service.recall(r.model, stored.Expected).Refusals, refusals...)
	stored.Refusals = refusals[max(len(refusals)-maxQuoted, 0):]
	r.service.db.Exec("INSERT OR REPLACE INTO model_traits (identity, at, data) VALUES (?, ?, ?)",
		r.base.Identity, time.Now().UnixMilli(), string(llm.JSON(stored)))
}

// abandon drops the guesses of a request that failed. One that got as far as being too long had been understood.
func (l lesson) abandon(failure *llm.Error) {
	if failure.Kind == llm.TooLong {
		l.keep(failure.Said())
		return
	}
	l.route.mu.Lock()
	defer l.route.mu.Unlock()
	l.route.learnt.Quirks = l.before.Quirks
}
