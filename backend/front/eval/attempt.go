package eval

import (
	"io"
	"os"

	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/policy"
)

// Result is how one attempt went.
type Result struct {
	Status        event.Status
	Solved        bool
	Steps, Tokens int
}

// FalselyVerified reports whether the engine vouched for work that the hidden check refuses.
func (r Result) FalselyVerified() bool { return r.Status == event.Verified && !r.Solved }

// Attempt has a model try a task in dir, which it empties first. The run's events go to transcript, one a line.
// Of limits it takes the model and the budgets.
func Attempt(home *host.Home, task Task, dir string, limits event.Settings, transcript io.Writer) (result Result, err error) {
	if err := os.RemoveAll(dir); err != nil {
		return result, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return result, err
	}
	if err := task.Lay(dir); err != nil {
		return result, err
	}
	w, err := home.OpenWorkspace(dir)
	if err != nil {
		return result, err
	}
	defer func() { _ = w.Close() }()
	request := engine.Request{Message: engine.Message{Text: task.Goal}, Settings: limits}
	request.Settings.Approve, request.Settings.Sandbox = policy.ModeAll, true
	if task.Check != "" {
		request.Settings.Checks = []string{task.Check}
	}
	runner, err := w.Engine.Start(request, engine.Frontend{Event: func(e event.Event) {
		if reply, ok := e.Body.(event.ModelReplied); ok {
			result.Steps++
			result.Tokens += reply.Spent.Usage.Input + reply.Spent.Usage.Output
		}
		if line, err := e.MarshalJSON(); err == nil {
			_, _ = transcript.Write(append(line, '\n'))
		}
	}})
	if err != nil {
		return result, err
	}
	result.Status = runner.Run().Status
	home.Procs.StopOwned(runner.ID())
	result.Solved = task.Verdict(dir) == nil
	return result, nil
}
