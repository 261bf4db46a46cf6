package api

import (
	"strings"
	"sync"
	"time"

	"loopagent/backend/engine"
	"loopagent/backend/record/event"
)

const (
	pumpEvery = 30 * time.Millisecond
	// maxLiveOutput bounds what is shown of a command that is still running.
	maxLiveOutput = 8 << 10
	// maxShownChanges bounds the changes in an event for the window, which asks for the whole list when it needs it.
	maxShownChanges = 20
)

// Batch is the payload of "run:batch".
type Batch struct {
	// N grows with each batch, since they can overtake each other.
	N      int           `json:"n"`
	Events []event.Event `json:"events"`
	// Live is all that has streamed since the last event, so a lost batch or a reloaded page misses nothing.
	Live event.Delta `json:"live"`
}

// pump gathers a run's events and deltas into batches for the window.
type pump struct {
	emit func(name string, payload any)

	mu    sync.Mutex
	batch Batch
	due   bool
}

func (p *pump) frontend() engine.Frontend {
	return engine.Frontend{Event: p.event, Delta: p.delta, Attended: true}
}

func (p *pump) event(e event.Event) {
	p.change(func(batch *Batch) {
		batch.Events = append(batch.Events, lighten(e))
		switch e.Body.(type) {
		case event.Steered, event.ProcessStarted:
			batch.Live.After = e.Seq
		default:
			batch.Live = event.Delta{}
		}
	})
}

func (p *pump) delta(delta event.Delta) {
	p.change(func(batch *Batch) {
		delta.Text, delta.Reasoning = batch.Live.Text+delta.Text, batch.Live.Reasoning+delta.Reasoning
		if delta.Output = batch.Live.Output + delta.Output; len(delta.Output) > maxLiveOutput {
			delta.Output = strings.ToValidUTF8(delta.Output[len(delta.Output)-maxLiveOutput:], "")
		}
		batch.Live = delta
	})
}

func (p *pump) change(apply func(*Batch)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if apply(&p.batch); !p.due {
		p.due = true
		time.AfterFunc(pumpEvery, p.flush)
	}
}

func (p *pump) flush() {
	p.mu.Lock()
	p.batch.N++
	batch := p.batch
	p.batch.Events, p.due = nil, false
	p.mu.Unlock()
	batch.Events = append([]event.Event{}, batch.Events...)
	p.emit("run:batch", batch)
}

// with returns a batch of stored events and what is streaming now.
func (p *pump) with(events []event.Event) Batch {
	for i := range events {
		events[i] = lighten(events[i])
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return Batch{N: p.batch.N, Events: events, Live: p.batch.Live}
}

// lighten drops from an event what only the model and undo need.
func lighten(e event.Event) event.Event {
	switch body := e.Body.(type) {
	case event.PromptSet:
		e.Body = event.PromptSet{}
	case event.ModelReplied:
		body.Message.Opaque, body.Message.Calls = nil, nil
		e.Body = body
	case event.ToolFinished:
		body.Changes = body.Changes[:min(len(body.Changes), maxShownChanges)]
		e.Body = body
	case event.CheckFinished:
		body.Changes = body.Changes[:min(len(body.Changes), maxShownChanges)]
		e.Body = body
	}
	return e
}
