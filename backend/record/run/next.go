package run

import (
	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/markup"
	"loopagent/backend/record/event"
)

// Move is the kind of thing that the engine does next.
type Move int

// The moves.
const (
	// Think asks the model for a step.
	Think Move = iota
	// Act runs the first of Calls, and those that can run beside it.
	Act
	// Steer hands the person's messages to the model.
	Steer
	// Nudge sends the model a note of the kind Note.
	Nudge
	// Errand does the first of the run's errands.
	Errand
	// Verify runs the checks.
	Verify
	// Finish ends the run with Ending.
	Finish
)

// Next is a move with what it needs.
type Next struct {
	Move   Move
	Calls  []llm.Call
	Note   string
	Ending *Ending
}

func finish(ending *Ending) Next { return Next{Move: Finish, Ending: ending} }

func fail(why phrase.Phrase) Next { return finish(End(event.Failed, why)) }

// Next says what a running run does now.
func (r *Run) Next() Next {
	budget := r.Settings
	switch {
	case len(r.Errands) > 0:
		return Next{Move: Errand}
	case r.Origin.Role == event.RoleLanding:
		return Next{Move: Verify}
	case len(r.Pending) > 0:
		return Next{Move: Act, Calls: r.Pending}
	case r.Direct && !r.Result.OK:
		return fail(phrase.Plain(r.Result.Output))
	case r.Direct:
		return Next{Move: Verify}
	case r.Reported != nil:
		return finish(End(event.Done, phrase.New("end.reported", "The review is done.")))
	case len(r.Queue) > 0:
		return Next{Move: Steer}
	case r.gaveUp != "":
		return fail(phrase.New("end.gaveUp", "The model gave up: %s", r.gaveUp))
	case !r.circles.stuck.IsZero():
		return finish(End(event.Stopped, phrase.New("end.circles", "Going in circles: %s", r.circles.stuck)))
	case r.circles.needsNudge():
		return Next{Move: Nudge, Note: event.NoteCircling}
	case r.concluded && r.Origin.Role == event.RoleReviewer:
		return r.concludeReview()
	case r.concluded:
		return r.conclude()
	case r.outOfSteps():
		return finish(OverBudget("steps", phrase.New("end.steps", "The budget of %d steps is spent.", budget.MaxSteps)))
	case r.outOfMoney():
		return finish(r.CostSpent())
	default:
		return Next{Move: Think}
	}
}

func (r *Run) outOfSteps() bool { return r.Settings.MaxSteps > 0 && r.leg.steps >= r.Settings.MaxSteps }

func (r *Run) outOfMoney() bool { return r.Settings.MaxCost > 0 && r.leg.cost >= r.Settings.MaxCost }

// CostSpent returns the run's ending if its budget of cost is spent, and otherwise nil.
func (r *Run) CostSpent() *Ending {
	if !r.outOfMoney() {
		return nil
	}
	return OverBudget("cost", phrase.New("end.cost", "The budget of $%g is spent ($%.4f).", r.Settings.MaxCost, r.leg.cost))
}

// CanStep reports whether the run has a model, and the budget to ask it again.
func (r *Run) CanStep() bool { return !r.Direct && !r.outOfSteps() && !r.outOfMoney() }

// conclude handles a reply with no calls, which only asks for verification.
func (r *Run) conclude() Next {
	const tries = 2
	unchecked := len(r.Settings.Checks) == 0 || r.Settings.ReadOnly
	switch {
	case r.unfinished && r.unfinishedNotes < tries:
		return Next{Move: Nudge, Note: event.NoteUnfinished}
	case !r.Told[event.NoteStrayCall] && r.CanStep() && markup.HasStrayCall(r.Answer):
		return Next{Move: Nudge, Note: event.NoteStrayCall}
	case r.Answer == "" && unchecked && len(r.Spans) == 0:
		return fail(phrase.New("end.empty", "The model gave only empty replies. Try another model, or raise its output limit."))
	case r.Settings.Plan:
		return finish(Await(event.AwaitsPlan, phrase.New("end.plan", "The plan waits for your approval.")))
	case r.Settings.ReadOnly:
		return finish(End(event.Done, phrase.New("end.answered", "Answered. Nothing was changed, and no check ran.")))
	case r.Blocker != "" && !r.haltNoted:
		return Next{Move: Nudge, Note: event.NotePlanHalted}
	case r.Blocker != "" && unchecked:
		return fail(phrase.New("end.halted", "The task %q failed, and the model did not replan.", r.Blocker))
	default:
		return Next{Move: Verify}
	}
}
