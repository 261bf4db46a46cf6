package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"loopagent/backend/base/fault"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/gate"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/engine/rules"
	"loopagent/backend/engine/verifier"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/proc"
	"loopagent/backend/system/store"
)

// The codes of two endings that say more than their status.
const (
	// Suspended: nobody chose to pause the run.
	Suspended = "end.suspended"
	// Green: the run was not needed.
	Green = "end.green"
)

// Runner is one run, from a start or resume to its end. Run owns it; the other methods are for any goroutine.
type Runner struct {
	engine   *Engine
	ledger   *ledger.Ledger
	control  *control.Control
	thinker  *thinker
	gate     *gate.Gate
	verifier *verifier.Verifier
	opened   run.Summary
	rules    *rules.Reader
	briefed  bool
	// resumed is set until the model has heard what a resume changed, such as the approval mode or the sandbox.
	resumed, limitsChanged bool
	// unusable is the last fault in the settings that was warned of.
	unusable string
	// endCopy ends the making of the run's worktree.
	endCopy func()
	// accounted is what a child last told its parent, and broken the failure to keep its records, if there was one.
	accounted event.ChildProgressed
	broken    error
}

// Opened returns the run's summary as it was when this leg began.
func (r *Runner) Opened() run.Summary { return r.opened }

// Streamed returns what has streamed since the run's last event.
func (r *Runner) Streamed() event.Delta { return r.ledger.Streamed() }

// Cancel ends the run now, with every process that it started.
func (r *Runner) Cancel() {
	r.control.Stop(run.End(event.Cancelled, phrase.New("end.cancelled", "Stopped by you.")))
}

// Pause ends the run so that it can be resumed. A command that is running may finish first.
func (r *Runner) Pause() {
	_ = r.ledger.Append(event.PauseAsked{}) // unrecorded, it pauses all the same
	r.control.Pause(run.PausedByPerson())
}

// PauseUnanswered is Pause for a run whose request nobody can answer.
func (r *Runner) PauseUnanswered() {
	r.control.Pause(run.End(event.Paused, phrase.New("end.unanswered", "It needs an answer, and nobody is at the terminal.")))
}

// SkipBaseline ends the pass on the starting code, so that the first change need not wait for it.
func (r *Runner) SkipBaseline() { r.gate.Skip() }

// Suspend is Pause without the wait, for a program that is closing.
func (r *Runner) Suspend() {
	r.control.Stop(run.End(event.Paused, phrase.New("end.suspended", "Paused because the workspace was closed.")))
}

// Steer adds a message, which the model gets before its next step.
func (r *Runner) Steer(message Message) error {
	if err := message.Validate(); err != nil {
		return err
	}
	return r.ledger.Append(r.attach(message))
}

// Answer replies to the approval or question with the number seq.
func (r *Runner) Answer(seq int64, answer control.Answer) error { return r.control.Answer(seq, answer) }

// Run pursues the goal until the run ends. Whatever happens, the last event that it publishes is an ending.
func (r *Runner) Run() {
	defer r.close()
	if tree := r.gate.Terms.Worktree; tree != nil && r.engine.parent == nil {
		r.endCopy = tree.Begin()
	}
	cause := fault.Contain(r.open)
	for final := false; !final; cause = nil {
		for cause == nil {
			cause = fault.Contain(r.move)
		}
		if !run.IsEnding(cause) && !fault.IsPanic(cause) {
			r.broken = cause
		}
		err := fault.Contain(func() (err error) {
			final, err = r.finish(endingOf(cause))
			return err
		})
		if err != nil {
			r.broken = err
			r.abort(err)
			return
		}
	}
}

func (r *Runner) close() {
	r.control.Stop(ledger.ErrEnded)
	r.gate.EndPrelude(ledger.ErrEnded)
	r.endCopy()
	r.control.Rise()
	r.ledger.Close()
}

// open gathers the tools and the system prompt, which then stay as they are until the run ends.
func (r *Runner) open() error {
	if err := r.control.Sit(); err != nil {
		return err
	}
	state := r.ledger.Run()
	if seconds := state.Settings.MaxSeconds; seconds > 0 {
		r.control.Limit(time.Duration(seconds * float64(time.Second)))
	}
	if state.Origin.Role == event.RoleLanding {
		_, _, err := r.gate.Tools.Gather(r.control.Idle, r.engine.Sources[:1], "")
		return err
	}
	prompts, warnings, err := r.gate.Tools.Gather(r.control.Idle, r.engine.Sources, state.Goal)
	if err != nil {
		return err
	}
	if state.Origin.IsChild() { // the parent has given the warnings
		return r.setPrompt(prompts)
	}
	if r.gate.Terms.Worktree != nil {
		prompts = append(prompts, prompt.Worktree)
		if (!state.Settings.Sandbox || proc.SandboxName() == "") && state.Steps == 0 {
			warnings = append(warnings, phrase.New("warn.notApart", "With no sandbox, a command can still write in the workspace."))
		}
	}
	if state.Settings.Sandbox && proc.SandboxName() == "" && state.Steps == 0 {
		warnings = append(warnings, phrase.New("warn.noSandbox", "This system has no sandbox, so commands run with all your rights."))
	}
	warnings = append(warnings, r.gate.Terms.Notices...)
	if r.gate.Terms.Offline() && (!state.Settings.Sandbox || proc.SandboxName() == "") {
		warnings = append(warnings, phrase.New("warn.online", "The network is set to off, but with no sandbox commands can still use it."))
	}
	warnings = append(warnings, r.thinker.budgetWarnings()...)
	for _, warning := range warnings {
		if err := r.ledger.Warn(warning); err != nil {
			return err
		}
	}
	return r.setPrompt(prompts)
}

