package api

import (
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// These give a bound method the supervisor once the data folder is open.

// do does not wait for the login shell, so it is for work that starts no program.
func (s *Session) do(work func(*supervisor.Supervisor) error) error {
	if _, err := s.homeNow(); err != nil {
		return err
	}
	return work(s.supervisor)
}

// doIn also needs an open workspace.
func (s *Session) doIn(work func(*supervisor.Supervisor, *host.Workspace) error) error {
	w, err := s.Workspace()
	if err != nil {
		return err
	}
	return work(s.supervisor, w)
}

func withWorkspace[T any](s *Session, work func(*supervisor.Supervisor, *host.Workspace) (T, error)) (result T, err error) {
	w, err := s.Workspace()
	if err != nil {
		return result, err
	}
	return work(s.supervisor, w)
}

// withAny is withWorkspace for work that can do without one. It then gets nil.
func withAny[T any](s *Session, work func(*supervisor.Supervisor, *host.Workspace) (T, error)) (result T, err error) {
	if _, err := s.Home(); err != nil {
		return result, err
	}
	w, _ := s.workspaceNow()
	return work(s.supervisor, w)
}

func (s *Session) doAny(work func(*supervisor.Supervisor, *host.Workspace) error) error {
	_, err := withAny(s, func(sup *supervisor.Supervisor, w *host.Workspace) (struct{}, error) { return struct{}{}, work(sup, w) })
	return err
}
