// Package control is the person's hold on a run: stopping and pausing it, its time budget, and its questions.
package control

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"loopagent/backend/base/form"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// MaxText bounds what the person says at once, in bytes.
const MaxText = 256 << 10

// Answer is the person's reply to an approval, a question or a form.
type Answer struct {
	// Choice is event.Once, event.Always, event.Edits or event.No for an approval,
	// and form.Accept, form.Decline or form.Cancel for a form.
	Choice string `json:"choice"`
	// Text is the answer to a question, or the reason for a no.
	Text string `json:"text"`
	// Values fills in a form that is accepted.
	Values map[string][]string `json:"values,omitempty"`
}

// Recorder commits a request, and returns its number.
type Recorder interface {
	Number(event.Body) (int64, error)
}

// Control belongs to one leg of a run. Stop, Pause and Answer are for any goroutine.
type Control struct {
	// Alive ends when the run must stop at once. Idle ends on a pause too, and is for waits that can be made again.
	Alive, Idle context.Context
	Stop, Pause context.CancelCauseFunc
	// Seats is nil for a run that never queues.
	Seats Seats

	leave    func()
	recorder Recorder
	attended bool
	clock    clock

	mu      sync.Mutex
	pending *question
}

type question struct {
	seq      int64
	approval bool
	edit     bool
	form     *form.Form
	answers  chan Answer
}

// New returns a control. Unless the run is attended, a question ends it.
func New(recorder Recorder, attended bool) *Control {
	c := &Control{recorder: recorder, attended: attended}
	c.Alive, c.Stop = context.WithCancelCause(context.Background())
	c.Idle, c.Pause = context.WithCancelCause(c.Alive)
	return c
}

// Limit stops the run once it has worked for so long. Waiting for the person does not count.
func (c *Control) Limit(limit time.Duration) {
	late := run.OverBudget("time", phrase.New("end.time", "The time budget of %s is spent.", limit))
	c.clock.start(limit, func() { c.Stop(late) })
	context.AfterFunc(c.Alive, func() { c.clock.timer.Stop() })
}

// Ask records a request and waits for the person. With nobody there, its error is unattended.
func (c *Control) Ask(request event.Body, unattended *run.Ending) (Answer, error) {
	q, err := c.post(request)
	if err != nil {
		return Answer{}, err
	}
	defer c.withdraw()
	if !c.attended {
		return Answer{}, unattended
	}
	c.clock.hold()
	defer c.clock.resume()
	c.Rise()
	select {
	case answer := <-q.answers:
		return answer, c.Sit()
	case <-c.Idle.Done():
		return Answer{}, context.Cause(c.Idle)
	}
}

// Attended reports whether a person can answer.
func (c *Control) Attended() bool { return c.attended }

// Fill records a form and waits for the person. A pause, or the end of ctx, cancels it. The caller must Sit again.
func (c *Control) Fill(ctx context.Context, request event.FormAsked) (form.Reply, error) {
	q, err := c.post(request)
	if err != nil {
		return form.Reply{}, err
	}
	defer c.withdraw()
	c.clock.hold()
	defer c.clock.resume()
	c.Rise()
	select {
	case answer := <-q.answers:
		return answer.reply(), nil
	case <-ctx.Done():
	case <-c.Idle.Done():
	}
	return form.Reply{Action: form.Cancel}, nil
}

func (a Answer) reply() form.Reply { return form.Reply{Action: a.Choice, Values: a.Values} }

// post holds the lock while the request is published, since it may be answered at once.
func (c *Control) post(request event.Body) (*question, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	seq, err := c.recorder.Number(request)
	if err != nil {
		return nil, err
	}
	asked, approval := request.(event.ApprovalRequested)
	c.pending = &question{seq: seq, approval: approval, edit: asked.Edit, answers: make(chan Answer, 1)}
	if asked, ok := request.(event.FormAsked); ok {
		c.pending.form = &asked.Form
	}
	return c.pending, nil
}

func (c *Control) withdraw() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = nil
}

// Answer replies to the request with the number seq, and never to another.
func (c *Control) Answer(seq int64, answer Answer) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	q := c.pending
	switch {
	case q == nil || q.seq != seq:
		return phrase.Errorf("answer.late", "that request is no longer waiting for an answer")
	case q.form != nil:
		if err := q.form.Check(answer.reply()); err != nil {
			return err
		}
	case q.edit && answer.Choice == event.Edits:
	case q.approval && !slices.Contains([]string{event.Once, event.Always, event.No}, answer.Choice):
		return phrase.Errorf("answer.choice", "%q is no answer to an approval; use once, always or no", answer.Choice)
	case !q.approval && strings.TrimSpace(answer.Text) == "":
		return phrase.Errorf("answer.empty", "the answer is empty")
	case len(answer.Text) > MaxText:
		return phrase.Errorf("answer.long", "an answer holds at most %d kB", MaxText>>10)
	}
	c.pending = nil
	q.answers <- answer
	return nil
}

// clock is the time budget. It stands still while the run waits for the person.
type clock struct {
	timer *time.Timer
	left  time.Duration
	since time.Time
}

func (c *clock) start(limit time.Duration, spent func()) {
	c.timer, c.left, c.since = time.AfterFunc(limit, spent), limit, time.Now()
}

func (c *clock) hold() {
	if c.timer != nil {
		c.timer.Stop()
		c.left -= time.Since(c.since)
	}
}

func (c *clock) resume() {
	if c.timer != nil {
		c.since = time.Now()
		c.timer.Reset(c.left)
	}
}
