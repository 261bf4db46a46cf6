package run

import (
	"errors"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
)

// Ending is an error that says how a run ends.
type Ending struct {
	event.RunFinished
	// Panicked is set if the run was cut short by a fault in the program, which may have left a command running.
	Panicked bool
}

func (e *Ending) Error() string { return e.Reason }

// Phrase returns the reason.
func (e *Ending) Phrase() phrase.Phrase { return e.Why }

// End is an ending with a status and its reason.
func End(status event.Status, why phrase.Phrase) *Ending {
	return &Ending{RunFinished: event.RunFinished{Status: status, Reason: why.Text, Why: why}}
}

// Await leaves a run for review until a person gives what it needs.
func Await(what string, why phrase.Phrase) *Ending {
	ending := End(event.Review, why)
	ending.Awaits = what
	return ending
}

// OverBudget stops a run whose budget of steps, time or cost is spent.
func OverBudget(budget string, why phrase.Phrase) *Ending {
	ending := End(event.Stopped, why)
	ending.Budget = budget
	return ending
}

// PausedByPerson is the ending of a run that the person paused.
func PausedByPerson() *Ending { return End(event.Paused, phrase.New("end.paused", "Paused by you.")) }

// Died is the ending of a run whose program died.
func Died() *Ending {
	return End(event.Interrupted, phrase.New("end.died", "The program ended during the run."))
}

// IsEnding reports whether an error says how the run ends.
func IsEnding(err error) bool {
	_, ok := errors.AsType[*Ending](err)
	return ok
}
