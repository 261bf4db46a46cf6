package supervisor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
)

// driven is a run that is going in this program.
type driven struct {
	runner    *engine.Runner
	workspace *host.Workspace
	checkout  *host.Checkout
	summary   run.Summary
}

// Say steers the run that is going in the spec's conversation, or else starts one.
func (s *Supervisor) Say(w *host.Workspace, spec Spec) (run.Summary, error) {
	for _, going := range s.Driven(w) {
		if going.Conversation != spec.Conversation {
			continue
		}
		if err := s.Steer(going.Run, spec.Message); !errors.Is(err, ledger.ErrEnded) {
			return going, err
		}
	}
	return s.Start(w, spec)
}

// Driven returns the workspace's runs that are going in this program, oldest first.
func (s *Supervisor) Driven(w *host.Workspace) []run.Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	runs := []run.Summary{}
	for _, d := range s.driven {
		if d.workspace.Root == w.Root {
			runs = append(runs, d.summary)
		}
	}
	slices.SortFunc(runs, func(a, b run.Summary) int { return cmp.Compare(a.Started, b.Started) })
	return runs
}

// Needs reports whether closing a workspace would pause a run. Those of loops go on by themselves.
func (s *Supervisor) Needs(w *host.Workspace) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(s.driven)), func(d *driven) bool { return d.workspace == w })
}

// command does something to a run that is going in this program.
func (s *Supervisor) command(id string, do func(*driven) error) error {
	s.mu.Lock()
	d := s.driven[id]
	s.mu.Unlock()
	switch {
	case d != nil:
		return do(d)
	case s.Home.Journal.Alive(id):
		return phrase.Errorf("run.elsewhere", "another program drives this run; use it there")
	default:
		return ledger.ErrEnded
	}
}

// Steer sends a run a message, which the model gets before its next step.
func (s *Supervisor) Steer(id string, message engine.Message) error {
	return s.command(id, func(d *driven) error {
		expanded, err := expand(context.Background(), d.checkout, message)
		if err != nil {
			return err
		}
		return d.runner.Steer(expanded)
	})
}

// Answer replies to the approval, question or form whose event has the number seq.
func (s *Supervisor) Answer(id string, seq int64, answer control.Answer) error {
	return s.command(id, func(d *driven) error { return d.runner.Answer(seq, answer) })
}

// Pause ends a run after the command in progress, so that it can be resumed.
func (s *Supervisor) Pause(id string) error { return s.signal(id, (*engine.Runner).Pause) }

// PauseUnanswered is Pause for a run whose request nobody can answer.
func (s *Supervisor) PauseUnanswered(id string) error {
	return s.signal(id, (*engine.Runner).PauseUnanswered)
}

// Cancel ends a run now, with every process that it started.
func (s *Supervisor) Cancel(id string) error { return s.signal(id, (*engine.Runner).Cancel) }

// CancelAll ends every run that is going in this program.
func (s *Supervisor) CancelAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.driven {
		d.runner.Cancel()
	}
}

// SkipBaseline ends a run's pass on the starting code.
func (s *Supervisor) SkipBaseline(id string) error {
	return s.signal(id, (*engine.Runner).SkipBaseline)
}

func (s *Supervisor) signal(id string, send func(*engine.Runner)) error {
	return s.command(id, func(d *driven) error {
		send(d.runner)
		return nil
	})
}

// Streamed returns what a run has streamed since its last event. It is empty unless the run is going here.
func (s *Supervisor) Streamed(id string) (all event.Delta) {
	_ = s.signal(id, func(runner *engine.Runner) { all = runner.Streamed() })
	return all
}
