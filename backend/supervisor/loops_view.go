package supervisor

import (
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/loop"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
)

// LoopState is a loop with where it stands.
type LoopState struct {
	Loop loop.Loop `json:"loop"`
	// Next holds the next three times, in RFC 3339, if a time is what sets it off.
	Next []string `json:"next"`
	// Log holds its latest firings, newest first.
	Log   []LogEntry `json:"log"`
	Today Spending   `json:"today"`
}

// Spending is what a loop has used of a day's budget.
type Spending struct {
	Cost float64 `json:"cost"`
	Runs int     `json:"runs"`
}

// LogEntry is one firing. A run's status and reason are as they are now.
type LogEntry struct {
	// At is in RFC 3339.
	At      string       `json:"at"`
	Outcome loop.Outcome `json:"outcome"`
	// Reason is the text of Why: why it was skipped, or how its run ended.
	Reason  string        `json:"reason"`
	Why     phrase.Phrase `json:"why,omitzero"`
	Cause   phrase.Phrase `json:"cause"`
	Run     string        `json:"run"`
	Status  event.Status  `json:"status"`
	Summary *run.Summary  `json:"summary,omitempty"`
	// Failed is set if it counted towards disabling the loop, and Green if the checks passed with no model.
	Failed bool `json:"failed,omitempty"`
	Green  bool `json:"green,omitempty"`
}

// Loops returns the workspace's loops, each with so many of its firings.
func (s *Supervisor) Loops(w *host.Workspace, logged int) ([]LoopState, error) {
	loops, err := s.Home.Journal.Loops(w.Root)
	if err != nil {
		return nil, err
	}
	states, now := make([]LoopState, len(loops)), time.Now()
	for i, l := range loops {
		last, err := s.Home.Journal.LastDue(l.ID, now.Add(loop.Trusted).UnixMilli())
		states[i] = LoopState{Loop: event.Hidden(l, s.Home.Secrets.Mask), Next: nextTimes(l, last, now)}
		if err == nil {
			states[i].Log, err = s.LoopLog(l, logged)
		}
		if err == nil {
			states[i].Today, err = s.spentToday(l, now)
		}
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

// NextTimes returns the first three times of a trigger that is saved now, or why it cannot be.
func NextTimes(trigger loop.Trigger) ([]string, error) {
	now := time.Now()
	return nextTimes(loop.Loop{Enabled: true, Orders: loop.Orders{Trigger: trigger, Since: now.UnixMilli()}}, 0, now), trigger.Check(now)
}

func nextTimes(l loop.Loop, last int64, now time.Time) []string {
	texts := []string{}
	for _, at := range loop.Next(l, last, now, 3) {
		texts = append(texts, at.Format(time.RFC3339))
	}
	return texts
}

// LoopLog returns a loop's latest firings, newest first.
func (s *Supervisor) LoopLog(l loop.Loop, most int) ([]LogEntry, error) {
	firings, err := s.Home.Journal.Firings(l.ID, most)
	log := make([]LogEntry, len(firings))
	for i, firing := range firings {
		entry := LogEntry{
			At: time.UnixMilli(firing.At).Format(time.RFC3339), Outcome: loop.Ran, Why: firing.Data.Why, Cause: firing.Data.Cause,
			Run: firing.Run, Failed: firing.Data.Failed,
		}
		if firing.Outcome == loop.Skipped {
			entry.Outcome, entry.Green = loop.Skipped, firing.Data.Sound
		} else if found, err := s.Home.Journal.FindRun(l.Workspace, firing.Run); err == nil {
			entry.Summary, entry.Status, entry.Why = &found, found.Status, phrase.Join(" ", found.Why, found.Fate.Why)
		}
		entry.Reason = entry.Why.Text
		log[i] = entry
	}
	return log, err
}

func (s *Supervisor) spentToday(l loop.Loop, now time.Time) (spent Spending, err error) {
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	runs, err := s.Home.Journal.RunsOfLoop(l, midnight.UnixMilli(), -1)
	for _, one := range runs {
		if one.Cost != nil {
			spent.Cost += *one.Cost
		}
		if one.Steps > 0 {
			spent.Runs++
		}
	}
	return spent, err
}
