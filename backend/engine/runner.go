package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"loopagent/backend/engine/prompt"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/proc"
)

// ErrEnded reports that a run is no longer going.
var ErrEnded = errors.New("the run has ended")

// ending is an error that says how the run ends.
type ending event.RunFinished

func (e *ending) Error() string { return e.Reason }

func end(status event.Status, format string, args ...any) *ending {
	return &ending{Status: status, Reason: fmt.Sprintf(format, args...)}
}

func awaiting(what, format string, args ...any) *ending {
	e := end(event.Review, format, args...)
	e.Awaits = what
	return e
}

// Runner is one run, from a start or resume to its end. Run owns it; the other methods are for any goroutine.
type Runner struct {
	*ledger
	terms Terms
	front Frontend
	model Model
	tools toolbox

	// alive ends when the run must stop at once. idle ends on a pause too, and is for waits that can simply be made again.
	alive, idle context.Context
	stop, pause context.CancelCauseFunc
	clock       clock
	baseline    *baseline
	// window is the model's context in tokens; ceiling lowers it after a server refused a request without naming its size.
	window, ceiling, overflows int
	// ended is guarded by mu.
	ended bool

	asking  sync.Mutex
	pending *question
	// answer was given in advance, for the first question.
	answer string
}

func (e *Engine) newRunner(settings event.Settings, modelIsOptional bool, front Frontend) (*Runner, error) {
	r := &Runner{front: front}
	var err error
	if r.terms, err = e.Terms(); err != nil {
		return nil, err
	}
	if !modelIsOptional {
		if r.model, err = e.Select(settings.Model); err != nil {
			return nil, err
		}
	}
	r.alive, r.stop = context.WithCancelCause(context.Background())
	r.idle, r.pause = context.WithCancelCause(r.alive)
	return r, nil
}

// ID returns the run's ID.
func (r *Runner) ID() string { return r.id }

// Conversation returns the ID of the run's conversation.
func (r *Runner) Conversation() string { return r.state.ID }

// Cancel ends the run now, with every process that it started.
func (r *Runner) Cancel() { r.stop(end(event.Cancelled, "Stopped by you.")) }

// Pause ends the run so that it can be resumed. A command that is running may finish first.
func (r *Runner) Pause() { r.pause(end(event.Paused, "Paused by you.")) }

// Suspend is Pause without the wait, for a program that is closing.
func (r *Runner) Suspend() { r.stop(end(event.Paused, "Paused because the workspace was closed.")) }

// Steer adds a message, which the model gets before its next step.
func (r *Runner) Steer(message Message) error {
	if err := message.validate(); err != nil {
		return err
	}
	said := r.attach(message)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return ErrEnded
	}
	return r.appendLocked(said)
}

// Run pursues the goal until the run ends, and says how it did.
func (r *Runner) Run() event.RunFinished {
	defer r.close()
	if seconds := r.run().Settings.MaxSeconds; seconds > 0 {
		limit := time.Duration(seconds * float64(time.Second))
		late := &ending{Status: event.Stopped, Budget: "time", Reason: fmt.Sprintf("The time budget of %s is spent.", limit)}
		r.clock.start(limit, func() { r.stop(late) })
		defer r.clock.hold()
	}
	err := r.open()
	for {
		for err == nil {
			err = r.move()
		}
		if result, final := r.finish(err); final {
			return result
		}
		err = nil
	}
}

// open gathers the tools and the system prompt, which then stay as they are until the run ends.
func (r *Runner) open() error {
	state := r.run()
	offers := r.tools.gather(r.idle, r.Sources, state.Goal)
	if err := context.Cause(r.idle); err != nil {
		return err
	}
	var prompts, warnings []string
	for _, offer := range offers {
		for _, warning := range offer.Warnings {
			warnings = append(warnings, warning.Text)
		}
		if offer.Prompt != "" {
			prompts = append(prompts, offer.Prompt)
		}
	}
	if state.Settings.Sandbox && proc.SandboxName() == "" && state.Steps == 0 {
		warnings = append(warnings, "This system has no sandbox, so commands run with all your rights.")
	}
	if state.Settings.MaxCost > 0 && r.model != nil && !r.model.Priced() {
		warnings = append(warnings, "This model's price is unknown, so the cost budget cannot be kept. Set its price in the model's settings.")
	}
	for _, warning := range warnings {
		if err := r.append(event.Warned{Text: warning}); err != nil {
			return err
		}
	}
	if system := prompt.System(r.Files, r.terms.Shell.Name, prompts, r.policy().Hidden()); system != r.state.Context.System {
		return r.append(event.PromptSet{System: system})
	}
	return nil
}

// move asks the state what comes next, and does it.
func (r *Runner) move() error {
	if err := context.Cause(r.idle); err != nil {
		return err
	}
	r.mu.Lock()
	next := r.run().Next()
	r.mu.Unlock()
	switch next.Move {
	case run.Think:
		return r.think()
	case run.Act:
		return r.act(next.Call)
	case run.Steer:
		return r.append(event.SteeringRead{})
	case run.Nudge:
		return r.append(event.Noted{Kind: next.Note, Text: prompt.Note(next.Note, r.run())})
	case run.Verify:
		return r.verify()
	default:
		return (*ending)(&next.Ending)
	}
}

// finish writes the status. It declines if the person has just said more to a run that was about to succeed.
func (r *Runner) finish(cause error) (result event.RunFinished, final bool) {
	how, ok := errors.AsType[*ending](cause)
	if !ok {
		how = cannotRecord(cause)
	}
	if how.Status == event.Cancelled {
		r.Procs.StopOwned(r.id)
	}
	err := r.settle()

	r.mu.Lock()
	defer r.mu.Unlock()
	state := r.run()
	if err == nil && len(state.Queue) > 0 && !state.Direct && (how.Status == event.Done || how.Status == event.Verified) {
		return result, false
	}
	r.ended = true
	r.stop(ErrEnded)
	result = event.RunFinished(*how)
	result.Files = ChangedFiles(state)
	if err == nil {
		err = r.appendLocked(result)
	}
	if err != nil {
		// The journal keeps the run open, and the next program to take the workspace settles it as after a crash.
		result = event.RunFinished(*cannotRecord(err))
		if r.publish != nil {
			r.publish(event.Event{Body: result, Header: event.Header{
				Type: event.TypeOf(result), V: event.Version, Conversation: r.state.ID, Run: r.id, At: time.Now().UnixMilli(),
			}})
		}
	}
	r.baseline.abandon()
	return result, true
}

func cannotRecord(err error) *ending {
	return end(event.Stopped, "The run cannot keep its records (%v). Free some disk space if it is full, then resume.", err)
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
