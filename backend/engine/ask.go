package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"loopagent/backend/record/event"
)

// Answer is the person's reply to an approval or a question.
type Answer struct {
	// Choice is event.Once, event.Always or event.No for an approval.
	Choice string
	// Text is the answer to a question, or the reason for a no.
	Text string
}

type question struct {
	call     string
	approval bool
	answers  chan Answer
}

// ask publishes a request and waits for the person. With nobody there, the run ends as unattended says.
func (r *Runner) ask(call string, request event.Body, unattended *ending) (Answer, error) {
	_, approval := request.(event.ApprovalRequested)
	q := &question{call: call, approval: approval, answers: make(chan Answer, 1)}
	r.await(q) // before the event, which may be answered at once
	defer r.await(nil)
	if err := r.append(request); err != nil {
		return Answer{}, cannotRecord(err)
	}
	if !r.front.Attended {
		return Answer{}, unattended
	}
	r.clock.hold()
	defer r.clock.resume()
	select {
	case answer := <-q.answers:
		return answer, nil
	case <-r.idle.Done():
		return Answer{}, context.Cause(r.idle)
	}
}

func (r *Runner) await(q *question) {
	r.asking.Lock()
	defer r.asking.Unlock()
	r.pending = q
}

// Answer replies to the approval or question that a call waits on.
func (r *Runner) Answer(call string, answer Answer) error {
	r.asking.Lock()
	defer r.asking.Unlock()
	q := r.pending
	switch {
	case q == nil || q.call != call:
		return errors.New("that request is no longer waiting for an answer")
	case q.approval && answer.Choice != event.Once && answer.Choice != event.Always && answer.Choice != event.No:
		return fmt.Errorf("%q is no answer to an approval; use once, always or no", answer.Choice)
	case !q.approval && strings.TrimSpace(answer.Text) == "":
		return errors.New("the answer is empty")
	case len(answer.Text) > MaxMessage:
		return fmt.Errorf("an answer holds at most %d kB", MaxMessage>>10)
	}
	r.pending = nil
	q.answers <- answer
	return nil
}