// move asks the state what comes next, and does it.
func (r *Runner) move() error {
	if err := context.Cause(r.control.Idle); err != nil {
		return err
	}
	next := r.ledger.Next()
	if err := r.account(next.Move); err != nil {
		return err
	}
	switch next.Move {
	case run.Think:
		for _, tell := range []func() error{r.brief, r.remind, r.readRules, r.watchSettings} {
			if err := tell(); err != nil {
				return err
			}
		}
		return r.thinker.think()
	case run.Act:
		return r.gate.ActOn(next.Calls)
	case run.Steer:
		return r.ledger.Append(event.SteeringRead{})
	case run.Nudge:
		return r.ledger.Append(event.Noted{Kind: next.Note, Text: prompt.Note(next.Note, r.ledger.Run())})
	case run.Errand:
		return r.errand()
	case run.Verify:
		return r.verify()
	default:
		return next.Ending
	}
}

// prelude takes what it needs of the state now, since it runs beside the run's owner.
func (r *Runner) prelude() gate.Prelude {
	unaccepted := slices.Clone(r.ledger.Conversation().Account.Unaccepted)
	steps := gate.Prelude{Baseline: func(ctx context.Context) (*event.BaselineTaken, error) {
		return r.verifier.Baseline(ctx, unaccepted)
	}}
	if len(r.ledger.Run().Settings.Checks) > 0 {
		steps.Checks = r.verifier.Prelude
	}
	return steps
}

// brief begins the prelude. Once that is over, it tells the model which tests fail on the starting code.
func (r *Runner) brief() error {
	r.gate.Begin()
	if err := r.unlessGreen(); err != nil {
		return err
	}
	if r.briefed || r.gate.InPrelude() {
		return nil
	}
	r.briefed = true
	state := r.ledger.Run()
	text := prompt.AtStart(state.Settings, r.verifier.AtStart(), len(state.Files()) > 0, r.thinker.ResultLimit())
	if text == "" || state.Told[event.NoteAtStart] || state.Told[event.NoteChecksFailed] {
		return nil
	}
	return r.ledger.Append(event.Noted{Kind: event.NoteAtStart, Text: text})
}

// unlessGreen ends a run that is only wanted if a check fails, where none does.
func (r *Runner) unlessGreen() error {
	state := r.ledger.Run()
	if !state.Settings.IfFailing || state.Steps > 0 {
		return nil
	}
	if err := r.gate.AwaitPrelude(); err != nil {
		return err
	}
	if slices.ContainsFunc(state.Settings.Checks, func(command string) bool {
		return !state.Start[command].OK && !slices.Contains(state.Settings.Advisory, command)
	}) {
		return nil
	}
	return run.End(event.Done, phrase.New("end.green", "The checks pass, so no model was asked."))
}

func (r *Runner) verify() error {
	decision, err := r.verifier.Verify()
	switch {
	case err != nil:
		return err
	case decision.Ending != nil && wantsReview(r.ledger.Run(), decision):
		return r.review(decision)
	case decision.Ending != nil:
		return decision.Ending
	default:
		text := prompt.Verdict(*decision.Note, r.thinker.ResultLimit())
		return r.ledger.Append(event.Noted{Kind: decision.Note.Kind, Text: text})
	}
}

// finish writes the status, unless the ledger declines.
func (r *Runner) finish(ending *run.Ending) (final bool, err error) {
	isChild := r.engine.parent != nil
	if !isChild {
		if err := r.gate.AwaitCheckout(); err != nil && r.control.Idle.Err() == nil {
			ending = endingOf(err)
		}
	}
	r.gate.EndPrelude(ending)
	if ending.Status == event.Cancelled || ending.Panicked || isChild {
		r.gate.Procs.StopOwned(r.ledger.ID())
	}
	if err := r.ledger.Settle(); err != nil {
		return false, err
	}
	if err := r.ledger.Withdraw(&ending.RunFinished); err != nil {
		return false, err
	}
	r.endCopy()
	r.verifier.Leave(ending)
	if r.ledger.Run().Settings.Writes() {
		r.gate.Terms.Release() // while the checkout is still this run's
	}
	return r.ledger.Finish(ending.RunFinished)
}

// abort tells the watchers of an ending that cannot be recorded.
func (r *Runner) abort(cause error) {
	last := r.opened
	_ = fault.Contain(func() error {
		last = r.ledger.Summary()
		return nil
	})
	r.ledger.Abort(endingOf(cause).RunFinished, last)
}

// endingOf says how an error ends a run.
func endingOf(cause error) *run.Ending {
	if ending, ok := errors.AsType[*run.Ending](cause); ok {
		return ending
	}
	switch {
	case store.IsFull(cause):
		return run.End(event.Stopped, phrase.New("end.diskFull",
			"The run cannot keep its records (%v). Free some disk space, then resume.", cause))
	case fault.IsPanic(cause):
		ending := run.End(event.Failed, phrase.New("end.panic", "The run met %v.", cause))
		ending.Panicked = true
		return ending
	default:
		return run.End(event.Stopped, phrase.New("end.error", "The run cannot go on: %v", cause))
	}
}
