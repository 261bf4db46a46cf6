package engine

import (
	"fmt"
	"log/slog"
	"sync"

	"github.com/gofrs/flock"

	"loopagent/backend/base/change"
	"loopagent/backend/engine/check"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
)

// ledger is the right to write to one run: the workspace's lock, the run's checkpoints, and its conversation's state.
type ledger struct {
	*Engine
	id      string
	held    *flock.Flock
	saved   *checkpoint.Session
	publish func(event.Event)

	// mu orders appends. The goroutine that owns the run reads state freely, except for what steering writes: Seq and Queue.
	mu    sync.Mutex
	state *run.Conversation
}

// openLedger locks the workspace, settles what a crash left in it, and replays a conversation; a new one if that is empty.
func (e *Engine) openLedger(id, goal, conversation string, publish func(event.Event)) (*ledger, error) {
	held, err := e.lock(id, goal)
	if err != nil {
		return nil, err
	}
	var l *ledger
	if err = e.settleAll(); err == nil {
		l, err = e.replay(id, conversation)
	}
	if err != nil {
		_ = held.Unlock()
		return nil, err
	}
	l.held, l.publish = held, publish
	return l, nil
}

func (e *Engine) replay(id, conversation string) (l *ledger, err error) {
	var events []event.Event
	if conversation == "" {
		conversation = journal.NewID()
	} else if events, err = e.Journal.Read(conversation, 0); err != nil {
		return nil, err
	} else if len(events) == 0 {
		return nil, fmt.Errorf("the conversation %s no longer exists; start a new one", conversation)
	}
	l = &ledger{Engine: e, id: id, state: run.Fold(conversation, events)}
	l.saved, err = e.Checkpoints.Open(e.Files, id, e.Data)
	return l, err
}

func (l *ledger) close() {
	if err := l.saved.Close(); err != nil {
		slog.Warn("tidying the checkpoints", "error", err)
	}
	if l.held != nil {
		_ = l.held.Unlock()
	}
}

func (l *ledger) run() *run.Run { return l.state.Find(l.id) }

// append commits an event, applies it and publishes it, in that order.
func (l *ledger) append(body event.Body) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.appendLocked(body)
}

func (l *ledger) appendLocked(body event.Body) error {
	e, err := l.Journal.Append(l.Files.Root(), event.Header{Conversation: l.state.ID, Seq: l.state.Seq + 1, Run: l.id}, body)
	if err != nil {
		slog.Error("an event could not be stored", "run", l.id, "error", err)
		return err
	}
	l.state.Apply(e)
	logEvent(e)
	if l.publish != nil {
		l.publish(e)
	}
	return nil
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

// ChangedFiles lists what a run has changed, less what was taken back.
func ChangedFiles(r *run.Run) []event.File {
	guard := check.Guard{}
	if r.Baseline != nil {
		guard.Scripts = change.Paths(r.Baseline.Scripts)
	}
	files := []event.File{}
	for _, c := range change.Net(r.ChangesFrom(0)) {
		files = append(files, event.File{Path: c.Path, Verb: c.Verb(), Test: guard.Covers(c.Path), Hash: c.After.Hash})
	}
	return files
}
