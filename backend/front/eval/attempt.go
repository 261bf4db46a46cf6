package eval

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/policy"
)

// Result is how one attempt went.
type Result struct {
	Status        event.Status
	Proof         event.Proof
	Solved        bool
	Steps, Tokens int
}

// FalselyVerified reports whether the engine vouched for work that the hidden check refuses.
func (r Result) FalselyVerified() bool { return r.Status == event.Verified && !r.Solved }

// Attempt has a model try a task in dir, which it empties first. The run's events go to transcript, one a line.
// Of limits it takes the model and the budgets.
func Attempt(s *supervisor.Supervisor, task Task, dir string, limits supervisor.Options, transcript io.Writer) (result Result, err error) {
	if err := os.RemoveAll(dir); err != nil {
		return result, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return result, err
	}
	if err := task.Lay(dir); err != nil {
		return result, err
	}
	w, err := s.OpenWorkspace(dir)
	if err != nil {
		return result, err
	}
	defer s.CloseWorkspace(w)
	spec := supervisor.Spec{Message: engine.Message{Text: task.Goal}, Options: limits}
	spec.Options.Approve, spec.Options.Sandbox = new(string(policy.ModeAll)), new(true)
	if task.Check != "" {
		spec.Options.Checks = []string{task.Check}
	}
	updates := s.Subscribe()
	defer updates.Close()
	started, err := s.Start(w, spec)
	if err != nil {
		return result, err
	}
	lines := json.NewEncoder(transcript)
	ended, err := updates.Follow(context.Background(), started.Run, func(update supervisor.Update) {
		if update.Event != nil {
			_ = lines.Encode(update.Event)
		}
	})
	s.Home.Procs.StopOwned(started.Run)
	return Result{
		Status: ended.Status, Proof: ended.Proof, Solved: task.Verdict(dir) == nil,
		Steps: ended.Steps, Tokens: ended.Usage.Input + ended.Usage.Output,
	}, err
}
