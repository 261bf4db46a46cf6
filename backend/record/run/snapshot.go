package run

import (
	"encoding/json"
	"slices"
	"strings"

	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
)

// snapshotFormat must grow whenever the fold gives another result for the same events.
const snapshotFormat = 6

// snapshot is a conversation between two runs, with as much of the runs so far as the next one needs.
type snapshot struct {
	Format                 int
	State                  Conversation
	Bytes, Counted, Tokens int
	Last                   string
	Pending                []llm.Call
	Queue                  []event.Steered
}

// Snapshot returns what spares the next run a replay of the events so far, or nil if they must be replayed.
func (c *Conversation) Snapshot() []byte {
	last := c.Last()
	if last == nil || slices.ContainsFunc(c.Runs, func(r *Run) bool { return r.Restoring != nil }) {
		return nil
	}
	taken := snapshot{
		Format: snapshotFormat, State: *c, Bytes: c.Context.bytes, Counted: c.Context.counted, Tokens: c.Context.tokens,
		Last: last.ID, Pending: last.Pending, Queue: last.Queue,
	}
	taken.State.Runs = nil
	data, _ := json.Marshal(taken)
	return data
}

// FromSnapshot returns the state that a snapshot holds, or nil. Only Continue may advance it.
func FromSnapshot(data []byte) *Conversation {
	var taken snapshot
	if json.Unmarshal(data, &taken) != nil || taken.Format != snapshotFormat {
		return nil
	}
	c := &taken.State
	c.Context.bytes, c.Context.counted, c.Context.tokens = taken.Bytes, taken.Counted, taken.Tokens
	c.Runs = []*Run{{ID: taken.Last, Pending: taken.Pending, Queue: taken.Queue}}
	return c
}

// Continue applies the events since a snapshot. It reports false, and leaves the state useless, if there are none or
// one is about an earlier run, such as its undo. The earlier runs are not in the state.
func (c *Conversation) Continue(events []event.Event) bool {
	for _, e := range events {
		_, starts := e.Body.(event.RunStarted)
		if !starts && !slices.ContainsFunc(c.Runs[1:], func(r *Run) bool { return r.ID == e.Run }) {
			return false
		}
		c.Apply(e)
	}
	c.Runs = c.Runs[1:]
	return len(c.Runs) > 0
}

// MarshalText lets a Checked be a key in JSON.
func (c Checked) MarshalText() ([]byte, error) { return []byte(c.Tree + " " + c.Command), nil }

// UnmarshalText undoes MarshalText.
func (c *Checked) UnmarshalText(text []byte) error {
	c.Tree, c.Command, _ = strings.Cut(string(text), " ")
	return nil
}
