package supervisor

import (
	"slices"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
)

// MaxAttempts bounds the runs of one contest.
const MaxAttempts = 16

// Attempts asks for several runs of one goal, each in a worktree.
type Attempts struct {
	Count int `json:"count"`
	// Models names saved models, which the attempts take in turn. With none, all take the run's.
	Models []string `json:"models"`
}

// StartAttempts begins a contest, and returns at once. Once all have ended the best is picked. If it returns an
// error, nothing is left of any attempt.
func (s *Supervisor) StartAttempts(w *host.Workspace, spec Spec, attempts Attempts) (started []run.Summary, err error) {
	if err := s.validateAttempts(spec, attempts); err != nil {
		return nil, err
	}
	spec.Worktree, spec.Origin.Contest = true, journal.NewID()
	s.judging.Lock() // the first may end before the last has begun
	for i := 0; i < attempts.Count && err == nil; i++ {
		if len(attempts.Models) > 0 {
			spec.Options.Model = &event.Model{Name: attempts.Models[i%len(attempts.Models)]}
		}
		var opened run.Summary
		if opened, err = s.Start(w, spec); err == nil {
			started = append(started, opened)
		}
	}
	s.judging.Unlock()
	if err == nil {
		return started, nil
	}
	for _, opened := range started {
		_ = s.Cancel(opened.Run) // it may have ended
		s.Await(opened.Run)
		_, failure := s.Discard(w, opened.Run)
		s.report(opened, failure)
	}
	return nil, err
}

func (s *Supervisor) validateAttempts(spec Spec, attempts Attempts) error {
	switch {
	case attempts.Count < 1 || attempts.Count > MaxAttempts:
		return phrase.Errorf("attempts.count", "the number of attempts is from 1 to %d, not %d", MaxAttempts, attempts.Count)
	case len(attempts.Models) > attempts.Count:
		return phrase.Errorf("attempts.models", "%d models need at least as many attempts", len(attempts.Models))
	case spec.Continue || spec.Conversation != "":
		return phrase.Errorf("attempts.continue", "each attempt starts a conversation of its own, so none can continue one")
	case spec.Options.Plan || spec.Options.ReadOnly:
		return phrase.Errorf("attempts.readOnly", "attempts are told apart by what they change, so they cannot be plans or questions")
	}
	for _, name := range attempts.Models {
		if _, err := s.Home.SelectModel(event.Model{Name: name}); err != nil {
			return err
		}
	}
	return nil
}

// judge picks the best attempt once all have ended, unless the person has chosen.
func (s *Supervisor) judge(w *host.Workspace, contest string) error {
	s.judging.Lock()
	defer s.judging.Unlock()
	attempts, err := s.Home.Journal.Attempts(w.Root, contest)
	if err != nil || slices.ContainsFunc(attempts, func(one run.Summary) bool {
		return one.Status == event.Running || one.Picked == event.ByPerson || one.Fate.Fate == event.Landed
	}) {
		return err
	}
	if best := slices.MinFunc(attempts, run.ByMerit); best.Picked == "" {
		return s.annotate(w, best, event.Picked{By: event.ByEngine})
	}
	return nil
}

// Pick makes an attempt the person's choice.
func (s *Supervisor) Pick(w *host.Workspace, id string) error {
	found, err := s.Find(w, id)
	if err == nil && found.Contest == "" {
		err = phrase.Errorf("attempts.none", "run %s is not one of several attempts", found.Run)
	}
	if err == nil {
		err = s.annotate(w, found, event.Picked{By: event.ByPerson})
	}
	return s.did(err, deed{Runs, event.KindAgent, "pick attempt", found.Run})
}

// Rivals returns the attempts of a run's contest, the picked one last.
func (s *Supervisor) Rivals(w *host.Workspace, id string) ([]run.Summary, error) {
	found, err := s.Find(w, id)
	if err != nil || found.Contest == "" {
		return []run.Summary{found}, err
	}
	attempts, err := s.Home.Journal.Attempts(w.Root, found.Contest)
	slices.SortStableFunc(attempts, func(a, b run.Summary) int { return len(a.Picked) - len(b.Picked) })
	return attempts, err
}

// DiscardRivals removes the worktrees of the other attempts of a run's contest, and returns those runs.
func (s *Supervisor) DiscardRivals(w *host.Workspace, id string) (discarded []run.Summary, err error) {
	kept, err := s.Find(w, id)
	if err != nil {
		return nil, err
	}
	attempts, err := s.Rivals(w, kept.Run)
	for _, other := range attempts {
		if other.Run == kept.Run || !other.Fate.Fate.InWorktree() {
			continue
		}
		if _, err := s.Discard(w, other.Run); err != nil {
			return discarded, err
		}
		discarded = append(discarded, other)
	}
	return discarded, err
}
