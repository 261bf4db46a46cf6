package api

import (
	"errors"
	"os"
	"path/filepath"

	"loopagent/backend/base/plan"
	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

// Runs takes the chat's intents: start, steer, answer, pause, resume and cancel.
type Runs struct {
	session *Session
	pump    *pump
}

// NewRuns returns the bound struct.
func NewRuns(s *Session) *Runs { return &Runs{session: s, pump: &pump{emit: s.Emit}} }

// withWorkspace calls work with the open workspace.
func withWorkspace[T any](s *Session, work func(*host.Workspace) (T, error)) (T, error) {
	w, err := s.Workspace()
	if err != nil {
		var none T
		return none, err
	}
	return work(w)
}

// Setup is what the chat offers beside its input.
type Setup struct {
	Checks   []string `json:"checks"`
	Detected []string `json:"detected"`
	// Sandbox names the system's sandbox, or is empty if it has none.
	Sandbox   string `json:"sandbox"`
	SandboxOn bool   `json:"sandboxOn"`
	// Untrusted is set if the folder has settings of its own, and the person does not trust it.
	Untrusted bool `json:"untrusted"`
	// Active is the conversation of the run that this window drives, if any.
	Active string `json:"active"`
}

// Setup returns the workspace's checks and safeguards.
func (r *Runs) Setup() (Setup, error) {
	return withWorkspace(r.session, func(w *host.Workspace) (Setup, error) {
		remembered := w.Remembered()
		_, err := os.Stat(filepath.Join(w.Files.Root(), config.ProjectFile))
		setup := Setup{
			Checks: append([]string{}, remembered.Checks...), Detected: w.DetectChecks(),
			Sandbox: proc.SandboxName(), SandboxOn: w.DefaultSettings().Sandbox, Untrusted: err == nil && !remembered.Trusted,
		}
		if runner := w.Active(); runner != nil {
			setup.Active = runner.Conversation()
		}
		return setup, nil
	})
}

// SetChecks remembers the workspace's checks.
func (r *Runs) SetChecks(given []string) ([]string, error) {
	return withWorkspace(r.session, func(w *host.Workspace) ([]string, error) {
		checks, err := w.ResolveChecks(given)
		if err != nil {
			return nil, err
		}
		return checks, w.Update(func(remembered *config.Remembered) { remembered.Checks = checks })
	})
}

// Terms are the choices beside the chat's input. A budget of time or cost that is zero is no budget.
type Terms struct {
	Approve        string  `json:"approve" validate:"oneof=ask edits all"`
	Plan           bool    `json:"plan"`
	AllowTestEdits bool    `json:"allowTestEdits"`
	MaxSteps       int     `json:"maxSteps" validate:"min=1,max=100000"`
	MaxMinutes     float64 `json:"maxMinutes" validate:"min=0,max=1000000"`
	MaxCost        float64 `json:"maxCost" validate:"min=0"`
}

func (t Terms) apply(w *host.Workspace, settings *event.Settings) error {
	settings.Approve, settings.Plan, settings.AllowTestEdits = policy.Mode(t.Approve), t.Plan, t.AllowTestEdits
	settings.MaxSteps, settings.MaxSeconds, settings.MaxCost = t.MaxSteps, 60*t.MaxMinutes, t.MaxCost
	settings.Checks, settings.Sandbox = append([]string{}, w.Remembered().Checks...), w.DefaultSettings().Sandbox
	return config.Validate(t)
}

// Start begins a run in a conversation, or in a new one if that is empty, and returns the conversation.
func (r *Runs) Start(conversation string, message engine.Message, terms Terms) (string, error) {
	return withWorkspace(r.session, func(w *host.Workspace) (string, error) {
		request := engine.Request{Message: message, Conversation: conversation}
		if err := terms.apply(w, &request.Settings); err != nil {
			return "", err
		}
		return launched(w)(w.Engine.Start(request, r.pump.frontend()))
	})
}

// Resume goes on with a run. Tasks, if any, are its plan as the person edited it.
func (r *Runs) Resume(run string, terms Terms, tasks []plan.Task) (string, error) {
	return withWorkspace(r.session, func(w *host.Workspace) (string, error) {
		request := engine.Resumption{Run: run, Plan: tasks, Adjust: func(settings *event.Settings) error { return terms.apply(w, settings) }}
		return launched(w)(w.Engine.Resume(request, r.pump.frontend()))
	})
}

// Recover resumes the workspace's latest run if its program died, and returns its conversation; otherwise "".
func (r *Runs) Recover() (string, error) {
	return withWorkspace(r.session, func(w *host.Workspace) (string, error) {
		run, err := w.Engine.Recover()
		if err != nil || run == "" {
			return "", err
		}
		return launched(w)(w.Engine.Resume(engine.Resumption{Run: run}, r.pump.frontend()))
	})
}

func launched(w *host.Workspace) func(*engine.Runner, error) (string, error) {
	return func(runner *engine.Runner, err error) (string, error) {
		if err != nil {
			return "", err
		}
		conversation := runner.Conversation()
		w.Go(runner)
		return conversation, nil
	}
}

func (r *Runs) withRunner(act func(*engine.Runner) error) error {
	w, err := r.session.Workspace()
	if err != nil {
		return err
	}
	if runner := w.Active(); runner != nil {
		return act(runner)
	}
	if w.Engine.Holder() != "" {
		return errors.New("another program drives this run; use it there")
	}
	return engine.ErrEnded
}

// Steer sends the active run a message.
func (r *Runs) Steer(message engine.Message) error {
	return r.withRunner(func(runner *engine.Runner) error { return runner.Steer(message) })
}

// Answer replies to an approval with once, always or no and a reason, or to a question with text.
func (r *Runs) Answer(call, choice, text string) error {
	return r.withRunner(func(runner *engine.Runner) error {
		return runner.Answer(call, engine.Answer{Choice: choice, Text: text})
	})
}

// Pause ends the active run after the command in progress, so that it can be resumed.
func (r *Runs) Pause() error {
	return r.withRunner(func(runner *engine.Runner) error {
		runner.Pause()
		return nil
	})
}

// Cancel ends the active run now.
func (r *Runs) Cancel() error {
	return r.withRunner(func(runner *engine.Runner) error {
		runner.Cancel()
		return nil
	})
}
