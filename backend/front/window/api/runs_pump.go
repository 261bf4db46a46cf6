package api

import (
	"slices"
	"strconv"
	"time"

	"loopagent/backend/front/window/wire"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/notify"
	"loopagent/backend/tool"
)

const (
	// pumpEvery is the least time between two batches, so that a fast run does not flood the page.
	pumpEvery = 30 * time.Millisecond
	// streamEvery is that time while only text arrives. Each batch is a redraw, which may be done in software.
	streamEvery = 150 * time.Millisecond
)

// Batch is the payload of "run:batch". Batches can overtake each other, so all in them is numbered.
type Batch struct {
	Lines []wire.Line `json:"lines"`
	// Runs holds the latest summary of each run that has news.
	Runs   []run.Summary `json:"runs"`
	Deltas []event.Delta `json:"deltas"`
}

func newBatch() Batch {
	return Batch{Lines: []wire.Line{}, Runs: []run.Summary{}, Deltas: []event.Delta{}}
}

func (b *Batch) add(update supervisor.Update) {
	if update.Delta != nil {
		if last := len(b.Deltas) - 1; last < 0 || !b.Deltas[last].Extend(*update.Delta) {
			b.Deltas = append(b.Deltas, *update.Delta)
		}
		return
	}
	b.Lines = append(b.Lines, wire.Of(*update.Event))
	b.Runs = slices.DeleteFunc(b.Runs, func(old run.Summary) bool { return old.Run == update.Summary.Run })
	b.Runs = append(b.Runs, *update.Summary)
}

// pump passes the supervisor's news to the page, until the session ends. A change of a topic is "TOPIC:changed".
func (s *Session) pump(subscription *supervisor.Subscription) {
	defer subscription.Close()
	for {
		updates, err := subscription.Next(s.ctx)
		if err != nil {
			return
		}
		batch := newBatch()
		shown, _ := s.workspaceNow()
		for _, update := range updates {
			if update.Changed == "" {
				if shown != nil && shown.Root == update.Workspace { // the loops of other folders fire too
					batch.add(update)
				}
				continue
			}
			s.Emit(string(update.Changed)+":changed", nil)
			if update.Notification != nil {
				go s.notify(*update.Notification)
			}
		}
		if len(batch.Lines) > 0 {
			s.Emit("run:batch", batch)
			time.Sleep(pumpEvery)
		} else if len(batch.Deltas) > 0 {
			s.Emit("run:batch", batch)
			time.Sleep(streamEvery)
		}
	}
}

// notify shows a notification on the desktop, if the person is in another window and their settings allow.
func (s *Session) notify(n notify.Notification) {
	if !s.away.Load() || !n.Wanted(s.supervisor.Home.Config.Get().Window.Notifications) {
		return
	}
	const longest = 400
	words := s.words.Load()
	// A desktop without notifications is no fault: the history has it.
	_ = s.Notify(strconv.Itoa(n.ID), words.Say(n.Title), tool.Clip(words.Say(n.Body), longest))
}
