// Package ledger is the right to write to one run. It holds the leases, commits events before anyone hears of them,
// and settles what a crash left.
package ledger

import (
	"encoding/json"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/lease"
	"loopagent/backend/system/proc"
)

// ErrEnded reports that a run is no longer going.
var ErrEnded = phrase.Errorf("run.ended", "the run has ended")

// Ledger records one run. The goroutine that owns the run reads the state freely, but for what steering writes:
// the queue and the summary.
type Ledger struct {
	// Saved holds the run's checkpoints.
	Saved *checkpoint.Saver

	id, workspace string
	journal       Journal
	procs         *proc.Registry
	observer      Observer
	mask          func(string) string
	leases        lease.Dir
	swapLease     string
	// dead is set if the run's own program has died, and this one only settles it.
	dead      bool
	toldShort atomic.Bool

	// mu orders what is appended and published.
	mu     sync.Mutex
	state  *run.Conversation
	held   []*lease.Lease
	stream stream
	ended  bool
}

func (b *Book) ledger(id string, state *run.Conversation, held []*lease.Lease) (*Ledger, error) {
	saved, err := b.Checkpoints.Open(b.Files, id, b.Data)
	if err != nil {
		return nil, err
	}
	return &Ledger{
		Saved: saved, id: id, workspace: b.Workspace, journal: b.Journal, procs: b.Procs, observer: b.Observer,
		leases: b.Leases, swapLease: b.swapLock(),
		mask: func(text string) string {
			safe, held := b.MaskSoFar(text)
			return safe + held
		},
		state: state, held: held, stream: stream{mask: b.MaskSoFar},
	}, nil
}

// ID returns the run's ID.
func (l *Ledger) ID() string { return l.id }

// Conversation returns the state of the run's conversation.
func (l *Ledger) Conversation() *run.Conversation { return l.state }

// Run returns the state of the run, or nil before it has started.
func (l *Ledger) Run() *run.Run { return l.state.Find(l.id) }

// OtherReviews returns the runs that wait with changed tests in the checkout's other conversations.
func (l *Ledger) OtherReviews() ([]*run.Run, error) {
	return l.journal.OtherReviews(l.workspace, l.state.ID)
}

// Next says what the run does now.
func (l *Ledger) Next() run.Next {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Run().Next()
}

// Summary may be called from any goroutine.
func (l *Ledger) Summary() run.Summary {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.summary()
}

func (l *Ledger) summary() run.Summary { return event.Hidden(l.Run().Summary(), l.mask) }

// Append commits an event, applies it and publishes it, in that order.
func (l *Ledger) Append(body event.Body) error {
	_, err := l.Number(body)
	return err
}

// Number is Append, and returns the event's Seq.
func (l *Ledger) Number(body event.Body) (int64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended {
		return 0, ErrEnded
	}
	shown, err := l.commit(body)
	if err != nil {
		return 0, err
	}
	l.publish(shown, l.summary())
	return shown.Seq, nil
}

// Warn tells the person something.
func (l *Ledger) Warn(why phrase.Phrase) error { return l.Append(event.Warning(why)) }

func (l *Ledger) commit(body event.Body) (event.Event, error) { return l.commitFor(l.id, body) }

func (l *Ledger) commitFor(id string, body event.Body) (event.Event, error) {
	header := event.Header{Conversation: l.state.ID, Seq: l.state.Seq + 1, Run: id}
	appended, err := l.journal.Append(l.workspace, header, body)
	if err != nil {
		slog.Error("an event could not be stored", "run", l.id, "error", err)
		return event.Event{}, err
	}
	l.state.Apply(appended.Kept)
	logEvent(appended.Shown)
	return appended.Shown, nil
}

func (l *Ledger) publish(e event.Event, summary run.Summary) {
	if !event.Interjects(e.Body) {
		l.stream.restart(e.Header, l.observer)
	}
	l.observer.Event(e, summary)
}

// Finish commits the run's ending, frees its leases and then publishes it, so that whoever hears can start the next.
// It declines, with false, if the person has just said more to a run that was about to succeed.
func (l *Ledger) Finish(ending event.RunFinished) (final bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	state := l.Run()
	if ending.Status.Succeeded() && len(state.Queue) > 0 && !state.Direct {
		return false, nil
	}
	if ending.Files == nil {
		ending.Files = state.Files()
	}
	ending.Lines = l.lines()
	shown, err := l.commit(l.withLosses(ending))
	if err != nil {
		return true, err
	}
	summary := l.summary()
	l.journal.Keep(summary)
	l.end(shown, summary)
	return true, nil
}

// Abort publishes an ending that could not be committed. It has no number, and the journal keeps the run open, so
// whoever takes the checkout next settles it as after a crash.
func (l *Ledger) Abort(ending event.RunFinished, last run.Summary) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended {
		return
	}
	ending = event.Hidden(ending, l.mask)
	last.End(ending)
	header := event.Header{
		Type: event.TypeOf(ending), V: event.Version, Conversation: l.state.ID, Run: l.id, At: time.Now().UnixMilli(),
	}
	l.end(event.Event{Header: header, Body: ending}, last)
}

func (l *Ledger) end(last event.Event, summary run.Summary) {
	l.ended = true
	release(l.held)
	l.publish(last, summary)
}

// Close frees whatever the ledger still holds.
func (l *Ledger) Close() {
	l.mu.Lock()
	l.ended = true
	release(l.held)
	l.mu.Unlock()
	if err := l.Saved.Close(); err != nil {
		slog.Warn("tidying the checkpoints", "error", err)
	}
}

// Keep stores a value with the run's checkpoints, masked, and returns its hash.
func (l *Ledger) Keep(value any) (string, error) {
	data, err := json.Marshal(event.Hidden(value, l.mask))
	if err != nil {
		return "", err
	}
	kept, err := l.Saved.Keep(data, 0)
	return kept.Hash, err
}

// View calls read while nothing is appended. The run's owner needs that for spans and checks during the prelude.
func (l *Ledger) View(read func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	read()
}

// logEvent notes what helps to find a fault. It leaves out goals, code and output: a log gets pasted into bug reports.
func logEvent(e event.Event) {
	switch body := e.Body.(type) {
	case event.RunFinished:
		slog.Info(e.Type, "run", e.Run, "status", body.Status)
	case event.ModelRetrying:
		slog.Warn(e.Type, "run", e.Run, "model", body.Model, "reason", body.Reason)
	case event.ModelSwitched:
		slog.Warn(e.Type, "run", e.Run, "from", body.From, "to", body.To, "reason", body.Reason)
	case event.Warned:
		slog.Warn(e.Type, "run", e.Run, "text", body.Text)
	}
}
