package supervisor

import (
	"errors"

	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
)

// Recover settles the workspace's runs whose program died. Those of the person's that were the latest, or had a
// worktree, go on attended, unless they died again with no step since the last such try. It returns the newest of these.
func (s *Supervisor) Recover(w *host.Workspace) (resumed run.Summary, err error) {
	dead, err := s.settle(w)
	s.tidy(w)
	if err != nil || len(dead) == 0 {
		return resumed, err
	}
	latest, _ := s.Find(w, "")
	for _, found := range dead {
		if found.Parent != "" || found.Loop != "" || (found.Checkout == "" && found.Run != latest.Run) {
			continue
		}
		found, state, failure := s.load(w, found.Run)
		if failure == nil && found.Status == event.Interrupted && found.Resumable && !state.Stalled {
			found, failure = s.resume(w, found.Run, func(run.Summary, *host.Checkout) engine.Reopening {
				return engine.Reopening{Attended: true, Automatic: true}
			}, nil)
			if failure == nil {
				resumed = found
			}
		}
		err = errors.Join(err, failure)
	}
	return resumed, err
}

// settle closes the dead runs of each checkout, and returns them, oldest first. A checkout that is gone keeps its own.
func (s *Supervisor) settle(w *host.Workspace) (dead []run.Summary, err error) {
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
		dead = append(dead, found)
	}
	return dead, nil
}
