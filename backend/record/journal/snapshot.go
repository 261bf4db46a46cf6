package journal

import (
	"log/slog"

	"loopagent/backend/record/run"
)

// KeepSnapshot stores a conversation's state just before a new run. It only saves time, so a failure is only logged.
// The state must come from events as they may be shown.
func (j *Journal) KeepSnapshot(state *run.Conversation) {
	data := state.Snapshot()
	if data == nil {
		return
	}
	if err := j.db.Exec("UPDATE conversations SET snapshot = ? WHERE id = ?", string(data), state.ID).Error; err != nil {
		slog.Warn("storing a snapshot", "conversation", state.ID, "error", err)
	}
}

// Recent returns a conversation's state with only the runs since its snapshot, or nil if it takes a whole Replay.
// As there, one run's orders are whole.
func (j *Journal) Recent(conversation, unsealed string) *run.Conversation {
	var data string
	if j.db.Raw("SELECT coalesce(snapshot, '') FROM conversations WHERE id = ?", conversation).Scan(&data).Error != nil {
		return nil
	}
	state := run.FromSnapshot([]byte(data))
	if state == nil {
		return nil
	}
	events, err := j.events(unsealed, "conversation = ? AND seq > ?", conversation, state.Seq)
	if err != nil || !state.Continue(events) {
		return nil
	}
	return state
}
