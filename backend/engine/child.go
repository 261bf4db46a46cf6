package engine

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/gate"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/tool"
)

// maxChildSteps bounds a leg of a child, where its parent's own budget of steps is larger.
const maxChildSteps = 50

// assignment is what a child is for.
type assignment struct {
	role, call string
	model      event.Model
	message    Message
}

// unopened is why a child could not start, where the parent can go on.
type unopened struct{ error }

func (u unopened) Unwrap() error { return u.error }

// delegate runs a sub-agent for a call. Several may run at once. An error ends the run, and leaves the call pending.
func (r *Runner) delegate(ctx context.Context, call, task string) (tool.Result, error) {
	settings := r.ledger.Run().Settings
	job := assignment{role: event.RoleDelegate, call: call, model: settings.Model, message: Message{Text: task}}
	if settings.DelegateModel != "" {
		job.model = event.Model{Name: settings.DelegateModel}
	}
	child, err := r.runChild(ctx, job)
	if cause, ok := errors.AsType[unopened](err); ok {
		return tool.Failure(cause), r.ledger.Warn(phrase.New("warn.noChild", "A sub-agent could not start: %v", cause.error))
	}
	switch {
	case err != nil:
		return tool.Result{}, err
	case child.Status.Succeeded():
		return tool.Result{Text: child.Answer}, nil
	case child.Ending.Budget == "cost":
		return tool.Result{}, inherited(&run.Ending{RunFinished: child.Ending})
	default:
		text := "The sub-agent did not finish. " + child.Ending.Reason + "\n" + child.Answer
		return tool.Result{Text: strings.TrimSpace(text), Class: tool.Other}, nil
	}
}

// runChild sees a child to its end, and returns its state. It goes on with the one that is on record, if there is one.
func (r *Runner) runChild(ctx context.Context, job assignment) (*run.Run, error) {
	var id string
	r.ledger.View(func() { id = cmp.Or(r.ledger.Run().ChildFor(job.role, job.call), journal.NewID()) })
	if err := r.ledger.Append(event.ChildStarted{Child: id, Role: job.role, Call: job.call, Model: job.model.Name}); err != nil {
		return nil, err
	}
	book := r.engine.Book
	found, err := book.Journal.FindRun(book.Workspace, id)
	if err != nil && !errors.Is(err, journal.ErrNoRun) {
		return nil, err
	}
	if !found.Status.Succeeded() {
		if err := r.driveChild(ctx, id, found, job); err != nil {
			return nil, err
		}
	}
	child, err := book.Journal.Load(id)
	if err == nil {
		err = r.ledger.Append(child.Progress())
	}
	switch {
	case err != nil || child.Status.Succeeded():
		return child, err
	case r.control.Idle.Err() != nil || ctx.Err() != nil:
		return nil, cmp.Or(context.Cause(r.control.Idle), context.Cause(ctx))
	default:
		return child, nil
	}
}

// driveChild gives a child one leg. It returns an error if the child's records failed, since the parent's are the same.
func (r *Runner) driveChild(ctx context.Context, id string, found run.Summary, job assignment) error {
	settings := r.childSettings(job.model)
	if err := job.message.Validate(); err != nil {
		return unopened{err}
	}
	model, err := r.engine.Select(job.model)
	if err != nil {
		return unopened{err}
	}
	if job.model != r.ledger.Run().Settings.Model && settings.MaxCost > 0 && !model.Priced() {
		why := phrase.New("warn.noChildPrice", "The price of %s is unknown, so the cost budget leaves it out.", job.model.Name)
		if err := r.ledger.Warn(why); err != nil {
			return err
		}
	}
	child, err := r.openChild(id, found, job, settings)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { child.control.Stop(inherited(context.Cause(ctx))) })()
	defer context.AfterFunc(r.control.Idle, func() { child.control.Pause(inherited(context.Cause(r.control.Idle))) })()
	child.Run()
	return child.broken
}

// openChild opens it on the parent's own terms, with only the built-in tools and no seat in the queue.
func (r *Runner) openChild(id string, found run.Summary, job assignment, settings event.Settings) (*Runner, error) {
	e := *r.engine
	e.parent, e.Seats, e.Sources = r, nil, []tool.Source{e.ChildTools(job.role == event.RoleReviewer)}
	e.Terms = func() (gate.Terms, Rounds, error) { return r.gate.Terms, r.thinker.rounds, nil }
	if found.Run == "" {
		return e.Start(Opening{ID: id, Message: job.message, Settings: settings, Origin: event.Origin{Parent: r.ledger.ID(), Role: job.role}})
	}
	return e.open(ledger.Claim{Run: id, Conversation: found.Conversation, Acts: true}, false, func(child *Runner) error {
		if err := child.thinker.choose(settings.Model); err != nil {
			return err
		}
		return child.ledger.Append(event.RunResumed{Settings: settings})
	})
}

// childSettings gives no budget of time, since the parent's clock runs on and stops both.
func (r *Runner) childSettings(model event.Model) event.Settings {
	own := r.ledger.Run().Settings
	return event.Settings{
		Checks: []string{}, ReadOnly: true, Approve: own.Approve, Sandbox: own.Sandbox, Path: own.Path, Model: model,
		MaxSteps: min(cmp.Or(own.MaxSteps, maxChildSteps), maxChildSteps), MaxCost: own.MaxCost,
	}
}

// inherited makes one run's ending of another's, or of whatever else cut it short.
func inherited(cause error) *run.Ending {
	theirs := endingOf(cause)
	ending := run.End(theirs.Status, theirs.Why)
	ending.Budget = theirs.Budget
	return ending
}

// account tells a child's parent what it has spent. Before a request, it also asks whether the parent has money left.
func (r *Runner) account(next run.Move) error {
	parent := r.engine.parent
	if parent == nil {
		return nil
	}
	if now := r.ledger.Run().Progress(); now.Steps > 0 && now != r.accounted {
		if err := parent.ledger.Append(now); err != nil {
			return err
		}
		r.accounted = now
	}
	var spent *run.Ending
	parent.ledger.View(func() { spent = parent.ledger.Run().CostSpent() })
	if next == run.Think && spent != nil {
		return spent
	}
	return nil
}
