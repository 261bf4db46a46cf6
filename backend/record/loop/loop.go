// Package loop describes saved loops and their firings, and says when one is due. It is pure: no clock, disk or network.
package loop

import (
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
)

// The bounds of a loop that nobody watches.
const (
	// MaxFailures in a row disable it.
	MaxFailures = 3
	// MaxWaiting is how many of its worktrees may wait for the person before it skips.
	MaxWaiting = 5
)

// Loop is a goal with its checks, budgets and trigger. Times are Unix milliseconds.
type Loop struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	Enabled   bool   `json:"enabled"`
	Created   int64  `json:"created"`
	Orders    Orders `json:"orders" gorm:"column:data;serializer:json"`
}

// Orders are what a loop does, and when.
type Orders struct {
	Goal     string         `json:"goal"`
	Settings event.Settings `json:"settings"`
	Trigger  Trigger        `json:"trigger"`
	// Land lands a verified run.
	Land bool `json:"land"`
	// DailyCost, in US dollars, and DailyRuns bound a calendar day. Zero is no bound.
	DailyCost float64 `json:"dailyCost"`
	DailyRuns int     `json:"dailyRuns"`
	// Since is when the loop was made, enabled or given its trigger. Nothing before then is made up for, or counts as a failure.
	Since int64 `json:"since"`
	// Why says why the loop disabled itself, and Told whether a window has shown that.
	Why  phrase.Phrase `json:"why,omitzero"`
	Told bool          `json:"told,omitempty"`
}

// Outcome is what came of a firing.
type Outcome string

// The outcomes.
const (
	// Going: its run has yet to end, or its end to be acted on.
	Going   Outcome = "going"
	Ran     Outcome = "ran"
	Skipped Outcome = "skipped"
)

// Firing is one time that a loop was set off.
type Firing struct {
	Loop string `gorm:"primaryKey"`
	// Due is the time that it stands for, of which a loop has each once. It is negative if the person fired it.
	Due     int64 `gorm:"primaryKey;autoIncrement:false"`
	At      int64
	Outcome Outcome
	// Run is named before it starts.
	Run  string
	Data Notes `gorm:"serializer:json"`
}

// Notes are the words of a firing.
type Notes struct {
	// Cause is what set it off, and Why the reason for a skip.
	Cause phrase.Phrase `json:"cause"`
	Why   phrase.Phrase `json:"why,omitzero"`
	// Failed counts towards disabling the loop, and Sound starts that count afresh.
	Failed bool `json:"failed,omitempty"`
	Sound  bool `json:"sound,omitempty"`
}

// Failures counts the failed firings in a row, of some that are given newest first.
func (l Loop) Failures(firings []Firing) (count int) {
	for _, firing := range firings {
		if firing.Data.Sound || firing.At < l.Orders.Since {
			break
		}
		if firing.Data.Failed {
			count++
		}
	}
	return count
}
