package run

import (
	"fmt"

	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
)

// Move is the kind of thing that the engine does next.
type Move int

// The moves.
const (
	// Think asks the model for a step.
	Think Move = iota
	// Act runs Call.
	Act
	// Steer hands the person's messages to the model.
	Steer
	// Nudge sends the model a note of the kind Note.
	Nudge
	// Verify runs the checks.
	Verify
	// Finish ends the run with Ending.
	Finish
)

// Next is a move with what it needs.
type Next struct {
	Move   Move
	Call   llm.Call
	Note   string
	Ending event.RunFinished
}

func finish(status event.Status, reason string) Next {
	return Next{Move: Finish, Ending: event.RunFinished{Status: status, Reason: reason}}
}

func spent(budget, reason string) Next {
	return Next{Move: Finish, Ending: event.RunFinished{Status: event.Stopped, Reason: reason, Budget: budget}}
}

// Next says what a running run does now.
func (r *Run) Next() Next {
	switch {
	case len(r.Pending) > 0:
		return Next{Move: Act, Call: r.Pending[0]}
	case r.Direct && !r.Result.OK:
		return finish(event.Failed, r.Result.Output)
	case r.Direct:
		return Next{Move: Verify}
	case len(r.Queue) > 0:
		return Next{Move: Steer}
	case r.gaveUp != "":
		return finish(event.Failed, "The model gave up: "+r.gaveUp)
	case r.circles.stuck != "":
		return finish(event.Stopped, "Going in circles: "+r.circles.stuck)
	case r.circles.needsNudge():
		return Next{Move: Nudge, Note: event.NoteCircling}
	case r.concluded:
		return r.conclude()
	case r.leg.steps >= r.Settings.MaxSteps && r.Settings.MaxSteps > 0:
		return spent("steps", fmt.Sprintf("The budget of %d steps is spent.", r.Settings.MaxSteps))
	case r.leg.cost >= r.Settings.MaxCost && r.Settings.MaxCost > 0:
		return spent("cost", fmt.Sprintf("The budget of $%g is spent ($%.4f).", r.Settings.MaxCost, r.leg.cost))
	default:
		return Next{Move: Think}
	}
}

// conclude handles a reply with no calls, which only asks for verification.
func (r *Run) conclude() Next {
	const tries = 2
	switch {
	case r.unfinished && r.unfinishedNotes < tries:
		return Next{Move: Nudge, Note: event.NoteUnfinished}
	case r.Answer == "" && len(r.Settings.Checks) == 0 && len(r.Spans) == 0:
		return finish(event.Failed, "The model gave only empty replies. Try another model, or raise its output limit.")
	case r.Settings.Plan:
		next := finish(event.Review, "The plan waits for your approval.")
		next.Ending.Awaits = event.AwaitsPlan
		return next
	case r.Blocker != "" && !r.haltNoted:
		return Next{Move: Nudge, Note: event.NotePlanHalted}
	case r.Blocker != "" && len(r.Settings.Checks) == 0:
		return finish(event.Failed, fmt.Sprintf("The task %q failed, and the model did not replan.", r.Blocker))
	default:
		return Next{Move: Verify}
	}
}
