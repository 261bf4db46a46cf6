package models

import (
	"sync"
	"time"

	"gorm.io/gorm"

	"loopagent/backend/base/phrase"
)

// Totals sums up the calls to one model, or on one day. Every attempt is a call.
type Totals struct {
	Model string `json:"model,omitempty"`
	// Day is a date in local time, such as 2026-03-01.
	Day          string `json:"day,omitempty"`
	Calls        int    `json:"calls"`
	Errors       int    `json:"errors"`
	InputTokens  int    `json:"inputTokens"`
	OutputTokens int    `json:"outputTokens"`
	CachedTokens int    `json:"cachedTokens"`
	// FirstTokenMs and LatencyMs are means over the calls that succeeded.
	FirstTokenMs int `json:"firstTokenMs"`
	LatencyMs    int `json:"latencyMs"`
	// Cost is in US dollars, and nil if no call had a price. Unpriced counts the answers that it leaves out.
	Cost     *float64 `json:"cost"`
	Unpriced int      `json:"unpriced"`
}

const totalsColumns = `count(*) AS calls, sum(NOT ok) AS errors,
	sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, sum(cached_tokens) AS cached_tokens,
	CAST(coalesce(avg(iif(ok, first_token_ms, NULL)), 0) AS INTEGER) AS first_token_ms,
	CAST(coalesce(avg(iif(ok, latency_ms, NULL)), 0) AS INTEGER) AS latency_ms,
	sum(cost) AS cost, sum(ok AND cost IS NULL) AS unpriced`

// tally holds the attempts that wait to be stored, so that no step waits for statistics.
type tally struct {
	mu    sync.Mutex
	rows  [][]any
	timer *time.Timer
}

// tallyWait is the longest that an attempt waits, and so what a crash can cost the statistics.
const tallyWait = 250 * time.Millisecond

// record notes an attempt.
func (s *Service) record(model string, answer Completion, ok bool) {
	s.tally.mu.Lock()
	defer s.tally.mu.Unlock()
	if len(s.tally.rows) == 0 {
		s.tally.timer = time.AfterFunc(tallyWait, s.storeTally)
	}
	s.tally.rows = append(s.tally.rows, []any{
		time.Now().UnixMilli(), model, ok, answer.FirstToken.Milliseconds(), answer.Latency.Milliseconds(),
		answer.Usage.Input, answer.Usage.Output, answer.Usage.Cached, answer.Cost,
	})
}

// storeTally drops an error: statistics are not worth failing a run for.
func (s *Service) storeTally() {
	s.tally.mu.Lock()
	defer s.tally.mu.Unlock()
	if len(s.tally.rows) == 0 {
		return
	}
	s.tally.timer.Stop()
	_ = s.db.Transaction(func(tx *gorm.DB) error {
		for _, row := range s.tally.rows {
			tx.Exec(`INSERT INTO model_calls (at, model, ok, first_token_ms, latency_ms, input_tokens, output_tokens,
				cached_tokens, cost) VALUES ?`, row)
		}
		return nil
	})
	s.tally.rows = nil
}

// UsageByModel returns each model's totals since a time, the most used first.
func (s *Service) UsageByModel(since time.Time) ([]Totals, error) {
	s.storeTally()
	totals := []Totals{}
	err := s.db.Raw("SELECT model, "+totalsColumns+" FROM model_calls WHERE at >= ? GROUP BY model ORDER BY calls DESC, model", since.UnixMilli()).Scan(&totals).Error
	if err != nil {
		return nil, phrase.Errorf("model.readingUsage", "reading usage: %w", err)
	}
	return totals, nil
}

// UsageByDay returns the totals of each of the last days, oldest first, idle ones too.
func (s *Service) UsageByDay(days int) ([]Totals, error) {
	s.storeTally()
	first := StartOfDay(days - 1)
	_, offset := time.Now().Zone()
	var busy []Totals
	err := s.db.Raw("SELECT date(at / 1000 + ?, 'unixepoch') AS day, "+totalsColumns+" FROM model_calls WHERE at >= ? GROUP BY day", offset, first.UnixMilli()).Scan(&busy).Error
	if err != nil {
		return nil, phrase.Errorf("model.readingUsage", "reading usage: %w", err)
	}
	all := make([]Totals, days)
	for i := range all {
		all[i].Day = first.AddDate(0, 0, i).Format(time.DateOnly)
		for _, totals := range busy {
			if totals.Day == all[i].Day {
				all[i] = totals
			}
		}
	}
	return all, nil
}

// StartOfDay returns the local midnight that began the day daysAgo days before today.
func StartOfDay(daysAgo int) time.Time {
	year, month, day := time.Now().Date()
	return time.Date(year, month, day-daysAgo, 0, 0, 0, 0, time.Local)
}
