package api

import (
	"os"
	"path/filepath"

	"loopagent/backend/base/plan"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
	"loopagent/backend/system/proc"
)

// Runs takes the chat's intents: say, answer, pause, resume and cancel.
type Runs struct {
	session *Session
}

// NewRuns returns the bound struct.
func NewRuns(s *Session) *Runs { return &Runs{session: s} }

// Setup is what the chat offers beside its input.
type Setup struct {
	Checks   []string `json:"checks"`
	Detected []string `json:"detected"`
	// Sandbox names the system's sandbox, or is empty if it has none.
	Sandbox   string `json:"sandbox"`
	SandboxOn bool   `json:"sandboxOn"`
	// Untrusted is set if the folder has settings of its own, and the person does not trust it.
	Untrusted bool `json:"untrusted"`
}

// Setup returns the workspace's checks and safeguards.
func (r *Runs) Setup() (Setup, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (Setup, error) {
		remembered := w.Remembered()
		_, err := os.Stat(filepath.Join(w.Root, config.ProjectFile))
		return Setup{
			Checks: w.Main.ChecksInUse(), Detected: w.Main.DetectChecks(),
			Sandbox: proc.SandboxName(), SandboxOn: s.Home.DefaultSettings().Sandbox,
			Untrusted: err == nil && !remembered.Trusted,
		}, nil
	})
}

// SetChecks remembers the workspace's checks.
func (r *Runs) SetChecks(given []string) ([]string, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) ([]string, error) {
		return s.SetChecks(w, given)
	})
}

// Going is the runs that this window drives.
type Going struct {
	Runs     []run.Summary `json:"runs"`
	Recovery Recovery      `json:"recovery"`
}

// Going returns them, once the workspace has recovered from a crash.
func (r *Runs) Going() (Going, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (Going, error) {
		recovery := r.session.recovered()
		return Going{Runs: s.Driven(w), Recovery: recovery}, nil
	})
}

// SlashCommands lists what a message can begin with.
func (r *Runs) SlashCommands() ([]supervisor.SlashCommand, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) ([]supervisor.SlashCommand, error) {
		return s.SlashCommands(w), nil
	})
}

func inWindow(options supervisor.Options) supervisor.Options {
	options.Attended, options.FromSettings = true, true
	return options
}

// Say steers the run that is going in a conversation, or starts one. An empty conversation is a new one.
func (r *Runs) Say(conversation string, message engine.Message, options supervisor.Options, worktree bool) (run.Summary, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) {
		return s.Say(w, supervisor.Spec{Conversation: conversation, Message: message, Options: inWindow(options), Worktree: worktree})
	})
}

// RunOutside runs one command outside the sandbox, as a run of its own with no checks.
func (r *Runs) RunOutside(conversation, command string) (run.Summary, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) {
		options := supervisor.Options{Attended: true, Sandbox: new(true)}
		return s.Start(w, supervisor.Spec{Conversation: conversation, Outside: command, Options: options})
	})
}

// Resume goes on with a run. Tasks, if any, are its plan as the person edited it.
func (r *Runs) Resume(id string, options supervisor.Options, tasks []plan.Task) (run.Summary, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) {
		return s.Resume(w, supervisor.Resumption{Run: id, Options: inWindow(options), Plan: tasks})
	})
}

// Reject puts back the tests under review, and goes on with the run.
func (r *Runs) Reject(id string, options supervisor.Options) (run.Summary, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) {
		return s.Resume(w, supervisor.Resumption{Run: id, Options: inWindow(options), Reject: true})
	})
}

// AcceptFindings takes a run's work as its reviewer saw it, and goes on with the run.
func (r *Runs) AcceptFindings(id string, options supervisor.Options) (run.Summary, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) {
		return s.Resume(w, supervisor.Resumption{Run: id, Options: inWindow(options), AcceptFindings: true})
	})
}

// SkipBaseline ends a run's pass on the starting code.
func (r *Runs) SkipBaseline(id string) error {
	return r.session.do(func(s *supervisor.Supervisor) error { return s.SkipBaseline(id) })
}

// Answer replies to a run's approval or question, which it names by its number.
func (r *Runs) Answer(id string, seq int64, answer control.Answer) error {
	return r.session.do(func(s *supervisor.Supervisor) error { return s.Answer(id, seq, answer) })
}

// Pause ends a run after the command in progress, so that it can be resumed.
func (r *Runs) Pause(id string) error {
	return r.session.do(func(s *supervisor.Supervisor) error { return s.Pause(id) })
}

// Cancel ends a run now.
func (r *Runs) Cancel(id string) error {
	return r.session.do(func(s *supervisor.Supervisor) error { return s.Cancel(id) })
}
