package api

import (
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/loop"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// shownFirings is how many a loop's strip shows.
const shownFirings = 30

// Loops takes the intents of the Loops page.
type Loops struct {
	session *Session
}

// NewLoops returns the bound struct.
func NewLoops(s *Session) *Loops { return &Loops{session: s} }

// LoopsPage is the workspace's loops, and whether the system's scheduler fires them too.
type LoopsPage struct {
	Loops     []supervisor.LoopState `json:"loops"`
	Scheduled bool                   `json:"scheduled"`
}

// List returns them.
func (l *Loops) List() (LoopsPage, error) {
	return withWorkspace(l.session, func(s *supervisor.Supervisor, w *host.Workspace) (LoopsPage, error) {
		states, err := s.Loops(w, shownFirings)
		entry, unknown := s.Scheduler()
		return LoopsPage{Loops: states, Scheduled: unknown == nil && entry.Installed()}, err
	})
}

// Form describes a saved loop, or else a new one that is like a run, or with neither a new one.
func (l *Loops) Form(name, run string) (supervisor.LoopForm, error) {
	return withWorkspace(l.session, func(s *supervisor.Supervisor, w *host.Workspace) (supervisor.LoopForm, error) {
		switch {
		case name != "":
			return s.LoopNamed(w, name)
		case run != "":
			return s.LoopLike(w, run)
		default:
			return s.BlankLoop(w), nil
		}
	})
}

// Next returns the first three times of a trigger, or why it has none.
func (*Loops) Next(trigger loop.Trigger) ([]string, error) { return supervisor.NextTimes(trigger) }

// Save adds a loop or changes one, and returns what the person may not expect of it.
func (l *Loops) Save(form supervisor.LoopForm) ([]phrase.Phrase, error) {
	return withWorkspace(l.session, func(s *supervisor.Supervisor, w *host.Workspace) ([]phrase.Phrase, error) {
		_, notes, err := s.SaveLoop(l.session.ctx, w, form)
		return append([]phrase.Phrase{}, notes...), err
	})
}

// Fire fires a loop now.
func (l *Loops) Fire(name string) (string, error) {
	return withWorkspace(l.session, func(s *supervisor.Supervisor, w *host.Workspace) (string, error) { return s.FireLoop(w, name) })
}

// Enable switches a loop on or off.
func (l *Loops) Enable(name string, enabled bool) error {
	return l.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error {
		return s.EnableLoop(l.session.ctx, w, name, enabled)
	})
}

// Remove deletes a loop.
func (l *Loops) Remove(name string) error {
	return l.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.RemoveLoop(w, name) })
}

// Schedule has the system fire the loops while no window is open, or stop doing so.
func (l *Loops) Schedule(wanted bool) (string, error) {
	return withAny(l.session, func(s *supervisor.Supervisor, _ *host.Workspace) (string, error) {
		return s.Schedule(l.session.ctx, wanted)
	})
}
