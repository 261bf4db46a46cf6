package supervisor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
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

// Start begins a run, and returns at once with its first summary. If it returns an error, no run was made.
func (s *Supervisor) Start(w *host.Workspace, spec Spec) (run.Summary, error) {
	return s.launch(w, func() (*host.Checkout, *engine.Runner, error) {
		conversation, checkout, err := s.place(w, spec)
		if err != nil {
			return nil, nil, err
		}
		opening := engine.Opening{Settings: s.Home.DefaultSettings(), Conversation: conversation, Attended: spec.Options.Attended}
		if err := spec.Options.apply(checkout, &opening.Settings); err != nil {
			return nil, nil, err
		}
		switch {
		case spec.Skill != nil:
			opening.Message, opening.Call, err = callSkill(checkout, *spec.Skill)
		case spec.Outside != "":
			opening.Message, opening.Call = callOutside(spec.Outside)
		default:
			opening.Message, err = expand(context.Background(), checkout, spec.Message)
		}
		if err != nil {
			return nil, nil, err
		}
		runner, err := checkout.Engine.Start(opening)
		return checkout, runner, err
	})
}

// place finds a new run's conversation, and the checkout to which that belongs.
func (s *Supervisor) place(w *host.Workspace, spec Spec) (conversation string, checkout *host.Checkout, err error) {
	last := run.Summary{Checkout: spec.Checkout}
	switch {
	case spec.Conversation != "":
		last, err = s.Home.Journal.LastRun(w.Root, spec.Conversation)
		if errors.Is(err, journal.ErrNoRun) {
			err = ledger.Gone(spec.Conversation)
		}
	case spec.Continue:
		last, err = s.Home.Journal.FindRun(w.Root, "")
		if errors.Is(err, journal.ErrNoRun) {
			last.Checkout, err = spec.Checkout, nil
		}
	}
	if err != nil {
		return "", nil, err
	}
	checkout, err = w.Checkout(last.Checkout)
	return last.Conversation, checkout, err
}

// Resume goes on with a run, and returns at once.
func (s *Supervisor) Resume(w *host.Workspace, request Resumption) (run.Summary, error) {
	return s.resume(w, request.Run, func(checkout *host.Checkout) engine.Reopening {
		return engine.Reopening{
			Plan: request.Plan, Answer: request.Answer, Reject: request.Reject, Attended: request.Options.Attended,
			Adjust: func(settings *event.Settings) error { return request.Options.apply(checkout, settings) },
		}
	})
}

func (s *Supervisor) resume(w *host.Workspace, id string, how func(*host.Checkout) engine.Reopening) (run.Summary, error) {
	return s.launch(w, func() (*host.Checkout, *engine.Runner, error) {
		found, checkout, err := s.locate(w, id)
		if err != nil {
			return nil, nil, err
		}
		runner, err := checkout.Engine.Resume(found, how(checkout))
		return checkout, runner, err
	})
}

// launch opens a run, and gives it a goroutine of its own.
func (s *Supervisor) launch(w *host.Workspace, open func() (*host.Checkout, *engine.Runner, error)) (run.Summary, error) {
	s.mu.Lock()
	work := s.open[w]
	if work != nil {
		work.Add(1)
	}
	s.mu.Unlock()
	if work == nil {
		return run.Summary{}, phrase.Errorf("workspace.closed", "the workspace has been closed")
	}
	defer work.Done()
	checkout, runner, err := open()
	if err != nil {
		return run.Summary{}, err
	}
	summary := runner.Opened()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.driven[summary.Run] = &driven{runner: runner, workspace: w, checkout: checkout, summary: summary}
	if s.open[w] == nil {
		runner.Suspend()
	}
	work.Go(runner.Run)
	return summary, nil
}

// Recover settles the workspace's runs whose program died. If the latest run is one of them it goes on, attended,
// unless it died again with no step since the last such try. Recover returns the run that goes on, if any.
func (s *Supervisor) Recover(w *host.Workspace) (resumed run.Summary, err error) {
	dead, err := s.settle(w)
	if err != nil || len(dead) == 0 {
		return resumed, err
	}
	latest, state, err := s.load(w, "")
	if !slices.Contains(dead, latest.Run) {
		return resumed, nil
	}
	if err != nil || latest.Status != event.Interrupted || state.Stalled {
		return resumed, err
	}
	return s.resume(w, latest.Run, func(*host.Checkout) engine.Reopening {
		return engine.Reopening{Attended: true, Automatic: true}
	})
}

// settle closes the dead runs of each checkout, and returns their IDs. A checkout that is gone keeps its own.
func (s *Supervisor) settle(w *host.Workspace) (dead []string, err error) {
	runs, err := s.Home.Journal.Unfinished(w.Root)
	if err != nil {
		return nil, err
	}
	for _, found := range runs {
		checkout, err := w.Checkout(found.Checkout)
		if found.Status == event.Running || err != nil {
			continue
		}
		if err := checkout.Engine.Book.Recover(); err != nil {
			return nil, err
		}
		dead = append(dead, found.Run)
	}
	return dead, nil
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
		if d.workspace == w {
			runs = append(runs, d.summary)
		}
	}
	slices.SortFunc(runs, func(a, b run.Summary) int { return cmp.Compare(a.Started, b.Started) })
	return runs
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

// Answer replies to the approval or question whose event has the number seq.
func (s *Supervisor) Answer(id string, seq int64, answer control.Answer) error {
	return s.command(id, func(d *driven) error { return d.runner.Answer(seq, answer) })
}

// Pause ends a run after the command in progress, so that it can be resumed.
func (s *Supervisor) Pause(id string) error { return s.signal(id, (*engine.Runner).Pause) }

// Cancel ends a run now, with every process that it started.
func (s *Supervisor) Cancel(id string) error { return s.signal(id, (*engine.Runner).Cancel) }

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
