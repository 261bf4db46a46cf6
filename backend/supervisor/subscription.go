package supervisor

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"

	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/notify"
)

// maxQueued bounds what waits for one reader.
const maxQueued = 1024

// Topic is something other than a run that the person can change.
type Topic string

// The topics.
const (
	Settings      Topic = "settings"
	Models        Topic = "models"
	Servers       Topic = "mcp"
	Skills        Topic = "skills"
	Security      Topic = "security"
	Conversations Topic = "conversations"
	Notifications Topic = "notifications"
	// Runs is the board, where it changes by more than a run's event.
	Runs  Topic = "runs"
	Loops Topic = "loops"
	Git   Topic = "git"
)

// Update is one piece of news: an event with its run's summary, a delta, or a change of a topic.
type Update struct {
	Workspace string
	Event     *event.Event
	Summary   *run.Summary
	Delta     *event.Delta
	Changed   Topic
	// Notification is set if the change is a new one.
	Notification *notify.Notification

	// since, if not zero, makes the update stand for all of its run's events from that number up to its own.
	since int64
}

// Subscription is one reader's queue. A run never waits for it: a reader that falls behind loses deltas, and gets
// the events from the journal.
type Subscription struct {
	supervisor *Supervisor
	ready      chan struct{}

	mu    sync.Mutex
	queue []Update
}

// Subscribe returns a queue of all that happens in this program from now on. The caller closes it.
func (s *Supervisor) Subscribe() *Subscription {
	sub := &Subscription{supervisor: s, ready: make(chan struct{}, 1)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscriptions[sub] = true
	return sub
}

// Close ends the subscription, and returns the updates that were not read.
func (sub *Subscription) Close() []Update {
	sub.supervisor.mu.Lock()
	delete(sub.supervisor.subscriptions, sub)
	sub.supervisor.mu.Unlock()
	return sub.take()
}

func (s *Supervisor) publish(update Update) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for sub := range s.subscriptions {
		sub.push(update)
	}
}

func (sub *Subscription) push(update Update) {
	sub.mu.Lock()
	defer sub.mu.Unlock()
	if len(sub.queue) >= maxQueued {
		sub.queue = condense(sub.queue)
	}
	sub.queue = append(sub.queue, update)
	select {
	case sub.ready <- struct{}{}:
	default:
	}
}

// condense leaves one update for each run and topic, and the endings that are in no journal.
func condense(queue []Update) []Update {
	var kept []Update
	for _, update := range queue {
		if update.Delta != nil {
			continue
		}
		at := slices.IndexFunc(kept, update.replaces)
		if at < 0 {
			kept = append(kept, update)
			continue
		}
		if earlier := kept[at]; earlier.Event != nil {
			update.since = cmp.Or(earlier.since, earlier.Event.Seq)
		}
		kept[at] = update
	}
	return kept
}

func (u Update) replaces(earlier Update) bool {
	if u.Event == nil || earlier.Event == nil {
		return u.Changed == earlier.Changed
	}
	return u.Event.Run == earlier.Event.Run && u.Event.Seq > 0 && earlier.Event.Seq > 0
}

// Next waits for updates, and returns all that there are. Those of one run are in order.
func (sub *Subscription) Next(ctx context.Context) ([]Update, error) {
	select {
	case <-sub.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return sub.take(), nil
}

func (sub *Subscription) take() []Update {
	sub.mu.Lock()
	queue := sub.queue
	sub.queue = nil
	sub.mu.Unlock()
	var updates []Update
	for _, update := range queue {
		updates = append(append(updates, sub.missed(update)...), update)
	}
	return updates
}

// missed reads the events that an update stands for. If that fails the reader has a gap, but still gets the last.
func (sub *Subscription) missed(last Update) (updates []Update) {
	if last.since == 0 {
		return nil
	}
	events, err := sub.supervisor.Home.Journal.Read(last.Event.Conversation, last.since-1)
	if err != nil {
		slog.Warn("catching up a reader", "error", err)
	}
	for _, e := range events {
		if e.Run == last.Event.Run && e.Seq < last.Event.Seq {
			updates = append(updates, Update{Workspace: last.Workspace, Event: &e, Summary: last.Summary})
		}
	}
	return updates
}

// Follow gives hear each update of one run until that ends, and returns its last summary.
// The subscription must be older than the run's start.
func (sub *Subscription) Follow(ctx context.Context, id string, hear func(Update)) (run.Summary, error) {
	ended, err := sub.FollowAll(ctx, []string{id}, func(_ string, update Update) { hear(update) })
	return ended[0], err
}

// FollowAll is Follow for several runs.
func (sub *Subscription) FollowAll(ctx context.Context, ids []string, hear func(string, Update)) ([]run.Summary, error) {
	ended, begun := make([]run.Summary, len(ids)), map[string]bool{}
	for left := len(ids); left > 0; {
		updates, err := sub.Next(ctx)
		if err != nil {
			return ended, err
		}
		for _, update := range updates {
			id := update.run()
			at := slices.Index(ids, id)
			if at < 0 || ended[at].Run != "" {
				continue
			}
			switch update.body().(type) {
			case event.RunStarted, event.RunResumed:
				begun[id] = true
			case event.RunFinished:
				if !begun[id] { // it only closes the leg that a crash cut short
					continue
				}
				ended[at] = *update.Summary
				left--
			}
			hear(id, update)
		}
	}
	return ended, nil
}

// run names the run that an update is about, if any.
func (u Update) run() string {
	switch {
	case u.Event != nil:
		return u.Event.Run
	case u.Delta != nil:
		return u.Delta.Run
	default:
		return ""
	}
}

func (u Update) body() event.Body {
	if u.Event == nil {
		return nil
	}
	return u.Event.Body
}
