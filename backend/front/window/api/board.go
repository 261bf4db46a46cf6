package api

import (
	"loopagent/backend/engine"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// Board takes the intents of the Runs view: start apart, land, send back, pick and discard.
type Board struct {
	session *Session
}

// NewBoard returns the bound struct.
func NewBoard(s *Session) *Board { return &Board{session: s} }

// Cards returns the workspace's runs, newest first.
func (b *Board) Cards() ([]supervisor.Card, error) {
	return withWorkspace(b.session, (*supervisor.Supervisor).Board)
}

// Find returns one run, such as a landing, which has no card.
func (b *Board) Find(id string) (run.Summary, error) {
	return withWorkspace(b.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) { return s.Find(w, id) })
}

// Sizes returns the bytes of each worktree, by its path.
func (b *Board) Sizes() (map[string]int64, error) {
	return withWorkspace(b.session, func(s *supervisor.Supervisor, w *host.Workspace) (map[string]int64, error) {
		return s.WorktreeSizes(b.session.ctx, w)
	})
}

// Start begins a run in a worktree, or several attempts.
func (b *Board) Start(goal string, options supervisor.Options, attempts supervisor.Attempts) ([]run.Summary, error) {
	return withWorkspace(b.session, func(s *supervisor.Supervisor, w *host.Workspace) ([]run.Summary, error) {
		spec := supervisor.Spec{Message: engine.Message{Text: goal}, Options: inWindow(options), Worktree: true}
		if attempts.Count > 1 {
			return s.StartAttempts(w, spec, attempts)
		}
		if len(attempts.Models) > 0 {
			spec.Options.ModelName = &attempts.Models[0]
		}
		opened, err := s.Start(w, spec)
		return []run.Summary{opened}, err
	})
}

// Resume goes on with a run, on its own terms.
func (b *Board) Resume(id string) (run.Summary, error) {
	return withWorkspace(b.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) {
		return s.Resume(w, supervisor.Resumption{Run: id, Options: supervisor.Options{Attended: true}})
	})
}

// Land begins a landing.
func (b *Board) Land(request supervisor.Landing) (run.Summary, error) {
	return withWorkspace(b.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) {
		return s.Land(b.session.ctx, w, request)
	})
}

// SendBack has a run fit its work to the workspace, and land then.
func (b *Board) SendBack(id string) (run.Summary, error) {
	return withWorkspace(b.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) {
		return s.SendBack(b.session.ctx, w, id, supervisor.Options{Attended: true})
	})
}

// Pick makes an attempt the person's choice.
func (b *Board) Pick(id string) error {
	return b.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.Pick(w, id) })
}

// Discard removes a run's worktree.
func (b *Board) Discard(id string) (run.Summary, error) {
	return withWorkspace(b.session, func(s *supervisor.Supervisor, w *host.Workspace) (run.Summary, error) { return s.Discard(w, id) })
}

// DiscardRivals removes the worktrees of the other attempts.
func (b *Board) DiscardRivals(id string) ([]run.Summary, error) {
	return withWorkspace(b.session, func(s *supervisor.Supervisor, w *host.Workspace) ([]run.Summary, error) {
		return s.DiscardRivals(w, id)
	})
}
